"""Memory: which cards and which read poems a body recalls, and what it then believes.

Recall is drawn afresh for each poem. A card whose poem is forgotten is still seen to be there, and
once the poem seems to be none of those that the body has placed, it reads such cards one by one.
"""

from typing import Any

import numpy as np

from kyuuri_env.core.contract.chance import below, uniform
from kyuuri_env.core.contract.state import Field
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Key, Record
from kyuuri_env.games.karuta.field import MOST_CARDS, NEVER_MOVED
from kyuuri_env.games.karuta.geometry import NOWHERE, PLACES, SEATS, SIDE, turned
from kyuuri_env.games.karuta.hearing import IMPRESSIONS
from kyuuri_env.games.karuta.poems import NO_POEM, POEM_COUNT, POEM_SLOTS

_STUDY_PER_POEM = 0.3  # Seconds that the pause before each poem gives to each card.
_STUDY_OF_A_MOVED_CARD = 0.5  # At most, and at most a quarter of what it had.
_READ_POEMS_ARE_HARDER = 3.0
_SURE_ENOUGH_TO_LOOK = 0.9
_NOT_LOOKING = -1
# A poem less likely than this is dropped from mind, so most ticks weigh only a few.
_OUT_OF_MIND = 1e-6

EMPTY, UNNAMED, NAMED = range(3)

# Places here are as the body's seat numbers them.
FIELDS: list[Field] = [
    ("impressions", "i4"),  # taken in during this poem
    ("in_mind", "i4"),
    ("forgotten", "i4"),  # cards on the field that it cannot name
    ("others", "i4"),  # poems that it thinks unread and has not placed
    ("next_look", "i4"),
    ("unplaced_chance", "f4"),  # that the poem is one of those
    ("forgotten_chance", "f4"),  # that it is any one forgotten card
    ("side_chance", "f4", (SEATS,)),  # that the read card lies in that territory
    ("open_chance", "f4", (SEATS,)),  # and has not been taken
    ("cards", "u1", (PLACES,)),  # EMPTY, UNNAMED or NAMED
    ("untaken", "u1", (PLACES,)),
    ("forgotten_places", "u1", (SEATS * MOST_CARDS,)),
    # The poems that it may be. For one with a place, the likelihood is its chance.
    (
        "mind",
        np.dtype([("likelihood", "f4"), ("poem", "u1"), ("place", "i1")], align=True),
        (POEM_COUNT,),
    ),
    ("thought_unread", "i1", (POEM_SLOTS,)),
]


@jitable
def recall_chance(study: float, study_for_even_odds: float) -> float:
    return study / (study + study_for_even_odds)


@jitable
def card_study(field: Record, poem: int) -> float:
    moved_at = field.moved_at[poem]
    if moved_at == NEVER_MOVED:
        return float(field.memorized + _STUDY_PER_POEM * field.poems_read)
    fresh = min((field.memorized + _STUDY_PER_POEM * moved_at) / 4, _STUDY_OF_A_MOVED_CARD)
    return float(fresh + _STUDY_PER_POEM * (field.poems_read - moved_at))


@jitable
def recall(body: Record, field: Record, key: Key) -> None:
    """What the body has in mind as a poem begins."""
    study = field.memorized + _STUDY_PER_POEM
    knows_read = recall_chance(study, _READ_POEMS_ARE_HARDER * body.study_seconds)
    body.in_mind = body.forgotten = 0
    body.next_look = _NOT_LOOKING
    for poem in range(1, POEM_SLOTS):
        body.thought_unread[poem] = field.unread[poem] | (uniform(key, poem) >= knows_read)

    for place in range(PLACES):
        poem = wide(field.cards[turned(place, body.seat)])
        body.untaken[place] = 1
        if poem == NO_POEM:
            body.cards[place] = EMPTY
        elif uniform(key, poem) < recall_chance(card_study(field, poem), body.study_seconds):
            body.cards[place], body.thought_unread[poem] = NAMED, 0
            _bring_to_mind(body, poem, place)
        else:
            body.cards[place], body.forgotten_places[body.forgotten] = UNNAMED, place
            body.forgotten += 1

    # The named cards were struck from the unread poems only so that this passes them over.
    named = wide(body.in_mind)
    for poem in range(1, POEM_SLOTS):
        if body.thought_unread[poem]:
            _bring_to_mind(body, poem, NOWHERE)
    for entry in range(named):
        body.thought_unread[body.mind[entry].poem] = 1
    body.others = body.in_mind - named


