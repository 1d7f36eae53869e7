"""`POLICY+search` and `search`: a policy that search corrects where it has the evidence."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from scipy.special import softmax

from kyuuri_agents.search.imagining import ByProbabilities, ByRollouts, Imagination
from kyuuri_agents.search.move_values import MoveValues, batches_of, checked_samples, move_values
from kyuuri_env.core.contract.game import Game, baselines_of
from kyuuri_env.core.contract.policy import (
    Policy,
    WithProbabilities,
    fingerprint_of,
    is_greedy,
    name_of,
    needs_more_than_observations,
    needs_summary,
)
from kyuuri_env.core.engine.cpu.sampling import sample
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.seats.asking import (
    Positions,
    ask_probabilities,
    checked_inputs,
    given_views,
    with_probabilities,
)
from kyuuri_env.core.seats.random_policy import RandomPolicy
from kyuuri_env.core.types import Bools, Doubles, Floats, Ints, Mask, View
from kyuuri_env.match.coach import Opponents

# A heuristic's draws are far cheaper than a network's.
DEFAULT_SAMPLES, HEURISTIC_SAMPLES = 40, 64
# Search can raise any move, even one that the policy never makes.
_LEAST_PROBABILITY = 1e-4
# The temperature when there is no noise. A policy that mixes must stay mixed, or be read.
_GREEDY_TEMPERATURE, _MIXED_TEMPERATURE = 0.002, 0.03
_TEMPERATURE_PER_ERROR, _TIE_BREAK = 0.3, 1e-3
# Nine tenths of the gain lie in the third of the positions in which a good network has doubts.
_LEAST_DOUBT, _DOUBTING_SAMPLES = 0.05, 2


def checked_model(policy: Policy) -> WithProbabilities:
    if needs_more_than_observations(policy):
        raise InputError(
            f"search plays on in imagined games, where {name_of(policy)} cannot have its"
            " memory, views or information states. A mixture has a memory of its member"
        )
    return with_probabilities(policy)


class SearchingPolicy:
    """It chooses by log π + Q / τ, where τ grows with the noise in Q.

    A heuristic's choice says little of how good the other moves are. So there π is left out, and
    the move with the best Q is played.
    """

    needs_views = True

    def __init__(
        self, policy: Policy, game: Game, samples: object = None, *, name: str | None = None
    ) -> None:
        """With a `name` of its own it is `search`, for which any policy counts as a heuristic."""
        is_heuristic = bool(name) or any(each is policy for each in baselines_of(game).values())
        if game.restore is None:
            raise InputError(f"search cannot play {game.id}, which a view does not rebuild")
        self._model = None if is_heuristic else checked_model(policy)
        usual = HEURISTIC_SAMPLES if is_heuristic else DEFAULT_SAMPLES
        self.samples = checked_samples(usual if samples is None else samples)
        self.name = (name or f"{name_of(policy)}+search") + (
            "" if samples is None else f":{samples}"
        )
        self.game, self.greedy = game, is_heuristic or is_greedy(policy)
        self.unaided, self.critic = policy, getattr(policy, "critic", None)
        self.needs_summary = not is_heuristic and needs_summary(policy)
        self.trained_on = getattr(policy, "trained_on", None)

    @classmethod
    def on_baseline(cls, game: Game, samples: object = None) -> Self:
        baseline = baselines_of(game).get(game.search.rollout_policy) or RandomPolicy(game)
        return cls(baseline, game, samples, name="search")

    @property
    def _fingerprint(self) -> str:
        beneath = fingerprint_of(self.unaided) or name_of(self.unaided)
        return hashlib.sha256(f"{beneath!a}+search:{self.samples}".encode()).hexdigest()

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
        summary: Floats | None = None,
    ) -> Ints:
        chances = self.improved(observation, action_mask, rng, views, summary)
        return np.asarray(chances.argmax(axis=1)) if self.greedy else sample(chances, rng)

    def probabilities(
        self,
        observation: Floats,
        action_mask: Mask,
        views: Sequence[View] | None = None,
        summary: Floats | None = None,
    ) -> Floats:
        """After one search with a fixed seed."""
        return self.improved(observation, action_mask, np.random.default_rng(0), views, summary)

    def searched(
        self,
        views: Sequence[View],
        opponents: Sequence[Opponents],
        samples: int,
        rng: np.random.Generator,
    ) -> Iterator[tuple[int, MoveValues]]:
        """For views of the seats to act, each with its index."""
        kind: type[Imagination] = ByProbabilities if self._model else ByRollouts
        for some in batches_of(views, samples):
            own, others = [views[each] for each in some], [opponents[each] for each in some]
            imagination = kind.of(self.unaided, self.game, own, others, rng)
            yield from zip(some, move_values(imagination, samples, rng), strict=True)

    def improved(
        self,
        observation: Floats,
        action_mask: Mask,
        rng: np.random.Generator,
        views: Sequence[View] | None,
        summary: Floats | None = None,
        opponents: Sequence[Opponents] | None = None,
    ) -> Floats:
        """The probabilities after a search with `rng`. In play, it knows none of its opponents."""
        seen, masks = checked_inputs(self.game, observation, action_mask)
        views = given_views(views, masks)
        priors = self._priors(seen, masks, summary)
        scores = np.where(masks, np.log(priors + _LEAST_PROBABILITY), -np.inf)
        searched = np.flatnonzero((masks.sum(axis=1) > 1) & ~self._is_sure(priors)).tolist()
        asked = [views[row] for row in searched]
        known = [opponents[row] if opponents else None for row in searched]
        for index, values in self.searched(asked, known, self.samples, rng):
            scores[searched[index]] += self._evidence(values, scores[searched[index]], rng)
        return np.asarray(softmax(scores, axis=1), np.float32)

    def _priors(self, seen: Floats, masks: Mask, summary: Floats | None) -> Floats:
        if self._model:
            return ask_probabilities(self._model, self.game, Positions.plain(seen, masks, summary))
        return np.asarray(masks / masks.sum(axis=1, keepdims=True), np.float32)

    def _is_sure(self, priors: Floats) -> Bools:
        """A policy that gives only one move any chance says nothing of its doubts."""
        doubts = np.sort(priors, axis=1)[:, :-1].sum(axis=1)
        least = min(_LEAST_DOUBT, _DOUBTING_SAMPLES / self.samples)
        return np.asarray((doubts > 0) & (doubts < least))

    def _evidence(self, values: MoveValues, scores: Doubles, rng: np.random.Generator) -> Doubles:
        shares, favourite = values.win_shares, int(scores.argmax())
        if self._model is None:
            # The noise lets ties fall at random, or lost games would go round in circles.
            return shares / _GREEDY_TEMPERATURE + _TIE_BREAK * rng.random(len(shares))
        least = _GREEDY_TEMPERATURE if self.greedy else _MIXED_TEMPERATURE
        temperatures = least + _TEMPERATURE_PER_ERROR * values.errors(favourite)
        return np.asarray((shares - shares[favourite]) / temperatures)
