"""The course of a match, with no bodies in it.

Each player lays out their cards. Then poems are read, some of them dead, and the referee judges the
touches made during each. Taking a card from the other side earns a send, and so does each foul by
the opponent. Only the difference moves: the sender chooses the cards and the receiver places them.
The first player with an empty territory after sending wins.

Solo, one player clears both territories against the clock, and nothing is sent.
"""

from kyuuri_env.core.contract.chance import draw, shuffle, uniform
from kyuuri_env.core.contract.events import EventKinds, log
from kyuuri_env.core.contract.state import NOBODY, Field, finish, pay_progress
from kyuuri_env.core.engine.masks import weighted_index
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Record, State
from kyuuri_env.games.karuta import referee
from kyuuri_env.games.karuta.field import (
    LAYOUT,
    MOST_CARDS,
    NEVER_MOVED,
    OVER,
    PLACE,
    READING,
    SEND,
)
from kyuuri_env.games.karuta.geometry import NOWHERE, PLACES, SEATS, SIDE
from kyuuri_env.games.karuta.layout import usual_place
from kyuuri_env.games.karuta.poems import (
    LONGEST_VERSE,
    NO_MORA,
    NO_POEM,
    POEM_COUNT,
    POEM_SLOTS,
    VERSES,
    kimariji_length,
)

_REWARD_PER_CARD = 0.1
_SOLO_WORTHLESS_MS = 3000
_DEAL_STREAM, _READING_STREAM, FIRST_FREE_STREAM = range(3)

EVENTS = EventKinds()
LAID = EVENTS.add("place", "A card is given a place", seat=None, poem=None, place=None)
BEGUN = EVENTS.add("poem", "An upper verse begins; `index` counts from 0", index=None)
TOUCHED = EVENTS.add("touch", "A hand lands", **dict.fromkeys(referee.TOUCH_KEYS))
ENDED = EVENTS.add(
    "read",
    "The poem is over. `place` is `None` for a dead card, and `decided_ms` is when the last mora of"
    " its kimariji began",
    poem=None,
    place=[*range(PLACES), None],
    decided_ms=None,
)
TAKEN = EVENTS.add(
    "take",
    "`way` is `touch`, `sweep` or `default`",
    seat=None,
    poem=None,
    way=referee.WAYS,
    ms=None,
)
FOULED = EVENTS.add("foul", "A wrong territory was touched", seat=None, territory=None)
SENT = EVENTS.add("send", "`seat` sends a card", seat=None, poem=None)

FIELDS: list[Field] = [
    ("cards_per_side", "i1", (SEATS,)),
    ("dead_cards", "i1"),  # or -1, for as many as there are cards
    ("auto_layout", "?"),
    ("mora_ms", "i2"),
    ("memorize_seconds", "f4"),
    ("reading", "i1", (POEM_COUNT,)),  # finished poems, in order
    ("fixed_reading", "i1", (POEM_SLOTS,)),  # poems that reset() asked for, in order
    ("pack", "i1", (POEM_COUNT,)),  # room for shuffling
    ("weights", "f4", (POEM_SLOTS,)),  # room for drawing a poem
    ("takes", "f4", (SEATS,)),  # by touch or sweep
    ("take_ms", "f4", (SEATS,)),  # summed over those, from the deciding mora
    ("fouls", "f4", (SEATS,)),
    ("solo_score", "f4"),
]


@jitable
def deal(state: State) -> None:
    for index in range(POEM_COUNT):
        state.pack[index] = index + 1
    shuffle(draw(state.seed, _DEAL_STREAM), state.pack, SEATS * MOST_CARDS)
    for seat in range(SEATS):
        state.field.held_count[seat] = state.cards_per_side[seat]
        for index in range(state.cards_per_side[seat]):
            state.field.held[seat, index] = state.pack[seat * MOST_CARDS + index]


