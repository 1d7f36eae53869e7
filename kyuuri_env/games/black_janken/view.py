"""Black Janken's record to and from plain Python values: views and fixed deals."""

import itertools
from collections.abc import Sequence

import numpy as np
from typing_extensions import ReadOnly, TypedDict

from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.errors import InputError, flag, listed, one_of, whole
from kyuuri_env.core.types import Event, Ints, ResetOptions, State, View
from kyuuri_env.games.black_janken import rules
from kyuuri_env.games.black_janken.rules import (
    BLACK,
    CARDS,
    COLOURS,
    COPIES,
    KINDS,
    NO_CARD,
    PHASES,
    SIGNS,
    WHITE,
    YELLOW,
)

# How each card looks in another player's hand.
_BACKS = [
    name if "white" in name else f"{COLOURS[card // SIGNS]} ?" for card, name in enumerate(CARDS)
]
_MOST_CARDS = SIGNS * sum(COPIES)


class JankenEvent(Event, total=False):
    """`rules.EVENTS` says which kind of event has which keys."""

    seat: int
    tie_wins: bool
    target: int
    card: str
    target_card: str
    winner: int | None
    to: int


class _OwnKeys(TypedDict):
    phase: str
    turn: int
    target: int | None
    tie_wins: bool
    turns: int
    # These three hold each seat's cards, by name.
    hands: list[list[str]]
    known: list[list[str]]
    laid: list[list[str]]
    sealed: str | None
    black_card: str | None


class JankenView(View, _OwnKeys):
    events: ReadOnly[Sequence[JankenEvent]]


def describe(state: State, seat: int) -> _OwnKeys:
    # Each field is read once, since that is most of the time that a view takes.
    players, turn, target, black_card = map(
        int, (state.players, state.turn, state.target, state.black_card)
    )
    hands, known, laid = (
        each[:players].tolist() for each in (state.hands, state.known, state.laid)
    )
    own_choice = state.sealed if seat == turn else NO_CARD
    return {
        "phase": PHASES[state.phase],
        "turn": turn,
        "target": None if target == NOBODY else target,
        "tie_wins": bool(state.tie_wins),
        "turns": int(state.turns),
        "hands": [
            _names(hands[each], CARDS if each == seat else _BACKS) for each in range(players)
        ],
        "known": [_names(each, CARDS) for each in known],
        "laid": [_names(each, CARDS) for each in laid],
        "sealed": None if own_choice == NO_CARD else CARDS[own_choice],
        "black_card": None if black_card == NO_CARD else CARDS[black_card],
    }


def _names(counts: list[int], names: list[str]) -> list[str]:
    return [names[card] for card, count in enumerate(counts) if count for _ in range(count)]


def phase_of(view: JankenView) -> str:
    if view["phase"] == "show":
        return "attacking" if view["seat"] == view["turn"] else "defending"
    return "naming" if view["phase"] == "name" else "pushing or laying"


