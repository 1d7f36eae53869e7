"""All that a person at the match can see and hear. A body is given this and nothing else."""

import numpy as np

from kyuuri_env.games.karuta.geometry import PLACES, SEATS, SIDE
from kyuuri_env.games.karuta.poems import LONGEST_VERSE, POEM_SLOTS
from kyuuri_env.games.karuta.referee import TOUCH
from kyuuri_env.games.karuta.touch_limit import MOST_TOUCHES_A_HAND

PHASES = ("layout", "reading", "send", "place", "over")
LAYOUT, READING, SEND, PLACE, OVER = range(5)

TICK_MS = 50
MOST_CARDS = 25
TRAIL_TICKS = 32
NEVER_MOVED = -1

FIELD = np.dtype(
    [
        ("memorized", "f4"),  # seconds of memorization for each card
        ("now", "i4"),  # milliseconds into the upper verse
        ("phase", "i1"),
        ("version", "i1"),  # of the rules
        ("solo", "?"),
        ("poems_read", "i1"),
        ("dead_left", "i1"),
        ("sender", "i1"),
        ("sends_left", "i1"),
        ("heard", "i1"),  # morae that have begun to sound
        ("touch_count", "i1"),
        ("counts", "i1", (SEATS,)),  # each seat's cards, laid or held
        ("held_count", "i1", (SEATS,)),
        ("cards", "i1", (PLACES,)),  # the poem at each place
        ("lies_until", "i2", (PLACES,)),  # in this poem; see `referee.follow_cards`
        ("morae", "i1", (LONGEST_VERSE,)),
        ("onsets", "i2", (LONGEST_VERSE,)),
        ("trail", "i2", (TRAIL_TICKS, SEATS, 2)),  # each hand's x and y, tick by tick
        ("touches", TOUCH, (SEATS * MOST_TOUCHES_A_HAND,)),
        ("held", "i1", (SEATS, SIDE)),  # cards waiting for a place; the last is next
        ("unread", "i1", (POEM_SLOTS,)),
        ("moved_at", "i1", (POEM_SLOTS,)),  # `poems_read` when the card last moved
    ],
    align=True,
)
