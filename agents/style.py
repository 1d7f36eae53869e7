"""Measures several policies' habits on the same positions."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from scipy.special import entr

from kyuuri_agents.parts import habits_of
from kyuuri_env.core.asking import Question, ask, ask_probabilities
from kyuuri_env.core.batch import Batch
from kyuuri_env.core.game import Game
from kyuuri_env.core.lineup import Lineup
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import (
    Policy,
    WithProbabilities,
    is_greedy,
    needs_episodes,
    needs_recall,
    needs_views,
)
from kyuuri_env.core.random_policy import RandomPolicy
from kyuuri_env.core.step import Step
from kyuuri_env.core.types import Floats

ENTROPY = "entropy"
ENTROPY_MEANING = "How unpredictable its choice is, from 0 (fixed) to 1 (uniform)"
_GAMES, _SNAPSHOTS, _STEPS_BETWEEN = 256, 24, 7


def measure_styles(
    game: Game, options: Options, policies: Sequence[Policy], seed: int
) -> list[dict[str, float | None]]:
    """For each policy, how often it shows each habit where it has the choice."""
    rng = np.random.default_rng(seed)
    skips = not any(map(needs_recall, policies))
    batch = Batch(game, _GAMES, [options], rng.integers(2**63), skip_forced=skips)
    [sampler], onlookers = rng.spawn(1), [Lineup(batch, [each]) for each in policies]
    positions: list[Step] = []
    answers: list[list[Floats]] = [[] for _ in policies]
    for count, step in enumerate(_played(batch, policies, rng)):
        rows = np.flatnonzero(step.action_mask.sum(axis=1) > 1)
        is_measured = count > 0 and count % _STEPS_BETWEEN == 0
        positions += [step.rows(rows)] if is_measured else []
        for policy, onlooker, kept in zip(policies, onlookers, answers, strict=True):
            onlooker.end_episodes(np.flatnonzero(step.done))
            if needs_recall(policy):
                onlooker.recall(np.arange(_GAMES))
            # A policy with memory must also see the positions in between.
            if len(rows) and (is_measured or needs_episodes(policy)):
                seen = step.seat[rows], step.observation[rows], step.action_mask[rows]
                chances = _behaviour(policy, game, onlooker.question(0, rows, *seen), sampler)
                kept += [chances] if is_measured else []
    for onlooker in onlookers:
        onlooker.end_episodes(np.arange(_GAMES))

    observation = np.concatenate([each.observation for each in positions])
    mask = np.concatenate([each.action_mask for each in positions])
    showing = {name: each.chances(observation, mask) for name, each in habits_of(game).items()}
    styles = []
    for policy, kept in zip(policies, answers, strict=True):
        chances = np.concatenate([np.zeros_like(mask[:0], np.float32), *kept])
        entropy = float(np.mean(entr(chances).sum(axis=1) / np.log(mask.sum(axis=1))))
        is_exact = _gives_probabilities(policy) or is_greedy(policy)
        style = {ENTROPY: entropy if is_exact else None}
        for name, actions in showing.items():
            occasions = actions.any(axis=1).sum()
            style[name] = float(chances[actions].sum() / occasions) if occasions else None
        styles.append(style)
    return styles


def _played(batch: Batch, policies: Sequence[Policy], rng: np.random.Generator) -> Iterator[Step]:
    """Every step of games among those of the policies that are quick."""
    players = Lineup(
        batch, [each for each in policies if not needs_views(each)] or [RandomPolicy()]
    )
    who = rng.integers(len(players.policies), size=(_GAMES, batch.max_players))
    rows, step = np.arange(_GAMES), batch.reset()
    yield step
    for _ in range(_SNAPSHOTS * _STEPS_BETWEEN):
        step = batch.step(players.choose(who[rows, step.seat], rows, step, rng))
        players.end_episodes(rows[step.done])
        yield step
    players.end_episodes(rows)


def _gives_probabilities(policy: Policy) -> bool:
    """Those by which it plays."""
    # From Python 3.12, `isinstance` with a protocol misses what `Embodied` passes through.
    return hasattr(policy, "probabilities") and not is_greedy(policy) and not needs_views(policy)


def _behaviour(policy: Policy, game: Game, question: Question, rng: np.random.Generator) -> Floats:
    """The chance of each action, or 1 for the one that it plays this time."""
    if _gives_probabilities(policy):
        return ask_probabilities(cast(WithProbabilities, policy), game, question)
    return np.eye(len(game.actions), dtype=np.float32)[ask(policy, game, question, rng)]
