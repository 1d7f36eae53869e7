"""How each character takes what happens to it: a way of moving, and a line from words.toml."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from kyuuri_env.render.avatars import Avatar
from kyuuri_env.render.canvas import Canvas
from kyuuri_env.render.labels import tag
from kyuuri_env.render.theme import INK, WHITE, Point
from kyuuri_env.render.words import Words

Mood: TypeAlias = Literal["pleased", "hurt", "scared", "out", "won"]


class Pose(NamedTuple):
    right: float = 0
    down: float = 0
    angle: float = 0


def _wave(progress: float, swings: float) -> float:
    return math.sin(math.pi * swings * progress)


_MOTIONS: dict[str, Callable[[float], Pose]] = {
    "frog": lambda progress: Pose(down=-14 * abs(_wave(progress, 4))),
    "catfish": lambda progress: Pose(7 * _wave(progress, 3), angle=-8 * _wave(progress, 3)),
    "dog": lambda progress: Pose(3 * _wave(progress, 30), 5 * _wave(progress, 1)),
    "tiger": lambda progress: Pose(angle=13 * _wave(progress, 12) * (1 - progress)),
    "owl": lambda progress: Pose(angle=28 * _wave(progress, 1)),
    "elephant": lambda progress: Pose(down=7 * abs(_wave(progress, 2))),
}


def line_of(avatar: Avatar, mood: Mood, say: Words) -> str:
    """Empty for people, and for policies that have no character."""
    return say.get(f"when_{mood}.{avatar.character}")


def pose_of(avatar: Avatar, mood: Mood | None, progress: float) -> Pose:
    """Those without a way of their own nod, as the elephant does."""
    motion = _MOTIONS.get(avatar.character, _MOTIONS["elephant"])
    return motion(progress) if mood and avatar.character else Pose()


def speak(canvas: Canvas, avatar: Avatar, mood: Mood | None, centre: Point, width: float) -> None:
    """A speech bubble, whose tail points up to the left."""
    if line := mood and line_of(avatar, mood, canvas.say):
        x, y = centre[0] - width / 2 + 46, centre[1]
        for at, radius in (((x, y - 17), 6), ((x + 3, y - 28), 3.5)):
            canvas.dot(at, radius + 1.5, INK)
            canvas.dot(at, radius, WHITE)
        tag(canvas, line, centre, width, WHITE)
