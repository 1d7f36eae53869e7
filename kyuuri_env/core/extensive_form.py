"""The optional part that makes a game's tree explicit, for exact answers and for OpenSpiel."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from kyuuri_env.core.types import OptionValues, State


class Draw(Protocol):
    """What a game's `chance` draws with."""

    def __call__(self, pack: list[int], count: int = 1, names: Sequence[str] = ()) -> list[int]:
        """Takes cards out of a pack at random, and returns their kinds in ascending order.

        Args:
            pack: How many cards there are of each kind. A die is `[1] * 6`.
            count: How many to take.
            names: What to call each kind.
        """


class Limits(NamedTuple):
    """Upper bounds for one episode, which OpenSpiel must know beforehand.

    Attributes:
        steps: The moves and the cards drawn, together.
        outcomes: The kinds of card in one pack.
        dense_reward: What a seat can gain or lose in all with `reward="dense"`.
        events: The public events.
    """

    steps: int
    outcomes: int
    dense_reward: float
    events: int = 0


@dataclass(frozen=True, eq=False)
class ExtensiveForm:
    """A game's information states and chance.

    The views that these functions get have `events` that reach back to the episode's start.

    Attributes:
        information_state: `(view)` gives text that holds all that the seat has seen and done.
        is_chance: `(state)`, jitable, says whether `start` or the last move has just drawn from
            the seed.
        chance: `(state, draw)` then draws the same things again with `draw`, and writes them into
            the record in place of the seed's.
        history: `(state, view)` lists what `draw` gave and which actions were played, in order.
        limits: `(options)` gives the game's `Limits`.
        small: Options that make the game small enough to solve, for error messages to suggest.
    """

    # These take the game's own subclasses of `View` and `Options`.
    information_state: Callable[[Any], str]
    is_chance: Callable[[State], bool]
    chance: Callable[[State, Draw], None]
    history: Callable[[State, Any], Sequence[int]]
    limits: Callable[[Any], Limits]
    small: OptionValues = field(default_factory=dict)
