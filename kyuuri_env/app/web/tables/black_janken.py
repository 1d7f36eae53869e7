"""Black Janken's table on the page: the others' hands, the duel, and the cards not yet seen."""

import functools
from typing import NamedTuple

from kyuuri_env.app.web.tables.base import PageTable
from kyuuri_env.games.black_janken.rules import CARDS, LAY, NAME_FIRST, PUSH
from kyuuri_env.games.black_janken.view import JankenEvent, unseen_in
from kyuuri_env.render.black_janken import cards, lines
from kyuuri_env.render.black_janken.lines import CALLS, DECIDED, JankenFrame
from kyuuri_env.render.black_janken.table import DRAWING
from kyuuri_env.render.kit import characters
from kyuuri_env.render.kit.canvas import Picture
from kyuuri_env.render.words import Words


class Card(NamedTuple):
    name: str
    face: Picture


class Rival(NamedTuple):
    seat: int
    action: int  # that names it
    hand: list[Card]
    laid: list[Card]
    role: str
    line: str


class Side(NamedTuple):
    """Of a duel."""

    seat: int
    card: Card | None
    has_won: bool = False


@functools.lru_cache(maxsize=256)
def _card(name: str, say: Words, *, labelled: bool = False, known: bool = False) -> Card:
    spoken = lines.card_name(name, say)
    spoken = say("janken.known", card=spoken) if known else spoken
    return Card(spoken, cards.card(name, say, labelled=labelled, known=known))


def _rival(frame: JankenFrame, steps: int, seat: int, say: Words) -> Rival:
    view, mood = frame.view, lines.mood_of(frame, seat)
    hand = cards.as_remembered(view["hands"][seat], view["known"][seat])
    occasion = frame.event["number"] if frame.event else 0
    return Rival(
        seat,
        NAME_FIRST + steps,
        [_card(name, say, known=is_known) for name, is_known in hand],
        [_card(name, say) for name in view["laid"][seat]],
        lines.role_of(view, seat, say),
        characters.line_of(frame.avatars[seat], mood, say, occasion) if mood else "",
    )


def _shown(duel: JankenEvent, say: Words) -> list[Side]:
    sides = ((duel["seat"], duel["card"]), (duel["target"], duel["target_card"]))
    return [Side(seat, _card(card, say), seat == duel["winner"]) for seat, card in sides]


def _duel(frame: JankenFrame, say: Words) -> tuple[str, list[Side]]:
    """With its heading: the one that is being fought, or else the last."""
    view, duel = frame.view, frame.during("duel")
    if duel and frame.progress >= DECIDED:
        return lines.told(frame, duel, say), _shown(duel, say)
    is_settled = frame.during("lay") or frame.during("push") or view["winners"]
    if view["phase"] == "show" and view["target"] is not None and not is_settled:
        sealed = Card(say("janken.sealed"), cards.SEALED)
        has_chosen = duel or view["to_act"] == view["target"]
        sides = [(view["turn"], has_chosen), (view["target"], duel)]
        heading = lines.caption(frame, say) if duel else say("janken.duel")
        return heading, [Side(seat, sealed if is_sealed else None) for seat, is_sealed in sides]
    duels = [each for each in view["events"] if each["type"] == "duel"]
    return (say("janken.last_duel"), _shown(duels[-1], say)) if duels else ("", [])


def _values(frame: JankenFrame, say: Words) -> dict[str, object]:
    view, own = frame.view, frame.view["seat"]
    hand = cards.as_remembered(view["hands"][own], view["known"][own])
    return {
        "rivals": [_rival(frame, steps, seat, say) for steps, seat in enumerate(frame.rivals)],
        "duel": _duel(frame, say),
        "unseen": [(_card(name, say), count) for name, count in unseen_in(view).items()],
        "hand": [
            (CARDS.index(name), _card(name, say, labelled=True, known=is_known))
            for name, is_known in hand
        ],
        "sealed": view["hands"][own].index(view["sealed"])
        if view["sealed"] in view["hands"][own]
        else None,
        "PUSH": PUSH,
        "LAY": LAY,
    }


def _told(frame: JankenFrame, event: JankenEvent, say: Words) -> str:
    line = lines.told(frame, event, say)
    if event["type"] != "duel":
        return line
    shown = (
        say("janken.showed", name=frame.avatars[seat].name, card=lines.card_name(card, say))
        for seat, card in ((event["seat"], event["card"]), (event["target"], event["target_card"]))
    )
    return say("janken.outcome", cards=say("common.comma").join(shown), outcome=line)


TABLE = PageTable(
    template="black_janken.html",
    drawing=DRAWING,
    values=_values,
    prompt=lines.prompt,
    told=_told,
    where=lines.where,
    stills={"duel": (CALLS[1], DECIDED)},
)
