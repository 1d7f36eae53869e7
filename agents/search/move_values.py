"""Tries every legal move on the same draws of the hidden cards."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kyuuri_agents.search.imagining import Imagination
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


def batches_of(views: Sequence[View], samples: int) -> Iterator[list[int]]:
    """The indices of views with the same options, few enough for their worlds to fit at once."""
    groups, at_once = defaultdict[str, list[int]](list), max(_DRAWS_AT_ONCE // samples, 1)
    for index, view in enumerate(views):
        groups[repr(view["options"])].append(index)
    for group in groups.values():
        yield from (group[first : first + at_once] for first in range(0, len(group), at_once))


def move_values(
    imagination: Imagination, samples: int, rng: np.random.Generator
) -> list[MoveValues]:
    """For each of its positions. It holds few worlds at a time, however many samples there are."""
    counts = [min(_DRAWS_AT_ONCE, samples - done) for done in range(0, samples, _DRAWS_AT_ONCE)]
    rounds = [_search(imagination, count, rng) for count in counts]
    return [MoveValues.joined(parts, counts) for parts in zip(*rounds, strict=True)]


def _search(imagination: Imagination, samples: int, rng: np.random.Generator) -> list[MoveValues]:
    guesses, draws = imagination.guesses, imagination.draw(samples, rng)
    seats = guesses.to_act[draws.positions]
    lines = imagination.played_until(
        draws.lines, lambda lines: lines.worlds.to_act == seats[lines.draws], rng
    )
    lines = imagination.to_horizon(lines.after_every_move(), rng)
    tables = np.zeros((3, len(seats), len(guesses.game.actions)))
    lines.add_to(tables[1], seats, lines.worlds.states["earned"] > _ROUNDING)
    lines.add_to(tables[2], seats, lines.worlds.states["earned"] < -_ROUNDING)
    lines, shares = imagination.shares(lines, rng)
    lines.add_to(tables[0], seats, shares)
    starts = np.searchsorted(draws.positions, np.arange(1, len(guesses)))
    parts = zip(np.split(draws.weights, starts), np.split(tables, starts, axis=1), strict=True)
    return [MoveValues(weights, *own) for weights, own in parts]
