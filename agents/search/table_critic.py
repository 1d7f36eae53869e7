"""Corrects the champion's critic, which expects champions, for those who really sit at the table.

It is told each player's *style*: a few numbers that say how well and in what way it plays. They
are measured on fixed positions, so it can value a policy that it has never met.
tools/build_table_critics.py trains it.
"""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import entr

from kyuuri_agents.networks.checkpoint import shipped_champion
from kyuuri_agents.networks.critic import WinCritic
from kyuuri_agents.networks.mlp import outputs_of
from kyuuri_agents.networks.policy import NetworkPolicy
from kyuuri_agents.networks.tensor_file import read_tensors
from kyuuri_agents.search.cast import Cast
from kyuuri_env.core.contract.game import Game, habits_of
from kyuuri_env.core.engine.batch import Batch
from kyuuri_env.core.engine.cpu.sampling import sample_at
from kyuuri_env.core.engine.worlds import Worlds, in_parts
from kyuuri_env.core.types import Bools, Floats, Ints

KIND, FORMAT_VERSION = "table critic", 1
_PROBED_GAMES, _PROBED_MOVES, _PROBED_PART, _SLIPS = 128, 96, 0.25, 0.2
LEAST_CHANCE = np.float32(1e-4)


def path_of(game: Game) -> Path:
    return Path(__file__).with_name("table_critics") / f"{game.full_id}.safetensors"


@dataclass(frozen=True, eq=False)
class Probes:
    """Positions with a choice, and what the champion and its critic make of each move."""

    worlds: Worlds
    usual: Floats  # the champion's chances
    costs: Floats  # beside the champion's play, in units of what random play costs
    habitual: list[Bools]  # for each habit, the moves that show it

    @classmethod
    def of(cls, champion: NetworkPolicy, critic: WinCritic, habits: Sequence[str]) -> Self:
        worlds, cast = _positions_met(champion), Cast.of(champion)
        [usual] = cast.chances_of_all(worlds, np.arange(len(worlds)))
        rows, actions = worlds.masks.nonzero()
        after, values = worlds.copies(rows), np.zeros_like(usual)
        after.play(actions)
        values[rows, actions] = critic.values(after)[np.arange(len(rows)), worlds.to_act[rows]]
        costs = ((usual * values).sum(axis=1, keepdims=True) - values) * worlds.masks
        of_random_play = float((costs.sum(axis=1) / worlds.masks.sum(axis=1)).mean())
        seen, known = worlds.observations(np.arange(len(worlds))), habits_of(worlds.game)
        habitual = [known[each].chances(seen, worlds.masks) for each in habits]
        return cls(worlds, usual, costs / of_random_play, habitual)

    def styles(self, cast: Cast) -> Floats:
        """By member: its moves' cost, entropy and distance from the champion's, and its habits."""
        chances = cast.chances_of_all(self.worlds, np.arange(len(self.worlds)))
        measures = [chances * self.costs, entr(chances), abs(chances - self.usual)]
        measures += [chances * each / np.float32(each.any(axis=1).mean()) for each in self.habitual]
        return np.stack([each.sum(axis=2).mean(axis=1) for each in measures], axis=1)


def _positions_met(champion: NetworkPolicy) -> Worlds:
    """By a champion that slips now and then. They are the same in every process."""
    game, cast, rng = champion.game, Cast.of(champion), np.random.default_rng(0)
    batch, rows, met = Batch(game, _PROBED_GAMES, [game.options()], 0), np.arange(_PROBED_GAMES), []
    batch.reset()
    for _ in range(_PROBED_MOVES):
        worlds = Worlds.of(game, batch.records())
        legal = worlds.masks.sum(axis=1, keepdims=True, dtype=np.float32)
        met.append(worlds.copies((legal[:, 0] > 1) & (rng.random(len(rows)) < _PROBED_PART)))
        [usual] = cast.chances_of_all(worlds, rows)
        chances = (1 - _SLIPS) * usual + _SLIPS * worlds.masks / legal
        batch.step(sample_at(chances, rng.random(len(rows))))
    return Worlds.joined(met)


def inputs_of(worlds: Worlds, chances: Floats, styles: Floats) -> Floats:
    """`[N, seats, inputs]`. One network serves every seat, and sees the others as two means.

    `chances` are those among champions, and `styles` has one for each row and seat.
    """
    progress, seats = worlds.game.search.progress, chances.shape[1]
    assert progress
    playing = worlds.states["playing"][:, :seats, None].astype(np.float32)
    odds = (chances[:, :, None] + LEAST_CHANCE) * playing
    near = progress(worlds.states)[:, :seats, None]
    own = np.concatenate([styles, near, odds, np.log(odds + LEAST_CHANCE) / 4], axis=2)
    by_seat = playing * (1 - np.eye(seats, dtype=np.float32))
    # The second mean counts the others by their chances, since the likeliest rival matters most.
    means = [
        (weights.transpose(0, 2, 1) @ own) / weights.sum(axis=1)[:, :, None]
        for weights in (by_seat, by_seat * odds)
    ]
    return np.concatenate([own, *means, 1 / by_seat.sum(axis=1)[:, :, None]], axis=2)


@dataclass(frozen=True, eq=False)
class TableCritic:
    champion: NetworkPolicy
    among_champions: WinCritic
    weights: Mapping[str, Floats]
    habits: tuple[str, ...]  # those that are part of a style

    @functools.cached_property
    def probes(self) -> Probes:
        return Probes.of(self.champion, self.among_champions, self.habits)

    def values(self, worlds: Worlds, styles: Floats, who: Ints) -> Floats:
        """`[N, players]`. `who[row, seat]` is an index into the styles."""
        values = self.among_champions.values(worlds)[:, : who.shape[1]]
        for rows in in_parts(~worlds.over):
            own, chances = worlds.copies(rows), values[rows]
            inputs = inputs_of(own, chances, styles[who[rows]])
            shifts = outputs_of(self.weights, inputs.reshape(-1, inputs.shape[2]))
            playing = own.states["playing"][:, : who.shape[1]]
            odds = (chances + LEAST_CHANCE) * playing * np.exp(shifts.reshape(chances.shape))
            values[rows] = odds / odds.sum(axis=1, keepdims=True)
        return values


@functools.cache
def table_critic_of(game: Game) -> TableCritic | None:
    champion = shipped_champion(game) if path_of(game).is_file() else None
    if not isinstance(champion, NetworkPolicy) or champion.critic is None:
        return None
    header, weights = read_tensors(path_of(game), KIND, FORMAT_VERSION)
    return TableCritic(champion, champion.critic, weights, tuple(header["habits"]))
