"""The table of a game that brings none: its text, and a button for each legal move."""

from kyuuri_env.app.web.tables.base import PageTable
from kyuuri_env.render import plain
from kyuuri_env.render.plain import Moved, PlainFrame
from kyuuri_env.render.words import Words


def _values(frame: PlainFrame, say: Words) -> dict[str, object]:
    changed = frame.event["lines"] if frame.event else ()
    lines = enumerate(plain.text_with_events(frame.view).splitlines())
    return {"lines": [(line, plain.is_tabular(line), number in changed) for number, line in lines]}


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
