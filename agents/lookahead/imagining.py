"""How a search imagines what it cannot see: the hidden cards, and the rest of the game."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from kyuuri_agents.behaviour import moves_in, probabilities_in
from kyuuri_agents.critic import WinCritic
from kyuuri_agents.critic_lookup import first_fitting, shipped_champion
from kyuuri_agents.lookahead.beliefs import Draws, draw_evenly, draw_hidden
from kyuuri_agents.lookahead.lines import Lines
from kyuuri_env.core.asking import as_played, with_probabilities
from kyuuri_env.core.cpu.compiled_policies import CALLER, script_of
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.game import Game
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import Policy, name_of, needs_more_than_observations
from kyuuri_env.core.types import Bools, Floats
from kyuuri_env.core.worlds import Worlds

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
                " memory, views or information states"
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
