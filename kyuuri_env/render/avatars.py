"""The name and the face with which each player appears."""

import functools
import zlib
from collections.abc import Collection, Sequence
from pathlib import PurePath
from typing import NamedTuple

from kyuuri_env.render import faces
from kyuuri_env.render.canvas import Picture
from kyuuri_env.render.words import Words, catalogue


class Avatar(NamedTuple):
    name: str
    face: Picture


@functools.cache
def _our_policies() -> list[str]:
    """Those of one game stand together, which gives them faces unlike each other."""
    return [key.removeprefix("policy.") for key in catalogue() if key.startswith("policy.")]


def avatar_of(name: str, say: Words) -> Avatar:
    """How a policy appears."""
    if name in _our_policies():
        number, shown = _our_policies().index(name), say(f"policy.{name}")
    else:
        number, shown = zlib.crc32(name.encode(errors="replace")), PurePath(name).name
    face = faces.ANIMAL_FACES.get(name.removeprefix("scripted:")) or faces.program(number)
    return Avatar(shown or name, face)


def avatars_of(names: Sequence[str], programs: Collection[int], say: Words) -> list[Avatar]:
    """The person at this window has no name. Those who share one are numbered."""
    avatars = [
        avatar_of(name, say)
        if seat in programs
        else Avatar(name or say("common.you"), faces.PERSON)
        for seat, name in enumerate(names)
    ]
    shown = [each.name for each in avatars]
    return [
        each._replace(name=f"{each.name} {shown[: seat + 1].count(each.name)}")
        if shown.count(each.name) > 1
        else each
        for seat, each in enumerate(avatars)
    ]
