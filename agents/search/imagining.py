"""How a search imagines what it cannot see: the other players, their cards, and what comes next."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kyuuri_agents.networks.checkpoint import shipped_champion
from kyuuri_agents.networks.critic import WinCritic, first_fitting
from kyuuri_agents.search.beliefs import likelihoods
from kyuuri_agents.search.lines import Lines
from kyuuri_agents.search.seat_models import SeatModels, seated
from kyuuri_agents.search.table_critic import TableCritic, table_critic_of
from kyuuri_env.core.contract.events import write_rows
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.parts import resolved
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.cpu.compiled_policies import CALLER, script_of
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_env.core.seats.asking import moves_in
from kyuuri_env.core.types import Bools, Doubles, Floats, Ints, View
from kyuuri_env.match.coach import Opponents

_CANDIDATES_A_SAMPLE = 3
_LATEST_EVENTS = 400

HasArrived = Callable[[Lines], Bools]


class Draws(NamedTuple):
    """A line may begin before the last moves, if the seat did not see those."""

    lines: Lines
    positions: Ints  # which one each line belongs to
    weights: Doubles  # They sum to 1 in each position.


@dataclass(frozen=True, eq=False)
class Imagination(ABC):
    """Of some positions with the same options, from the views of the seats to act alone."""

    guesses: Worlds
    options: Options

    @classmethod
    @abstractmethod
    def of(
        cls,
        policy: Policy,
        game: Game,
        views: Sequence[View],
        opponents: Sequence[Opponents],
        rng: np.random.Generator,
    ) -> Self:
        """`policy` plays on in the seat of each view."""

    @abstractmethod
    def draw(self, samples: int, rng: np.random.Generator) -> Draws:
        """At most `samples` for each position."""

    @abstractmethod
    def played_until(
        self, lines: Lines, has_arrived: HasArrived, rng: np.random.Generator
    ) -> Lines: ...

    def to_horizon(self, lines: Lines, rng: np.random.Generator) -> Lines:
        if (horizon := self.guesses.game.search.horizon) is None:
            return lines
        return self.played_until(lines, lambda lines: horizon(lines.worlds.states), rng)

    @abstractmethod
    def shares(self, lines: Lines, rng: np.random.Generator) -> tuple[Lines, Floats]:
        """From the horizon on: each seat's chance to win, and the lines that those belong to."""


def _guessed(game: Game, views: Sequence[View]) -> tuple[Worlds, Options]:
    options = game.options.parse(views[0]["options"])
    states = game.guesses(views, options)
    states["dense"] = True
    return Worlds.of(game, states), options


