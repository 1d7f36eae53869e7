"""Policies in seats, through episodes and series: what they are given, and when they forget."""

import functools
import weakref
from collections.abc import Callable, Sequence

import numpy as np

from kyuuri_env.core.contract.chance import draw
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.policy import (
    Policy,
    name_of,
    needs_series,
    needs_summary,
    watches,
)
from kyuuri_env.core.contract.state import NOBODY, OwnsItsArrays
from kyuuri_env.core.engine.base_batch import BaseBatch
from kyuuri_env.core.engine.batch import Batch
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.engine.recall import continued
from kyuuri_env.core.engine.step import Step
from kyuuri_env.core.engine.tallies import SeatTallies
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.seats.asking import (
    Positions,
    ask,
    ask_probabilities,
    forget,
    new_episodes,
    with_probabilities,
)
from kyuuri_env.core.seats.series import (
    Audience,
    check_may_see_views,
    checked_series,
    forget_series,
    new_series,
)
from kyuuri_env.core.types import Bools, Event, Floats, Ints, Mask, Seeds, View

# Above a game's own streams, and those that measure its luck.
_FIRST_SEAT_STREAM = 2**34


class SeatedPolicy:
    """A policy in one seat of one game. Its series lasts as long as this object does."""

    def __init__(self, policy: Policy, game: Game, rng: np.random.Generator) -> None:
        self._policy, self._game, self._rng = policy, game, rng
        self._episode: Seeds | None = None
        self._events: Sequence[Event] = ()
        self._audience = Audience(game)
        self.tallies: SeatTallies | None = None
        count = 1 if needs_series(policy) else 0
        self._series = new_series(rng.integers(2**64, size=count, dtype=np.uint64))
        weakref.finalize(self, forget_series, policy, self._series)

    def see(self, view: View) -> None:
        """Each of the seat's views, on turn or not."""
        self._audience.show(self._policy, [view], self._series)
        if needs_summary(self._policy) and not self.tallies:
            players = self._game.options.parse(view["options"]).num_players
            self.tallies = SeatTallies(self._game, view["seat"], players)

    def action(self, observation: Floats, mask: Mask, view: View | None = None) -> int:
        """The first two arguments are batches of one."""
        return int(
            ask(self._policy, self._game, self._position(observation, mask, view), self._rng)[0]
        )

    def probabilities(self, observation: Floats, mask: Mask, view: View) -> Floats:
        policy, position = with_probabilities(self._policy), self._position(observation, mask, view)
        return np.asarray(ask_probabilities(policy, self._game, position)[0])

    def _position(self, observation: Floats, mask: Mask, view: View | None) -> Positions:
        if self._episode is None:
            self._episode = new_episodes(1)
        if watches(self._policy):
            check_may_see_views(self._policy, self._game)
        views, game = [view] if view else [], self._game
        return Positions(
            observation,
            mask,
            views.copy,
            self._episode.copy,
            self._series.copy,
            lambda: [self._recalled(each) for each in views],
            lambda: np.array([Episode.from_view(game, each, 0).record for each in views]),
            functools.partial(self.tallies.summary, observation) if self.tallies else None,
        )

    def _recalled(self, view: View) -> View:
        view = continued(self._events, view)
        self._events = view["events"]
        return view

    def end_episode(self) -> None:
        episode, self._episode, self._events = self._episode, None, ()
        if episode is not None:
            forget(self._policy, episode)


class _Numbers(OwnsItsArrays):
    """A number for each row and seat, made when a policy first needs it."""

    def __init__(self, batch: BaseBatch) -> None:
        self._numbers: Seeds = np.zeros((batch.num_envs, batch.max_players), np.uint64)
        self._holders: Ints = np.full(self._numbers.shape, NOBODY)
        self._is_used = False

    def of(
        self, holder: int, rows: Ints, seats: Ints, make: Callable[[Ints, Ints], Seeds]
    ) -> Seeds:
        self._is_used = True
        if (is_new := self._holders[rows, seats] != holder).any():
            new = rows[is_new], seats[is_new]
            self._numbers[new], self._holders[new] = make(*new), holder
        return np.asarray(self._numbers[rows, seats])

    def held(self, rows: Ints) -> list[tuple[int, Seeds]]:
        """Each holder with its numbers in these rows."""
        if not self._is_used:
            return []
        holders, numbers = self._holders[rows], self._numbers[rows]
        return [(each, numbers[holders == each]) for each in np.unique(holders[holders != NOBODY])]

    def released(self, rows: Ints) -> list[tuple[int, Seeds]]:
        if held := self.held(rows):
            self._holders[rows] = NOBODY
        return held


