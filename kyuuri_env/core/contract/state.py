"""The fields that every game's state starts with, and the rules about them: ends and rewards."""

from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kyuuri_env.core.errors import InputError, listed, short_repr, whole
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Floats, State, States

NOBODY = -1
FIRST_RARE_FIELD = "shares"

# A name and a dtype, and for an array its length or shape.
Field: TypeAlias = tuple[str, DTypeLike] | tuple[str, DTypeLike, int | tuple[int, ...]]


def record_dtype(
    fields: Sequence[Field],
    *,
    seats: int = 2,
    rare: Sequence[Field] = (),
    events: tuple[int, int, str] = (16, 3, "i2"),
) -> np.dtype[np.record]:
    """The dtype of a game's state. Every field starts an episode at zero.

    Besides the game's own fields it has `seed`, `players`, `to_act`, `shares` and a few more.

    Args:
        fields: As NumPy takes them: `("pot", "i2")` is a number, and `("cards", "i1", 3)` an array.
        seats: The most players that the game can have.
        rare: Fields that few steps touch. They are kept apart, which makes large batches quicker.
        events: How many public events are kept, the most values in one, and their dtype,
            which is one of whole numbers.
    """
    seats = whole("seats", seats, 1, 127)
    common: list[Field] = [
        ("seed", "u8"),
        ("players", "i8"),  # 64 bits, so that a loop over the seats counts in one type
        ("event_count", "i4"),
        ("to_act", "i1"),  # NOBODY once the game is over
        ("dense", "?"),
        ("truncated", "?"),
        ("playing", "i1", (seats,)),  # seated and not out; Numba has no arrays of bool in records
        ("earned", "f4", (seats,)),  # rewards that have not been handed out yet
    ]
    last: list[Field] = [
        (FIRST_RARE_FIELD, "f4", (seats,)),
        ("variant", "i4"),
        *rare,
        ("event_misfit", "f8", (3,)),  # see `log`
        _ring_of(events),
    ]
    every = [*common, *fields, *last]
    for field in (*fields, *rare):
        _check_field(field, [each[0] for each in every])
    # As an np.record, its fields read as attributes in uncompiled code too.
    return cast("np.dtype[np.record]", np.dtype((np.record, np.dtype(every, align=True))))


def _ring_of(events: object) -> Field:
    kept, values, kind = listed("events", events, 3, 3)
    if np.dtype(kind).kind not in "iu":
        raise InputError(
            f"events hold whole numbers, so their dtype must be one such as 'i2', not"
            f" {short_repr(kind)}"
        )
    kept = whole("the number of events kept", kept, 1, 10**6)
    return "events", kind, (kept, 1 + whole("the most values in an event", values, 1, 1000))


def _check_field(field: Field, names: list[str]) -> None:
    name, kind = field[0], np.dtype([field])[0]
    if names.count(name) > 1:
        raise InputError(f"the record already has a field {name!r}; give yours another name")
    if hasattr(np.record, name):
        raise InputError(f"NumPy's records have an attribute {name!r}; give the field another name")
    if kind.base.kind not in "biufV" or (kind.shape and kind.base.kind == "b"):
        raise InputError(f"the field {name!r} must hold numbers; for an array of flags, use 'i1'")


@jitable
def clear(values: NDArray[np.number]) -> None:
    """Fills an array of one dimension with zeros.

    Args:
        values: A mask, a vector, or an array in the record.
    """
    for index in range(len(values)):
        values[index] = 0


@jitable
def seat_after(state: State, seat: int, steps: int) -> int:
    """The seat that sits some steps after another, going round the table.

    Args:
        state: The game's record.
        seat: Where to count from.
        steps: From 0 to the number of players.
    """
    return _wrapped(state, seat + steps - state.players)


@jitable
def steps_to(state: State, seat: int, other: int) -> int:
    """How many steps after one seat another sits, which makes an observation relative.

    Args:
        state: The game's record.
        seat: Where to count from.
        other: Where to count to.
    """
    return _wrapped(state, other - seat)


@jitable
def _wrapped(state: State, steps: int) -> int:
    """Adds a round of the table if it is negative. An `if` here would be mispredicted often."""
    return wide(steps + (state.players & wide(steps) >> 63))


@jitable
def _transfer(state: State, seat: int, amount: float) -> None:
    """Pays `seat` at the others' expense, so that rewards sum to zero."""
    for other in range(state.players):
        state.earned[other] += amount if other == seat else -amount / (state.players - 1)


@jitable
def pay_progress(state: State, seat: int, amount: float) -> None:
    """Pays a dense reward, at the others' expense. It does nothing unless `reward="dense"`.

    Args:
        state: The game's record.
        seat: Who gains.
        amount: How much. Each of the others loses an equal part of it.
    """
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
    """Ends the episode, and with `reward="win"` pays each seat by its share of the win.

    Args:
        state: The game's record. First set `state.shares[seat]` to 1 for each winner, who then
            split the win, or give every seat a fraction so that they sum to 1.
    """
    _end(state)
    if not state.dense:
        _pay_shares(state)


@jitable
def truncated_share(players: int) -> float:
    """Each seat's share when nobody has won in time. Alone, that is a loss."""
    return 1 / players if players > 1 else 0.0


@jitable
def truncate(state: State) -> None:
    """Stops an episode that has gone on too long. It has no winner.

    Several players share the win evenly, and are paid nothing. A player who is alone has lost.

    Args:
        state: The game's record.
    """
    for seat in range(state.players):
        state.shares[seat] = truncated_share(state.players)
    state.truncated, state.to_act = True, NOBODY
    if state.players == 1:  # Even shares are worth 0, but would pay their rounding error.
        finish(state)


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


def copy_records(states: States) -> States:
    """As bytes, which is several times quicker than field by field, and keeps the padding."""
    return np.frombuffer(bytearray(states.tobytes()), states.dtype)


class OwnsItsArrays:
    """Unpickled arrays may be read-only, or share their memory with the original. These are not."""

    def __setstate__(self, saved: dict[str, Any]) -> None:
        for name, value in saved.items():
            vars(self)[name] = np.array(value) if isinstance(value, np.ndarray) else value
