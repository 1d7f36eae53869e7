"""Keeps the tallies from which a game's `Summary` is written: for a batch, and for one seat."""

import functools
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.core.contract.game import Game, summary_of
from kyuuri_env.core.contract.parts import Notice
from kyuuri_env.core.contract.state import OwnsItsArrays, clear
from kyuuri_env.core.errors import RuleError
from kyuuri_env.core.jit.compiled import kernel
from kyuuri_env.core.memory import check_memory
from kyuuri_env.core.types import Bools, Event, Floats, Ints, States


def blank_summaries(game: Game, count: int) -> Floats:
    """Of seats that have seen nothing yet."""
    return np.zeros((count, summary_of(game).layout.size), np.float32)


class _Loops(NamedTuple):
    # (tallies, rows, whether each seat keeps one, records before, records after, room to observe)
    follow: Callable[[Floats, Ints, Bools, States, States, Floats], None]
    # (tallies, rows, seats, players, observations, out)
    write: Callable[[Floats, Ints, Ints, Ints, Floats, Floats], None]
    # (tallies, seat, observation, event)
    note_one: Callable[[Floats, int, Floats, NDArray[np.integer]], None]


@functools.cache
def _loops_of(game: Game) -> _Loops:
    observe, note, write = game.rules.observe, summary_of(game).note, summary_of(game).write

    def follow(
        tallies: Floats, rows: Ints, keeps: Bools, before: States, after: States, seen: Floats
    ) -> None:
        for index, row in enumerate(rows):
            old, new = before[index], after[index]
            for seat in range(old.players):
                if keeps[index, seat] and new.event_count > old.event_count:
                    clear(seen)
                    observe(old, seat, seen)
                    first = max(old.event_count, new.event_count - len(new.events))
                    for number in range(first, new.event_count):
                        event = new.events[number % len(new.events)]
                        note(tallies[row, seat, : old.players], seat, seen, event)

    def write_rows(
        tallies: Floats, rows: Ints, seats: Ints, players: Ints, seen: Floats, out: Floats
    ) -> None:
        for index, row in enumerate(rows):
            seat = seats[index]
            write(tallies[row, seat, : players[index]], seat, seen[index], out[index])

    def note_one(tallies: Floats, seat: int, seen: Floats, event: NDArray[np.integer]) -> None:
        note(tallies, seat, seen, event)

    return _Loops(kernel(follow), kernel(write_rows), kernel(note_one))


def _written(
    game: Game, tallies: Floats, rows: Ints, seats: Ints, players: Ints, seen: Floats
) -> Floats:
    out = blank_summaries(game, len(rows))
    _loops_of(game).write(tallies, rows, seats, players, np.ascontiguousarray(seen), out)
    if not np.isfinite(out).all():
        raise RuleError(
            f"the summary of {game.id} holds NaN or infinity: is a blank tally divided by?"
        )
    return out


class BatchTallies(OwnsItsArrays):
    """`who[row, seat]` is an index into `needing`, and may be changed between series."""

    def __init__(self, game: Game, players: Ints, who: Ints, needing: Bools) -> None:
        self._game, self._players, self.who, self.needing = game, players, who, needing
        shape = (*who.shape, who.shape[1], summary_of(game).tally.size)
        check_memory(4 * int(np.prod(shape)), "lower num_envs")
        self._tallies = np.zeros(shape, np.float32)

    def follow(self, rows: Ints, before: States, after: States) -> None:
        """The records of these rows, on either side of one move."""
        seen = np.empty(self._game.observation.size, np.float32)
        keeps = self.needing[self.who[rows]]
        _loops_of(self._game).follow(self._tallies, rows, keeps, before, after, seen)

    def summaries(self, rows: Ints, seats: Ints, observations: Floats) -> Floats:
        return _written(self._game, self._tallies, rows, seats, self._players[rows], observations)

    def clear(self, rows: Ints) -> None:
        self._tallies[rows] = 0


class SeatTallies:
    """What one seat has noted of everyone at its table."""

    def __init__(self, game: Game, seat: int, players: int) -> None:
        self._game, self.seat, self.players = game, seat, players
        # As in a batch of one, where only this seat keeps any.
        self._table = np.zeros((1, players, players, summary_of(game).tally.size), np.float32)

    @property
    def _tallies(self) -> Floats:
        return np.asarray(self._table[0, self.seat])

    def follow(self, observation: Floats, events: Iterable[Event]) -> None:
        """The events of one move, and what the seat saw before it."""
        ring = self._game.record["events"]
        for row in self._game.events.rows_of(list(events), ring.shape[1]).astype(ring.base):
            _loops_of(self._game).note_one(self._tallies, self.seat, observation, row)

    def summary(self, observation: Floats) -> Floats:
        """Both are batches of one."""
        row, seat, players = np.array([[0], [self.seat], [self.players]], np.int64)
        return _written(self._game, self._table, row, seat, players, observation)

    def notice(self, seat: int) -> Notice | None:
        notice = summary_of(self._game).notice
        return notice(self._tallies[seat]) if notice else None
