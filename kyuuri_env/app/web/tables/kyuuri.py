"""Kyuuri's table on the page: a row for each seat, with its score and the cards that it played."""

import functools
from typing import NamedTuple

from kyuuri_env.app.web.tables.base import Card, Control, PageTable, Plaque, control_for, plaque_of
from kyuuri_env.games.kyuuri.rules import LIMIT, RANK_NAMES, TWO
from kyuuri_env.render.kit import characters, playing_cards
from kyuuri_env.render.kyuuri import lines
from kyuuri_env.render.kyuuri.lines import KyuuriFrame
from kyuuri_env.render.kyuuri.table import DRAWING, SuitedCard, cards_in
from kyuuri_env.render.words import Words


class Score(NamedTuple):
    points: int
    is_near: bool
    is_out: bool
    penalty: int | None  # of the last deal
    limit: int = LIMIT


class Row(NamedTuple):
    plaque: Plaque
    score: Score
    earlier: tuple[Card, ...]
    latest: Card | None  # in this trick
    label: str


@functools.cache
def _card(suited: SuitedCard) -> Card:
    return Card(RANK_NAMES[suited.rank], playing_cards.small_face(*suited))


def _row(
    frame: KyuuriFrame, seat: int, played: list[SuitedCard], penalty: int | None, say: Words
) -> Row:
    view, cards, mood = frame.view, tuple(map(_card, played)), lines.mood_of(frame, seat)
    role = say("kyuuri.on_turn") if lines.is_on_turn(frame, seat) else ""
    line = characters.line_of(frame.avatars[seat], mood, say) if mood else ""
    points = view["scores"][seat]
    return Row(
        plaque_of(frame, seat, role, line),
        Score(points, points >= lines.NEARLY_OUT, view["out"][seat], penalty),
        cards[: view["trick"]],
        next(iter(cards[view["trick"] :]), None),
        lines.label_of(frame, seat, say),
    )


def _hand(
    frame: KyuuriFrame, held: list[SuitedCard], say: Words
) -> tuple[tuple[Card, Control, str], ...]:
    """Each card with why it may not be played."""
    prompt = lines.prompt(frame, say) if frame.asks else ""
    return tuple(
        (
            _card(each),
            control_for(frame, each.rank - TWO, place + 1, prompt, say, place),
            lines.why_not(frame.view, each.rank, say),
        )
        for place, each in enumerate(held)
    )


def _values(frame: KyuuriFrame, say: Words) -> dict[str, object]:
    view, (hands, played), penalties = frame.view, cards_in(frame), lines.last_penalties(frame.view)
    seats = (*frame.rivals, view["seat"])
    return {
        "rows": [_row(frame, seat, played[seat], penalties.get(seat), say) for seat in seats],
        "hand": _hand(frame, hands[view["seat"]], say),
        "is_last_trick": lines.is_last_trick(view),
    }


TABLE = PageTable(
    template="kyuuri.html",
    drawing=DRAWING,
    values=_values,
    prompt=lines.prompt,
    told=lines.told,
    where=lines.where,
)