@jitable
def _bring_to_mind(body: Record, poem: int, place: int) -> None:
    thought = body.mind[body.in_mind]
    thought.likelihood, thought.poem, thought.place = 1, poem, place
    body.in_mind += 1


@jitable
def look(body: Record, field: Record, key: Key) -> None:
    doubts = body.impressions >= IMPRESSIONS and body.unplaced_chance > _SURE_ENOUGH_TO_LOOK
    if doubts and body.next_look == _NOT_LOOKING:
        body.next_look = field.now + body.look_ms
    while body.forgotten and _NOT_LOOKING < body.next_look <= field.now:
        pick = below(key, body.forgotten, body.forgotten)
        place = wide(body.forgotten_places[pick])
        body.forgotten -= 1
        body.others -= 1
        body.forgotten_places[pick] = body.forgotten_places[body.forgotten]
        body.cards[place] = NAMED
        for entry in range(body.in_mind):
            if body.mind[entry].poem == field.cards[turned(place, body.seat)]:
                body.mind[entry].place = place
        body.next_look += body.look_ms


@jitable
def believe(body: Record, field: Record) -> None:
    """Turns the likelihoods into chances, by Bayes' rule.

    Every card on the field will be read. An unplaced poem will be only if it is one of the
    forgotten cards or one of the dead.
    """
    placed = unplaced = 0.0
    for entry in range(body.in_mind):
        thought = body.mind[entry]
        placed += thought.likelihood * (thought.place != NOWHERE)
        unplaced += thought.likelihood * (thought.place == NOWHERE)
    prior = (body.forgotten + field.dead_left) / max(body.others, 1)
    scale = 1 / max(placed + unplaced * prior, _OUT_OF_MIND**5)
    body.unplaced_chance = unplaced * prior * scale
    body.forgotten_chance = unplaced * scale / max(body.others, 1) if body.forgotten else 0

    kept = 0
    for entry in range(body.in_mind):
        thought, slot = body.mind[entry], body.mind[kept]
        slot.likelihood, slot.poem, slot.place = (
            thought.likelihood * scale,
            thought.poem,
            thought.place,
        )
        kept += slot.likelihood * (prior if slot.place == NOWHERE else 1.0) > _OUT_OF_MIND
    body.in_mind = kept

    own = far = open_own = open_far = 0.0
    for index in range(suspect_count(body)):
        place, chance, _ = suspect(body, index)
        if place != NOWHERE:
            still_open = chance * body.untaken[place]
            own, open_own = own + chance * (place < SIDE), open_own + still_open * (place < SIDE)
            far, open_far = far + chance * (place >= SIDE), open_far + still_open * (place >= SIDE)
    body.side_chance[0], body.side_chance[1] = min(own, 1), min(far, 1)
    body.open_chance[0], body.open_chance[1] = min(open_own, 1), min(open_far, 1)


@jitable
def suspect_count(body: Record) -> int:
    return wide(body.in_mind + (body.forgotten if body.forgotten_chance else 0))


@jitable
def suspect(body: Record, index: int) -> tuple[int, Any, int]:
    """A place that may hold the read card, or NOWHERE; its chance; and its poem, if named."""
    if index < body.in_mind:
        thought = body.mind[index]
        return wide(thought.place), min(thought.likelihood, np.float32(1)), wide(thought.poem)
    place = body.forgotten_places[index - body.in_mind]
    return wide(place), min(body.forgotten_chance, np.float32(1)), wide(NO_POEM)
