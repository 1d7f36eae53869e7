"""What a body passes on to its policy. Places are as the seat numbers them, its own first."""

import math

import numpy as np

from kyuuri_env.core.contract.layout import Layout
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Floats, Record, State
from kyuuri_env.games.karuta import hand
from kyuuri_env.games.karuta.body import is_free
from kyuuri_env.games.karuta.field import PHASES, READING, SEND, TICK_MS, TRAIL_TICKS
from kyuuri_env.games.karuta.geometry import (
    COLUMNS,
    NOWHERE,
    PLACE_X,
    PLACE_Y,
    PLACES,
    SEATS,
    SIDE,
    facing,
    turned,
)
from kyuuri_env.games.karuta.hearing import IMPRESSIONS
from kyuuri_env.games.karuta.match_rules import held_card
from kyuuri_env.games.karuta.memory import NAMED, suspect, suspect_count
from kyuuri_env.games.karuta.poems import (
    LONGEST_KIMARIJI,
    NO_POEM,
    POEM_COUNT,
    POEM_SLOTS,
    SHARED,
    kimariji_length,
)
from kyuuri_env.games.karuta.referee import VERSE_MS
from kyuuri_env.games.karuta.touch_limit import MOST_TOUCHES_A_HAND

_CANDIDATES, _PER_CANDIDATE = 3, 5
_PER_MM = np.float32(1 / 1100)  # The farthest that a hand can be from a card.

OBSERVATION = Layout()
PHASE = OBSERVATION.add("phase", len(PHASES), "layout, reading, send, place or over, one-hot")
CARDS_LEFT = OBSERVATION.add("cards_left", 2, "Own cards and the rival's, n / (n + 4)")
DEAD_SHARE = OBSERVATION.add("dead_share", 1, "The part of the poems still to be read that is dead")
BODIES = OBSERVATION.add(
    "bodies", 4, "Own and the rival's delay, n / (n + 200), and speed, n / (n + 3)"
)
SOLO = OBSERVATION.add("solo", 1, "1 with no rival")
HELD = OBSERVATION.add(
    "held",
    3,
    "The card to place: its kimariji / 6; the longest opening that it shares with an own card, / 6;"
    " that card's x",
)
SENDS = OBSERVATION.add("sends", 1, "Cards that it has still to send, / 3")
TIME = OBSERVATION.add("time", 2, "Into the verse, / 6 s; morae taken in, / 8")
HAND_STATE = OBSERVATION.add(
    "hand_state", 4, "Free; striking; able to pull back; at rest for this poem"
)
HAND_TIME = OBSERVATION.add("hand_time", 2, "Until the hand is free, / 1 s; strikes made, / 6")
HANDS = OBSERVATION.add("hands", 4, "x and y of its own hand, and of the rival's as last seen")
TOUCHED = OBSERVATION.add(
    "touched", 4, "Whether it, then the rival, has touched its own and the far territory"
)
SIDE_CHANCE = OBSERVATION.add(
    "side_chance", 2, "That the read card lies in its own and the far territory"
)
OPEN_CHANCE = OBSERVATION.add("open_chance", 2, "The same, and nobody has taken it")
SURE = OBSERVATION.add("sure", 1, "-ln(1 - the best place's chance) / 7")
FORGOTTEN = OBSERVATION.add("forgotten", 1, "Cards that it cannot name, n / (n + 4)")
TARGET = OBSERVATION.add(
    "target", 2, "The `chance` of the place it is going for, and of that place's territory"
)
CANDIDATES = OBSERVATION.add(
    "candidates",
    _CANDIDATES * _PER_CANDIDATE,
    "For the three likeliest places: `chance`; 1 if its own; its distance from each hand, / 1.1 m;"
    " morae still to come in the card's kimariji, / 6",
)
OBSERVATION.end_head()
CARD = OBSERVATION.add("card", PLACES, "By place: 1 for a card, 0.5 for one that it cannot name")
CHANCE = OBSERVATION.add(
    "chance",
    PLACES,
    "By place: that the read card lies there, untaken. While sending: an own card's kimariji / 6",
)
SWEEP_CHANCE = OBSERVATION.add(
    "sweep_chance",
    PLACES,
    "By place: `chance`, summed out to the edge. While sending: the longest opening that an own"
    " card shares with another, / 6",
)
# Sending borrows two planes, since the observation's size is what limits a large batch's speed.
KIMARIJI, TOMOFUDA = CHANCE, SWEEP_CHANCE

