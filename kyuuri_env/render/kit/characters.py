"""The name and the face with which each player appears, and how it takes what happens to it."""

import functools
import math
import re
import zlib
from collections.abc import Callable, Collection, Sequence
from pathlib import PurePath
from typing import Literal, NamedTuple, TypeAlias

from kyuuri_env.render.kit import faces
from kyuuri_env.render.kit.canvas import Canvas, Picture
from kyuuri_env.render.kit.labels import tag
from kyuuri_env.render.kit.theme import INK, WHITE, Point
from kyuuri_env.render.words import SCRIPTED, Words, catalogue, kind_of


class Avatar(NamedTuple):
    name: str
    face: Picture
    character: str = ""  # whose reactions it has


@functools.cache
def _our_policies() -> list[str]:
    """Those of one game stand together, which gives them faces unlike each other."""
    return [key.removeprefix("policy.") for key in catalogue() if key.startswith("policy.")]


def checkpoint_label(name: str, folders: int = 0) -> str:
    """Its run, and which of the run's checkpoints it is. `folders` more come before it."""
    *parts, last = PurePath(name).parts or [name]
    last, note = last.replace(".safetensors", ""), ""
    if (
        parts[-1:] == ["earlier"]
        and parts[1:]
        and (steps := re.fullmatch(r"([0-9]{1,15})(.*)", last))
    ):
        last, note, parts = parts[-2], f" {in_short(int(steps[1]))}{steps[2]}", parts[:-2]
    elif parts and re.fullmatch(r"(best|latest)\b.*", last):
        last, note, parts = parts[-1], f" {last}", parts[:-1]
    return "/".join([*parts[max(len(parts) - folders, 0) :], last]) + note


def in_short(steps: int) -> str:
    unit, letter = next(
        each for each in ((10**6, "M"), (1000, "k"), (1, "")) if max(steps, 1) >= each[0]
    )
    return f"{float(f'{steps / unit:.3g}'):g}{letter}"


def avatar_of(name: str, say: Words) -> Avatar:
    """How a policy appears."""
    if timed := re.fullmatch(r"champion@([0-9]{3,4})ms", name):
        shown = say("level.rival", seconds=int(timed[1]) / 1000)
        return avatar_of("champion", say)._replace(name=shown)
    character = name.removeprefix(SCRIPTED)
    if kind_of(name) == "heuristic":
        return Avatar(_name_with_kind(name, say), faces.ANIMAL_FACES[character], character)
    if name in _our_policies():
        number, shown = _our_policies().index(name), say(f"policy.{name}")
    else:
        number, shown = zlib.crc32(name.encode(errors="replace")), checkpoint_label(name)
    face = faces.ANIMAL_FACES.get(name) or faces.program(number)
    return Avatar(shown or name, face, character)


def _name_with_kind(name: str, say: Words) -> str:
    """For a table at which an animal's network could be taken for its heuristic."""
    if kind := kind_of(name):
        return say(f"kind.{kind}", name=say(f"policy.{name.removeprefix(SCRIPTED)}"))
    return avatar_of(name, say).name


def avatars_of(names: Sequence[str], programs: Collection[int], say: Words) -> list[Avatar]:
    """The person at this window has no name. Those who share one are numbered.

    Checkpoints that differ get names and faces that differ.
    """
    avatars = [
        avatar_of(name, say)
        if seat in programs
        else Avatar(name or say("common.you"), faces.PERSON)
        for seat, name in enumerate(names)
    ]
    if any(kind_of(names[seat]) == "heuristic" for seat in programs):
        for seat in programs:
            avatars[seat] = avatars[seat]._replace(name=_name_with_kind(names[seat], say))
    own = list(dict.fromkeys(names[seat] for seat in programs if _is_brought(names[seat])))
    robots = [*dict.fromkeys(names[seat] for seat in programs if _is_robot(names[seat]))]
    labels = _told_apart(own)
    for seat in (seat for seat in programs if own and names[seat] in robots):
        face = faces.program(robots.index(names[seat]))
        avatars[seat] = avatars[seat]._replace(
            name=labels.get(names[seat], avatars[seat].name), face=face
        )
    shown = [each.name for each in avatars]
    return [
        each._replace(name=f"{each.name} {shown[: seat + 1].count(each.name)}")
        if shown.count(each.name) > 1
        else each
        for seat, each in enumerate(avatars)
    ]


def _is_robot(name: str) -> bool:
    return name.removeprefix(SCRIPTED) not in faces.ANIMAL_FACES


def _is_brought(name: str) -> bool:
    return _is_robot(name) and name.partition("@")[0] not in _our_policies()


def _told_apart(names: Sequence[str]) -> dict[str, str]:
    """Labels with as few of their folders as make them all differ."""
    for folders in range(4):
        labels = {name: checkpoint_label(name, folders) for name in names}
        if len(set(labels.values())) == len(names):
            return labels
    return dict(zip(names, names, strict=True))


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


def line_of(avatar: Avatar, mood: Mood, say: Words, occasion: int = 0) -> str:
    """One of its lines, which the number of the occasion picks. People have none."""
    first = f"when_{mood}.{avatar.character}"
    keys = [key for key in (first, f"{first}_2", f"{first}_3") if key in catalogue()]
    return say(keys[occasion % len(keys)]) if keys else ""


def pose_of(avatar: Avatar, mood: Mood | None, progress: float) -> Pose:
    """Those without a way of their own nod, as the elephant does."""
    motion = _MOTIONS.get(avatar.character, _MOTIONS["elephant"])
    return motion(progress) if mood and avatar.character else Pose()


def speak(
    canvas: Canvas,
    avatar: Avatar,
    mood: Mood | None,
    centre: Point,
    width: float,
    occasion: int = 0,
) -> None:
    """A speech bubble, whose tail points up to the left."""
    if line := mood and line_of(avatar, mood, canvas.say, occasion):
        x, y = centre[0] - width / 2 + 46, centre[1]
        for at, radius in (((x, y - 17), 6), ((x + 3, y - 28), 3.5)):
            canvas.dot(at, radius + 1.5, INK)
            canvas.dot(at, radius, WHITE)
        tag(canvas, line, centre, width, WHITE)