@dataclass(frozen=True, eq=False)
class ByProbabilities(Imagination):
    """For a network. Each seat's model explains its moves and plays on, and a critic follows."""

    models: SeatModels
    # A plain one holds only where all play alike. Without any, games are played to their end.
    critic: WinCritic | TableCritic | None

    @classmethod
    def of(
        cls,
        policy: Policy,
        game: Game,
        views: Sequence[View],
        opponents: Sequence[Opponents],
        rng: np.random.Generator,
    ) -> Self:
        guesses, options = _guessed(game, views)
        shipped = table_critic_of(game)
        fitting = shipped if shipped and shipped.among_champions.fits(game, options) else None
        # Under other rules, nothing says how people play.
        unknown = (resolved(game.search.anybody) if fitting or not shipped else None) or policy
        tables = [
            seated(policy, unknown, view["seat"], others or [None] * (options.num_players - 1))
            for view, others in zip(views, opponents, strict=True)
        ]
        width = game.record["events"].shape[1]
        events = [game.events.rows_of(each["events"][-_LATEST_EVENTS:], width) for each in views]
        for state, rows in zip(guesses.states[:, None], events, strict=True):
            write_rows(state, rows)
        is_self_play = all(each is policy for table in tables for each in table)
        own = first_fitting(game, options, [policy, shipped_champion(game)])
        models = SeatModels.of(guesses, events, tables, fitting, rng)
        return cls(guesses, options, models, own if is_self_play else fitting)

    def draw(self, samples: int, rng: np.random.Generator) -> Draws:
        """Of the players and their cards together, by importance resampling."""
        rewind = self.guesses.game.search.rewind
        candidates = samples * (_CANDIDATES_A_SAMPLE if rewind else 1)
        worlds, positions = self.guesses.redrawn(candidates, rng)
        who, seats, logs = self.models.drawn(positions, rng), worlds.to_act, np.zeros(len(worlds))
        for moves in worlds.rewind(rewind).T if rewind else ():
            if (moves == NOBODY).all():
                break
            rows = np.flatnonzero((moves != NOBODY) & (worlds.to_act != seats))
            members = who[rows, worlds.to_act[rows]]
            chances = self.models.cast.chances(worlds, rows, members, played=False)
            logs[rows] += np.log(likelihoods(chances, worlds.masks[rows], moves[rows]))
            worlds.play(moves)

        by_position = logs.reshape(-1, candidates)
        ends = np.exp(by_position - by_position.max(axis=1, keepdims=True)).cumsum(axis=1)
        # Evenly spaced points fall on the summed weights. A world that two hit is played once.
        passed = np.floor(ends / ends[:, -1:] * samples + rng.random((len(ends), 1)))
        hits = np.diff(passed, axis=1, prepend=0).ravel()
        kept = np.flatnonzero(hits)
        return Draws(
            Lines.of(worlds.copies(kept), who[kept]), positions[kept], hits[kept] / samples
        )

    def played_until(
        self, lines: Lines, has_arrived: HasArrived, rng: np.random.Generator
    ) -> Lines:
        sampler = None if self.guesses.game.search.branches else rng
        return lines.played_until(has_arrived, self.behaviour, sampler)

    def shares(self, lines: Lines, rng: np.random.Generator) -> tuple[Lines, Floats]:
        if isinstance(self.critic, TableCritic):
            return lines, self.critic.values(lines.worlds, self.models.styles, lines.who)
        if self.critic:
            return lines, self.critic.values(lines.worlds)
        lines = lines.played_until(lambda lines: lines.worlds.over, self.behaviour, rng)
        return lines, lines.worlds.states["shares"]

    def behaviour(self, lines: Lines, asked: Bools) -> Floats:
        """Where nobody is asked, the chances are the mask."""
        worlds, rows = lines.worlds, np.flatnonzero(asked)
        chances, members = worlds.masks.astype(np.float32), lines.who[rows, worlds.to_act[rows]]
        chances[rows] = self.models.cast.chances(worlds, rows, members)
        return chances


@dataclass(frozen=True, eq=False)
class ByRollouts(Imagination):
    """For a heuristic, which plays on in every seat. It is quick, but explains nobody's moves."""

    policy: Policy

    @classmethod
    def of(
        cls,
        policy: Policy,
        game: Game,
        views: Sequence[View],
        opponents: Sequence[Opponents],
        rng: np.random.Generator,
    ) -> Self:
        return cls(*_guessed(game, views), policy)

    def draw(self, samples: int, rng: np.random.Generator) -> Draws:
        worlds, positions = self.guesses.redrawn(samples, rng)
        return Draws(Lines.of(worlds), positions, np.full(len(worlds), 1 / samples))

    def played_until(
        self, lines: Lines, has_arrived: HasArrived | None, rng: np.random.Generator
    ) -> Lines:
        """Without `has_arrived`, to the end."""
        script, worlds = script_of(self.policy), lines.worlds
        while (moving := ~(worlds.over | (has_arrived(lines) if has_arrived else False))).any():
            if script.address == CALLER:
                worlds.play(moves_in(worlds, self.policy, self.options, moving, rng))
                continue
            # The lines of one draw share their random numbers, so that they differ little.
            keys = rng.integers(2**64, size=lines.draws.max() + 1, dtype=np.uint64)[lines.draws]
            worlds.play_script(script, moving, keys, to_the_end=has_arrived is None)
        return lines

    def to_horizon(self, lines: Lines, rng: np.random.Generator) -> Lines:
        if self.guesses.game.search.estimate is None:
            return self.played_until(lines, None, rng)
        return super().to_horizon(lines, rng)

    def shares(self, lines: Lines, rng: np.random.Generator) -> tuple[Lines, Floats]:
        states, going_on = lines.worlds.states, ~lines.worlds.over
        shares = np.array(states["shares"])
        if (estimate := self.guesses.game.search.estimate) and going_on.any():
            shares[going_on] = estimate(lines.worlds.copies(going_on).states)
        return lines, shares
