"""What the drawings of all games share: the moment being shown, and where actions are clicked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pygame import FRect

from kyuuri_env.core.types import View
from kyuuri_env.render.avatars import Avatar
from kyuuri_env.render.canvas import Canvas
from kyuuri_env.render.words import Words


class Animation(NamedTuple):
    """One step of an animation: an event, with the view to draw while it plays."""

    view: View
    event: dict[str, Any]
    ms: float


@dataclass
class Frame:
    """All that goes into one frame of a table."""

    view: View
    avatars: Sequence[Avatar]
    event: dict[str, Any] = field(default_factory=dict)
    progress: float = 1.0  # of that event
    ms: float = 0.0  # for what never stops moving
    # The index of the card in the hand that the person points at.
    raised: int | None = None
    # What one game's drawing remembers or is told besides.
    notes: dict[str, Any] = field(default_factory=dict)

    def during(self, kind: str, seat: int | None = None) -> bool:
        return self.event.get("type") == kind and seat in (None, self.event.get("seat"))

    @property
    def asks(self) -> bool:
        """Whether someone is to choose now. In a replay, the choice is `past`."""
        return bool(self.view["legal_actions"]) and not self.notes.get("past")

    @property
    def rivals(self) -> list[int]:
        """The other seats, in the order of play."""
        return [
            (self.view["seat"] + steps) % len(self.avatars) for steps in range(1, len(self.avatars))
        ]


class Choice(NamedTuple):
    """Where on the table an action is clicked."""

    action: int
    rect: FRect
    # The card in the hand, or else the text of a button; with neither, it is a player.
    card: int | None = None
    label: str = ""


class Drawing(NamedTuple):
    draw: Callable[[Canvas, Frame], None]
    # From one view to the next. The first of a match comes after {}.
    animations: Callable[[View, View], list[Animation]]
    # What the result says of each seat.
    standings: Callable[[View, Words], list[str]]
    choices: Callable[[Frame], list[Choice]] = lambda frame: []
    # Is told which card of the hand was clicked, where several stand for one action.
    note_choice: Callable[[Frame, int], None] = lambda frame, card: None
    is_out: Callable[[View], bool] = lambda view: False


def unasked(view: View) -> View:
    """The view with nobody to act, as it is drawn while something moves."""
    return view | {"legal_actions": [], "to_act": None}
