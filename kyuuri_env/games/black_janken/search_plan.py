"""How Black Janken is searched: a turn at a time."""

import numpy as np

from kyuuri_env.core.contract.parts import SearchPlan
from kyuuri_env.core.contract.state import steps_to
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Bools, Ints, State, States
from kyuuri_env.games.black_janken.rules import NAME_FIRST, NAMING, SHOWING, open_turn


@jitable
def rewind(state: State, moves: Ints) -> None:
    """Only to the start of the turn, since the record does not say what was known before a duel."""
    if state.phase == SHOWING:
        moves[0] = NAME_FIRST + steps_to(state, state.turn, state.target) - 1
        open_turn(state, wide(state.turn))


def is_new_turn(states: States) -> Bools:
    return np.asarray(states["phase"] == NAMING)


PLAN = SearchPlan("scripted:counter", rewind=rewind, horizon=is_new_turn, branches=True)