@jitable
def open_match(state: State) -> None:
    """Starts the match with the cards that the seats hold."""
    field = state.field
    cards = wide(field.held_count[0]) + field.held_count[1]
    field.counts[0], field.counts[1] = field.held_count[0], field.held_count[1]
    field.dead_left = cards if state.dead_cards < 0 else state.dead_cards
    field.memorized = state.memorize_seconds / cards
    for poem in range(POEM_SLOTS):
        field.unread[poem], field.moved_at[poem] = poem != NO_POEM, NEVER_MOVED
    for index in range(LONGEST_VERSE):
        field.onsets[index] = index * state.mora_ms
    field.phase = LAYOUT


@jitable
def settle(state: State) -> bool:
    """Moves on from laying out, sending or placing, if that is done. True if a poem may begin."""
    field = state.field
    if field.sends_left:
        field.phase = SEND
        return False
    if _is_won(state):
        field.phase = OVER
        finish(state)
        return False
    for seat in range(SEATS):
        while field.held_count[seat] and (state.auto_layout or seat >= state.players):
            place_as_usual(state, seat)
    field.phase = LAYOUT if field.poems_read == 0 else PLACE
    return bool(field.held_count[0] == 0 and field.held_count[1] == 0)


@jitable
def begin_poem(state: State) -> None:
    state.field.phase = READING
    log(state, (BEGUN, wide(state.field.poems_read)))
    draw_poem(state)
    follow_cards(state.field)


@jitable
def follow_cards(field: Record) -> None:
    """Must be called whenever the cards or the touches of the poem being read have changed."""
    touches = field.touches[: field.touch_count]
    referee.follow_cards(field.cards, touches, wide(field.version), field.lies_until)


@jitable
def _is_won(state: State) -> bool:
    counts = state.field.counts
    if state.field.solo:
        cleared = counts[0] + counts[1] == 0
        state.shares[0] = max(state.solo_score, 0) * cleared
        return bool(cleared)
    state.shares[0], state.shares[1] = counts[0] == 0, counts[1] == 0
    return bool(counts[0] == 0 or counts[1] == 0)


@jitable
def held_card(field: Record, seat: int) -> int:
    """The card that `seat` places next, or NO_POEM."""
    count = field.held_count[seat]
    return wide(field.held[seat, count - 1]) if count else NO_POEM


@jitable
def pick_up(state: State, seat: int, poem: int) -> None:
    """Makes a card the next that `seat` places. Once reading has begun, that unsettles memory."""
    field = state.field
    field.held[seat, field.held_count[seat]] = poem
    field.held_count[seat] += 1
    if field.poems_read:
        field.moved_at[poem] = field.poems_read


@jitable
def place_card(state: State, seat: int, place: int) -> None:
    poem = held_card(state.field, seat)
    state.field.cards[place] = poem
    state.field.held_count[seat] -= 1
    log(state, (LAID, seat, poem, place))


@jitable
def place_as_usual(state: State, seat: int) -> None:
    kimariji = kimariji_length(held_card(state.field, seat), state.field.unread)
    place_card(state, seat, usual_place(state.field.cards, seat, kimariji))


@jitable
def send_card(state: State, place: int) -> None:
    field = state.field
    sender, poem = wide(field.sender), wide(field.cards[place])
    receiver = 1 - sender
    field.cards[place] = NO_POEM
    pick_up(state, receiver, poem)
    field.counts[sender] -= 1
    field.counts[receiver] += 1
    field.sends_left -= 1
    log(state, (SENT, sender, poem))


@jitable
def draw_poem(state: State) -> None:
    """Draws the poem being read from those that begin as it has sounded so far.

    Drawing one at a time gives the same chances as a shuffled reading, with less to hide.
    """
    field, weights = state.field, state.weights
    state.poem = state.fixed_reading[field.poems_read]
    if state.poem != NO_POEM:
        return
    absent = POEM_COUNT - field.poems_read - field.counts[0] - field.counts[1]
    for poem in range(POEM_SLOTS):
        weights[poem] = field.unread[poem] * field.dead_left / max(absent, 1)
    for place in range(PLACES):
        weights[field.cards[place]] = field.cards[place] != NO_POEM
    for index in range(field.heard):
        for poem in range(POEM_SLOTS):
            weights[poem] *= VERSES[poem, index] == field.morae[index]
    state.poem = weighted_index(
        weights, uniform(draw(state.seed, _READING_STREAM), field.poems_read)
    )


