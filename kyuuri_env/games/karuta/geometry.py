"""The field, in millimetres from its centre. Seat 0 sits at negative y, with x to its right.

A place is `48 * seat + 16 * row + column`. Row 0 is nearest the opponent, and column 0 is at its
owner's left. Each territory is the other turned half round, so a seat sees the field as seat 0 does
once places are `turned` and coordinates multiplied by `facing`.
"""

import numpy as np

from kyuuri_env.core.jit.compiled import jitable, wide

SEATS = 2
ROWS, COLUMNS = 3, 16
SIDE = ROWS * COLUMNS
PLACES = SEATS * SIDE
NOWHERE = -1

CARD_WIDTH, CARD_HEIGHT = 52.0, 73.0
HALF_WIDTH = 870.0 / 2
_ROW_GAP, _TERRITORY_GAP = 10.0, 30.0
HALF_DEPTH = _TERRITORY_GAP / 2 + ROWS * CARD_HEIGHT + (ROWS - 1) * _ROW_GAP

_x = np.tile(np.linspace(-1, 1, COLUMNS) * (HALF_WIDTH - CARD_WIDTH / 2), ROWS)
_y = np.repeat(
    -(_TERRITORY_GAP + CARD_HEIGHT) / 2 - np.arange(ROWS) * (CARD_HEIGHT + _ROW_GAP), COLUMNS
)
# The centre of each place.
PLACE_X = np.concatenate([_x, -_x]).astype(np.float32)
PLACE_Y = np.concatenate([_y, -_y]).astype(np.float32)

# Where seat 0's hand waits, behind the line.
HOME_X, HOME_Y = 0.0, -(HALF_DEPTH + 30.0)


@jitable
def turned(place: int, seat: int) -> int:
    """A place as `seat` numbers it, with its own territory first; and the other way round."""
    return wide(place + SIDE * seat) % PLACES


@jitable
def facing(seat: int) -> int:
    return wide(1 - 2 * seat)


@jitable
def from_edge(place: int) -> int:
    """How many columns lie between a place and the nearer side."""
    return wide(min(place % COLUMNS, COLUMNS - 1 - place % COLUMNS))
