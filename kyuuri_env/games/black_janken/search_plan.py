"""How Black Janken is searched: a turn at a time."""

from collections.abc import Iterator

import numpy as np

from kyuuri_env.core.contract.parts import SearchPlan, Stretch
from kyuuri_env.core.contract.state import NOBODY, steps_to
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Bools, Floats, Ints, Mask, State, States
from kyuuri_env.games.black_janken.principles import PRINCIPLES
from kyuuri_env.games.black_janken.rules import (
    BLACK,
    DUEL,
    LAID,
    LAY,
    NAME_FIRST,
    NAMING,
    NO_CARD,
    PUSH,
    PUSHED,
    SHOWING,
    SIGNS,
    TURN,
    WHITE,
    open_turn,
)


@jitable
def rewind(state: State, moves: Ints) -> None:
    """Only to the start of the turn, since the record does not say what was known before a duel."""
    if state.phase == SHOWING:
        moves[0] = NAME_FIRST + steps_to(state, state.turn, state.target) - 1
        open_turn(state, wide(state.turn))


def earlier(states: States, events: Ints) -> Iterator[Stretch]:
    """The turns whose duel is over. Going back, each winning card returns to its hand."""
    states, rows = states.copy(), events.tolist()
    known_at = _known_at_turns(rows, states[0]["known"])
    if (black := states[0]["black_card"]) != NO_CARD:
        states["hands"][:, states[0]["to_act"], black] += 1
    moves: list[int] = []
    for index, (kind, seat, card, other, other_card, _) in reversed(list(enumerate(rows))):
        if kind in (LAID, PUSHED):
            states["hands"][:, seat, card] += 1
            source, holder = ("laid", seat) if kind == LAID else ("hands", other)
            states[source][:, holder, card] -= 1
            moves = [LAY if kind == LAID else PUSH] if card // SIGNS == BLACK else []
        elif kind == DUEL:
            steps = (other - seat) % states[0]["players"]
            moves = [NAME_FIRST + steps - 1, card, other_card, *moves]
        elif kind == TURN:
            states["known"], states["tie_wins"] = known_at[index], rows[index][2]
            states["phase"], states["turn"], states["to_act"] = NAMING, seat, seat
            states["target"], states["sealed"], states["black_card"] = NOBODY, NO_CARD, NO_CARD
            if moves:
                yield Stretch(states.copy(), index + 1, moves)
            states["turns"] -= 1
            moves = []


def _known_at_turns(events: list[list[int]], known_now: Mask) -> dict[int, Mask]:
    """By the index of each turn's event. A card that these events show counts as new till then."""
    changes: list[tuple[int, int, int, bool]] = []
    for index, (kind, seat, card, other, other_card, _) in enumerate(events):
        if kind == DUEL:
            changes += [(index, seat, card, True), (index, other, other_card, True)]
        elif kind in (LAID, PUSHED):
            changes.append((index, seat, card, False))
        if kind == PUSHED:
            changes.append((index, other, card, True))
    known, found = known_now.copy(), {}
    for _, seat, card, _ in changes:
        known[seat, card] = 0
    for index in (index for index, each in enumerate(events) if each[0] == TURN):
        while changes and changes[0][0] < index:
            _, seat, card, is_known = changes.pop(0)
            known[seat, card] = is_known and card // SIGNS != WHITE
        found[index] = known.copy()
    return found


def progress(states: States) -> Floats:
    return np.asarray(1 / np.maximum(states["hands"].sum(axis=2, dtype=np.float32), 1))


def is_new_turn(states: States) -> Bools:
    return np.asarray(states["phase"] == NAMING)


PLAN = SearchPlan(
    "scripted:counter",
    rewind=rewind,
    horizon=is_new_turn,
    branches=True,
    anybody="kyuuri_agents.casual.black_janken:ANYBODY",
    earlier=earlier,
    progress=progress,
    principles=PRINCIPLES,
)
