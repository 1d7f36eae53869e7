"""Judges timed touches, whoever made them. It knows cards, millimetres and milliseconds.

The first direct touch takes a card, and so does pushing it wholly out of its territory. At the same
instant the territory's owner has it, except that of two sweeps the one that began nearer wins. A
card that nobody has taken when the verse ends goes to its owner. Touching any card in a territory
that does not hold the read card is a foul.

A touch is a straight stroke, which may have no length. In each row that it crosses, it touches the
first card that it meets, and pushes that one and those beyond it sideways. A card counts as lying
in its place until it is wholly outside the lines. In version 0 it counts so throughout the poem.

Most functions here take `lies_until`, which `follow_cards` fills: for each place, the last
millisecond at which it holds a card.
"""

import math
from typing import NamedTuple

import numpy as np

from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Int8s, Int16s, Record, States
from kyuuri_env.games.karuta.geometry import (
    CARD_HEIGHT,
    CARD_WIDTH,
    COLUMNS,
    HALF_WIDTH,
    NOWHERE,
    PLACE_X,
    PLACE_Y,
    PLACES,
    SIDE,
)

VERSE_MS = 6000
NEVER = 2**30
_EMPTY, _THROUGHOUT = -1, 2**15 - 1

WAYS = ("touch", "sweep", "default")
BY_TOUCH, BY_SWEEP, BY_DEFAULT = range(3)

# Times count from the start of the upper verse.
TOUCH_KEYS = ("seat", "ms", "x", "y", "end_ms", "end_x", "end_y")
TOUCH = np.dtype([(key, "i2") for key in TOUCH_KEYS], align=True)


class Contact(NamedTuple):
    """Where a stroke meets a row. `along` is x in the stroke's direction."""

    place: int
    direction: float
    along: float
    ms: float
    # Where and when the stroke leaves the row.
    end_along: float
    end_ms: float


_NO_CONTACT = Contact(NOWHERE, 0.0, 0.0, 0.0, 0.0, 0.0)


class Claim(NamedTuple):
    ms: int
    way: int
    seat: int
    distance: float  # from the start of the stroke to the card


