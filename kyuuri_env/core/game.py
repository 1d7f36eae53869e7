"""The contract between a game and everything that runs it."""

import functools
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kyuuri_env.core.driver import Driver, Rules, build_driver
from kyuuri_env.core.errors import IllegalAction, InputError, as_whole, shown, whole
from kyuuri_env.core.events import EventKinds
from kyuuri_env.core.layout import Layout
from kyuuri_env.core.options import Options
from kyuuri_env.core.record import NOBODY
from kyuuri_env.core.types import Mask, State, States, View

_ACTIONS_LISTED = 16


class Places(NamedTuple):
    """Says that actions point at places, so that a network can treat all places alike.

    After its summary the observation has planes of `size` values, and from `first_action` on the
    actions come in blocks of `size`.
    """

    size: int
    first_action: int


class Figure(NamedTuple):
    """A mean that evaluation reports. `total` and `per` are fields of the record, by seat."""

    name: str
    label: str
    total: str
    per: str | None = None  # per game


@dataclass(frozen=True, eq=False)
class Game:
    """A game is a package with one of these as its `GAME`."""

    name: str
    package: str
    # Raised by any change to the rules, the actions or the observation.
    version: int
    options: type[Options]
    record: np.dtype[Any]
    rules: Rules
    actions: Sequence[str]
    observation: Layout
    # What a seat cannot see. With its observation, that is the whole position.
    secrets: Layout
    events: EventKinds
    # The game's own keys of a seat's view.
    describe: Callable[[State, int], View]
    # Applies `reset(options=...)` to a game that has just started, or `dealt` to a fresh deal.
    arrange: Callable[[State, Mapping[str, Any]], None]
    # Rebuilds from a view all that `resample` does not draw. None if a view is not enough.
    restore: Callable[[State, View], None] | None
    text: Callable[[View], str]
    # What `arrange` needs to repeat a deal that has just been made, or None once it is under way.
    dealt: Callable[[State], dict[str, Any] | None]
    # Every round asks each seat in order, and seals the answers until the last has been given.
    simultaneous: bool = False
    places: Places | None = None
    figures: Sequence[Figure] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (f"{self.package}:GAME",)

    @functools.cached_property
    def driver(self) -> Driver:
        return build_driver(self.rules, self.name, self.package)

    @property
    def state_size(self) -> int:
        return self.observation.size + self.secrets.size

    def templates(self, variants: Sequence[Options]) -> States:
        """A blank record for each set of options."""
        templates = np.zeros(len(variants), self.record)
        for template, options in zip(templates, variants, strict=True):
            options.configure(template)
        templates["variant"] = np.arange(len(variants))
        return templates

    def guess(self, view: View, options: Options) -> States:
        """One record that agrees with `view`. It has no events, and must still be resampled."""
        if self.restore is None:
            raise InputError(f"a view is not enough to rebuild {self.name}; use resample()")
        states = self.templates([options])
        whole("seat", view["seat"], 0, options.num_players - 1)
        self.restore(states[0], view)
        return states

    def fix(self, states: States, mask: Mask, fixed: Any) -> None:
        """Applies reset options to one game that has just been dealt, and renews its mask."""
        if not isinstance(fixed, Mapping):
            raise InputError(f"reset options must be a dict, not {shown(fixed)}")
        with np.errstate(over="ignore"):  # Uncompiled, the random streams warn as they wrap.
            self.arrange(states[0], fixed)
        self.driver.legal_one(states, int(states[0].to_act), mask)

    def view(self, state: State, seat: int, options: Options, mask: Mask) -> View:
        over = state.to_act == NOBODY
        won = over and not state.truncated
        return {
            "game": self.name,
            "seat": seat,
            "to_act": None if over else int(state.to_act),
            "winners": np.flatnonzero(state.shares).tolist() if won else [],
            "truncated": bool(state.truncated),
            "options": options.as_dict(),
            "legal_actions": np.flatnonzero(mask).tolist(),
            **self.describe(state, seat),
            "events": self.events.read(state),
        }

    def illegal(self, action: Any, mask: Mask, actor: str) -> IllegalAction:
        """The error for `actor`, who chose `action` where `mask` holds the legal ones."""
        number = as_whole(action)
        if number is not None and 0 <= number < len(self.actions):
            fault = f"action {number} ({self.actions[number]}) is illegal now"
        else:
            fault = (
                f"{shown(action)} is not an action"
                f" (a whole number from 0 to {len(self.actions) - 1})"
            )
        named = np.count_nonzero(mask) <= _ACTIONS_LISTED
        legal = [
            f"{each} ({self.actions[each]})" if named else f"{each}"
            for each in np.flatnonzero(mask).tolist()
        ]
        return IllegalAction(f"{actor}: {fault}; legal actions: {', '.join(legal)}")
