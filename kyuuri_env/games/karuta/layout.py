"""Ways to lay out cards: the usual one, and by a player's habit."""

import functools
import math
import zlib
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from kyuuri_env.core.jit.compiled import jitable
from kyuuri_env.core.types import Int8s
from kyuuri_env.games.karuta.geometry import (
    COLUMNS,
    HOME_X,
    HOME_Y,
    NOWHERE,
    PLACE_X,
    PLACE_Y,
    ROWS,
    SIDE,
    from_edge,
)
from kyuuri_env.games.karuta.poems import POEMS, SHARED


@jitable
def place_score(kimariji: int, place: int) -> float:
    """How well one of a seat's own places suits a card with a kimariji of that length."""
    best_row = max(ROWS - kimariji, 0)
    # A one-mora card would sooner lie mid-row than leave the nearest row.
    row_weight = COLUMNS if kimariji == 1 else 1.4
    on_the_right = place % COLUMNS >= COLUMNS // 2
    return (
        -from_edge(place)
        - row_weight * abs(place % SIDE // COLUMNS - best_row)
        + 0.1 * on_the_right
    )


@jitable
def usual_place(cards: Int8s, seat: int, kimariji: int) -> int:
    best = NOWHERE
    for place in range(seat * SIDE, (seat + 1) * SIDE):
        if not cards[place] and (
            best == NOWHERE or place_score(kimariji, place) > place_score(kimariji, best)
        ):
            best = place
    return best


# By poem, one of the 48 places as its owner numbers them.
HomePlaces = Mapping[int, int]


@functools.cache
def home_places_of(player: str) -> HomePlaces:
    """The shorter a kimariji, the nearer the hand. Among equals, each player has its own order."""
    order = np.random.default_rng(zlib.crc32(player.encode())).permutation(list(POEMS)).tolist()
    poems = sorted(order, key=lambda poem: SHARED[poem].max())
    # A gap stays between the left and the right half.
    usable = [place for place in range(SIDE) if from_edge(place) < COLUMNS // 2 - 1]
    places = sorted(usable, key=lambda place: (-(place // COLUMNS), _from_hand(place)))
    return {poem: places[rank * len(places) // len(poems)] for rank, poem in enumerate(poems)}


def _from_hand(place: int) -> float:
    return math.hypot(PLACE_X[place] - HOME_X, PLACE_Y[place] - HOME_Y)


def laid_at_home(
    poems: Sequence[int], homes: HomePlaces, taken: Collection[int] = ()
) -> dict[int, int]:
    """Places for those that have a home. Where two share one, the later takes the nearest free."""
    free, laid = set(range(SIDE)).difference(taken), {}
    known = [poem for poem in poems if poem in homes]
    for poem in known:
        if homes[poem] in free:
            laid[poem] = homes[poem]
            free.remove(homes[poem])
    for poem in (each for each in known if each not in laid):
        laid[poem] = min(sorted(free), key=functools.partial(_steps_between, homes[poem]))
        free.remove(laid[poem])
    return laid


def bunched(poems: Sequence[int], homes: HomePlaces, taken: Collection[int] = ()) -> dict[int, int]:
    """Each in its home's row and half, and pushed up to the edge, where a sweep takes it off."""
    free, laid = set(range(SIDE)).difference(taken), {}
    for poem in sorted(poems, key=lambda poem: from_edge(homes[poem])):
        row, column = divmod(homes[poem], COLUMNS)
        edge = row * COLUMNS + (0 if column < COLUMNS // 2 else COLUMNS - 1)
        laid[poem] = min(sorted(free), key=functools.partial(_steps_between, edge))
        free.remove(laid[poem])
    return laid


def _steps_between(one: int, other: int) -> tuple[int, int]:
    return abs(one // COLUMNS - other // COLUMNS), abs(one % COLUMNS - other % COLUMNS)
