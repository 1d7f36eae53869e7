"""Kyuuri's record to and from plain Python values: views and fixed deals."""

from collections.abc import Sequence

import numpy as np
from typing_extensions import ReadOnly, TypedDict

from kyuuri_env.core.errors import InputError, listed, whole
from kyuuri_env.core.jit.compiled import kernel
from kyuuri_env.core.types import Event, Ints, ResetOptions, State, View
from kyuuri_env.games.kyuuri import rules
from kyuuri_env.games.kyuuri.rules import ACE, LIMIT, RANK_NAMES, RANKS, TRICKS, TWO


class KyuuriEvent(Event, total=False):
    """`rules.EVENTS` says which kind of event has which keys."""

    seat: int
    deal: int
    leader: int
    rank: int
    trick: int
    points: int
    score: int


class _OwnKeys(TypedDict):
    hand: list[int]
    scores: list[int]
    out: list[bool]
    deal: int
    trick: int
    leader: int
    to_match: int | None
    plays: list[list[int]]  # this deal's, each as [seat, rank]


class KyuuriView(View, _OwnKeys):
    events: ReadOnly[Sequence[KyuuriEvent]]


def tricks_of(view: KyuuriView) -> int:
    """In each deal."""
    return int(view["options"].get("hand_size", TRICKS))


def describe(state: State, seat: int) -> _OwnKeys:
    # By key, which is much quicker.
    players, trick = int(state["players"]), min(int(state["trick"]), TRICKS - 1)
    return {
        "hand": _hand(state, seat),
        "scores": state["scores"][:players].tolist(),
        "out": [not each for each in state["playing"][:players].tolist()],
        "deal": int(state["deal"]),
        "trick": trick - int(state["first_trick"]),
        "leader": int(state["leader"]),
        "to_match": int(state["to_match"]) or None,
        "plays": _plays(state),
    }


def _plays(state: State) -> list[list[int]]:
    """This deal's cards, read back from the events."""
    ring, plays = state["events"], []
    for number in range(state["event_count"])[::-1][: len(ring)]:
        kind, seat, rank, _ = ring[number % len(ring)].tolist()
        if kind == rules.DEAL:
            break
        if kind == rules.PLAY:
            plays.append([seat, rank])
    return plays[::-1]


def dealt(state: State) -> ResetOptions | None:
    if state["to_match"] or state["seen"].any():
        return None
    hands = {"hands": [_hand(state, seat) for seat in range(state.players)]}
    start = {"scores": state.scores[: state.players].tolist(), "leader": int(state.leader)}
    return hands if state.deal else {**hands, **start}


def _hand(state: State, seat: int) -> list[int]:
    return [
        rank for rank, count in enumerate(state["hands"][seat].tolist(), TWO) for _ in range(count)
    ]


def arrange(state: State, fixed: ResetOptions) -> None:
    players = int(state.players)
    if "hands" in fixed:
        for seat, hand in enumerate(listed("hands", fixed["hands"], players, players)):
            size = TRICKS - int(state.first_trick) if state.playing[seat] else 0
            state.hands[seat] = _counts(listed(f"hands[{seat}]", hand, size, size))
        _check_pack(state, state.hands.sum(axis=0))
    if "scores" in fixed:
        state.scores[:players] = _scores(fixed["scores"], players, LIMIT - 1)
    if "leader" in fixed:
        set_first_leader(state, whole("leader", fixed["leader"], 0, players - 1))


def set_first_leader(state: State, leader: int) -> None:
    state.event_count = 0
    _show_cards(state, leader, np.zeros(0, np.int64))


def restore(state: State, view: KyuuriView) -> None:
    players, seat = int(state.players), view["seat"]
    tricks = TRICKS - int(state.first_trick)
    plays = listed("plays", view["plays"], 0, players * tricks)
    state.scores[:players] = _scores(view["scores"], players, LIMIT - 1 + ACE)
    state.deal = whole("deal", view["deal"], 0, int(state.deals) - 1)
    state.hands[seat] = _counts(listed("hand", view["hand"], 0, TRICKS))

    still_in = state.scores[:players] < LIMIT
    state.playing[:players] = still_in
    if len(plays) == tricks * len({player for player, _ in plays}):
        # The game is over, and the last deal may have put some of its players out.
        state.playing[[player for player, _ in plays]] = True
    opener = plays[0][0] if plays else view["leader"]
    is_short = state.playing.sum() < min(players, 3)
    if is_short or not state.playing[whole("leader", opener, 0, players - 1)]:
        raise InputError("a deal needs three players who are still in, its leader among them")
    if len(plays) > tricks * state.playing.sum():
        raise InputError("plays holds more cards than were dealt")
    ranks = [whole("a rank", rank, TWO, ACE) for _, rank in plays]
    _show_cards(state, int(opener), np.array(ranks, np.int64))
    state.playing[:players] = still_in
    if state.trick == TRICKS and view["to_act"] is not None:
        raise InputError("the deal is played out, but to_act names a seat")
    _check_hands_can_exist(state, seat)


@kernel
def _show_cards(state: State, opener: int, ranks: Ints) -> None:
    """Compiled, since `search` rebuilds the deal for every move."""
    rules.open_deal(state, opener)
    for rank in ranks:
        rules.show_card(state, rank)


def _check_hands_can_exist(state: State, seat: int) -> None:
    if state.hands[seat].sum() != rules.cards_left(state, seat):
        raise InputError(f"hand must hold {rules.cards_left(state, seat)} cards at this point")
    _check_pack(state, state.seen + state.hands[seat])
    unseen = pack_of(state) - state.seen - state.hands[seat]
    others = [other for other in range(state.players) if other != seat]
    for floor in set(state.floors[others].tolist()) - {0}:
        needed = sum(
            rules.cards_left(state, each) for each in others if state.floors[each] >= floor
        )
        if needed > unseen[floor - TWO :].sum():
            raise InputError("too few high cards are left for the hands that the plays prove")


def _counts(ranks: Sequence[object]) -> Ints:
    cards = [whole("a rank", rank, TWO, ACE) - TWO for rank in ranks]
    return np.bincount(np.array(cards, int), minlength=RANKS)


def _scores(scores: object, players: int, highest: int) -> list[int]:
    return [
        whole("a score", each, 0, highest) for each in listed("scores", scores, players, players)
    ]


def pack_of(state: State) -> Ints:
    """How many cards of each rank the whole pack has."""
    return np.where(np.arange(RANKS) < state.ranks, int(state.suits), 0)


def _check_pack(state: State, counts: Ints) -> None:
    pack = pack_of(state)
    for card in np.flatnonzero(counts > pack).tolist():
        rank = RANK_NAMES[card + TWO]
        raise InputError(f"the pack has {pack[card]} cards of rank {rank}, not {counts[card]}")
