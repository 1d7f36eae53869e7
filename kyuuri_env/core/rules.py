"""The six functions that make a game."""

from collections.abc import Callable
from typing import NamedTuple

from kyuuri_env.core.compiled import jitable
from kyuuri_env.core.types import Floats, Mask, State


@jitable
def no_secrets(state: State, seat: int, out: Floats) -> None:
    pass


@jitable
def nothing_to_resample(state: State, seat: int) -> None:
    pass


class Rules(NamedTuple):
    """A game's rules, as `@jitable` functions that change its record in place.

    Masks and vectors arrive filled with zeros. A game of perfect information leaves out the last
    two functions.

    Attributes:
        start: `(state)` deals a blank record from `state.seed`. Seat 0 acts first, unless it sets
            `state.to_act`.
        legal: `(state, seat, mask)` writes 1 for each action that `seat` may take on its turn.
        apply: `(state, action)` plays a legal action for `state.to_act`. It then names the next
            seat in `state.to_act`, or ends the episode with `finish` or `truncate`.
        observe: `(state, seat, out)` writes what `seat` may know, as numbers from 0 to 1. It is
            also called off turn, and after the end.
        secrets: `(state, seat, out)` writes what `seat` cannot know. Only a critic reads it.
        resample: `(state, seat)` draws all that `seat` cannot know afresh, from the new
            `state.seed`.
    """

    start: Callable[[State], None]
    legal: Callable[[State, int, Mask], None]
    apply: Callable[[State, int], None]
    observe: Callable[[State, int, Floats], None]
    secrets: Callable[[State, int, Floats], None] = no_secrets
    resample: Callable[[State, int], None] = nothing_to_resample
