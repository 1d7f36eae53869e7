"""Draws the hidden cards, in proportion to how well they explain the others' moves."""

from typing import NamedTuple

import numpy as np

from kyuuri_agents.behaviour import probabilities_in
from kyuuri_env.core.policy import WithProbabilities
from kyuuri_env.core.record import NOBODY
from kyuuri_env.core.types import Doubles, Ints
from kyuuri_env.core.worlds import Worlds

_CANDIDATES_A_SAMPLE = 3
# The part of its moves that another player is taken to make at random. It may be a person.
_STRAYING = 0.1


class Draws(NamedTuple):
    """A world may stand before the last moves, if the seat did not see those."""

    worlds: Worlds
    positions: Ints  # which one each world belongs to
    weights: Doubles  # They sum to 1 in each position.


def draw_evenly(guesses: Worlds, samples: int, rng: np.random.Generator) -> Draws:
    """All cards that agree with a position are equally likely."""
    positions = np.arange(len(guesses)).repeat(samples)
    worlds = guesses.copies(positions)
    worlds.resample(rng.integers(2**64, size=len(worlds), dtype=np.uint64))
    return Draws(worlds, positions, np.full(len(worlds), 1 / samples))


def draw_hidden(
    guesses: Worlds, policy: WithProbabilities, samples: int, rng: np.random.Generator
) -> Draws:
    """At most `samples` worlds for each position, by importance resampling."""
    rewind = guesses.game.search.rewind
    candidates = samples * (_CANDIDATES_A_SAMPLE if rewind else 1)
    worlds = draw_evenly(guesses, candidates, rng).worlds
    seats, logs = worlds.to_act, np.zeros(len(worlds))
    for moves in worlds.rewind(rewind).T if rewind else ():
        if (moves == NOBODY).all():
            break
        logs += _log_likelihoods(worlds, policy, moves, seats)
        worlds.play(moves)

    by_position = logs.reshape(-1, candidates)
    ends = np.exp(by_position - by_position.max(axis=1, keepdims=True)).cumsum(axis=1)
    # Evenly spaced points fall on the summed weights. A world that two hit is played once.
    passed = np.floor(ends / ends[:, -1:] * samples + rng.random((len(guesses), 1)))
    hits = np.diff(passed, axis=1, prepend=0).ravel()
    kept = np.flatnonzero(hits)
    return Draws(worlds.copies(kept), kept // candidates, hits[kept] / samples)


def _log_likelihoods(
    worlds: Worlds, policy: WithProbabilities, moves: Ints, seats: Ints
) -> Doubles:
    telling = (moves != NOBODY) & (worlds.to_act != seats)
    chances = probabilities_in(worlds, policy, telling)[np.arange(len(worlds)), moves]
    softened = (1 - _STRAYING) * chances + _STRAYING / worlds.masks.sum(axis=1)
    return np.where(telling, np.log(softened), 0)
