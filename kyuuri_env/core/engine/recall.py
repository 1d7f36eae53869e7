"""Perfect recall: keeps the events that a record's ring, and so a view, would forget."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.engine.cpu.loops import loops_of
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.types import Event, States, View

_LOST = (
    "an information state needs all of the episode's events, and some are lost: the game was"
    " rebuilt from a late view, or one move logs over half of record_dtype(events=...)"
)


def archive_due_at(archive: bytes | None, record: np.dtype[np.record]) -> float:
    """The event count from which `archived` has something to do: half a ring after the last."""
    ring = record["events"]
    kept = ring.shape[0]
    return np.inf if archive is None else len(archive) * kept // ring.itemsize + (kept + 1) // 2


def archived(archive: bytes | None, states: States) -> bytes | None:
    """Call it after each move of one record.

    An archive holds an episode's first events as rows of the ring, or is None if some were lost.
    """
    is_due = states["event_count"][0] >= archive_due_at(archive, states.dtype)
    return _completed(archive, states) if is_due else archive


def _completed(archive: bytes | None, states: States) -> bytes | None:
    ring, count = states["events"][0], int(states["event_count"][0])
    if archive is None or (first := len(archive) // ring[0].nbytes) < count - len(ring):
        return None
    return archive + bytes(ring[np.arange(first, count) % len(ring)].tobytes())


def all_events(archive: bytes | None, states: States) -> NDArray[np.integer]:
    """A row for each, as in the ring."""
    if (whole := _completed(archive, states)) is None:
        raise InputError(_LOST)
    ring = states.dtype["events"]
    return np.frombuffer(whole, ring.base).reshape(-1, ring.shape[1])


def recalled(game: Game, view: View, states: States, archive: bytes | None) -> View:
    """A view of that record, with events that reach back to the start."""
    if not view["events"] or view["events"][0]["number"] == 0:
        return view
    rows = all_events(archive, states).tolist()
    return cast(View, {**view, "events": game.events.named(rows, range(len(rows)))})


def continued(earlier: Sequence[Event], view: View) -> View:
    """The view, with the events of that seat's previous one before its own."""
    first = view["events"][0]["number"] if view["events"] else 0
    if first > len(earlier):
        raise InputError(_LOST)
    return cast(View, {**view, "events": [*earlier[:first], *view["events"]]})


def imagined_history(game: Game, states: States, view: View, seed: int) -> list[int]:
    """The steps to a position that the view's seat cannot tell from the one in `states`."""
    states, mask = states.astype(game.record), np.empty((1, len(game.actions)), np.int8)
    loops_of(game.rules).determinize(states, view["seat"], np.array([seed], np.uint64), mask)
    return [int(step) for step in game.form.history(states[0], view)]
