"""Kyuuri's table on the page: a row for each seat, with its score and the cards that it played."""

from typing import NamedTuple

from kyuuri_env.app.web.tables.base import PageTable
from kyuuri_env.games.kyuuri.rules import LIMIT, RANK_NAMES, TWO
from kyuuri_env.render.kit import characters, playing_cards
from kyuuri_env.render.kit.canvas import Picture
from kyuuri_env.render.kyuuri import lines
from kyuuri_env.render.kyuuri.lines import KyuuriFrame
from kyuuri_env.render.kyuuri.table import DRAWING, SuitedCard, cards_in
from kyuuri_env.render.words import Words


class Card(NamedTuple):
    name: str
    face: Picture
    action: int
    why_not: str


class Row(NamedTuple):
    seat: int
    earlier: list[Card]
    latest: Card | None  # in this trick
    label: str
    is_on_turn: bool
    penalty: int | None
    line: str


def _values(frame: KyuuriFrame, say: Words) -> dict[str, object]:
    view, (hands, played), penalties = frame.view, cards_in(frame), lines.last_penalties(frame.view)

    def card(suited: SuitedCard) -> Card:
        rank, face = suited.rank, playing_cards.small_face(*suited)
        return Card(RANK_NAMES[rank], face, rank - TWO, lines.why_not(view, rank, say))

    def row(seat: int) -> Row:
        cards, mood = list(map(card, played[seat])), lines.mood_of(frame, seat)
        return Row(
            seat,
            cards[: view["trick"]],
            next(iter(cards[view["trick"] :]), None),
            lines.label_of(frame, seat, say),
            lines.is_on_turn(frame, seat),
            penalties.get(seat),
            characters.line_of(frame.avatars[seat], mood, say) if mood else "",
        )

    return {
        "rows": [row(seat) for seat in (*frame.rivals, view["seat"])],
        "hand": list(map(card, hands[view["seat"]])),
        "is_last_trick": lines.is_last_trick(view),
        "LIMIT": LIMIT,
        "NEARLY_OUT": lines.NEARLY_OUT,
    }


TABLE = PageTable(
    template="kyuuri.html",
    drawing=DRAWING,
    values=_values,
    prompt=lines.prompt,
    told=lines.told,
    where=lines.where,
)
