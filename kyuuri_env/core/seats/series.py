"""A series is some episodes between the same players. Each seat has a number for it."""

import secrets
import threading
from collections.abc import Sequence
from typing import cast

import numpy as np

from kyuuri_env.core.contract.chance import draw
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.policy import (
    Policy,
    name_of,
    needs_series,
    watches,
)
from kyuuri_env.core.errors import InputError, whole
from kyuuri_env.core.types import Seeds, View

MAX_SERIES = 10_000
_RANDOM_BITS = np.uint64(32)
_RANDOM_PART = np.uint64(2**32 - 1)

_lock = threading.Lock()
_issued = secrets.randbits(32)


def checked_series(series: object) -> int:
    return whole("series", series, 1, MAX_SERIES)


def new_series(keys: Seeds) -> Seeds:
    """The keys give the random lower half of each number, and a counter makes it unique."""
    global _issued
    with _lock:
        first, _issued = _issued, (_issued + len(keys)) % 2**32
    counted = np.arange(first, first + len(keys), dtype=np.uint64)
    return np.asarray(counted << _RANDOM_BITS | keys >> _RANDOM_BITS)


def random_keys(series: Seeds) -> Seeds:
    """What follows from the seed in these numbers, as keys for `chance.draw`."""
    return np.asarray(draw(series & _RANDOM_PART, 0))  # type: ignore[arg-type]


def redrawn(series: Seeds) -> Seeds:
    """The same series with other random bits, for a player whom the first bits have chosen."""
    keys = np.asarray(draw(series & _RANDOM_PART, 1))  # type: ignore[arg-type]
    return np.asarray(series & ~_RANDOM_PART | keys >> _RANDOM_BITS)


def forget_series(policy: Policy, series: Seeds) -> None:
    if needs_series(policy) and hasattr(policy, "forget_series"):
        policy.forget_series(series)


def check_may_see_views(policy: Policy, game: Game) -> None:
    if not game.policies_see_views:
        raise InputError(
            f"policy {name_of(policy)} needs views, which in {game.id} would tell it more than"
            " its body perceives"
        )


class Audience:
    """Shows each event once to the policies that `watch`."""

    def __init__(self, game: Game) -> None:
        self._game = game
        # By series: how many events of its present episode it has been shown.
        self.shown: dict[int, int] = {}

    def show(self, policy: Policy, views: Sequence[View], series: Seeds) -> None:
        if not watches(policy) or not len(series):
            return
        check_may_see_views(policy, self._game)
        fresh = []
        for view, number in zip(views, series.tolist(), strict=True):
            first = self.shown.pop(number, 0)
            events = [each for each in view["events"] if each["number"] >= first]
            if events and events[0]["number"] > first:
                raise InputError(
                    f"policy {name_of(policy)} would miss events, since one move of {self._game.id}"
                    " logs over half of record_dtype(events=...)"
                )
            if view["to_act"] is not None:
                self.shown[number] = first + len(events)
            fresh.append(cast(View, {**view, "events": events}))
        policy.watch(fresh, series)

    def end_episodes(self, series: Seeds) -> None:
        """Also of those that were abandoned."""
        for number in series.tolist() if self.shown else ():
            self.shown.pop(number, None)


def checked_numbers(series: object, count: int) -> Seeds:
    numbers = np.asarray(series)
    if numbers.shape != (count,) or (count and numbers.dtype.kind not in "iu"):
        raise InputError(f"series must hold a whole number for each of {count} positions")
    return numbers.astype(np.uint64)