@jitable
def read_on(state: State, now: int) -> None:
    """Lets the reader go on until `now`."""
    field = state.field
    field.now = now
    while VERSES[state.poem, field.heard] != NO_MORA and field.onsets[field.heard] < now:
        field.morae[field.heard] = VERSES[state.poem, field.heard]
        field.heard += 1


@jitable
def add_touch(state: State, touch: tuple[int, int, int, int, int, int, int]) -> None:
    made = state.field.touches[state.field.touch_count]
    made.seat, made.ms, made.x, made.y, made.end_ms, made.end_x, made.end_y = touch
    state.field.touch_count += 1
    follow_cards(state.field)
    log(state, (TOUCHED,) + touch)  # noqa: RUF005 (Numba cannot unpack into a tuple)


@jitable
def end_poem(state: State) -> None:
    """Has the referee judge the touches, and works out what is to be sent."""
    field, poem = state.field, wide(state.poem)
    touches = field.touches[: field.touch_count]
    touched = (
        referee.touched_by(field.lies_until, touches, 0),
        referee.touched_by(field.lies_until, touches, 1),
    )
    place = NOWHERE
    for each in range(PLACES):
        place = each if field.cards[each] == poem else place
    decided_ms = wide(field.onsets[kimariji_length(poem, field.unread) - 1])
    log(state, (ENDED, poem, place, decided_ms))

    card_at = taker = NOBODY
    if place == NOWHERE:
        field.dead_left -= 1
    else:
        card_at, taker = place // SIDE, _take(state, place, decided_ms)
    for seat in range(SEATS):
        for territory in range(SEATS):
            if referee.is_foul(touched[seat], territory, card_at):
                log(state, (FOULED, seat, territory))
                state.fouls[seat] += 1
                _score_solo(state, -1.0)
    if not field.solo:
        _owe(state, card_at, referee.net_sends(card_at, taker, touched[0], touched[1]))

    field.unread[poem], state.reading[field.poems_read] = 0, poem
    field.poems_read += 1
    field.now = field.heard = field.touch_count = 0
    state.poem = NO_POEM


@jitable
def _take(state: State, place: int, decided_ms: int) -> int:
    field = state.field
    taken = referee.taking(field.lies_until, field.touches[: field.touch_count], place)
    log(state, (TAKEN, taken.seat, wide(state.poem), taken.way, min(taken.ms, referee.VERSE_MS)))
    field.cards[place] = NO_POEM
    field.counts[place // SIDE] -= 1
    if taken.way != referee.BY_DEFAULT:
        delay = taken.ms - decided_ms
        state.takes[taken.seat] += 1
        state.take_ms[taken.seat] += delay
        _score_solo(state, min(max(1 - delay / _SOLO_WORTHLESS_MS, 0.0), 1.0))
    return taken.seat


@jitable
def _score_solo(state: State, cards: float) -> None:
    if state.field.solo:
        part = cards / (state.cards_per_side[0] + state.cards_per_side[1])
        state.solo_score += part
        pay_progress(state, 0, part)


@jitable
def _owe(state: State, card_at: int, net: int) -> None:
    field = state.field
    sender = 0 if net > 0 else 1
    field.sender = sender
    field.sends_left = min(abs(net), field.counts[sender], SIDE - field.counts[1 - sender])
    # Seat 0's lead in cards grows by one when a card leaves its side, and by two when it sends one.
    lead = (card_at == 0) * 1 - (card_at == 1) * 1 + 2 * field.sends_left * (1 - 2 * sender)
    pay_progress(state, 0, lead * _REWARD_PER_CARD)
