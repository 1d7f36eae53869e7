"""Asks a policy for its moves, and checks the answers."""

import secrets
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from kyuuri_env.core.cpu.sampling import first_refused
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.game import Game
from kyuuri_env.core.policy import Policy, WithProbabilities, name_of, needs_episodes, needs_views
from kyuuri_env.core.types import Floats, Ints, Mask, Seeds, View

_ROUNDING = 1e-3


class Question(NamedTuple):
    """Some positions. The last two fields are called only for a policy that needs them."""

    observation: Floats
    mask: Mask
    views: Callable[[], list[View]]
    episodes: Callable[[], Seeds]


def new_episodes(count: int) -> Seeds:
    """Not from any seed, since duplicate deals and other environments may share that."""
    return np.uint64(secrets.randbits(63)) + np.arange(count, dtype=np.uint64)


def forget(policy: Policy, episodes: Seeds) -> None:
    if needs_episodes(policy) and hasattr(policy, "forget"):
        policy.forget(episodes)


def ask(
    policy: Policy,
    game: Game,
    question: Question,
    rng: np.random.Generator,
    *,
    forfeits: bool = False,
) -> Ints:
    """The policy's actions, checked.

    With `forfeits`, a masked action passes. What is no action at all still raises.
    """
    mask, needed = question.mask, _episodes_for(policy, question)
    if needs_views(policy):
        if not game.policies_see_views:
            raise InputError(
                f"policy {name_of(policy)} needs views, which in {game.id} would tell it more than"
                " its body perceives"
            )
        needed["views"] = question.views()
    # The policy may write to what it is given.
    chosen = np.asarray(policy.act(question.observation, mask.copy(), rng, **needed))
    if chosen.shape != (len(mask),) or chosen.dtype.kind not in "iu":
        raise InputError(
            f"policy {name_of(policy)} must return {len(mask)} whole numbers,"
            f" not {chosen.dtype} of shape {chosen.shape}"
        )
    actions: Ints = chosen.astype(np.int64)
    bad = first_refused(mask, forfeits, np.arange(len(mask)), actions)
    if bad >= 0:
        raise game.illegal(actions[bad], mask[bad], f"policy {name_of(policy)}")
    return actions


def ask_probabilities(policy: WithProbabilities, question: Question) -> Floats:
    mask, needed = question.mask, _episodes_for(policy, question)
    chances = np.asarray(policy.probabilities(question.observation, mask.copy(), **needed))
    if chances.shape != mask.shape or chances.dtype.kind not in "biuf":
        fault = f"be numbers of shape {mask.shape}, not {chances.dtype} of shape {chances.shape}"
    elif not ((chances >= 0).all() and (abs(chances.sum(axis=1) - 1) < _ROUNDING).all()):
        fault = "be at least 0 and sum to 1 in each row"
    elif (chances[mask == 0] > _ROUNDING).any():
        fault = "be 0 for illegal actions"
    else:
        return chances.astype(np.float32)
    raise InputError(f"the probabilities of policy {name_of(policy)} must {fault}")


def _episodes_for(policy: Policy, question: Question) -> dict[str, Any]:
    return {"episodes": question.episodes()} if needs_episodes(policy) else {}


class SeatedPolicy:
    """A policy in one seat of one game, which it plays an episode at a time."""

    def __init__(self, policy: Policy, game: Game, rng: np.random.Generator) -> None:
        self._policy, self._game, self._rng = policy, game, rng
        self._episode: Seeds | None = None

    def action(self, observation: Floats, mask: Mask, view: View | None = None) -> int:
        """The first two arguments are batches of one."""
        if self._episode is None:
            self._episode = new_episodes(1)
        question = Question(observation, mask, lambda: [view] if view else [], self._episode.copy)
        return int(ask(self._policy, self._game, question, self._rng)[0])

    def end_episode(self) -> None:
        episode, self._episode = self._episode, None
        if episode is not None:
            forget(self._policy, episode)
