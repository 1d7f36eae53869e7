"""Suits for Kyuuri's cards. They play no part in the game, so a view has none."""

from typing import NamedTuple

from kyuuri_env.games.kyuuri.rules import RANK_NAMES, SUITS
from kyuuri_env.games.kyuuri.view import KyuuriEvent, KyuuriView
from kyuuri_env.render.drawing import Frame


class Card(NamedTuple):
    rank: int
    suit: int


class Cards(NamedTuple):
    """By seat. Only the hands that the frame shows are there."""

    hands: dict[int, list[Card]]
    played: list[list[Card]]


def _suit_order(frame: Frame[KyuuriView, KyuuriEvent], rank: int) -> list[int]:
    deal = frame.view["deal"]
    usual = [(rank * 3 + deal + step * (1 + deal % 2 * 2)) % SUITS for step in range(SUITS)]
    return list(frame.notes.get(f"suits {deal} {rank}", usual))


def cards_in(frame: Frame[KyuuriView, KyuuriEvent]) -> Cards:
    """The seat's own cards take a rank's suits from the front, and the others' from the back."""
    view = frame.view
    left = {rank: _suit_order(frame, rank) for rank in RANK_NAMES}

    def suited(seat: int, rank: int) -> Card:
        return Card(rank, left[rank].pop(0 if seat == view["seat"] else -1))

    played: list[list[Card]] = [[] for _ in view["scores"]]
    for seat, rank in view["plays"]:
        played[seat].append(suited(seat, rank))
    # While the end of a deal is animated, the others' views are already of the next.
    shown = (each for each in (view, *frame.revealed.values()) if each["deal"] == view["deal"])
    hands = {each["seat"]: [suited(each["seat"], rank) for rank in each["hand"]] for each in shown}
    return Cards(hands, played)


def note_choice(frame: Frame[KyuuriView, KyuuriEvent], card: int) -> None:
    """Of equal ranks in the hand, makes the one that was clicked the one that is played."""
    hand = cards_in(frame).hands[frame.view["seat"]]
    rank, suit = hand[card]
    order = _suit_order(frame, rank)
    first = order.index(hand[frame.view["hand"].index(rank)].suit)
    order.insert(first, order.pop(order.index(suit)))
    frame.notes[f"suits {frame.view['deal']} {rank}"] = order
