"""What the drawings of all three games share: who is playing, and the moment being shown."""

import functools
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, NamedTuple

from pygame import FRect

from kyuuri_env.core.types import View
from kyuuri_env.render import faces
from kyuuri_env.render.canvas import Canvas, Picture, rect_at
from kyuuri_env.render.theme import BAR, GOLD, INDIGO, INK, PAPER, Colour, Point
from kyuuri_env.render.words import Words, catalogue


class Actor(NamedTuple):
    name: str
    face: Picture


@functools.cache
def _our_policies() -> list[str]:
    """Those of one game stand together, which gives them faces unlike each other."""
    return [key.removeprefix("policy.") for key in catalogue() if key.startswith("policy.")]


def actor(name: str, say: Words) -> Actor:
    """How a policy appears."""
    if name in _our_policies():
        number, shown = _our_policies().index(name), say(f"policy.{name}")
    else:
        number, shown = zlib.crc32(name.encode(errors="replace")), PurePath(name).name
    face = faces.ANIMAL_FACES.get(name.removeprefix("scripted:")) or faces.program(number)
    return Actor(shown or name, face)


def cast_of(names: Sequence[str], programs: Collection[int], say: Words) -> list[Actor]:
    """The person at this window has no name. Those who share one are numbered."""
    cast = [
        actor(name, say) if seat in programs else Actor(name or say("common.you"), faces.PERSON)
        for seat, name in enumerate(names)
    ]
    shown = [each.name for each in cast]
    return [
        each._replace(name=f"{each.name} {shown[: seat + 1].count(each.name)}")
        if shown.count(each.name) > 1
        else each
        for seat, each in enumerate(cast)
    ]


class Beat(NamedTuple):
    """One step of an animation: an event, with the view to draw while it plays."""

    view: View
    event: dict[str, Any]
    ms: float


@dataclass
class Shot:
    """All that goes into one frame of a table."""

    view: View
    cast: Sequence[Actor]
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
        return [(self.view["seat"] + steps) % len(self.cast) for steps in range(1, len(self.cast))]


class Choice(NamedTuple):
    """Where on the table an action is clicked."""

    action: int
    rect: FRect
    # The card in the hand, or else the text of a button; with neither, it is a player.
    card: int | None = None
    label: str = ""


class Drawing(NamedTuple):
    draw: Callable[[Canvas, Shot], None]
    # From one view to the next. The first of a match comes after {}.
    beats: Callable[[View, View], list[Beat]]
    # What the result says of each seat.
    standings: Callable[[View, Words], list[str]]
    choices: Callable[[Shot], list[Choice]] = lambda shot: []
    # Is told which card of the hand was clicked, where several stand for one action.
    note_choice: Callable[[Shot, int], None] = lambda shot, card: None
    is_out: Callable[[View], bool] = lambda view: False


def unasked(view: View) -> View:
    """The view with nobody to act, as it is drawn while something moves."""
    return view | {"legal_actions": [], "to_act": None}


def eased(progress: float, start: float = 0, end: float = 1) -> float:
    """From 0 to 1 between these two points of an animation, slowing down."""
    return 1 - (1 - min(max((progress - start) / (end - start), 0), 1)) ** 3


def between(one: Point, other: Point, part: float) -> Point:
    return one[0] + (other[0] - one[0]) * part, one[1] + (other[1] - one[1]) * part


def spread(count: int, middle: float, pitch: float, room: float) -> list[float]:
    """The centres of `count` things in a row, closer together if they would not fit in `room`."""
    pitch = min(pitch, room / max(count, 1))
    return [middle + (index - (count - 1) / 2) * pitch for index in range(count)]


def top_bar(canvas: Canvas, title: str, note: str = "") -> None:
    canvas.band(0, BAR, INDIGO)
    end = canvas.text(title, (24, BAR / 2), 26, PAPER, align="left", serif=True, width=420).right
    canvas.text(note, (end + 24, BAR / 2 + 1), 20, GOLD, align="left", width=690 - end)


def tag(
    canvas: Canvas, text: str, centre: Point, width: float, fill: Colour = GOLD, ink: Colour = INK
) -> None:
    canvas.box(rect_at(centre, (width, 28)), fill, 14, INK, 1.5)
    canvas.text(text, centre, 17, ink, width=width - 14)
