"""Black Janken's table on the page: the others' hands, the duel, and the cards not yet seen."""

import functools
from typing import NamedTuple

from kyuuri_env.app.web.tables.base import Card, Control, PageTable, Plaque, control_for, plaque_of
from kyuuri_env.games.black_janken.rules import CARDS, LAY, NAME_FIRST, PUSH
from kyuuri_env.games.black_janken.view import JankenEvent, unseen_in
from kyuuri_env.render.black_janken import cards, lines
from kyuuri_env.render.black_janken.lines import CALLS, DECIDED, JankenFrame
from kyuuri_env.render.black_janken.table import DRAWING
from kyuuri_env.render.kit import characters
from kyuuri_env.render.words import Words


class Rival(NamedTuple):
    plaque: Plaque
    hand: tuple[Card, ...]
    laid: tuple[Card, ...]
    control: Control  # that names it


class Side(NamedTuple):
    """Of a duel."""

    name: str
    card: Card | None
    has_won: bool = False


@functools.lru_cache(maxsize=256)
def _card(name: str, say: Words, *, labelled: bool = False, known: bool = False) -> Card:
    spoken = lines.card_name(name, say)
    spoken = say("janken.known", card=spoken) if known else spoken
    return Card(spoken, cards.card(name, say, labelled=labelled, known=known))


@functools.lru_cache(maxsize=1024)
def _cards(
    names: tuple[str, ...], known: tuple[str, ...], say: Words, *, labelled: bool = False
) -> tuple[Card, ...]:
    remembered = cards.as_remembered(names, known)
    return tuple(_card(name, say, labelled=labelled, known=seen) for name, seen in remembered)


def _rival(frame: JankenFrame, steps: int, seat: int, say: Words) -> Rival:
    view, mood = frame.view, lines.mood_of(frame, seat)
    occasion = frame.event["number"] if frame.event else 0
    line = characters.line_of(frame.avatars[seat], mood, say, occasion) if mood else ""
    is_offered = frame.asks and view["phase"] == "name"
    return Rival(
        plaque_of(frame, seat, lines.role_of(view, seat, say), line),
        _cards(tuple(view["hands"][seat]), tuple(view["known"][seat]), say),
        _cards(tuple(view["laid"][seat]), (), say),
        Control(NAME_FIRST + steps, steps + 1) if is_offered else Control(),
    )


def _shown(frame: JankenFrame, duel: JankenEvent, say: Words) -> tuple[Side, ...]:
    sides = ((duel["seat"], duel["card"]), (duel["target"], duel["target_card"]))
    return tuple(
        Side(frame.avatars[seat].name, _card(card, say), seat == duel["winner"])
        for seat, card in sides
    )


def _duel(frame: JankenFrame, say: Words) -> tuple[str, tuple[Side, ...]]:
    """With its heading: the one that is being fought, or else the last."""
    view, duel = frame.view, frame.during("duel")
    if duel and frame.progress >= DECIDED:
        return lines.told(frame, duel, say), _shown(frame, duel, say)
    is_settled = frame.during("lay") or frame.during("push") or view["winners"]
    if view["phase"] == "show" and view["target"] is not None and not is_settled:
        sealed = Card(say("janken.sealed"), cards.SEALED)
        has_chosen = duel or view["to_act"] == view["target"]
        sides = (
            Side(frame.avatars[view["turn"]].name, sealed if has_chosen else None),
            Side(frame.avatars[view["target"]].name, sealed if duel else None),
        )
        return lines.caption(frame, say) if duel else say("janken.duel"), sides
    last = next((each for each in reversed(view["events"]) if each["type"] == "duel"), None)
    return (say("janken.last_duel"), _shown(frame, last, say)) if last else ("", ())


def _hand(frame: JankenFrame, say: Words) -> tuple[tuple[Card, Control, bool], ...]:
    """Each card with whether it has been chosen."""
    view, prompt = frame.view, lines.prompt(frame, say) if frame.asks else ""
    names, known = tuple(view["hands"][view["seat"]]), tuple(view["known"][view["seat"]])
    chosen = names.index(view["sealed"]) if view["sealed"] in names else None
    return tuple(
        (
            card,
            control_for(frame, CARDS.index(names[place]), place + 1, prompt, say),
            place == chosen,
        )
        for place, card in enumerate(_cards(names, known, say, labelled=True))
    )


def _values(frame: JankenFrame, say: Words) -> dict[str, object]:
    view = frame.view
    black = {"janken.push": PUSH, "janken.lay": LAY} if PUSH in view["legal_actions"] else {}
    return {
        "rivals": [_rival(frame, steps, seat, say) for steps, seat in enumerate(frame.rivals)],
        "duel": _duel(frame, say),
        "unseen": tuple((_card(name, say), count) for name, count in unseen_in(view).items()),
        "hand": _hand(frame, say),
        "buttons": [
            (say(text), control_for(frame, action, key, "", say))
            for key, (text, action) in enumerate(black.items(), 1)
        ],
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
