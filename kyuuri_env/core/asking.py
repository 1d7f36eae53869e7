"""Asks policies for their moves, and checks the answers."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from kyuuri_env.core.batch import Batch
from kyuuri_env.core.cpu.sampling import first_refused
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.game import Game
from kyuuri_env.core.policy import Policy, name_of, needs_views
from kyuuri_env.core.step import Step
from kyuuri_env.core.types import Floats, Ints, Mask, View


def choose(
    policies: Sequence[Policy],
    who: Ints,
    batch: Batch,
    rows: Ints,
    step: Step,
    rng: np.random.Generator,
    *,
    forfeits: bool = False,
) -> Ints:
    """An action for each position of `step`, which shows `rows` of the batch.

    `who` holds an index into `policies` for each. Where it is negative, the caller chooses.
    """
    actions = np.zeros(len(who), np.int64)
    for index, policy in enumerate(policies):
        own = np.flatnonzero(who == index)
        if len(own):
            seen, mask = step.observation[own], step.action_mask[own]
            views = functools.partial(batch.views, rows[own])
            actions[own] = ask(policy, batch.game, seen, mask, rng, views, forfeits=forfeits)
    return actions


def ask(
    policy: Policy,
    game: Game,
    observation: Floats,
    mask: Mask,
    rng: np.random.Generator,
    views: Callable[[], list[View]] = list,
    *,
    forfeits: bool = False,
) -> Ints:
    """The policy's actions, checked. `views` is called only if it needs them.

    With `forfeits`, a masked action passes. What is no action at all still raises.
    """
    allowed = mask.copy()  # The policy may write to what it is given.
    if not needs_views(policy):
        chosen = np.asarray(policy.act(observation, mask, rng))
    elif game.policies_see_views:
        chosen = np.asarray(policy.act(observation, mask, rng, views=views()))
    else:
        raise InputError(
            f"policy {name_of(policy)} needs views, which in {game.id} would tell it more than"
            " its body perceives"
        )
    if chosen.shape != (len(mask),) or chosen.dtype.kind not in "iu":
        raise InputError(
            f"policy {name_of(policy)} must return {len(mask)} whole numbers,"
            f" not {chosen.dtype} of shape {chosen.shape}"
        )
    actions: Ints = chosen.astype(np.int64)
    bad = first_refused(allowed, forfeits, np.arange(len(mask)), actions)
    if bad >= 0:
        raise game.illegal(actions[bad], allowed[bad], f"policy {name_of(policy)}")
    return actions
