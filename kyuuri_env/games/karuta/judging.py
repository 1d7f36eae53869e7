"""The referee for Python callers, with its input checked."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.errors import InputError, listed, short_repr, whole
from kyuuri_env.games.karuta import referee
from kyuuri_env.games.karuta.geometry import PLACE_X, PLACE_Y, PLACES, SEATS, SIDE

MOST_TOUCHES = 1000
_FARTHEST_MM, _LATEST_MS = 10_000, 30_000


class Touch(NamedTuple):
    """A hand on the field at `ms` into the upper verse. With an end, it is a sweep."""

    seat: int
    ms: int
    x: int
    y: int
    end_ms: int | None = None
    end_x: int | None = None
    end_y: int | None = None


class Verdict(NamedTuple):
    taker: int | None  # None for a dead card
    way: str | None  # "touch", "sweep", or "default" if nobody took it in time
    ms: int | None
    touched: tuple[set[int], ...]  # the territories that each seat touched
    fouls: tuple[int, ...]
    sent: int  # as `cards_sent` gives it


def position(place: int) -> tuple[int, int]:
    """The centre of a place, in millimetres."""
    place = whole("a place", place, 0, PLACES - 1)
    return round(float(PLACE_X[place])), round(float(PLACE_Y[place]))


def cards_sent(card_at: int | None, taker: int | None, touched: Sequence[Collection[int]]) -> int:
    """Net cards from seat 0 to seat 1, before the limits of what they hold and have room for.

    `card_at` and `taker` are None for a dead card. A card without a taker goes to its owner.
    """
    if card_at is None and taker is not None:
        raise InputError("a dead card has no taker")
    at = NOBODY if card_at is None else whole("card_at", card_at, 0, 1)
    by = at if taker is None else whole("taker", taker, 0, 1)
    return int(referee.net_sends(at, by, *map(_bits, listed("touched", touched, SEATS, SEATS))))


def _bits(territories: object) -> int:
    if not isinstance(territories, Iterable):
        raise InputError(
            f"touched holds a set of territories for each seat, not {short_repr(territories)}"
        )
    return sum({1 << whole("a territory", each, 0, 1) for each in territories})


def judge(
    places: Iterable[int], read_at: int | None, touches: Sequence[Touch], version: int = 1
) -> Verdict:
    """Judges one poem. `places` hold cards, and `read_at` the read one, unless it is dead.

    A hand that lands where swept cards used to lie touches nothing. With `version=0`, every touch
    is judged on the cards as they lay when the poem began.
    """
    cards, lies_until = np.zeros(PLACES, np.int8), np.empty(PLACES, np.int16)
    cards[[whole("a place", place, 0, PLACES - 1) for place in places]] = 1
    rows = [checked_touch(Touch(*each)) for each in listed("touches", touches, 0, MOST_TOUCHES)]
    strokes = np.array(rows, referee.TOUCH).view(np.recarray)
    referee.follow_cards(cards, strokes, whole("version", version, 0, 1), lies_until)
    bits = [referee.touched_by(lies_until, strokes, seat) for seat in range(SEATS)]
    touched = tuple({side for side in range(SEATS) if each >> side & 1} for each in bits)
    if read_at is None:
        fouls = tuple(int(referee.fouls(each, NOBODY)) for each in bits)
        return Verdict(None, None, None, touched, fouls, cards_sent(None, None, touched))

    if not cards[whole("read_at", read_at, 0, PLACES - 1)]:
        raise InputError(f"no card lies at place {read_at}")
    taken, card_at = referee.taking(lies_until, strokes, read_at), read_at // SIDE
    return Verdict(
        int(taken.seat),
        referee.WAYS[taken.way],
        None if taken.ms == referee.NEVER else int(taken.ms),
        touched,
        tuple(int(referee.fouls(each, card_at)) for each in bits),
        cards_sent(card_at, taken.seat, touched),
    )


def checked_touch(touch: Touch) -> tuple[int, ...]:
    ms = whole("a touch's ms", touch.ms, 0, _LATEST_MS)
    end_ms, *end = touch[1:4] if touch[4:] == (None, None, None) else touch[4:]
    x, y, end_x, end_y = (
        whole("a touch's millimetres", each, -_FARTHEST_MM, _FARTHEST_MM)
        for each in (touch.x, touch.y, *end)
    )
    seat = whole("a touch's seat", touch.seat, 0, 1)
    return seat, ms, x, y, whole("a touch's end_ms", end_ms, ms, _LATEST_MS), end_x, end_y
