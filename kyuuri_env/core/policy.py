"""What a policy is, and how several of them share a batch."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from kyuuri_env.core.batch import Batch
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.game import Game
from kyuuri_env.core.native import UNIFORM, Script
from kyuuri_env.core.sampling import first_refused, sample
from kyuuri_env.core.step import Step
from kyuuri_env.core.types import Floats, Ints, Mask, View


@runtime_checkable
class Policy(Protocol):
    """Chooses for many positions at once.

    A policy may also have `name`, `probabilities(observation, action_mask)`, and
    `needs_views = True`, with which `act` also receives `views=`, the acting seats' views.
    """

    def act(self, observation: Floats, action_mask: Mask, rng: np.random.Generator) -> Ints:
        """[N, D] and [N, A] give [N] legal actions."""


class RandomPolicy:
    name = "random"

    def probabilities(self, observation: Floats, action_mask: Mask) -> Floats:
        legal = (np.asarray(action_mask) != 0).astype(np.float32)
        return np.asarray(legal / np.maximum(legal.sum(axis=-1, keepdims=True), 1))

    def act(self, observation: Floats, action_mask: Mask, rng: np.random.Generator) -> Ints:
        return sample(action_mask, rng)

    def _kyuuri_script(self) -> Script:
        return Script(UNIFORM)


def name_of(policy: Any) -> str:
    return str(getattr(policy, "name", type(policy).__name__))


def choose(
    policies: Sequence[Policy],
    who: Ints,
    batch: Batch,
    games: Ints,
    step: Step,
    rng: np.random.Generator,
) -> Ints:
    """An action for each row of `step`, which shows `games`, from `policies[who[row]]`.

    Rows where `who` is negative are left to the caller.
    """
    actions = np.zeros(len(who), np.int64)
    for index, policy in enumerate(policies):
        rows = np.flatnonzero(who == index)
        if len(rows):
            seen, mask = step.observation[rows], step.action_mask[rows]
            views = functools.partial(batch.views, games[rows])
            actions[rows] = ask(policy, batch.game, seen, mask, rng, views)
    return actions


def ask(
    policy: Policy,
    game: Game,
    observation: Floats,
    mask: Mask,
    rng: np.random.Generator,
    views: Callable[[], list[View]] = list,
) -> Ints:
    """The policy's actions, checked. `views` is called only if it needs them."""
    extra = {}
    if getattr(policy, "needs_views", False):
        if game.options.BODIES:
            raise InputError(
                f"policy {name_of(policy)} needs views, which in {game.name} would"
                " tell it more than its body perceives"
            )
        extra["views"] = views()
    allowed = mask.copy()  # The policy may write to what it is given.
    chosen = np.asarray(policy.act(observation, mask, rng, **extra))
    if chosen.shape != (len(mask),) or chosen.dtype.kind not in "iu":
        raise InputError(
            f"policy {name_of(policy)} must return {len(mask)} whole numbers,"
            f" not {chosen.dtype} of shape {chosen.shape}"
        )
    actions: Ints = chosen.astype(np.int64)
    bad = first_refused(allowed, False, np.arange(len(mask)), actions)
    if bad >= 0:
        raise game.illegal(actions[bad], allowed[bad], f"policy {name_of(policy)}")
    return actions