class SeatedPolicies(OwnsItsArrays):
    """Policies in the seats of a batch, each of whose rows plays series of `series` episodes."""

    def __init__(self, batch: BaseBatch, policies: Sequence[Policy], series: int = 1) -> None:
        self.policies, self._batch, self._length = policies, batch, checked_series(series)
        # The episodes that each row has finished in its present series.
        self.played: Ints = np.zeros(batch.num_envs, np.int64)
        self._episodes, self._series = _Numbers(batch), _Numbers(batch)
        self._audience = Audience(batch.game)
        # By row and seat: the events up to its last decision.
        self._events: dict[int, dict[int, Sequence[Event]]] = {}

    def choose(
        self, who: Ints, rows: Ints, step: Step, rng: np.random.Generator, *, forfeits: bool = False
    ) -> Ints:
        """An action for each position of `step`, which shows `rows` of the batch.

        `who` holds an index into the policies for each. Where it is negative, the caller chooses.
        """
        actions = np.zeros(len(who), np.int64)
        for index, policy in enumerate(self.policies):
            own = np.flatnonzero(who == index)
            if len(own):
                seen = step.seat[own], step.observation[own], step.action_mask[own]
                positions = self.positions(index, rows[own], *seen)
                actions[own] = ask(policy, self._batch.game, positions, rng, forfeits=forfeits)
        return actions

    def positions(
        self, index: int, rows: Ints, seats: Ints, observation: Floats, mask: Mask
    ) -> Positions:
        """For the policy with that index, about the seats to act in these rows."""
        if watches(policy := self.policies[index]):
            self._audience.show(policy, self._batch.views(rows), self.series(index, rows, seats))
        tallies = self._batch.tallies
        return Positions(
            observation,
            mask,
            functools.partial(self._batch.views, rows),
            lambda: self._episodes.of(index, rows, seats, lambda new, _: new_episodes(len(new))),
            functools.partial(self.series, index, rows, seats),
            functools.partial(self.recall, rows),
            functools.partial(self._batch.records, rows),
            functools.partial(tallies.summaries, rows, seats, observation) if tallies else None,
        )

    def series(self, index: int, rows: Ints, seats: Ints) -> Seeds:
        """They follow from the seeds, so the same deals meet the same members of a mixture."""

        def make(rows: Ints, seats: Ints) -> Seeds:
            streams = (_FIRST_SEAT_STREAM + seats).astype(np.uint64)
            return new_series(np.asarray(draw(self._batch.seeds[rows], streams)))  # type: ignore[arg-type]

        return self._series.of(index, rows, seats, make)

    def recall(self, rows: Ints) -> list[View]:
        """The views of the seats to act, with all events. It must see each of a seat's turns."""
        views = []
        for row, view in zip(rows.tolist(), self._batch.views(rows), strict=True):
            by_seat = self._events.setdefault(row, {})
            views.append(continued(by_seat.get(view["seat"], ()), view))
            by_seat[view["seat"]] = views[-1]["events"]
        return views

    def after_step(self, rows: Ints, done: Bools, who: Ints) -> Ints:
        """Call it after each step of these rows. It returns those whose series has ended.

        `who[row, seat]` is an index into the policies, for every row of the batch.
        """
        for index, policy in enumerate(self.policies):
            if watches(policy):
                self._show_events(index, rows, done, who[rows] == index)
        ended = rows[done]
        if not len(ended):
            return ended
        self.end_episodes(ended)
        self.played[ended] += 1
        self.end_series(over := ended[self.played[ended] == self._length])
        return np.asarray(over)

    def end_episodes(self, rows: Ints) -> None:
        for row in rows.tolist() if self._events else ():
            self._events.pop(row, None)
        for index, episodes in self._episodes.released(rows):
            forget(self.policies[index], episodes)
        for _, series in self._series.held(rows) if self._audience.shown else ():
            self._audience.end_episodes(series)

    def end_series(self, rows: Ints) -> None:
        """Also in the middle of an episode."""
        self.end_episodes(rows)
        self.played[rows] = 0
        if self._batch.tallies:
            self._batch.tallies.clear(rows)
        for index, series in self._series.released(rows):
            forget_series(self.policies[index], series)

    def _show_events(self, index: int, rows: Ints, done: Bools, is_seated: Bools) -> None:
        """At an episode's end, and before a record would forget events that a seat has not seen."""
        batch, policy = self._batch, self.policies[index]
        if not isinstance(batch, Batch):
            raise InputError(f"policy {name_of(policy)} watches, which needs games on the CPU")
        is_at_table = np.arange(batch.max_players) < batch.num_players[rows, None]
        places, seats = np.nonzero(is_seated & is_at_table)
        series = self.series(index, rows[places], seats)
        shown = [self._audience.shown.get(each, 0) for each in series.tolist()]
        unseen = batch.records(rows)["event_count"][places] - np.array(shown, np.int64)
        due = np.flatnonzero(done[places] | (2 * unseen >= batch.game.record["events"].shape[0]))
        views = [batch.view(rows[places[n]], seats[n], final=done[places[n]]) for n in due]
        self._audience.show(policy, views, series[due])
