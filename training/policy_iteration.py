"""Improves a response by rollout policy iteration, in a game with short episodes.

PPO hardly tries a move that it has come to dislike, and so misses small weaknesses. Here every move
is played out from the same cards, and the network is fitted to the mean results.
"""

from dataclasses import replace

import numpy as np
import torch

from kyuuri_agents.behaviour import probabilities_in
from kyuuri_agents.lookahead.lines import Lines
from kyuuri_agents.network import NetworkPolicy
from kyuuri_agents.user_model import weights_of
from kyuuri_env.core.asking import as_played
from kyuuri_env.core.batch import Batch
from kyuuri_env.core.cpu.sampling import sample
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import WithProbabilities
from kyuuri_env.core.types import Bools, Doubles, Floats, Ints, Mask
from kyuuri_env.core.worlds import Worlds
from kyuuri_training.model import actor_of, legal_logits

_GAMES = 16_384
_EXPLORING = 0.2  # so that it also learns what follows the moves that it does not yet make
_MOST_POSITIONS = 200_000
_FIT_STEPS, _MINIBATCH, _LEARNING_RATE = 40, 512, 2e-3


class PolicyIteration:
    def __init__(
        self, response: NetworkPolicy, target: WithProbabilities, options: Options, seed: int
    ) -> None:
        self.response, self._target = replace(response, greedy=True), target
        self._rng, self._games = (
            np.random.default_rng(seed),
            Batch(response.game, _GAMES, [options], seed),
        )
        self._actor = actor_of(response)
        self._adam = torch.optim.Adam(self._actor.parameters())
        self._results = _Results(response.game.observation.size, len(response.game.actions))

    def improve(self, fraction: float) -> int:
        """Returns the number of decisions that it played out."""
        self._games.reset()
        worlds, decisions = Worlds.of(self._games.game, self._games.records()), 0
        seats = np.arange(_GAMES) % self._games.max_players
        while len(worlds):
            own = (worlds.to_act == seats) & (worlds.masks.sum(axis=1) > 1)
            decisions += self._play_out(worlds.copies(own), 1 + 9 * fraction)
            chances = self._chances(worlds, seats, ~worlds.over)
            straying = own & (self._rng.random(len(worlds)) < _EXPLORING)
            worlds.play(sample(np.where(straying[:, None], worlds.masks, chances), self._rng))
            worlds, seats = worlds.copies(~worlds.over), seats[~worlds.over]
        self._fit(_LEARNING_RATE * (1 - fraction))
        return decisions

    def _chances(self, worlds: Worlds, seats: Ints, asked: Bools) -> Floats:
        own = worlds.to_act == seats
        mine, theirs = (
            as_played(policy, probabilities_in(worlds, policy, asked & seated))
            for policy, seated in ((self.response, own), (self._target, ~own))
        )
        return np.where(own[:, None], mine, theirs)

    def _play_out(self, roots: Worlds, weight: float) -> int:
        """Later results get more `weight`, since a better response played on in them."""
        seats, shares = roots.to_act, np.zeros(roots.masks.shape)
        ends = (
            Lines.of(roots)
            .after_every_move()
            .played_until(
                lambda lines: lines.worlds.over,
                lambda lines, asked: self._chances(lines.worlds, seats[lines.draws], asked),
                self._rng,
            )
        )
        ends.add_to(shares, seats, ends.worlds.states["shares"])
        self._results.add(roots.observations(np.arange(len(roots))), roots.masks, weight * shares)
        return len(roots)

    def _fit(self, learning_rate: float) -> None:
        observations, masks, regrets = self._results.regrets()
        stakes = np.sqrt(regrets.max(axis=1))
        if not stakes.any():
            return
        self._adam.param_groups[0]["lr"] = learning_rate
        for rows in self._rng.choice(
            len(stakes), (_FIT_STEPS, _MINIBATCH), p=stakes / stakes.sum()
        ):
            legal, costs = torch.tensor(masks[rows] != 0), torch.tensor(regrets[rows]).float()
            logits = legal_logits(self._actor(torch.tensor(observations[rows])), legal)
            best = logits.gather(1, costs.masked_fill(~legal, torch.inf).argmin(dim=1)[:, None])
            # Each worse move is pushed below the best one, and the harder the more it costs.
            margins = torch.nn.functional.softplus(logits[:, : legal.shape[1]] - best)
            loss = (margins * (costs / costs.amax(dim=1, keepdim=True)).sqrt()).sum(dim=1).mean()
            self._adam.zero_grad()
            loss.backward()
            self._adam.step()
        self.response = replace(self.response, weights=weights_of(self._actor))


class _Results:
    """The summed shares of each move, for each observation that has come up."""

    def __init__(self, features: int, actions: int) -> None:
        self._rows: dict[bytes, int] = {}
        self._observations = np.zeros((0, features), np.float32)
        self._masks, self._sums = np.zeros((0, actions), np.int8), np.zeros((0, actions))

    def add(self, observations: Floats, masks: Mask, shares: Doubles) -> None:
        keys, known = np.hstack([observations.view(np.int8), masks]), len(self._rows)
        rows = np.array([self._row(key.tobytes()) for key in keys], np.int64)
        found, first = np.unique(rows, return_index=True)
        new = first[found >= known]
        self._observations = np.vstack([self._observations, observations[new]])
        self._masks = np.vstack([self._masks, masks[new]])
        self._sums = np.vstack([self._sums, np.zeros_like(shares[new])])
        np.add.at(self._sums, rows[rows >= 0], shares[rows >= 0])

    def _row(self, key: bytes) -> int:
        if len(self._rows) == _MOST_POSITIONS:
            return self._rows.get(key, -1)
        return self._rows.setdefault(key, len(self._rows))

    def regrets(self) -> tuple[Floats, Mask, Doubles]:
        """With each observation and its mask: what each legal move has lost against the best."""
        regrets = (self._sums.max(axis=1, keepdims=True) - self._sums) * self._masks
        return self._observations, self._masks, regrets
