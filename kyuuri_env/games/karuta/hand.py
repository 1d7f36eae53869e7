"""The hand: it moves in straight lines, in its own seat's coordinates.

A strike takes longer and scatters more with distance, and cannot be stopped near its end.
"""

import math

from kyuuri_env.core.contract.chance import uniform
from kyuuri_env.core.contract.state import Field
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Key, Record
from kyuuri_env.games.karuta.geometry import (
    CARD_WIDTH,
    HALF_DEPTH,
    HALF_WIDTH,
    HOME_X,
    HOME_Y,
    NOWHERE,
    PLACE_X,
    PLACE_Y,
    facing,
)

NO_STRIKE, TOUCHING, SWEEPING = range(3)

# The hand stays within this.
REACH_X, REACH_Y = HALF_WIDTH + 15, HALF_DEPTH + 60
_HOVER_SPEED = 0.5
_TIMING_SCATTER = 0.1
_LEAST_SCATTERING_MM = 100  # Even a short strike scatters as if it were this much longer.
_SWEEP_LEAD_MM = CARD_WIDTH / 4  # A sweep aims inside its card, where a miss still catches it.

FIELDS: list[Field] = [
    *((name, "f4") for name in ("from_x", "from_y", "from_ms", "to_x", "to_y", "to_ms", "free_ms")),
    ("strike", "i1"),  # under way
    ("strikes", "i1"),  # landed in this poem
    ("target", "i1"),  # the place of the last hover or strike
]


@jitable
def put(body: Record, x: float, y: float, now: float) -> None:
    """Leaves the hand still and free at a point."""
    body.from_x, body.from_y, body.to_x, body.to_y = x, y, x, y
    body.from_ms = body.to_ms = body.free_ms = now
    body.strike, body.target = NO_STRIKE, NOWHERE


@jitable
def go_home(body: Record) -> None:
    put(body, HOME_X, HOME_Y, 0.0)
    body.strikes = 0


@jitable
def position(body: Record, ms: float) -> tuple[float, float]:
    part = 1.0 if ms >= body.to_ms else max(ms - body.from_ms, 0.0) / (body.to_ms - body.from_ms)
    return (
        body.from_x + part * (body.to_x - body.from_x),
        body.from_y + part * (body.to_y - body.from_y),
    )


@jitable
def can_stop(body: Record, now: float) -> bool:
    return bool(body.strike != NO_STRIKE and body.to_ms - now > body.stop_ms)


@jitable
def _set_off(body: Record, now: float, x: float, y: float) -> float:
    """Starts towards a point, and returns how far it is. The caller sets the time of arrival."""
    body.from_x, body.from_y = position(body, now)
    body.from_ms, body.to_x, body.to_y = now, x, y
    return math.hypot(x - body.from_x, y - body.from_y)


@jitable
def hover(body: Record, now: float, place: int) -> None:
    distance = _set_off(body, now, float(PLACE_X[place]), float(PLACE_Y[place]))
    body.to_ms, body.target = now + distance / (body.speed * _HOVER_SPEED), place


@jitable
def strike(body: Record, now: float, place: int, kind: int, key: Key) -> None:
    lead = math.copysign(_SWEEP_LEAD_MM, PLACE_X[place]) if kind == SWEEPING else 0.0
    distance = _set_off(body, now, PLACE_X[place] - lead, float(PLACE_Y[place]))
    scatter = body.aim * (distance + _LEAST_SCATTERING_MM)
    body.to_x = min(max(body.to_x + scatter * _normal(key, 0), -REACH_X), REACH_X)
    body.to_y = min(max(body.to_y + scatter * _normal(key, 1), -REACH_Y), REACH_Y)
    pace = math.exp(_TIMING_SCATTER * _normal(key, 2))
    body.to_ms = body.free_ms = now + pace * (body.wind_up_ms + distance / body.speed)
    body.strike, body.target = kind, place


@jitable
def pull_back(body: Record, now: float) -> None:
    x, y = position(body, now + body.stop_ms)
    _set_off(body, now, x, y)
    body.to_ms = body.free_ms = now + body.stop_ms
    body.strike, body.target = NO_STRIKE, NOWHERE


@jitable
def land(body: Record) -> tuple[int, int, int, int, int, int, int]:
    """Ends the strike under way, and returns it as a touch for the referee."""
    ms, x, y = body.to_ms, body.to_x, body.to_y
    recovery = body.recover_ms
    if body.strike == SWEEPING:
        distance = _set_off(body, float(ms), math.copysign(REACH_X, PLACE_X[body.target]), float(y))
        body.to_ms, recovery = ms + distance / body.speed, 2 * recovery
    body.free_ms = body.to_ms + recovery
    body.strike = NO_STRIKE
    body.strikes += 1
    turn = facing(body.seat)
    return (
        wide(body.seat),
        wide(round(ms)),
        turn * wide(round(x)),
        turn * wide(round(y)),
        wide(round(body.to_ms)),
        turn * wide(round(body.to_x)),
        turn * wide(round(y)),
    )


@jitable
def _normal(key: Key, index: int) -> float:
    radius = math.sqrt(-2 * math.log(1 - uniform(key, 2 * index)))
    return radius * math.cos(2 * math.pi * uniform(key, 2 * index + 1))
