"""How Kyuuri is searched: a deal at a time."""

import numpy as np

from kyuuri_env.core.contract.parts import SearchPlan
from kyuuri_env.core.contract.state import seat_after
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Bools, Floats, Ints, State, States
from kyuuri_env.games.kyuuri.rules import TRICKS, TWO, open_deal

_POINTS_PER_LOG_ODDS = 8


@jitable
def rewind(state: State, moves: Ints) -> None:
    """Gives this deal's cards back."""
    count, taker = 0, wide(state.opener)
    for trick in range(wide(state.first_trick), TRICKS):
        leader, highest = taker, 0
        for steps in range(state.players):
            seat = seat_after(state, leader, steps)
            rank = wide(state.played[seat, trick])
            if rank:
                state.hands[seat, rank - TWO] += 1
                moves[count] = rank - TWO
                count += 1
                if rank >= highest:
                    taker, highest = seat, rank
    open_deal(state, wide(state.opener))


def is_new_deal(states: States) -> Bools:
    return np.asarray((states["trick"] == states["first_trick"]) & (states["to_match"] == 0))


def chances_by_score(states: States) -> Floats:
    """Between deals, the scores are nearly all that counts."""
    odds = states["playing"] * np.exp(states["scores"] / np.float32(-_POINTS_PER_LOG_ODDS))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


PLAN = SearchPlan("scripted:elephant", rewind, is_new_deal, estimate=chances_by_score)
