"""A seat's views travel as the changes from each to the next."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

from kyuuri_env.core.contract.registry import game_of
from kyuuri_env.core.types import Event, View
from kyuuri_env.match.types import Changes

_Event = TypeVar("_Event", bound=Event)
_View = TypeVar("_View", bound=View)

# Lists the keys that a view no longer has, in a game whose keys come and go.
_DROPPED = "dropped_keys"


def new_events(before: Sequence[Event], after: Sequence[_Event]) -> list[_Event]:
    if not before:
        return list(after)
    count = after[-1]["number"] - before[-1]["number"]
    return list(after[-count:]) if count > 0 else []


def changes(before: View | None, after: View) -> Changes:
    """The keys that differ, where `events` holds only the new ones."""
    old = dict(before or {})
    changed = {
        key: value
        for key, value in after.items()
        if key != "events" and (key not in old or (value is not old[key] and value != old[key]))
    }
    if events := new_events(before["events"] if before else [], after["events"]):
        changed["events"] = events
    if dropped := old.keys() - after.keys():
        changed[_DROPPED] = sorted(dropped)
    return changed


def merged(before: _View | None, changed: Changes) -> _View:
    """The view that follows. With no view `before`, the changes are a whole one."""
    view: dict[str, Any] = dict(before or {}) | changed
    view["events"] = view.pop("events", [])  # Last, as in the view itself.
    if before and "events" in changed:
        kept = game_of(before).record["events"].shape[0]
        view["events"] = [*before["events"], *view["events"]][-kept:]
    for key in view.pop(_DROPPED, ()):
        view.pop(key, None)
    return cast(_View, view)