SECRETS = Layout()
READ_CARD = SECRETS.add(
    "read_card",
    6,
    "Lies in its own territory; in the far one; its kimariji / 6; the seat's `chance` for it; the"
    " rival's; 1 if neither has seen it taken",
)
DISTANCES = SECRETS.add("distances", 2, "From its own and the rival's hand to the read card")
STRIKES = SECRETS.add("strikes", 4, "For it and the rival: striking at the read card; at another")
SECRETS.end_head()
READ_POEM = SECRETS.add("poem", 1, "The poem being read, / 100")
POEM_AT = SECRETS.add("poem_at", PLACES, "By place: the poem, / 100")
UNREAD = SECRETS.add("unread", POEM_COUNT, "By poem: 1 if it has not been read")


@jitable
def observe(state: State, seat: int, out: Floats) -> None:
    field, body, rival = state.field, state.bodies[seat], state.bodies[1 - seat]
    out[PHASE + field.phase] = 1
    out[CARDS_LEFT] = _squash(field.counts[seat], 4)
    out[CARDS_LEFT + 1] = _squash(field.counts[1 - seat], 4)
    out[DEAD_SHARE] = _squash(field.dead_left, max(field.counts[0] + field.counts[1], 1))
    out[BODIES], out[BODIES + 1] = _squash(body.delay_ms, 200), _squash(body.speed, 3)
    out[BODIES + 2], out[BODIES + 3] = _squash(rival.delay_ms, 200), _squash(rival.speed, 3)
    out[SOLO] = field.solo
    if field.phase == READING:
        _write_hand(body, field, out)
        _write_belief(body, field, out)
    else:
        _write_cards(body, field, out)


@jitable
def _squash(value: float, half: float) -> float:
    return float(value) / (float(value) + half)


@jitable
def _centred(value: float) -> float:
    return min(max(0.5 + value / 2, 0.0), 1.0)


@jitable
def _distance(x: float, y: float, place: int) -> np.float32:
    across, along = PLACE_X[place] - np.float32(x), PLACE_Y[place] - np.float32(y)
    return np.float32(math.sqrt(across * across + along * along)) * _PER_MM


@jitable
def _rival_hand(body: Record, field: Record) -> tuple[int, int]:
    tick = wide(max(field.now - body.delay_ms, 0)) // TICK_MS
    seen = field.trail[tick % TRAIL_TICKS, 1 - body.seat]
    return facing(body.seat) * seen[0], facing(body.seat) * seen[1]


@jitable
def _write_hand(body: Record, field: Record, out: Floats) -> None:
    now = float(field.now)
    out[TIME], out[TIME + 1] = now / VERSE_MS, min(body.impressions / (8 * IMPRESSIONS), 1.0)
    out[HAND_STATE], out[HAND_STATE + 1] = is_free(body, field), body.strike != hand.NO_STRIKE
    out[HAND_STATE + 2], out[HAND_STATE + 3] = hand.can_stop(body, now), body.resting
    out[HAND_TIME] = min(max(body.free_ms - now, 0.0) / 1000, 1.0)
    out[HAND_TIME + 1] = body.strikes / MOST_TOUCHES_A_HAND
    x, y = hand.position(body, now)
    rival_x, rival_y = _rival_hand(body, field)
    out[HANDS], out[HANDS + 1] = _centred(x / hand.REACH_X), _centred(y / hand.REACH_Y)
    out[HANDS + 2], out[HANDS + 3] = (
        _centred(rival_x / hand.REACH_X),
        _centred(rival_y / hand.REACH_Y),
    )
    for side in range(SEATS):
        out[TOUCHED + side], out[TOUCHED + SEATS + side] = (
            body.touched[0, side],
            body.touched[1, side],
        )


