"""A body turns the field into what a policy may know and do, and its actions into touches.

Nothing here is ever shown the poem being read: only the morae that have sounded.
"""

from dataclasses import fields

import numpy as np

from kyuuri_env.core.contract.chance import draw
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Key, Mask, Record
from kyuuri_env.games.karuta import hand, hearing, memory, referee
from kyuuri_env.games.karuta.field import READING, SEND
from kyuuri_env.games.karuta.geometry import COLUMNS, NOWHERE, PLACES, ROWS, SEATS, SIDE, turned
from kyuuri_env.games.karuta.referee import VERSE_MS
from kyuuri_env.games.karuta.touch_limit import may_touch
from kyuuri_env.games.karuta.traits import Traits

WAIT, PULL_BACK = 0, 1
# Each of these is followed by one action for each place, as the seat numbers them.
TOUCH, SWEEP, HOVER = range(2, 2 + 3 * PLACES, PLACES)
ACTIONS = [
    "wait",
    "pull back",
    *(
        f"{verb} {side} row {row} column {column}"
        for verb in ("touch", "sweep from", "hover over")
        for side in ("own", "far")
        for row in range(ROWS)
        for column in range(COLUMNS)
    ),
]

# A body rests once it is this sure that no card is left to take.
_NEGLIGIBLE = 0.002
_RECALL_STREAM, _HEARING_STREAM, _LOOKING_STREAM, _AIM_STREAM = range(4)

BODY = np.dtype(
    [
        ("key", "u8"),  # of all its luck
        ("seat", "i8"),
        *((each.name, "f4") for each in fields(Traits)),
        ("resting", "?"),
        ("touches_seen", "i2"),  # a bit for each
        ("touched", "i1", (2, SEATS)),  # by itself, by the rival; at home, far
        *hand.FIELDS,
        *memory.FIELDS,
    ],
    align=True,
)


@jitable
def _luck(body: Record, field: Record, stream: int) -> Key:
    return draw(draw(body.key, stream), field.poems_read)


@jitable
def attend(body: Record, field: Record) -> None:
    """Forgets the last poem, and recalls the field for this one."""
    body.resting = False
    body.touches_seen = body.impressions = 0
    body.touched[0, 0] = body.touched[0, 1] = body.touched[1, 0] = body.touched[1, 1] = 0
    memory.recall(body, field, _luck(body, field, _RECALL_STREAM))
    memory.believe(body, field)


@jitable
def perceive(body: Record, field: Record) -> None:
    """Catches up with all that has reached the body by now."""
    if body.resting:
        return
    _watch(body, field)
    memory.look(body, field, _luck(body, field, _LOOKING_STREAM))
    # Believing after each impression keeps the likelihoods from shrinking away.
    heard = 0
    while hearing.listen(body, field, _luck(body, field, _HEARING_STREAM)) or not heard:
        memory.believe(body, field)
        heard += 1
    hopeless = body.open_chance[0] + body.open_chance[1] < _NEGLIGIBLE
    body.resting = hopeless or not may_touch(body.strikes)
    if body.resting and hand.can_stop(body, float(field.now)):
        hand.pull_back(body, float(field.now))


@jitable
def _watch(body: Record, field: Record) -> None:
    """Notes which cards each touch would have taken. It does not tell whether one was right."""
    for index in range(field.touch_count):
        touch = field.touches[index]
        by_rival = wide(touch.seat != body.seat)
        if body.touches_seen >> index & 1 or touch.end_ms + by_rival * body.delay_ms > field.now:
            continue
        body.touches_seen |= 1 << index
        for row in range(PLACES // COLUMNS):
            contact = referee.meet(field.lies_until, touch, row)
            if contact.place == NOWHERE:
                continue
            body.touched[by_rival, turned(contact.place, body.seat) // SIDE] = 1
            for place in range(row * COLUMNS, (row + 1) * COLUMNS):
                if referee.taken_ms(field.lies_until, contact, place) != referee.NEVER:
                    body.untaken[turned(place, body.seat)] = 0


@jitable
def is_busy(body: Record, field: Record) -> bool:
    """Whether it may still do something in this poem."""
    return bool((not body.resting or body.strike != hand.NO_STRIKE) and field.now < VERSE_MS)


@jitable
def is_free(body: Record, field: Record) -> bool:
    return bool(not body.resting and body.strike == hand.NO_STRIKE and body.free_ms <= field.now)


@jitable
def allow(body: Record, field: Record, mask: Mask) -> None:
    own = field.cards[body.seat * SIDE :]
    if field.phase == READING:
        mask[WAIT] = 1
        mask[PULL_BACK] = hand.can_stop(body, float(field.now))
        if is_free(body, field):
            for verb in (TOUCH, SWEEP, HOVER):
                places = mask[verb:]
                for place in range(PLACES):
                    places[place] = body.cards[place] != memory.EMPTY
    elif field.sender == body.seat if field.phase == SEND else field.held_count[body.seat] > 0:
        # A touch picks the card to send, or the empty place for the card held.
        for place in range(SIDE):
            mask[TOUCH + place] = (own[place] != 0) == (field.phase == SEND)
    else:
        mask[WAIT] = 1


@jitable
def move(body: Record, field: Record, action: int) -> None:
    """Starts what a legal action asks of the hand while a poem is read."""
    now = float(field.now)
    if action >= HOVER:
        hand.hover(body, now, action - HOVER)
    elif action >= TOUCH:
        kind = hand.SWEEPING if action >= SWEEP else hand.TOUCHING
        luck = draw(_luck(body, field, _AIM_STREAM), field.now)
        hand.strike(body, now, (action - TOUCH) % PLACES, kind, luck)
    elif action == PULL_BACK:
        hand.pull_back(body, now)