def unseen_in(view: JankenView) -> dict[str, int]:
    """`rules.unseen` for each yellow and black card, also in the middle of a move's animation."""
    seat, copies = view["seat"], rules.JankenOptions.parse(view["options"]).copies
    known = [cards for other, cards in enumerate(view["known"]) if other != seat]
    placed = [*itertools.chain(view["hands"][seat], *known, *view["laid"]), view["black_card"]]
    return {
        name: copies[card // SIGNS] - placed.count(name)
        for card, name in enumerate(CARDS)
        if card // SIGNS != WHITE
    }


def dealt(state: State) -> ResetOptions | None:
    if state["turns"] or state.phase != rules.NAMING:
        return None
    hands = [_names(state.hands[seat].tolist(), CARDS) for seat in range(state.players)]
    return {"hands": hands, "turn": int(state.turn)}


def arrange(state: State, fixed: ResetOptions) -> None:
    players = int(state.players)
    if "turn" in fixed:
        state.hands[:] = state.event_count = 0
        rules.deal(state, whole("turn", fixed["turn"], 0, players - 1))
    if "hands" in fixed:
        for seat, hand in enumerate(listed("hands", fixed["hands"], players, players)):
            state.hands[seat] = _counts(listed(f"hands[{seat}]", hand, 1, _MOST_CARDS))
        _check_pack(state, state.hands.sum(axis=0))


def restore(state: State, view: JankenView) -> None:
    players, seat = int(state.players), view["seat"]
    hands, known, laid = (
        listed(key, view[key], players, players) for key in ("hands", "known", "laid")
    )
    for each in range(players):
        state.known[each], state.laid[each] = _counts(known[each]), _counts(laid[each])
        # Any card of the right colour stands in for a hidden one until it is drawn.
        stand_ins = [CARDS[_BACKS.index(name)] if name in _BACKS else name for name in hands[each]]
        state.hands[each] = _counts(stand_ins)
    state.phase = PHASES.index(one_of("phase", view["phase"], PHASES))
    state.turn = whole("turn", view["turn"], 0, players - 1)
    state.tie_wins = flag("tie_wins", view["tie_wins"])
    state.turns = whole("turns", view["turns"], 0, state.max_turns)
    _restore_duel(state, view)
    _check_cards_can_exist(state, seat, over=view["to_act"] is None)


def _restore_duel(state: State, view: JankenView) -> None:
    state.target, state.sealed, state.black_card = NOBODY, NO_CARD, NO_CARD
    actors = [int(state.turn)]
    if state.phase != rules.NAMING:
        state.target = whole("target", view["target"], 0, state.players - 1)
        actors.append(int(state.target))
    if len(set(actors)) < len(actors) or view["to_act"] not in (*actors, None):
        raise InputError("turn, target and to_act do not make a duel")
    state.to_act = NOBODY if view["to_act"] is None else view["to_act"]

    if view["black_card"] is not None or (
        state.phase == rules.DECIDING_BLACK and view["to_act"] is not None
    ):
        state.black_card = CARDS.index(
            one_of("black_card", view["black_card"], CARDS[BLACK * SIGNS :])
        )
    if view["sealed"] is not None:
        state.sealed = CARDS.index(one_of("sealed", view["sealed"], view["hands"][state.turn]))
    elif state.phase == rules.SHOWING and state.to_act == state.target:
        if view["seat"] == state.turn:
            raise InputError("the turn player's view must name its sealed card")
        state.sealed = 0  # Drawn with the hands.


def _check_cards_can_exist(state: State, seat: int, over: bool) -> None:
    others = [other for other in range(state.players) if other != seat]
    whites = slice(WHITE * SIGNS, (WHITE + 1) * SIGNS)
    placed = state.hands[seat] + state.laid.sum(axis=0) + state.known[others].sum(axis=0)
    placed[whites] += state.hands[others, whites].sum(axis=0)
    _check_pack(state, placed + (np.arange(KINDS) == state.black_card))
    if state.known[:, whites].any() or (state.known[seat] > state.hands[seat]).any():
        raise InputError("known lists a white card, or one that is not in the hand")
    for colour in (YELLOW, BLACK):
        needed = [rules.unknown(state, other, colour) for other in others]
        pool = sum(rules.unseen(state, seat, colour * SIGNS + sign) for sign in range(SIGNS))
        if min(needed) < 0 or sum(needed) > pool:
            raise InputError(f"the {COLOURS[colour]} cards do not add up")
    if not over and not state.hands[: state.players].any(axis=1).all():
        raise InputError("a hand is empty, but the game goes on")


def _counts(names: object) -> Ints:
    cards = [
        CARDS.index(one_of("a card", each, CARDS))
        for each in listed("cards", names, 0, _MOST_CARDS)
    ]
    return np.bincount(np.array(cards, int), minlength=KINDS)


def _check_pack(state: State, counts: Ints) -> None:
    pack = np.repeat(state.copies, SIGNS)
    for card in np.flatnonzero(counts > pack):
        raise InputError(f"the pack has {pack[card]} {CARDS[card]}, not {counts[card]}")
