"""Some policies in the seats of a batch."""

import functools
from collections.abc import Sequence

import numpy as np

from kyuuri_env.core.asking import Question, ask, forget, new_episodes
from kyuuri_env.core.base_batch import BaseBatch
from kyuuri_env.core.copying import OwnsItsArrays
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.recall import continued
from kyuuri_env.core.record import NOBODY
from kyuuri_env.core.step import Step
from kyuuri_env.core.types import Event, Floats, Ints, Mask, Seeds, View


class Lineup(OwnsItsArrays):
    """Asks them for moves. For those that need it, it numbers and recalls each seat's episodes."""

    def __init__(self, batch: BaseBatch, policies: Sequence[Policy]) -> None:
        self.policies, self._batch = policies, batch
        seats = batch.num_envs, batch.max_players
        self._episodes: Seeds = np.zeros(seats, np.uint64)
        # Which policy has been given that number.
        self._holders: Ints = np.full(seats, NOBODY)
        self._has_numbered = False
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
                question = self.question(index, rows[own], *seen)
                actions[own] = ask(policy, self._batch.game, question, rng, forfeits=forfeits)
        return actions

    def question(
        self, index: int, rows: Ints, seats: Ints, observation: Floats, mask: Mask
    ) -> Question:
        """For the policy with that index, about the seats to act in these rows."""
        return Question(
            observation,
            mask,
            functools.partial(self._batch.views, rows),
            functools.partial(self._numbers, index, rows, seats),
            functools.partial(self.recall, rows),
            functools.partial(self._batch.records, rows),
        )

    def recall(self, rows: Ints) -> list[View]:
        """The views of the seats to act, with all events. It must see each of a seat's turns."""
        views = []
        for row, view in zip(rows.tolist(), self._batch.views(rows), strict=True):
            by_seat = self._events.setdefault(row, {})
            views.append(continued(by_seat.get(view["seat"], ()), view))
            by_seat[view["seat"]] = views[-1]["events"]
        return views

    def end_episodes(self, rows: Ints) -> None:
        for row in rows.tolist() if self._events else ():
            self._events.pop(row, None)
        if not self._has_numbered:
            return
        holders, self._holders[rows] = self._holders[rows], NOBODY
        for index in np.unique(holders[holders != NOBODY]):
            forget(self.policies[index], self._episodes[rows][holders == index])

    def _numbers(self, index: int, rows: Ints, seats: Ints) -> Seeds:
        self._has_numbered = True
        is_new = self._holders[rows, seats] != index
        new = rows[is_new], seats[is_new]
        self._episodes[new], self._holders[new] = new_episodes(int(is_new.sum())), index
        return np.asarray(self._episodes[rows, seats])
