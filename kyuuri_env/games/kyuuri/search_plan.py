"""How Kyuuri is searched: a deal at a time."""

import itertools
from collections.abc import Iterator

import numpy as np

from kyuuri_env.core.contract.parts import SearchPlan, Stretch
from kyuuri_env.core.contract.state import seat_after
from kyuuri_env.core.jit.compiled import jitable, kernel, wide
from kyuuri_env.core.types import Bools, Floats, Ints, State, States
from kyuuri_env.games.kyuuri.principles import PRINCIPLES
from kyuuri_env.games.kyuuri.rules import DEAL, LIMIT, PENALTY, PLAY, TRICKS, TWO, open_deal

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


def earlier(states: States, events: Ints) -> Iterator[Stretch]:
    """The deals that are over, in which every card has been shown."""
    state, starts = states[:1], np.flatnonzero(events[:, 0] == DEAL).tolist()
    for first, end in reversed(list(itertools.pairwise(starts))):
        state, deal = state.copy(), events[first:end]
        _, seats, ranks, _ = deal[deal[:, 0] == PLAY].T
        _, penalized, points, _ = deal[deal[:, 0] == PENALTY].T
        state["scores"][0, penalized] -= points.astype(np.int8)
        state["playing"][0, seats], state["hands"], state["deal"] = True, 0, deal[0, 1]
        np.add.at(state["hands"][0], (seats, ranks - TWO), 1)
        _reopen(state, deal[0, 2])
        yield Stretch(state, first + 1, ranks - TWO)


@kernel
def _reopen(states: States, leader: int) -> None:
    open_deal(states[0], leader)


def progress(states: States) -> Floats:
    return np.asarray(np.minimum(states["scores"] / np.float32(LIMIT), 1))


def is_new_deal(states: States) -> Bools:
    return np.asarray((states["trick"] == states["first_trick"]) & (states["to_match"] == 0))


def chances_by_score(states: States) -> Floats:
    """Between deals, the scores are nearly all that counts."""
    odds = states["playing"] * np.exp(states["scores"] / np.float32(-_POINTS_PER_LOG_ODDS))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


PLAN = SearchPlan(
    "scripted:elephant",
    rewind,
    is_new_deal,
    estimate=chances_by_score,
    anybody="kyuuri_agents.casual.kyuuri:ANYBODY",
    earlier=earlier,
    progress=progress,
    principles=PRINCIPLES,
)
