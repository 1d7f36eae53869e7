"""A policy that is one of several others: each seat draws a member for each series."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.core.contract.events import LatestEvents
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.policy import (
    NEEDS,
    Policy,
    fingerprint_of,
    name_of,
    needs_episodes,
    needs_histories,
    needs_information_states,
    needs_latest_events,
    needs_summary,
    needs_views,
    watches,
)
from kyuuri_env.core.errors import InputError, listed, real
from kyuuri_env.core.seats.asking import (
    as_played,
    checked_inputs,
    forget,
    takes_views,
    with_probabilities,
)
from kyuuri_env.core.seats.series import (
    checked_numbers,
    forget_series,
    new_series,
    random_keys,
    redrawn,
)
from kyuuri_env.core.types import Doubles, Floats, Ints, Mask, Seeds, View

MAX_MEMBERS = 1000


class Population:
    """It needs whatever any of its members needs, and passes on to each what that one does."""

    needs_series = True

    def __init__(
        self, name: str, members: Sequence[Policy], weights: object = None, game: Game | None = None
    ) -> None:
        self.name, self.members, self.game = name, list(members), game
        count = len(self.members)
        given = [1] * count if weights is None else listed("weights", weights, count, count)
        self.weights: Doubles = np.array([real("a weight", each, 0, 1e12) for each in given])
        if not self.weights.any():
            raise InputError("a mixture needs a weight above 0")
        self.weights /= self.weights.sum()
        self.needs_views = any(map(needs_views, members))
        self.needs_summary = any(map(needs_summary, members))
        self.needs_episodes = any(map(needs_episodes, members))
        self.needs_information_states = any(map(needs_information_states, members))
        self._needs_histories = any(map(needs_histories, members))
        self._needs_latest_events = any(map(needs_latest_events, members))
        self._member_of_episode: dict[int, int] = {}

    def __repr__(self) -> str:
        shares = zip(self.members, self.weights, strict=True)
        return f"<Mixture of {', '.join(f'{name_of(each)} {part:.0%}' for each, part in shares)}>"

    @property
    def _fingerprint(self) -> str:
        members = [fingerprint_of(each) or name_of(each) for each in self.members]
        return hashlib.sha256(f"{members!a}{self.weights.round(12).tolist()}".encode()).hexdigest()

    def drawn(self, series: Seeds) -> Ints:
        """The index of the member that plays each series."""
        points = (random_keys(series) >> np.uint64(11)) * 2.0**-53
        ends = self.weights.cumsum()
        return np.asarray(np.searchsorted(ends, points * ends[-1], side="right"))

    def act(
        self, observation: Floats, action_mask: Mask, rng: np.random.Generator, **given: Any
    ) -> Ints:
        """Without `series`, every position draws a member of its own."""
        seen, mask = checked_inputs(self.game, observation, action_mask)
        if given.get("series") is None:
            given["series"] = new_series(rng.integers(2**64, size=len(mask), dtype=np.uint64))
        points, actions = rng.random(len(mask)), np.zeros(len(mask), np.int64)
        for member, rows, needed in self._asked(given, len(mask)):
            own_rng = _Dealt(rng, points[rows])
            chosen = np.asarray(member.act(seen[rows], mask[rows], own_rng, **needed))
            if chosen.shape != rows.shape or chosen.dtype.kind not in "iu":
                raise InputError(
                    f"policy {name_of(member)} in {self.name} must return {len(rows)} whole"
                    f" numbers, not {chosen.dtype} of shape {chosen.shape}"
                )
            actions[rows] = chosen
        return actions

    def probabilities(self, observation: Floats, action_mask: Mask, **given: Any) -> Floats:
        """Those with which each series' member plays. Without `series`, the weighted mean."""
        seen, mask = checked_inputs(self.game, observation, action_mask)
        chances, everywhere = np.zeros(mask.shape, np.float32), np.arange(len(mask))
        if given.get("series") is None:
            for member, weight in zip(self.members, self.weights, strict=True):
                needed = _needed_by(member, given, everywhere)
                chances += weight * _behaviour(member, seen, mask, needed)
        else:
            for member, rows, needed in self._asked(given, len(mask)):
                chances[rows] = _behaviour(member, seen[rows], mask[rows], needed)
        return chances

    def forget(self, episodes: Seeds) -> None:
        owners = np.array([self._member_of_episode.pop(each, -1) for each in episodes.tolist()])
        for index in np.unique(owners[owners >= 0]):
            forget(self.members[index], episodes[owners == index])

    def forget_series(self, series: Seeds) -> None:
        for index, rows in self._groups(series):
            forget_series(self.members[index], redrawn(series[rows]))

    @property
    def watch(self) -> Callable[[Sequence[View], Seeds], None] | None:
        return self._watch if any(map(watches, self.members)) else None

    def _watch(self, views: Sequence[View], series: Seeds) -> None:
        for index, rows in self._groups(series):
            if watches(member := self.members[index]):
                member.watch([views[row] for row in rows], redrawn(series[rows]))

    @property
    def body(self) -> object:
        return self._shared([getattr(each, "body", None) for each in self.members])

    @property
    def default_body(self) -> object:
        bodies = [getattr(each, "default_body", None) for each in self.members]
        return self.body or self._shared([each for each in bodies if each])

    def _shared(self, bodies: list[object]) -> object:
        """A seat gets its body before its member is drawn."""
        if any(each != bodies[0] for each in bodies):
            raise InputError(
                f"the members of {self.name} have different bodies, and a mixture plays in one:"
                " give them all the same, as in easy@club and hard@club"
            )
        return next(iter(bodies), None)

    def _groups(self, series: Seeds) -> Iterator[tuple[int, Ints]]:
        drawn = self.drawn(series)
        for index in np.flatnonzero(np.bincount(drawn)).tolist():
            yield index, np.flatnonzero(drawn == index)

    def _asked(
        self, given: dict[str, Any], count: int
    ) -> Iterator[tuple[Policy, Ints, dict[str, Any]]]:
        series = checked_numbers(given["series"], count)
        given = {**given, "series": redrawn(series)}
        for index, rows in self._groups(series):
            needed = _needed_by(self.members[index], given, rows)
            if "episodes" in needed:
                self._member_of_episode.update(dict.fromkeys(needed["episodes"].tolist(), index))
            yield self.members[index], rows, needed


