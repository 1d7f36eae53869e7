"""The name and the face with which each player appears."""

import functools
import re
import zlib
from collections.abc import Collection, Sequence
from pathlib import PurePath
from typing import NamedTuple

from kyuuri_env.render import faces
from kyuuri_env.render.canvas import Picture
from kyuuri_env.render.policy_kinds import SCRIPTED, kind_of
from kyuuri_env.render.words import Words, catalogue


class Avatar(NamedTuple):
    name: str
    face: Picture
    character: str = ""  # whose reactions it has


@functools.cache
def _our_policies() -> list[str]:
    """Those of one game stand together, which gives them faces unlike each other."""
    return [key.removeprefix("policy.") for key in catalogue() if key.startswith("policy.")]


def avatar_of(name: str, say: Words) -> Avatar:
    """How a policy appears."""
    if timed := re.fullmatch(r"champion@([0-9]{3,4})ms", name):
        shown = say("level.rival", seconds=int(timed[1]) / 1000)
        return avatar_of("champion", say)._replace(name=shown)
    character = name.removeprefix(SCRIPTED)
    if kind_of(name) == "heuristic":
        return Avatar(name_with_kind(name, say), faces.ANIMAL_FACES[character], character)
    if name in _our_policies():
        number, shown = _our_policies().index(name), say(f"policy.{name}")
    else:
        number, shown = zlib.crc32(name.encode(errors="replace")), PurePath(name).name
    face = faces.ANIMAL_FACES.get(name) or faces.program(number)
    return Avatar(shown or name, face, character)


def name_with_kind(name: str, say: Words) -> str:
    """For lists, and wherever else an animal's network could be taken for its heuristic."""
    if kind := kind_of(name):
        return say(f"kind.{kind}", name=say(f"policy.{name.removeprefix(SCRIPTED)}"))
    return avatar_of(name, say).name


def avatars_of(names: Sequence[str], programs: Collection[int], say: Words) -> list[Avatar]:
    """The person at this window has no name. Those who share one are numbered."""
    avatars = [
        avatar_of(name, say)
        if seat in programs
        else Avatar(name or say("common.you"), faces.PERSON)
        for seat, name in enumerate(names)
    ]
    if any(kind_of(names[seat]) == "heuristic" for seat in programs):
        for seat in programs:
            avatars[seat] = avatars[seat]._replace(name=name_with_kind(names[seat], say))
    shown = [each.name for each in avatars]
    return [
        each._replace(name=f"{each.name} {shown[: seat + 1].count(each.name)}")
        if shown.count(each.name) > 1
        else each
        for seat, each in enumerate(avatars)
    ]
