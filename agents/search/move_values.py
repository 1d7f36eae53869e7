"""Tries every legal move on the same draws of the hidden cards."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kyuuri_agents.search.imagining import Imagination
from kyuuri_agents.search.lines import Lines
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_env.core.errors import whole
from kyuuri_env.core.types import Doubles, View

MAX_SAMPLES = 100_000
_DRAWS_AT_ONCE = 2048
# One draw is imagined to stray this far, so that a few draws that agree claim no certainty.
_IMAGINED_DEVIATION = 0.1
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class MoveValues:
    """Of one position. Each table is `[draws, A]`, with 0 for illegal actions."""

    weights: Doubles  # of the draws
    shares: Doubles  # of the win
    # How likely the seat is to have gained or lost a dense reward at the horizon.
    gains: Doubles
    losses: Doubles

    @classmethod
    def joined(cls, parts: Sequence[Self], samples: Sequence[int]) -> Self:
        """Of one position's searches with those numbers of samples."""
        if len(parts) == 1:
            return parts[0]
        weights = [
            each.weights * count / sum(samples) for each, count in zip(parts, samples, strict=True)
        ]
        tables = ([getattr(each, name) for each in parts] for name in ("shares", "gains", "losses"))
        return cls(np.concatenate(weights), *map(np.concatenate, tables))

    @property
    def win_shares(self) -> Doubles:
        return self.weights @ self.shares

    def errors(self, less: int | None = None) -> Doubles:
        """The standard error of each move's win share, or of its lead over the move `less`."""
        values = self.shares if less is None else self.shares - self.shares[:, less, None]
        squares = self.weights**2
        spread = squares @ (values - self.weights @ values) ** 2
        return np.asarray(np.sqrt(spread + (_IMAGINED_DEVIATION * squares.sum()) ** 2))


def checked_samples(samples: object) -> int:
    return whole("search's samples", samples, 1, MAX_SAMPLES)


def move_values(
    imagination: Imagination, views: Sequence[View], samples: int, rng: np.random.Generator
) -> Iterator[tuple[int, MoveValues]]:
    """For views of the seats to act, each with its index. So it knows nothing that they do not.

    It holds few worlds at a time, however many views or samples there are.
    """
    game, groups = imagination.game, defaultdict[str, list[int]](list)
    for index, view in enumerate(views):
        groups[repr(view["options"])].append(index)
    at_once = max(_DRAWS_AT_ONCE // samples, 1)
    counts = [min(_DRAWS_AT_ONCE, samples - done) for done in range(0, samples, _DRAWS_AT_ONCE)]
    for group in groups.values():
        options = game.options.parse(views[group[0]]["options"])
        for first in range(0, len(group), at_once):
            some = group[first : first + at_once]
            states = game.guesses([views[index] for index in some], options)
            states["dense"] = True
            guesses = Worlds.of(game, states)
            rounds = [_search(imagination, guesses, options, count, rng) for count in counts]
            for index, parts in zip(some, zip(*rounds, strict=True), strict=True):
                yield index, MoveValues.joined(parts, counts)


def _search(
    imagination: Imagination,
    guesses: Worlds,
    options: Options,
    samples: int,
    rng: np.random.Generator,
) -> list[MoveValues]:
    draws = imagination.draw(guesses, samples, rng)
    seats = guesses.to_act[draws.positions]
    lines = imagination.played_until(
        Lines.of(draws.worlds),
        lambda lines: lines.worlds.to_act == seats[lines.draws],
        options,
        rng,
    )
    lines = imagination.to_horizon(lines.after_every_move(), options, rng)
    tables = np.zeros((3, len(seats), len(guesses.game.actions)))
    lines.add_to(tables[1], seats, lines.worlds.states["earned"] > _ROUNDING)
    lines.add_to(tables[2], seats, lines.worlds.states["earned"] < -_ROUNDING)
    lines, shares = imagination.shares(lines, options, rng)
    lines.add_to(tables[0], seats, shares)
    starts = np.searchsorted(draws.positions, np.arange(1, len(guesses)))
    parts = zip(np.split(draws.weights, starts), np.split(tables, starts, axis=1), strict=True)
    return [MoveValues(weights, *own) for weights, own in parts]
