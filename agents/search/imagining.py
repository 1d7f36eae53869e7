"""How a search imagines what it cannot see: the hidden cards, and the rest of the game."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kyuuri_agents.networks.checkpoint import shipped_champion
from kyuuri_agents.networks.critic import WinCritic, first_fitting
from kyuuri_agents.search.lines import Lines
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.policy import (
    Policy,
    WithProbabilities,
    name_of,
    needs_more_than_observations,
)
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.cpu.compiled_policies import CALLER, script_of
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.seats.asking import as_played, moves_in, probabilities_in, with_probabilities
from kyuuri_env.core.types import Bools, Doubles, Floats, Ints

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


HasArrived = Callable[[Lines], Bools]


class Imagination(ABC):
    """`policy` plays on in every seat."""

    def __init__(self, policy: Policy, game: Game) -> None:
        if game.restore is None:
            raise InputError(f"search cannot play {game.id}, which a view does not rebuild")
        self.policy, self.game = policy, game

    @abstractmethod
    def draw(self, guesses: Worlds, samples: int, rng: np.random.Generator) -> Draws: ...

    @abstractmethod
    def played_until(
        self, lines: Lines, has_arrived: HasArrived, options: Options, rng: np.random.Generator
    ) -> Lines: ...

    @abstractmethod
    def to_horizon(self, lines: Lines, options: Options, rng: np.random.Generator) -> Lines: ...

    @abstractmethod
    def shares(
        self, lines: Lines, options: Options, rng: np.random.Generator
    ) -> tuple[Lines, Floats]:
        """From the horizon on: each seat's chance to win, and the lines that those belong to."""


class ByProbabilities(Imagination):
    """For a network. Its probabilities explain the others' moves, and a critic values the rest."""

    def __init__(self, policy: Policy, game: Game) -> None:
        super().__init__(policy, game)
        if needs_more_than_observations(policy):
            raise InputError(
                f"search plays on in imagined games, where {name_of(policy)} cannot have its"
                " memory, views or information states. A mixture has a memory of its member"
            )
        self.model = with_probabilities(policy)

    def critic(self, options: Options) -> WinCritic | None:
        return first_fitting(self.game, options, [self.policy, shipped_champion(self.game)])

    def draw(self, guesses: Worlds, samples: int, rng: np.random.Generator) -> Draws:
        return draw_hidden(guesses, self.model, samples, rng)

    def played_until(
        self, lines: Lines, has_arrived: HasArrived, options: Options, rng: np.random.Generator
    ) -> Lines:
        sampler = None if self.game.search.branches else rng
        return lines.played_until(has_arrived, self._behaviour, sampler)

    def to_horizon(self, lines: Lines, options: Options, rng: np.random.Generator) -> Lines:
        if (horizon := self.game.search.horizon) is None:
            return lines
        return self.played_until(lines, lambda lines: horizon(lines.worlds.states), options, rng)

    def shares(
        self, lines: Lines, options: Options, rng: np.random.Generator
    ) -> tuple[Lines, Floats]:
        if critic := self.critic(options):
            return lines, critic.values(lines.worlds)
        lines = lines.played_until(lambda lines: lines.worlds.over, self._behaviour, rng)
        return lines, lines.worlds.states["shares"]

    def _behaviour(self, lines: Lines, asked: Bools) -> Floats:
        return as_played(self.model, probabilities_in(lines.worlds, self.model, asked))


class ByRollouts(Imagination):
    """For a heuristic. It is quick, but explains nobody's moves, and no critic knows its play."""

    def draw(self, guesses: Worlds, samples: int, rng: np.random.Generator) -> Draws:
        return draw_evenly(guesses, samples, rng)

    def played_until(
        self,
        lines: Lines,
        has_arrived: HasArrived | None,
        options: Options,
        rng: np.random.Generator,
    ) -> Lines:
        """Without `has_arrived`, to the end."""
        script, worlds = script_of(self.policy), lines.worlds
        while (moving := ~(worlds.over | (has_arrived(lines) if has_arrived else False))).any():
            if script.address == CALLER:
                worlds.play(moves_in(worlds, self.policy, options, moving, rng))
                continue
            # The lines of one draw share their random numbers, so that they differ little.
            keys = rng.integers(2**64, size=lines.draws.max() + 1, dtype=np.uint64)[lines.draws]
            worlds.play_script(script, moving, keys, to_the_end=has_arrived is None)
        return lines

    def to_horizon(self, lines: Lines, options: Options, rng: np.random.Generator) -> Lines:
        horizon, estimate = self.game.search.horizon, self.game.search.estimate
        if estimate is None:
            return self.played_until(lines, None, options, rng)
        if horizon is None:
            return lines
        return self.played_until(lines, lambda lines: horizon(lines.worlds.states), options, rng)

    def shares(
        self, lines: Lines, options: Options, rng: np.random.Generator
    ) -> tuple[Lines, Floats]:
        states, going_on = lines.worlds.states, ~lines.worlds.over
        shares = np.array(states["shares"])
        if (estimate := self.game.search.estimate) and going_on.any():
            shares[going_on] = estimate(lines.worlds.copies(going_on).states)
        return lines, shares
