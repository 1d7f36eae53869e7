"""Lines of play that policies continue."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from kyuuri_env.core.engine.cpu.sampling import sample_at
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_env.core.types import Bools, Doubles, Floats, Ints

_COLUMNS = ("draws", "moves", "weights", "who")


@dataclass(frozen=True, eq=False)
class Lines:
    worlds: Worlds
    draws: Ints  # which draw of the hidden cards each began with
    moves: Ints  # which move of the searching seat
    weights: Doubles  # how likely it is, given those two
    who: Ints  # the member of the cast in each seat, if there is a cast

    @classmethod
    def of(cls, worlds: Worlds, who: Ints | None = None) -> Self:
        count = len(worlds)
        who = np.zeros((count, 0), np.int64) if who is None else who
        return cls(worlds, np.arange(count), np.zeros(count, np.int64), np.ones(count), who)

    def __len__(self) -> int:
        return len(self.worlds)

    def copies(self, rows: Ints | Bools) -> Self:
        columns = (getattr(self, name)[rows] for name in _COLUMNS)
        return type(self)(self.worlds.copies(rows), *columns)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        arrays = ([getattr(each, name) for each in parts] for name in _COLUMNS)
        return cls(Worlds.joined([each.worlds for each in parts]), *map(np.concatenate, arrays))

    def after_every_move(self) -> Self:
        rows, moves = self.worlds.masks.nonzero()
        lines = self.copies(rows)
        lines.moves[:] = moves
        lines.worlds.play(moves)
        return lines

    def add_to(self, table: Doubles, seats: Ints, by_seat: Floats | Bools) -> None:
        """`table[draw, move]` receives the mean over the lines, for the seat of that draw."""
        own = by_seat[np.arange(len(self)), seats[self.draws]]
        np.add.at(table, (self.draws, self.moves), self.weights * own)

    def played_until(
        self,
        has_arrived: Callable[[Self], Bools],
        behaviour: Callable[[Self, Bools], Floats],
        rng: np.random.Generator | None,
    ) -> Self:
        """Or until their games end. Without `rng`, a line branches at every move.

        `behaviour` gives the chances of the moves, in those lines that it is asked about.
        """
        lines, arrived = self, []
        while True:
            stops = lines.worlds.over | has_arrived(lines)
            arrived.append(lines.copies(stops))
            if stops.all():
                return self.joined(arrived)
            chances = behaviour(lines, ~stops)
            if rng is None:
                rows, actions = (chances * ~stops[:, None]).nonzero()
                lines = lines.copies(rows)
                lines.weights[:] *= chances[rows, actions]
            else:
                # The lines of one draw share their random numbers, so that they differ little.
                points = rng.random(lines.draws.max() + 1)[lines.draws]
                actions, lines = sample_at(chances, points)[~stops], lines.copies(~stops)
            lines.worlds.play(actions)
