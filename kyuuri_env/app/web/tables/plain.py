"""The table of a game that brings none: its text, and a button for each legal move."""

from kyuuri_env.app.web.tables.base import PageTable, control_for, plaque_of
from kyuuri_env.core.contract.registry import game_of
from kyuuri_env.render import plain
from kyuuri_env.render.plain import Moved, PlainFrame
from kyuuri_env.render.words import Words


def _values(frame: PlainFrame, say: Words) -> dict[str, object]:
    changed = frame.event["lines"] if frame.event else ()
    lines = enumerate(plain.text_with_events(frame.view).splitlines())
    active, view = frame.event["seat"] if frame.event else frame.view["to_act"], frame.view
    return {
        "plaques": [
            plaque_of(frame, seat, say("kyuuri.on_turn") if seat == active else "")
            for seat in range(len(frame.avatars))
        ],
        "lines": [(line, plain.is_tabular(line), number in changed) for number, line in lines],
        "buttons": [
            (game_of(view).actions[action] or f"{action}", control_for(frame, action, key, "", say))
            for key, action in enumerate(view["legal_actions"], 1)
        ],
    }


def _told(frame: PlainFrame, event: Moved, say: Words) -> str:
    """The game's own events are part of its text."""
    if event is not frame.event:
        return ""
    return say("plain.moved", name=frame.avatars[event["seat"]].name)


TABLE = PageTable(
    template="plain.html",
    drawing=plain.DRAWING,
    values=_values,
    prompt=lambda frame, say: say("plain.choose"),
    told=_told,
)
