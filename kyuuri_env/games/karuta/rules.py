"""Competitive Karuta as a game of ticks: a match, played through a body in each seat.

A tick is two decisions, of which the first is sealed. While a poem is read, a tick is 50 ms. The
poem ends once each body has come to rest, which it does on what it has perceived. So the moment at
which time skips ahead tells a seat that can still act nothing about the poem.
"""

from kyuuri_env.core.contract.chance import draw
from kyuuri_env.core.contract.state import clear, record_dtype
from kyuuri_env.core.engine.masks import random_legal
from kyuuri_env.core.jit.compiled import jitable, pasted, wide
from kyuuri_env.core.types import Mask, State
from kyuuri_env.games.karuta import body, hand, match_rules
from kyuuri_env.games.karuta.body import ACTIONS, BODY, TOUCH, WAIT
from kyuuri_env.games.karuta.field import FIELD, READING, SEND, TICK_MS, TRAIL_TICKS
from kyuuri_env.games.karuta.geometry import SEATS, facing, turned

_BODY_STREAM, _SEALED_STREAM = range(
    match_rules.FIRST_FREE_STREAM, match_rules.FIRST_FREE_STREAM + 2
)

RECORD = record_dtype(
    [
        ("choices", "i2", (SEATS,)),  # of this tick
        ("poem", "i1"),  # being read
        ("field", FIELD),
        ("bodies", BODY, (SEATS,)),
    ],
    rare=[*match_rules.FIELDS, ("scratch_mask", "i1", (len(ACTIONS),))],
    seats=SEATS,
    events=(80, 7, "i2"),
)


@pasted
def start(state: State) -> None:
    match_rules.deal(state)
    begin(state)


@pasted
def begin(state: State) -> None:
    """Starts the match with the cards that the seats hold."""
    match_rules.open_match(state)
    _seed_bodies(state)
    _proceed(state)


@jitable
def legal(state: State, seat: int, mask: Mask) -> None:
    body.allow(state.bodies[seat], state.field, mask)


@pasted
def apply(state: State, action: int) -> None:
    state.choices[state.to_act] = action
    state.to_act += 1
    if state.to_act < state.players:
        return
    state.to_act = 0
    if state.field.phase != READING:
        _arrange_cards(state)
    elif tick(state, 0, SEATS):
        return
    else:
        match_rules.end_poem(state)
    _proceed(state)


@jitable
def _arrange_cards(state: State) -> None:
    for seat in range(state.players):
        if state.choices[seat] != WAIT:
            place = turned(state.choices[seat] - TOUCH, seat)
            if state.field.phase == SEND:
                match_rules.send_card(state, place)
            else:
                match_rules.place_card(state, seat, place)


@jitable
def tick(state: State, first: int, last: int) -> bool:
    """Lets 50 ms of the poem pass for the seats in `range(first, last)`, on their `choices`.

    False once none of them can do any more in it.
    """
    field, playing = state.field, range(first, min(last, state.players))
    for seat in playing:
        body.move(state.bodies[seat], field, wide(state.choices[seat]))
    match_rules.read_on(state, field.now + TICK_MS)
    for seat in playing:
        player = state.bodies[seat]
        if player.strike != hand.NO_STRIKE and player.to_ms <= field.now:
            match_rules.add_touch(state, hand.land(player))
    for seat in range(first, last):
        _show_hand(state, seat)
    busy = False
    for seat in playing:
        body.perceive(state.bodies[seat], field)
        busy |= body.is_busy(state.bodies[seat], field)
    return busy


@jitable
def _proceed(state: State) -> None:
    withdraw_hands(state)
    if match_rules.settle(state):
        match_rules.begin_poem(state)
        for seat in range(state.players):
            body.attend(state.bodies[seat], state.field)


@jitable
def withdraw_hands(state: State) -> None:
    for seat in range(SEATS):
        hand.go_home(state.bodies[seat])
        _show_hand(state, seat)


@jitable
def _show_hand(state: State, seat: int) -> None:
    field = state.field
    x, y = hand.position(state.bodies[seat], float(field.now))
    shown = field.trail[field.now // TICK_MS % TRAIL_TICKS, seat]
    shown[0], shown[1] = facing(seat) * round(x), facing(seat) * round(y)


@jitable
def _seed_bodies(state: State) -> None:
    for seat in range(SEATS):
        state.bodies[seat].key = draw(draw(state.seed, _BODY_STREAM), seat)


@jitable
def resample(state: State, seat: int) -> None:
    """Redraws the poem as far as it has not sounded, all luck to come, and the rival's mind.

    The rival's hand stays where it is seen, with no strike under way.
    """
    field, rival = state.field, 1 - seat
    clear(state.fixed_reading)
    _seed_bodies(state)
    if field.phase == READING:
        match_rules.draw_poem(state)
    if rival >= state.players:
        return
    other = state.bodies[rival]
    if field.phase == READING:
        seen = field.trail[field.now // TICK_MS % TRAIL_TICKS, rival]
        hand.put(
            other, 1.0 * facing(rival) * seen[0], 1.0 * facing(rival) * seen[1], float(field.now)
        )
        body.attend(other, field)
        body.perceive(other, field)
    if rival < state.to_act:
        clear(state.scratch_mask)
        legal(state, rival, state.scratch_mask)
        state.choices[rival] = random_legal(state.seed, _SEALED_STREAM, state.scratch_mask)
