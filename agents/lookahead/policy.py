"""`POLICY+search`: a policy that search corrects where the evidence is strong enough."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from kyuuri_agents.lookahead.analyst import analysis_of
from kyuuri_agents.lookahead.move_values import Lookahead, MoveValues, checked_samples
from kyuuri_env.core.asking import Question, ask_probabilities
from kyuuri_env.core.cpu.sampling import sample
from kyuuri_env.core.game import Game
from kyuuri_env.core.policy import Policy, is_greedy, name_of
from kyuuri_env.core.policy_inputs import given_views, positions
from kyuuri_env.core.types import Bools, Doubles, Floats, Ints, Mask, View
from kyuuri_env.match.coach import Analysis

DEFAULT_SAMPLES = 40
# Search can raise any move, even one that the policy never makes.
_LEAST_PROBABILITY = 1e-4
# The temperature when there is no noise. A policy that mixes must stay mixed, or be read.
_GREEDY_TEMPERATURE, _MIXED_TEMPERATURE = 0.002, 0.03
_TEMPERATURE_PER_ERROR = 0.3
# Nine tenths of the gain lie in the third of the positions in which a good network has doubts.
_LEAST_DOUBT, _DOUBTING_SAMPLES = 0.05, 2


class SearchingPolicy:
    """It chooses by log π + Q / τ, where τ grows with the noise in Q."""

    needs_views = True

    def __init__(self, policy: Policy, game: Game, samples: object = None) -> None:
        self._lookahead = Lookahead(policy, game)
        self.samples = checked_samples(DEFAULT_SAMPLES if samples is None else samples)
        self.name = f"{name_of(policy)}+search{f':{samples}' * (samples is not None)}"
        self.game, self.greedy = game, is_greedy(policy)
        self.unaided, self.critic = self._lookahead.policy, getattr(policy, "critic", None)

    def __repr__(self) -> str:
        return (
            f"<SearchingPolicy {self.name!r} for {self.game.id}: {self.samples:,} samples a move>"
        )

    def act(
        self,
        observation: Floats,
        action_mask: Mask,
        rng: np.random.Generator,
        views: Sequence[View] | None = None,
    ) -> Ints:
        chances = self._improved(observation, action_mask, rng, views)
        return np.asarray(chances.argmax(axis=1)) if self.greedy else sample(chances, rng)

    def probabilities(
        self, observation: Floats, action_mask: Mask, views: Sequence[View] | None = None
    ) -> Floats:
        """After one search with a fixed seed."""
        return self._improved(observation, action_mask, np.random.default_rng(0), views)

    def analyze(self, view: View, samples: object = None, seed: int = 0) -> Analysis:
        """By default with many more samples than it plays with."""
        return analysis_of(self._lookahead, view, samples, seed)

    def _improved(
        self,
        observation: Floats,
        action_mask: Mask,
        rng: np.random.Generator,
        views: Sequence[View] | None,
    ) -> Floats:
        seen, masks = positions(self.game, observation, action_mask)
        views = given_views(views, masks)
        priors = ask_probabilities(self.unaided, self.game, Question.plain(seen, masks))
        scores = np.where(masks, np.log(priors + _LEAST_PROBABILITY), -np.inf)
        searched = np.flatnonzero((masks.sum(axis=1) > 1) & ~self._is_sure(priors)).tolist()
        found = self._lookahead.values([views[row] for row in searched], self.samples, rng)
        for row, values in zip(searched, found, strict=True):
            scores[row] += self._evidence(values, int(scores[row].argmax()))
        return np.asarray(softmax(scores, axis=1), np.float32)

    def _is_sure(self, priors: Floats) -> Bools:
        """A policy that gives only one move any chance says nothing of its doubts."""
        doubts = np.sort(priors, axis=1)[:, :-1].sum(axis=1)
        least = min(_LEAST_DOUBT, _DOUBTING_SAMPLES / self.samples)
        return np.asarray((doubts > 0) & (doubts < least))

    def _evidence(self, values: MoveValues, favourite: int) -> Doubles:
        least = _GREEDY_TEMPERATURE if self.greedy else _MIXED_TEMPERATURE
        temperatures = least + _TEMPERATURE_PER_ERROR * values.errors(favourite)
        shares = values.win_shares
        return np.asarray((shares - shares[favourite]) / temperatures)
