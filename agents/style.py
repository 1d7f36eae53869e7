"""Measures several policies' habits on the same positions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from kyuuri_agents.parts import habits_of
from kyuuri_env.core.asking import choose
from kyuuri_env.core.batch import Batch
from kyuuri_env.core.game import Game
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import Policy, needs_views
from kyuuri_env.core.random_policy import RandomPolicy
from kyuuri_env.core.types import Floats, Mask, View

ENTROPY = "entropy"
ENTROPY_MEANING = "How unpredictable its choice is, from 0 (fixed) to 1 (uniform)"
_GAMES, _SNAPSHOTS, _STEPS_BETWEEN = 256, 24, 7


class _Positions(NamedTuple):
    observation: Floats
    action_mask: Mask
    views: list[View]


def measure_styles(
    game: Game, options: Options, policies: Sequence[Policy], seed: int
) -> list[dict[str, float | None]]:
    """For each policy, how often it shows each habit where it has the choice."""
    rng = np.random.default_rng(seed)
    positions = _gather(game, options, policies, rng)
    showing = {name: each.chances(*positions[:2]) for name, each in habits_of(game).items()}
    choices = np.log(positions.action_mask.sum(axis=1))
    styles = []
    for policy in policies:
        chances, is_exact = _behaviour(policy, positions, rng)
        style = {ENTROPY: float(np.mean(entr(chances).sum(axis=1) / choices)) if is_exact else None}
        for name, actions in showing.items():
            occasions = actions.any(axis=1).sum()
            style[name] = float(chances[actions].sum() / occasions) if occasions else None
        styles.append(style)
    return styles


def _gather(
    game: Game, options: Options, policies: Sequence[Policy], rng: np.random.Generator
) -> _Positions:
    """Positions with a choice, from games among those of the policies that are quick."""
    players = [each for each in policies if not needs_views(each)] or [RandomPolicy()]
    batch = Batch(game, _GAMES, [options], rng.integers(2**63), skip_forced=True)
    who, rows = rng.integers(len(players), size=(_GAMES, options.num_players)), np.arange(_GAMES)
    step, kept, views = batch.reset(), [], []
    for count in range(1, _SNAPSHOTS * _STEPS_BETWEEN + 1):
        step = batch.step(choose(players, who[rows, step.seat], batch, rows, step, rng))
        if count % _STEPS_BETWEEN == 0:
            has_choice = step.action_mask.sum(axis=1) > 1
            kept.append(step.rows(has_choice))
            views += batch.views(has_choice) if any(map(needs_views, policies)) else []
    return _Positions(
        np.concatenate([each.observation for each in kept]),
        np.concatenate([each.action_mask for each in kept]),
        views,
    )


def _behaviour(
    policy: Policy, positions: _Positions, rng: np.random.Generator
) -> tuple[Floats, bool]:
    """The chance of each action, and whether that is known or just one sample."""
    observation, mask, views = positions
    is_greedy = getattr(policy, "greedy", False)
    if needs_views(policy):
        actions = policy.act(observation, mask, rng, views=views)
    # From Python 3.12, `isinstance` with a protocol misses what `Embodied` passes through.
    elif hasattr(policy, "probabilities") and not is_greedy:
        return np.asarray(policy.probabilities(observation, mask)), True
    else:
        actions = policy.act(observation, mask, rng)
    return np.eye(mask.shape[1], dtype=np.float32)[actions], is_greedy
