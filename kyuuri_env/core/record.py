"""The fields that every game's record starts with, and the rules about them: ends and rewards."""

from typing import Any

import numpy as np

from kyuuri_env.core.compiled import jitable, wide
from kyuuri_env.core.types import Floats, State

NOBODY = -1
FIRST_RARE_FIELD = "shares"


def record_dtype(
    fields: list[Any], *, rare: list[Any], seats: int, events: tuple[int, int, str]
) -> np.dtype[Any]:
    """A game's record. `fields` are those that most steps touch, and `rare` the others.

    `events` is how many public events it keeps, the most values in one, and their dtype.
    """
    kept, values, kind = events
    common = [
        ("seed", "u8"),
        ("players", "i8"),  # 64 bits, so that a loop over the seats counts in one type
        ("event_count", "i4"),
        ("to_act", "i1"),  # NOBODY once the game is over
        ("dense", "?"),
        ("truncated", "?"),
        ("playing", "i1", (seats,)),  # seated and not out; Numba has no arrays of bool in records
        ("earned", "f4", (seats,)),  # rewards that the driver has not handed out yet
    ]
    rare = [
        (FIRST_RARE_FIELD, "f4", (seats,)),
        ("variant", "i4"),
        *rare,
        ("events", kind, (kept, 1 + values)),
    ]
    # As an np.record, its fields read as attributes in uncompiled code too.
    return np.dtype((np.record, np.dtype(common + fields + rare, align=True)))


@jitable
def seat_after(state: State, seat: int, steps: int) -> int:
    """The seat `steps` further on, for `steps` up to the number of players."""
    other = seat + steps
    return wide(other - state.players if other >= state.players else other)


@jitable
def steps_to(state: State, seat: int, other: int) -> int:
    """How many seats after `seat` the `other` sits."""
    return wide(other - seat if other >= seat else other - seat + state.players)


@jitable
def _transfer(state: State, seat: int, amount: float) -> None:
    """Pays `seat` at the others' expense, so that rewards sum to zero."""
    for other in range(state.players):
        state.earned[other] += amount if other == seat else -amount / (state.players - 1)


@jitable
def pay_progress(state: State, seat: int, amount: float) -> None:
    if state.dense:
        _transfer(state, seat, amount)


@jitable
def _pay_shares(state: State) -> None:
    players = state.players
    for seat in range(players):
        state.earned[seat] += (players * state.shares[seat] - 1) / max(players - 1, 1)


@jitable
def _end(state: State) -> None:
    state.to_act = NOBODY
    total = 0.0
    for seat in range(state.players):
        total += state.shares[seat]
    for seat in range(state.players):
        state.shares[seat] /= max(total, 1.0)


@jitable
def finish(state: State) -> None:
    """Ends the game. The rules have set `shares` to 1 for each winner, and these split the win."""
    _end(state)
    if not state.dense:
        _pay_shares(state)


@jitable
def truncate(state: State) -> None:
    for seat in range(state.players):
        state.shares[seat] = 1
    state.truncated = True
    _end(state)


@jitable
def forfeit(state: State, seat: int) -> None:
    """Ends the game against `seat`. Dense rewards pay this too, or quitting would be free."""
    for other in range(state.players):
        state.shares[other] = state.playing[other] and other != seat
    _end(state)
    _pay_shares(state)


@jitable
def collect_rewards(state: State, rewards: Floats) -> None:
    for seat in range(len(rewards)):
        rewards[seat] = state.earned[seat]
        state.earned[seat] = 0
