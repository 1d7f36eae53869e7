"""Numbered public events: a ring of small integers in the record, and dicts in a view."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from kyuuri_env.core.compiled import jitable
from kyuuri_env.core.types import Event, State

FORFEIT = 0
_MOST_REMEMBERED = 10_000

# How a stored integer reads in a view: as itself, or as the item at that index.
Names = Sequence[object] | None


@jitable
def log(state: State, event: tuple[int, ...]) -> None:
    """Notes a public event, which every seat's view then shows.

    Args:
        state: The game's record.
        event: The number that `EventKinds.add` returned, and then the event's values. Pass a field
            of the record as `wide(field)`, so that all have one type.
    """
    row = state.event_count % len(state.events)
    for column in range(len(event)):
        state.events[row, column] = event[column]
    state.event_count += 1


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
                reads as a number, and with a list as the item at that index.
        """
        self.kinds[kind] = values
        self.meanings[kind] = meaning
        return len(self.kinds) - 1

    def read(self, state: State) -> list[Event]:
        count, ring = int(state.event_count), state.events
        return self.named(ring[:count].tolist(), range(max(0, count - len(ring)), count))

    def named(self, rows: Sequence[Sequence[int]], numbers: range) -> list[Event]:
        """The events with these numbers, from a ring of rows."""
        events, named = [], self._named
        for number in numbers:
            row = tuple(rows[number % len(rows)])
            events.append({"number": number, **(named.get(row) or self._name(row))})
        return cast(list[Event], events)

    def _name(self, row: tuple[int, ...]) -> dict[str, object]:
        """Remembered, since naming the same events again was most of a view's cost."""
        kind, values = list(self.kinds.items())[row[0]]
        event: dict[str, object] = {"type": kind}
        for (key, names), value in zip(values.items(), row[1:], strict=False):
            event[key] = value if names is None else names[value]
        if len(self._named) == _MOST_REMEMBERED:
            self._named.clear()
        self._named[row] = event
        return event

    def write(self, state: State, events: Sequence[Mapping[str, Any]]) -> None:
        """The reverse of `read`."""
        codes = {kind: code for code, kind in enumerate(self.kinds)}
        ring = state.events
        ring[:] = 0
        for event in events:
            row = [codes[event["type"]]]
            for key, names in self.kinds[event["type"]].items():
                row.append(event[key] if names is None else names.index(event[key]))
            ring[event["number"] % len(ring), : len(row)] = row
        state.event_count = events[-1]["number"] + 1 if events else 0
