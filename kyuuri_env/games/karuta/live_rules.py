"""All that a live match does to the record, where people make the touches and keep the time.

Most of it is compiled, since a server judges hundreds of matches between two morae.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

import numpy as np

from kyuuri_env.core.jit.compiled import kernel
from kyuuri_env.core.types import Int8s, Int16s, Ints, State, States
from kyuuri_env.games.karuta import match_rules, referee
from kyuuri_env.games.karuta.geometry import COLUMNS, PLACES, SIDE
from kyuuri_env.games.karuta.poems import NO_POEM

_HIT, _SWEPT = 1, 2

# A seat's cards in the order of its view, each with its place, or None while it is held.
Arrangement = Mapping[int, int | None]


class Effects(NamedTuple):
    """What one touch would do, if it were the only one."""

    hit: list[int]
    swept: list[int]
    takes_at_ms: int  # the read card, or `referee.NEVER`


@kernel
def settle(state: State) -> bool:
    return match_rules.settle(state)


@kernel
def lay_out(state: State, seat: int) -> None:
    while state.field.held_count[seat]:
        match_rules.place_as_usual(state, seat)


@kernel
def begin_poem(state: State) -> None:
    match_rules.begin_poem(state)


def rearrange(state: State, seat: int, before: Arrangement, after: Arrangement) -> None:
    """Every card that moves is picked up, which unsettles the players' memory of it."""
    field = state.field
    field.cards[seat * SIDE : (seat + 1) * SIDE] = NO_POEM
    field.held_count[seat] = 0
    for poem, place in reversed(list(after.items())):
        if place is not None and place == before[poem]:
            field.cards[place] = poem
            continue
        match_rules.pick_up(state, seat, poem)
        if place is not None:
            match_rules.place_card(state, seat, place)


def effects_of(state: State, touch: Sequence[int]) -> Effects:
    """`touch` holds the values of `referee.TOUCH_KEYS`."""
    effects, taken_ms = np.zeros(PLACES, np.int8), np.full(PLACES, referee.NEVER)
    cards, touches = state.field.cards, cast(States, np.array([tuple(touch)], referee.TOUCH))
    _mark_effects(cards, touches, np.empty(PLACES, np.int16), effects, taken_ms)
    hit, swept = (np.flatnonzero(effects & each).tolist() for each in (_HIT, _SWEPT))
    return Effects(hit, swept, int(taken_ms[cards == state.poem].min(initial=referee.NEVER)))


def end_poem(state: State, onsets: Sequence[int], touches: Sequence[Sequence[int]]) -> None:
    """Judges the touches, on a poem whose morae began at `onsets`."""
    state.field.onsets[: len(onsets)] = onsets
    _judge(state, np.array(touches, np.int64).reshape(-1, len(referee.TOUCH_KEYS)))


@kernel
def _judge(state: State, touches: Ints) -> None:
    for row in touches:
        match_rules.add_touch(state, (row[0], row[1], row[2], row[3], row[4], row[5], row[6]))
    match_rules.end_poem(state)


@kernel
def _mark_effects(
    cards: Int8s, touches: States, lies_until: Int16s, effects: Int8s, taken_ms: Ints
) -> None:
    referee.follow_cards(cards, touches, 0, lies_until)
    for place in range(PLACES):
        contact = referee.meet(lies_until, touches[0], place // COLUMNS)
        taken_ms[place] = referee.taken_ms(lies_until, contact, place)
        swept = referee.pushed_out_ms(lies_until, contact, place) <= referee.VERSE_MS
        effects[place] = _HIT * (place == contact.place) | _SWEPT * swept