@jitable
def follow_cards(cards: Int8s, touches: States, version: int, lies_until: Int16s) -> None:
    for place in range(PLACES):
        lies_until[place] = _THROUGHOUT if cards[place] else _EMPTY
    for row in range(PLACES // COLUMNS if version else 0):
        while _note_next_to_leave(lies_until, touches, row):
            pass


@jitable
def _note_next_to_leave(lies_until: Int16s, touches: States, row: int) -> bool:
    """One card at a time, since what a stroke meets depends on the cards that left before."""
    leaving, earliest = NOWHERE, math.inf
    for index in range(len(touches)):
        contact = meet(lies_until, touches[index], row)
        outermost = NOWHERE
        for place in range(row * COLUMNS, (row + 1) * COLUMNS):
            if lies_until[place] == _THROUGHOUT and (
                outermost == NOWHERE
                or contact.direction * (PLACE_X[place] - PLACE_X[outermost]) > 0
            ):
                outermost = place
        ms = math.inf if outermost == NOWHERE else pushed_out_ms(lies_until, contact, outermost)
        if ms < earliest:
            leaving, earliest = outermost, ms
    if leaving != NOWHERE:
        lies_until[leaving] = wide(earliest + 0.5)
    return leaving != NOWHERE


@jitable
def meet(lies_until: Int16s, touch: Record, row: int) -> Contact:
    """The first card that a stroke meets in one of the six rows, before the verse ends."""
    first = row * COLUMNS
    rise, offset = wide(touch.end_y) - touch.y, PLACE_Y[first] - wide(touch.y)
    if not min(rise, 0) - CARD_HEIGHT / 2 <= offset <= max(rise, 0) + CARD_HEIGHT / 2:
        return _NO_CONTACT
    enters, leaves = 0.0, 1.0
    if rise:
        middle, half = offset / rise, CARD_HEIGHT / 2 / abs(rise)
        enters, leaves = max(middle - half, 0.0), min(middle + half, 1.0)
    run, duration = wide(touch.end_x) - touch.x, wide(touch.end_ms) - touch.ms
    direction = -1.0 if run < 0 else 1.0
    start, end = direction * (touch.x + run * enters), direction * (touch.x + run * leaves)

    met, near_edge, met_ms = NOWHERE, math.inf, math.inf
    for place in range(first, first + COLUMNS):
        edge = direction * PLACE_X[place] - CARD_WIDTH / 2
        if (start <= edge + CARD_WIDTH) & (edge <= end) & (edge < near_edge):
            part = enters + (max(start, edge) - start) / abs(run) if run else enters
            if touch.ms + duration * part <= lies_until[place]:
                met, near_edge, met_ms = place, edge, touch.ms + duration * part
    if met_ms > VERSE_MS:
        return _NO_CONTACT
    return Contact(met, direction, max(start, near_edge), met_ms, end, touch.ms + duration * leaves)


@jitable
def taken_ms(lies_until: Int16s, contact: Contact, place: int) -> int:
    """When a contact with its row takes the card at `place`, if nothing else has; or NEVER."""
    ms = contact.ms if contact.place == place else pushed_out_ms(lies_until, contact, place)
    return wide(ms + 0.5) if ms <= VERSE_MS else NEVER


@jitable
def pushed_out_ms(lies_until: Int16s, contact: Contact, place: int) -> float:
    if (
        contact.place == NOWHERE
        or lies_until[place] < contact.ms
        or contact.direction * (PLACE_X[place] - PLACE_X[contact.place]) < 0
    ):
        return math.inf
    pushing = 0
    for between in range(min(place, contact.place), max(place, contact.place)):
        pushing += lies_until[between] >= contact.ms
    # The gaps close, so the card's near edge ends up `pushing` widths beyond the touched card's.
    near_edge = contact.direction * PLACE_X[contact.place] - CARD_WIDTH / 2
    needed = HALF_WIDTH - near_edge - pushing * CARD_WIDTH
    travel = contact.end_along - contact.along
    if needed > travel:
        return math.inf
    return float(contact.ms + (contact.end_ms - contact.ms) * needed / travel)


@jitable
def _beats(one: Claim, other: Claim, owner: int) -> bool:
    if one.ms != other.ms:
        return one.ms < other.ms
    if one.way == BY_SWEEP and other.way == BY_SWEEP and one.distance != other.distance:
        return one.distance < other.distance
    return one.seat == owner and other.seat != owner


@jitable
def taking(lies_until: Int16s, touches: States, place: int) -> Claim:
    """Who takes the read card, which lies at `place`."""
    owner = wide(place // SIDE)
    best = Claim(NEVER, BY_DEFAULT, owner, 0.0)
    for index in range(len(touches)):
        touch = touches[index]
        contact = meet(lies_until, touch, place // COLUMNS)
        ms = taken_ms(lies_until, contact, place)
        if ms != NEVER:
            way = BY_TOUCH if contact.place == place else BY_SWEEP
            distance = math.hypot(wide(touch.x) - PLACE_X[place], wide(touch.y) - PLACE_Y[place])
            claim = Claim(ms, way, wide(touch.seat), distance)
            best = claim if _beats(claim, best, owner) else best
    return best


@jitable
def touched_by(lies_until: Int16s, touches: States, seat: int) -> int:
    """A bit for each territory in which `seat` has touched a card."""
    bits = 0
    for index in range(len(touches)):
        for row in range(PLACES // COLUMNS):
            if (
                touches[index].seat == seat
                and meet(lies_until, touches[index], row).place != NOWHERE
            ):
                bits |= 1 << row * COLUMNS // SIDE
    return bits


@jitable
def is_foul(touched: int, territory: int, card_at: int) -> int:
    """1 or 0. `card_at` is the territory that holds the read card, or NOBODY."""
    return (touched >> territory & 1) * (territory != card_at)


@jitable
def fouls(touched: int, card_at: int) -> int:
    return is_foul(touched, 0, card_at) + is_foul(touched, 1, card_at)


@jitable
def net_sends(card_at: int, taker: int, touched_0: int, touched_1: int) -> int:
    """Cards owed by seat 0 to seat 1, or the other way if negative."""
    across = card_at - taker if card_at != NOBODY else 0
    return across + fouls(touched_1, card_at) - fouls(touched_0, card_at)
