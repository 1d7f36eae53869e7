"""Karuta's record to and from plain Python values: views and fixed deals."""

from collections.abc import Sequence
from typing import NotRequired

from typing_extensions import ReadOnly, TypedDict

from kyuuri_env.core.errors import InputError, listed, whole
from kyuuri_env.core.types import Event, Record, ResetOptions, State, View
from kyuuri_env.games.karuta import rules
from kyuuri_env.games.karuta.field import MOST_CARDS, NEVER_MOVED, PHASES, TICK_MS, TRAIL_TICKS
from kyuuri_env.games.karuta.geometry import COLUMNS, SEATS, SIDE
from kyuuri_env.games.karuta.poems import MORAE, NO_POEM, POEM_COUNT


class Card(TypedDict):
    poem: int
    # These three are None while the card is held.
    place: int | None
    row: int | None
    column: int | None
    moved_at: int | None


class Stroke(TypedDict):
    """A touch, which is a sweep if it ends somewhere else."""

    seat: int
    ms: int
    x: int
    y: int
    end_ms: int
    end_x: int
    end_y: int
    # A live match adds the places of the cards that it meets.
    hit: NotRequired[list[int]]
    swept: NotRequired[list[int]]


class KarutaEvent(Event, total=False):
    """`match_rules.EVENTS` says which kind of event has which keys."""

    seat: int
    poem: int
    place: int | None
    index: int
    decided_ms: int
    way: str
    territory: int
    ms: int
    x: int
    y: int
    end_ms: int
    end_x: int
    end_y: int


class _OwnKeys(TypedDict):
    phase: str
    territories: list[list[Card]]
    read: list[int]
    dead_left: int
    ms: int
    heard: list[str]
    onsets: list[int]
    hands: list[list[int]]
    touches: list[Stroke]
    sender: int | None
    sends_left: int


class KarutaView(View, _OwnKeys):
    events: ReadOnly[Sequence[KarutaEvent]]


def stroke_of(row: Sequence[int]) -> Stroke:
    """From the values of `referee.TOUCH_KEYS`, as the record holds them."""
    seat, ms, x, y, end_ms, end_x, end_y = row
    return Stroke(seat=seat, ms=ms, x=x, y=y, end_ms=end_ms, end_x=end_x, end_y=end_y)


def row_of(stroke: Stroke) -> tuple[int, ...]:
    """The reverse of `stroke_of`."""
    start = stroke["ms"], stroke["x"], stroke["y"]
    return stroke["seat"], *start, stroke["end_ms"], stroke["end_x"], stroke["end_y"]


def describe(state: State, seat: int) -> _OwnKeys:
    """What a person would see and hear. Both seats get the same."""
    field = state.field
    heard = int(field.heard)
    return {
        "phase": PHASES[field.phase],
        "territories": [_territory(field, each) for each in range(SEATS)],
        "read": state.reading[: field.poems_read].tolist(),
        "dead_left": int(field.dead_left),
        "ms": int(field.now),
        "heard": [MORAE[mora] for mora in field.morae[:heard]],
        "onsets": field.onsets[:heard].tolist(),
        "hands": field.trail[field.now // TICK_MS % TRAIL_TICKS].tolist(),
        "touches": [stroke_of(row) for row in field.touches[: field.touch_count].tolist()],
        "sender": int(field.sender) if field.sends_left else None,
        "sends_left": int(field.sends_left),
    }


def _territory(field: Record, seat: int) -> list[Card]:
    """The cards that lie there, then those held, in the order in which they will be placed."""
    cards, moved_at = field.cards.tolist(), field.moved_at.tolist()
    found: list[tuple[int, int | None]]
    found = [
        (cards[place], place) for place in range(seat * SIDE, (seat + 1) * SIDE) if cards[place]
    ]
    found += [(poem, None) for poem in field.held[seat, : field.held_count[seat]].tolist()[::-1]]
    return [
        {
            "poem": poem,
            "place": place,
            "row": None if place is None else place % SIDE // COLUMNS,
            "column": None if place is None else place % COLUMNS,
            "moved_at": None if moved_at[poem] == NEVER_MOVED else moved_at[poem],
        }
        for poem, place in found
    ]


def dealt(state: State) -> ResetOptions | None:
    if state.field.poems_read:
        return None
    return {"territories": territories_of(state)}


def territories_of(state: State) -> list[list[int]]:
    return [[card["poem"] for card in _territory(state.field, seat)] for seat in range(SEATS)]


def arrange(state: State, fixed: ResetOptions) -> None:
    if "territories" not in fixed and "reading" not in fixed:
        return
    field = state.field
    sides = [field.held[seat, : state.cards_per_side[seat]].tolist()[::-1] for seat in range(SEATS)]
    if "territories" in fixed:
        given = listed("territories", fixed["territories"], SEATS, SEATS)
        sides = [
            _poems(f"territories[{seat}]", side, 1, MOST_CARDS) for seat, side in enumerate(given)
        ]
    reading = _poems("reading", fixed.get("reading", []), 0, POEM_COUNT)
    if "territories" not in fixed and state.dead_cards >= 0:
        _deal_in(sides, reading, int(state.dead_cards))
    cards = _poems("territories", sides[0] + sides[1], 0, POEM_COUNT)

    dead = len(set(reading) - set(cards))
    if state.dead_cards < 0:
        state.dead_cards = max(dead, len(cards))
    if not dead <= state.dead_cards <= POEM_COUNT - len(cards):
        raise InputError(
            f"dead_cards is {state.dead_cards}, but these territories and this reading need"
            f" {dead} to {POEM_COUNT - len(cards)}"
        )
    field.cards[:] = state.event_count = 0
    state.fixed_reading[: len(reading)] = reading
    for seat, side in enumerate(sides):
        state.cards_per_side[seat] = field.held_count[seat] = len(side)
        field.held[seat, : len(side)] = side[::-1]
    rules.begin(state)


def restore_field(field: Record, view: KarutaView) -> None:
    """The cards and counts of a view. A body outside the environment knows the match by these."""
    field.phase, field.poems_read = PHASES.index(view["phase"]), len(view["read"])
    field.dead_left, field.sends_left = view["dead_left"], view["sends_left"]
    field.sender = view["sender"] or 0
    cards, unread, moved_at = field.cards, field.unread, field.moved_at
    cards[:], unread[1:], moved_at[:] = NO_POEM, 1, NEVER_MOVED
    unread[view["read"]] = 0
    for seat, side in enumerate(view["territories"]):
        held = [card["poem"] for card in side if card["place"] is None]
        field.counts[seat], field.held_count[seat] = len(side), len(held)
        field.held[seat, : len(held)] = held[::-1]
        for card in side:
            if card["place"] is not None:
                cards[card["place"]] = card["poem"]
            if card["moved_at"] is not None:
                moved_at[card["poem"]] = card["moved_at"]


def _deal_in(sides: list[list[int]], reading: list[int], dead_cards: int) -> None:
    """Swaps poems of the reading onto the field until few enough of them are dead."""
    too_many = [poem for poem in reading if poem not in sides[0] + sides[1]][dead_cards:]
    for index in range(MOST_CARDS):
        for side in sides:
            if too_many and index < len(side) and side[index] not in reading:
                side[index] = too_many.pop()


def _poems(name: str, numbers: object, low: int, high: int) -> list[int]:
    poems = [whole("a poem", each, 1, POEM_COUNT) for each in listed(name, numbers, low, high)]
    for poem in poems:
        if poems.count(poem) > 1:
            raise InputError(f"poem {poem} stands twice in {name}")
    return poems
