"""Keeps matches close, by moving the opponent's time after each."""

import itertools
import math
from collections.abc import Sequence

from kyuuri_env.games.karuta.timed_bodies import FASTEST_MS, SLOWEST_MS
from kyuuri_env.games.karuta.view import KarutaView

# A rout says only that the opponent is far off, so each in a row makes the step longer.
_ROUT, _STEP, _STEP_PER_ROUT = 0.7, 0.2, 0.2
_TELLING_CARDS = 8  # With fewer a side, a lead is mostly luck.
REMEMBERED_MATCHES = 4


def lead_of(view: KarutaView) -> float:
    """The part of its cards that the rival has left, less the seat's own: from -1 to 1."""
    seat, dealt = view["seat"], view["options"]["cards_per_side"]
    left = [len(cards) / count for cards, count in zip(view["territories"], dealt, strict=True)]
    return float(min(max(left[1 - seat] - left[seat], -1), 1))


def next_opponent_ms(ms: int, leads: Sequence[float], cards: int) -> int:
    """`leads` are the person's in recent matches, of which the last was against `ms`.

    That one had so many `cards` a side.
    """
    way, recent = math.copysign(1, leads[-1]), leads[::-1][:REMEMBERED_MATCHES]
    routs = len(list(itertools.takewhile(lambda lead: way * lead >= _ROUT, recent)))
    step = (_STEP + _STEP_PER_ROUT * routs) * math.sqrt(min(cards / _TELLING_CARDS, 1))
    if any(way * lead < 0 for lead in recent):  # The right speed has been passed.
        step /= 2
    wanted = ms * math.exp(-leads[-1] * step)
    return min(max(round(wanted / 10) * 10, FASTEST_MS), SLOWEST_MS)
