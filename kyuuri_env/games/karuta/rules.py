"""Competitive Karuta as a game of ticks: a match, played through a body in each seat.

A tick is two decisions, of which the first is sealed. While a poem is read, a tick is 50 ms. The
poem ends once each body has come to rest, which it does on what it has perceived. So the moment at
which time skips ahead tells a seat that can still act nothing about the poem.
"""

from kyuuri_env.core.chance import draw
from kyuuri_env.core.compiled import jitable, wide
from kyuuri_env.core.driver import clear
from kyuuri_env.core.record import record_dtype
from kyuuri_env.core.sampling import random_legal
from kyuuri_env.core.types import Mask, State
from kyuuri_env.games.karuta import body, hand, match
from kyuuri_env.games.karuta.body import ACTIONS, BODY, TOUCH, WAIT
from kyuuri_env.games.karuta.field import FIELD, READING, SEND, TICK_MS, TRAIL_TICKS
from kyuuri_env.games.karuta.geometry import SEATS, facing, turned
from kyuuri_env.games.karuta.referee import VERSE_MS

_BODY_STREAM, _SEALED_STREAM = range(match.FIRST_FREE_STREAM, match.FIRST_FREE_STREAM + 2)

RECORD = record_dtype(
    [
        ("choices", "i2", (SEATS,)),  # of this tick
        ("poem", "i1"),  # being read
        ("field", FIELD),
        ("bodies", BODY, (SEATS,)),
    ],
    rare=[*match.FIELDS, ("scratch_mask", "i1", (len(ACTIONS),))],
    seats=SEATS,
    events=(80, 7, "i2"),
)


@jitable
def start(state: State) -> None:
    match.deal(state)
    begin(state)


@jitable
def begin(state: State) -> None:
    """Starts the match with the cards that the seats hold."""
    match.open_match(state)
    _seed_bodies(state)
    _proceed(state)


@jitable
def legal(state: State, seat: int, mask: Mask) -> None:
    body.allow(state.bodies[seat], state.field, mask)


@jitable
def apply(state: State, action: int) -> None:
    state.choices[state.to_act] = action
    state.to_act += 1
    if state.to_act < state.players:
        return
    state.to_act = 0
    if state.field.phase != READING:
        _arrange_cards(state)
    elif _tick(state):
        return
    else:
        match.end_poem(state)
    _proceed(state)


@jitable
def _arrange_cards(state: State) -> None:
    for seat in range(state.players):
        if state.choices[seat] != WAIT:
            place = turned(state.choices[seat] - TOUCH, seat)
            if state.field.phase == SEND:
                match.send_card(state, place)
            else:
                match.place_card(state, seat, place)


@jitable
def _tick(state: State) -> bool:
    """Lets 50 ms of the poem pass. False once nothing more can happen in it."""
    field = state.field
    for seat in range(state.players):
        body.move(state.bodies[seat], field, wide(state.choices[seat]))
    match.read_on(state, field.now + TICK_MS)
    for seat in range(state.players):
        land_strike(state, seat)
    _show_hands(state)
    busy = False
    for seat in range(state.players):
        player = state.bodies[seat]
        body.perceive(player, field)
        busy |= not player.resting or player.strike != hand.NO_STRIKE
    return bool(busy and field.now < VERSE_MS)


@jitable
def land_strike(state: State, seat: int) -> None:
    player = state.bodies[seat]
    if player.strike != hand.NO_STRIKE and player.to_ms <= state.field.now:
        match.add_touch(state, hand.land(player))


@jitable
def _proceed(state: State) -> None:
    for seat in range(SEATS):
        hand.go_home(state.bodies[seat])
    _show_hands(state)
    if match.settle(state):
        match.begin_poem(state)
        for seat in range(state.players):
            body.attend(state.bodies[seat], state.field)


@jitable
def _show_hands(state: State) -> None:
    for seat in range(SEATS):
        show_hand(state, seat)


@jitable
def show_hand(state: State, seat: int) -> None:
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
        match.draw_poem(state)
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
