"""The optional parts of a game. Each may be given itself, or named so that it loads when needed."""

import pkgutil
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kyuuri_env.core.contract.layout import Layout
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.types import Bools, Floats, Ints, Mask, OptionValues, State, States

# The checkpoint that is a game's coach, and whose critic serves all its policies.
CHAMPION = "champion"
# The populations of casual players: one that anyone may train on, and one only for measuring.
CROWD, STRANGERS = "crowd", "strangers"

Part = TypeVar("Part")
# The part, or its name as "module:object".
Lazy: TypeAlias = Part | str
# The name of a preset body, or its traits.
Body: TypeAlias = str | dict[str, float]


def resolved(part: Lazy[Part]) -> Part:
    if not isinstance(part, str):
        return part
    try:
        return cast(Part, pkgutil.resolve_name(part))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot load {part}, which a game names as a part: {error}") from error


class Places(NamedTuple):
    """Says that actions point at places, so that a network can treat all places alike.

    Attributes:
        size: The number of places. After its head, the observation has planes of this size.
        first_action: From this action on, the actions come in groups with one for each place.
    """

    size: int
    first_action: int


class Figure(NamedTuple):
    """A mean that evaluation reports beside the win share.

    Attributes:
        name: Its key in results.
        label: Its heading in tables.
        total: The field of the record that holds each seat's total.
        per: The field that holds what to divide by. Without it, the mean is per game.
    """

    name: str
    label: str
    total: str
    per: str | None = None


Rewind: TypeAlias = Callable[[State, Ints], None]


class Stretch(NamedTuple):
    """Some moves that were made earlier in an episode, with no chance between them.

    Attributes:
        states: The record as it stood before them: one, or one for each guess of the hidden cards.
        events: How many of the given events had been logged by then.
        moves: The actions, in the order of play.
    """

    states: States
    events: int
    moves: Sequence[int]


class Principle(NamedTuple):
    """A rule of good play, which the coach names when a mistake breaks it.

    Attributes:
        name: Its key in the window's words.
        meaning: One sentence that states it.
        kept_by: `(view)` gives the legal actions that keep it, or none if it does not apply.
    """

    name: str
    meaning: str
    kept_by: Callable[[Any], Collection[int]]


class SearchPlan(NamedTuple):
    """How to search the game.

    Attributes:
        rollout_policy: The name of the baseline that the policy `search` adds search to.
        rewind: `(state, moves)`, jitable, takes up to 64 moves back, with no chance between them,
            and writes them into `moves` in the order of play. Search then favours the hidden cards
            with which those moves were likely. It leaves out any last moves that the seat to act
            did not see, which the policy makes afresh. Without it, all draws count alike.
        horizon: `(states)` marks the records of an array in which a critic is to take over.
            Without it, the critic values the position after the move.
        branches: Up to the horizon, try every move at its probability, where sampling one would
            be too noisy.
        estimate: `(states)` gives a rough chance to win for each seat, as `[N, seats]`. It takes
            the critic's place when search plays on with a heuristic. Without it, the heuristic
            plays to the end.
        anybody: A mixture of the players whom one may meet, which stands for an unknown one.
            Without it, the searching policy does.
        earlier: `(states, events)` gives the stretches of play that came before those which
            `rewind` takes back. `states` are guesses of one position, and `events` its latest
            events as rows of numbers. They show which member of a mixture each seat is.
        progress: `(states)` says how near each seat is to the end, as `[N, seats]` from 0 to 1.
            The nearer they are, the less it matters how well they play.
        principles: The rules of good play, with the most particular first.
    """

    rollout_policy: str = "random"
    rewind: Rewind | None = None
    horizon: Callable[[States], Bools] | None = None
    branches: bool = False
    estimate: Callable[[States], Floats] | None = None
    anybody: Lazy[Policy] | None = None
    earlier: Callable[[States, Ints], Iterable[Stretch]] | None = None
    progress: Callable[[States], Floats] | None = None
    principles: Sequence[Principle] = ()


class Bodies(NamedTuple):
    """For a game in which a policy plays through a simulated body, named as `POLICY@body`.

    Attributes:
        names: The bodies that may follow the `@`.
        of_seat: `(options, seat)` gives the body that these options give that seat.
        timed: `(ms)` gives the body that a name such as `POLICY@700ms` means.
    """

    names: tuple[str, ...]
    of_seat: Callable[[Options, int], Body]
    timed: Callable[[int], Body] | None = None


@dataclass(frozen=True)
class Habit:
    """Something that a policy does more or less often. Tournaments measure it.

    Attributes:
        name: Its column in a tournament's table, and its name for `kyuuri train --habit`.
        meaning: One line that explains it.
        shown_by: Given observations `[N, D]`, it says which of the `[N, A]` actions would show it.
    """

    name: str
    meaning: str
    shown_by: Callable[[Floats], ArrayLike]

    def chances(self, observation: Floats, action_mask: Mask) -> Bools:
        """The legal actions that show it, but none where every legal action would."""
        legal = action_mask != 0
        showing = legal & np.asarray(self.shown_by(observation))
        return np.asarray(showing & (legal & ~showing).any(axis=1, keepdims=True))


@dataclass(frozen=True)
class Symmetry:
    """The game stays the same when every run of `order` numbers is rotated by one place.

    Attributes:
        order: The length of a run, such as 3 for rock, scissors and paper.
        features: The features of the observation, the secrets and the summary that are such runs.
        actions: How many of the first actions do.
    """

    order: int
    features: tuple[str, ...]
    actions: int

    def rotation(self, size: int, turning: int) -> Ints:
        """Where each index goes, if the whole runs among the first `turning` rotate."""
        places = np.arange(size)
        runs = places[: turning - turning % self.order].reshape(-1, self.order)
        runs[:] = np.roll(runs, -1, axis=1)
        return places

    def of_layout(self, layout: Layout) -> Ints:
        places = np.arange(layout.size)
        for each in layout.features:
            if each.name in self.features:
                places[each.span] = each.start + self.rotation(each.size, each.size)
        return places


class Notice(NamedTuple):
    """A habit that a player has clearly shown: `times` in `occasions`."""

    habit: str
    times: int
    occasions: int


@dataclass(frozen=True, eq=False)
class Summary:
    """What a seat learns about the other players in a series, for a policy to adapt to.

    A seat keeps a tally for each player, which is all 0 when the series begins. `tallies` is
    `[players, tally.size]`, by seat. Neither function is given the record, so a summary cannot hold
    anything that its seat has not seen.

    Attributes:
        tally: The layout of what is kept about one player.
        layout: The layout of what `write` writes: numbers of about -1 to 1, and 0 if blank.
        note: `(tallies, seat, observation, event)`, jitable, adds one event to the tallies of that
            seat. The event is a row of numbers as `log` was given it, and the observation is the
            seat's from just before the move that logged it.
        write: `(tallies, seat, observation, out)`, jitable, writes the summary for a decision.
        notice: `(tally)` gives that player's clearest habit, or None while none is clear.
    """

    tally: Layout
    layout: Layout
    note: Callable[[Floats, int, Floats, NDArray[np.integer]], None]
    write: Callable[[Floats, int, Floats, Floats], None]
    notice: Callable[[Floats], Notice | None] | None = None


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