@jitable
def _write_belief(body: Record, field: Record, out: Floats) -> None:
    cards = out[CARD:]
    for place in range(PLACES):
        cards[place] = np.float32(body.cards[place]) / np.float32(NAMED)
    for index in range(suspect_count(body)):
        place, chance, _ = suspect(body, index)
        if place != NOWHERE and body.untaken[place]:
            out[CHANCE + place] = chance
            middle = place - place % COLUMNS + COLUMNS // 2
            sweeps = out[SWEEP_CHANCE + min(place, middle) : SWEEP_CHANCE + max(place + 1, middle)]
            for start in range(len(sweeps)):
                sweeps[start] = min(sweeps[start] + chance, np.float32(1))
    for side in range(SEATS):
        out[SIDE_CHANCE + side], out[OPEN_CHANCE + side] = (
            body.side_chance[side],
            body.open_chance[side],
        )
    out[FORGOTTEN] = _squash(body.forgotten, 4)
    if body.target != NOWHERE:
        out[TARGET], out[TARGET + 1] = (
            out[CHANCE + wide(body.target)],
            body.side_chance[body.target // SIDE],
        )
    if not body.resting:
        _write_candidates(body, field, out)


@jitable
def _write_candidates(body: Record, field: Record, out: Floats) -> None:
    first = second = third = (NOWHERE, np.float32(0), NO_POEM)
    for index in range(suspect_count(body)):
        each = suspect(body, index)
        if each[1] > third[1] and each[0] != NOWHERE and body.untaken[each[0]]:
            third = each
            if third[1] > second[1]:
                second, third = third, second
            if second[1] > first[1]:
                first, second = second, first
    x, y = hand.position(body, float(field.now))
    rival_x, rival_y = _rival_hand(body, field)
    for rank, (place, chance, poem) in enumerate((first, second, third)):
        if place == NOWHERE:
            break
        at = CANDIDATES + rank * _PER_CANDIDATE
        out[at], out[at + 1] = chance, place < SIDE
        out[at + 2], out[at + 3] = _distance(x, y, place), _distance(rival_x, rival_y, place)
        if poem != NO_POEM:
            length = kimariji_length(poem, body.thought_unread)
            out[at + 4] = max(length - body.impressions / IMPRESSIONS, 0.0) / LONGEST_KIMARIJI
    out[SURE] = min(-math.log(1.0001 - out[CANDIDATES]) / 7 + 0.0001, 1.0)


@jitable
def _write_cards(body: Record, field: Record, out: Floats) -> None:
    """Between poems there is time to read every card. What has been read is still from memory."""
    seat = body.seat
    unread = body.thought_unread if field.poems_read else field.unread
    for place in range(PLACES):
        out[CARD + place] = field.cards[turned(place, seat)] != NO_POEM
    held = held_card(field, seat)
    if field.phase != SEND and held != NO_POEM:
        shared, friend = _closest_friend(field, seat, held)
        out[HELD] = kimariji_length(held, unread) / LONGEST_KIMARIJI
        out[HELD + 1] = shared / LONGEST_KIMARIJI
        out[HELD + 2] = _centred(PLACE_X[friend] / hand.REACH_X if shared else 0.0)
    if field.phase == SEND and field.sender == seat:
        out[SENDS] = field.sends_left / 3
        for place in range(SIDE):
            poem = wide(field.cards[turned(place, seat)])
            if poem != NO_POEM:
                out[KIMARIJI + place] = kimariji_length(poem, unread) / LONGEST_KIMARIJI
                shared, _ = _closest_friend(field, seat, poem)
                out[TOMOFUDA + place] = shared / LONGEST_KIMARIJI


@jitable
def _closest_friend(field: Record, seat: int, poem: int) -> tuple[int, int]:
    """The longest opening that a poem shares with one of the seat's cards, and that one's place."""
    longest, friend = 0, 0
    for place in range(SIDE):
        shared = wide(SHARED[poem, field.cards[seat * SIDE + place]])
        if shared > longest:
            longest, friend = shared, place
    return longest, friend


@jitable
def secrets(state: State, seat: int, out: Floats) -> None:
    field, at = state.field, NOWHERE
    out[READ_POEM] = state.poem / POEM_COUNT
    for place in range(PLACES):
        poem = field.cards[turned(place, seat)]
        out[POEM_AT + place] = poem * np.float32(1 / POEM_COUNT)
        at = place if poem == state.poem else at
    for poem in range(1, POEM_SLOTS):
        out[UNREAD + poem - 1] = field.unread[poem]
    if field.phase != READING:
        return
    out[READ_CARD + 2] = kimariji_length(wide(state.poem), field.unread) / LONGEST_KIMARIJI
    if at != NOWHERE:
        out[READ_CARD + at // SIDE] = out[READ_CARD + 5] = 1
    for steps in range(state.players):
        body = state.bodies[(seat + steps) % SEATS]
        place = NOWHERE if at == NOWHERE else turned(at, steps)
        if body.strike != hand.NO_STRIKE:
            out[STRIKES + 2 * steps + (body.target != place)] = 1
        if place != NOWHERE:
            x, y = hand.position(body, float(field.now))
            out[DISTANCES + steps] = _distance(x, y, place)
            out[READ_CARD + 5] *= body.untaken[place]
            for index in range(suspect_count(body)):
                suspected, chance, _ = suspect(body, index)
                if suspected == place:
                    out[READ_CARD + 3 + steps] = chance * body.untaken[place]
