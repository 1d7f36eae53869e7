"""A hand may touch only so often in one poem, whether it is a person's or a body's."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from kyuuri_env.core.jit.compiled import jitable
from kyuuri_env.games.karuta.geometry import SEATS

MOST_TOUCHES_A_HAND = 6

Touch = TypeVar("Touch", bound=Mapping[str, object])


@jitable
def may_touch(made: int) -> bool:
    return made < MOST_TOUCHES_A_HAND


def counted(touches: Iterable[Touch]) -> list[Touch]:
    """The touches of a live match that are judged: each seat's first that hit a card."""
    kept = []
    made: dict[object, int] = dict.fromkeys(range(SEATS), 0)
    for touch in touches:
        if touch["hit"] and may_touch(made[touch["seat"]]):
            kept.append(touch)
            made[touch["seat"]] += 1
    return kept