def members_of(policy: Policy) -> list[Policy]:
    """All who may play for it."""
    if not isinstance(policy, Population):
        return [policy]
    return [each for member in policy.members for each in members_of(member)]


def names_in(policy: Policy, series: Seeds) -> NDArray[np.object_]:
    """Of those who play these series for it."""
    names = np.full(len(series), name_of(policy), object)
    if isinstance(policy, Population):
        for index, rows in policy._groups(series):
            names[rows] = names_in(policy.members[index], redrawn(series[rows]))
    return names


def _needed_by(member: Policy, given: dict[str, Any], rows: Ints) -> dict[str, Any]:
    def of_rows(values: Any) -> object:
        if isinstance(values, LatestEvents):
            return LatestEvents._make(each[rows] for each in values)
        return values[rows] if isinstance(values, np.ndarray) else [values[row] for row in rows]

    wanted = (name for name, needs in NEEDS.items() if needs(member))
    return {name: of_rows(given[name]) for name in wanted if given.get(name) is not None}


def _behaviour(member: Policy, seen: Floats, mask: Mask, needed: dict[str, Any]) -> Floats:
    probabilities = with_probabilities(member).probabilities
    if "views" in needed and not takes_views(probabilities):
        del needed["views"]
    return as_played(member, np.asarray(probabilities(seen, mask, **needed)) * mask)


class _Dealt(np.random.Generator):
    """Its first `random(N)` gives numbers that were drawn for those rows.

    So in a vector environment, what one game's member draws does not depend on the other games.
    """

    def __init__(self, rng: np.random.Generator, points: Doubles) -> None:
        super().__init__(rng.bit_generator)
        self._points: Doubles | None = points

    def random(self, size: Any = None, *more: Any, **keywords: Any) -> Any:
        if self._points is None or more or keywords or size != len(self._points):
            return super().random(size, *more, **keywords)
        points, self._points = self._points, None
        return points
