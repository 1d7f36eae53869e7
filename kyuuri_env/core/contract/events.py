"""Numbered public events: a ring of small integers in the record, and dicts in a view."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self, cast

import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.errors import RuleError
from kyuuri_env.core.jit.compiled import INLINED, jitable, wide
from kyuuri_env.core.types import Event, Ints, State, States

FORFEIT = 0
_MOST_REMEMBERED = 10_000

# How a stored integer reads in a view: as itself, or as the item at that index.
Names = Sequence[object] | None


@jitable
def log(state: State, event: tuple[int, ...]) -> None:
    """Notes a public event, which every seat's view then shows.

    Args:
        state: The game's record.
        event: The number that `EventKinds.add` returned, and then the event's values. Those that
            are left out are 0. If the record cannot hold one, a view raises an error that names it.
    """
    row = state.event_count % len(state.events)
    _write_values(state, row, 0, event)
    for unused in range(len(event), state.events.shape[1]):
        state.events[row, unused] = 0
    state.event_count += 1


def _write_values(state: State, row: int, first: int, values: tuple[int, ...]) -> None:
    ring = state.events
    for index in range(len(values)):
        column, value = first + index, values[index]
        if column < ring.shape[1]:
            ring[row, column] = _narrowed(value, ring)
        if column >= ring.shape[1] or ring[row, column] != value:
            # A kernel cannot raise, so this waits for whoever reads the events.
            misfit = state.event_misfit
            misfit[0], misfit[1], misfit[2] = column + 1, ring[row, 0] if column else value, value


@overload(_write_values, strict=False, jit_options=INLINED)
def _compiled_write_values(state: object, row: object, first: object, values: Any) -> object:
    """Numba cannot loop over values of several types, and a GPU has no `literal_unroll`."""

    def one_by_one(state: State, row: int, first: int, values: tuple[int, ...]) -> None:
        _write_values(state, row, first, values[:1])
        _write_values(state, row, first + 1, values[1:])

    return _write_values if len(set(values)) == 1 else one_by_one


def _narrowed(value: float, ring: NDArray[np.integer]) -> object:
    """What is left of `value` in the ring. Uncompiled, an assignment would raise instead."""
    with np.errstate(invalid="ignore"):
        return np.asarray(value).astype(ring.dtype)


@overload(_narrowed, strict=False, jit_options=INLINED)
def _compiled_narrowed(value: object, ring: object) -> object:
    return lambda value, ring: wide(value)


class EventKinds:
    """The kinds of public event in one game."""

    def __init__(self) -> None:
        self.kinds: dict[str, Mapping[str, Names]] = {}
        self.meanings: dict[str, str] = {}
        self._named: dict[tuple[int, ...], dict[str, object]] = {}
        self.add("forfeit", "An illegal action or a resignation ended the game", seat=None)

    def add(self, kind: str, meaning: str, **values: Names) -> int:
        """Declares a kind of event, and returns the number that `log` takes.

        Args:
            kind: The event's `type` in a view.
            meaning: One line that explains it.
            **values: Its other keys, in the order in which `log` is given them. With None a value
                reads as a number, and with a list as the item at that index. `NOBODY` reads as a
                None that ends the list.
        """
        self.kinds[kind] = values
        self.meanings[kind] = meaning
        return len(self.kinds) - 1

    def check(self, state: State) -> None:
        """Raises if `log` was given something in this episode that the record could not hold."""
        place, number, value = state["event_misfit"].tolist()
        if not place:
            return
        (kind, values), ring = self._kind(number), state["events"]
        kept, room, bounds = len(ring), ring.shape[1] - 1, np.iinfo(ring.dtype)
        if (column := int(place) - 1) > room:
            raise RuleError(
                f"the event {kind} is logged with {column} values, and record_dtype(events=...) has"
                f" room for {room}"
            )
        key = ["its number", *values, *["a value"] * room][column]
        logged = f"the event {kind} is logged with {key} = {value:.15g}"
        if not value.is_integer():
            raise RuleError(
                f"{logged}, but record_dtype(events=...) holds only whole numbers, so round it"
            )
        wider = "i4" if abs(value) < 2**31 else "i8"
        raise RuleError(
            f"{logged}, which does not fit: its record holds {bounds.min:,} to {bounds.max:,}. Give"
            f' it a wider dtype, as in record_dtype(events=({kept}, {room}, "{wider}"))'
        )

    def read(self, state: State, earlier: Sequence[Event] = ()) -> list[Event]:
        """`earlier` is what it gave before in the same episode, and need not be named again."""
        self.check(state)
        count, ring = int(state["event_count"]), state["events"]
        first = max(count - len(ring), earlier[-1]["number"] + 1 if earlier else 0)
        rows = ring.take(range(first, count), axis=0, mode="wrap").tolist() if first < count else []
        fresh = self._numbered(rows, first)
        return [*earlier, *fresh][max(len(earlier) + len(fresh) - len(ring), 0) :]

    def named(self, rows: Sequence[Sequence[int]], numbers: range) -> list[Event]:
        """The events with these numbers, from a ring of rows."""
        return self._numbered([rows[each % len(rows)] for each in numbers], numbers.start)

    def _numbered(self, rows: Sequence[Sequence[int]], first: int) -> list[Event]:
        named = self._named
        events = [
            {"number": number, **(named.get(row) or self._name(row))}
            for number, row in enumerate(map(tuple, rows), first)
        ]
        return cast(list[Event], events)

    def _name(self, row: tuple[int, ...]) -> dict[str, object]:
        """Remembered, since naming the same events again was most of a view's cost."""
        kind, values = self._kind(row[0])
        event: dict[str, object] = {"type": kind}
        for (key, names), value in zip(values.items(), row[1:], strict=False):
            if names is None:
                event[key] = value
            elif 0 <= value < len(names) or (value == NOBODY and names[-1] is None):
                event[key] = names[value]
            else:
                raise RuleError(
                    f"the event {kind} is logged with {key} = {value}, which does not fit: its list"
                    f" has the items 0 to {len(names) - 1}"
                )
        if len(self._named) == _MOST_REMEMBERED:
            self._named.clear()
        self._named[row] = event
        return event

    def _kind(self, number: float) -> tuple[str, Mapping[str, Names]]:
        if number not in range(len(self.kinds)):
            raise RuleError(
                f"an event is logged as kind {number:.15g}, which is not in Game(events=...); begin"
                " it with the number that EventKinds.add returned"
            )
        return list(self.kinds.items())[int(number)]

    def write(self, state: State, events: Sequence[Mapping[str, Any]]) -> None:
        """The reverse of `read`."""
        ring = state.events
        ring[:] = 0
        for event in events:
            row = self.row_of(event)
            ring[event["number"] % len(ring), : len(row)] = row
        state.event_count = events[-1]["number"] + 1 if events else 0

    def rows_of(self, events: Sequence[Mapping[str, Any]], width: int) -> Ints:
        rows = np.zeros((len(events), width), np.int64)
        for row, values in zip(rows, map(self.row_of, events), strict=True):
            row[: len(values)] = values
        return rows

    def row_of(self, event: Mapping[str, Any]) -> list[int]:
        """The numbers that it was logged with."""
        row = [list(self.kinds).index(event["type"])]
        for key, names in self.kinds[event["type"]].items():
            if names is None:
                row.append(event[key])
            else:
                is_nobody = event[key] is None and names[-1] is None
                row.append(NOBODY if is_nobody else names.index(event[key]))
        return row


def write_rows(states: States, rows: Ints) -> None:
    """Makes them all that these records have logged."""
    kept = states.dtype["events"].shape[0]
    numbers = np.arange(len(rows))[-kept:]
    states["events"][:, numbers % kept], states["event_count"] = rows[numbers], len(rows)


class LatestEvents(NamedTuple):
    """The events that the views of some seats to act would hold, as their records keep them."""

    rings: NDArray[np.integer]  # [N, kept, kind and values]
    counts: Ints  # Event e is in row e % kept.
    seats: Ints
    players: Ints

    @classmethod
    def of(cls, states: States) -> Self:
        numbers = (states[name].astype(np.int64) for name in ("event_count", "to_act", "players"))
        return cls(np.ascontiguousarray(states["events"]), *numbers)
