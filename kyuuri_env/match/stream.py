"""A seat's views travel as the changes from each to the next."""

from kyuuri_env.core.registry import get_game
from kyuuri_env.core.types import View


def new_events(before: View, after: View) -> list[View]:
    if not before.get("events"):
        return list(after["events"])
    count = after["events"][-1]["number"] - before["events"][-1]["number"]
    return list(after["events"][-count:]) if count > 0 else []


def changes(before: View, after: View) -> View:
    """The keys that differ, where `events` holds only the new ones. `before` may be empty."""
    changed = {
        key: value
        for key, value in after.items()
        if key != "events"
        and (key not in before or (value is not before[key] and value != before[key]))
    }
    if events := new_events(before, after):
        changed["events"] = events
    return changed


def merged(before: View, changed: View) -> View:
    events = before.get("events", [])
    if "events" in changed:
        kept = get_game(before.get("game") or changed["game"]).record["events"].shape[0]
        events = (events + changed["events"])[-kept:]
    return {**before, **changed, "events": events}
