"""Decisions, each linked to the same seat's next one, and the advantages along those links.

A decision stays open until its seat acts again or its game ends, and collects all that the seat is
paid meanwhile, even after it is out. Open decisions are carried into the next rollout.
"""

import numpy as np

from kyuuri_env.core.compiled import kernel
from kyuuri_env.core.step import Step
from kyuuri_env.core.types import Bools, Floats, Ints, Mask

# What `following` holds in place of an index.
OPEN, TERMINATED, TRUNCATED = -1, -2, -3


class Experience:
    def __init__(
        self, games: int, players: int, steps: int, *, features: int, critic_size: int, actions: int
    ) -> None:
        capacity = games * (steps + players)
        self.count = 0
        self.observations: Floats = np.zeros((capacity, features), np.float32)
        self.critic_inputs: Floats = np.zeros((capacity, critic_size), np.float32)
        self.masks: Mask = np.zeros((capacity, actions), np.int8)
        self.actions: Ints = np.zeros(capacity, np.int64)
        self.log_probs: Floats = np.zeros(capacity, np.float32)
        self.rewards: Floats = np.zeros(capacity, np.float32)
        self.following: Ints = np.zeros(capacity, np.int64)
        self._open: Ints = np.full((games, players), OPEN, np.int64)

    def add(self, games: Ints, seats: Ints) -> slice:
        """Opens a decision for each of these seats, and returns the rows for the caller to fill."""
        rows = slice(self.count, self.count + len(games))
        _link(self._open, games, seats, self.count, self.following, self.rewards)
        self.count = rows.stop
        return rows

    def credit(self, step: Step) -> None:
        _credit(self._open, step.rewards, step.done, step.truncated, self.following, self.rewards)

    def advantages(self, values: Floats, gamma: float, gae_lambda: float) -> tuple[Ints, Floats]:
        """The rows whose outcome is known, and the advantage of every row.

        An open decision, or a seat's last in a truncated game, has no known outcome. The decisions
        before it bootstrap from the critic's value there.
        """
        following = self.following[: self.count]
        advantages = np.zeros(self.count, np.float32)
        _estimate(self.rewards, following, values, gamma, gae_lambda, advantages)
        return np.flatnonzero((following != OPEN) & (following != TRUNCATED)), advantages

    def keep_open(self) -> None:
        """Forgets all but the open decisions."""
        is_open = self._open != OPEN
        rows = self._open[is_open]
        self.count = len(rows)
        inputs = (self.observations, self.critic_inputs, self.masks)
        for array in (*inputs, self.actions, self.log_probs, self.rewards, self.following):
            array[: self.count] = array[rows]
        self._open[is_open] = np.arange(self.count)


@kernel
def _link(
    open_rows: Ints, games: Ints, seats: Ints, first: int, following: Ints, rewards: Floats
) -> None:
    for index in range(len(games)):
        row, last = first + index, open_rows[games[index], seats[index]]
        if last != OPEN:
            following[last] = row
        following[row], rewards[row] = OPEN, 0
        open_rows[games[index], seats[index]] = row


@kernel
def _credit(
    open_rows: Ints, paid: Floats, done: Bools, truncated: Bools, following: Ints, rewards: Floats
) -> None:
    for game in range(len(open_rows)):
        for seat in range(open_rows.shape[1]):
            row = open_rows[game, seat]
            if row == OPEN:
                continue
            rewards[row] += paid[game, seat]
            if done[game]:
                following[row] = TRUNCATED if truncated[game] else TERMINATED
                open_rows[game, seat] = OPEN


@kernel
def _estimate(
    rewards: Floats,
    following: Ints,
    values: Floats,
    gamma: float,
    gae_lambda: float,
    advantages: Floats,
) -> None:
    """Generalized advantage estimation. A decision's successor always has a later row."""
    for row in range(len(following) - 1, -1, -1):
        after = following[row]
        if after == TERMINATED:
            advantages[row] = rewards[row] - values[row]
        elif after >= 0:
            ahead = values[after] + gae_lambda * advantages[after]
            advantages[row] = rewards[row] + gamma * ahead - values[row]
