"""Measures several policies' habits on the same positions."""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy.special import entr

from kyuuri_env.core.contract.game import Game, habits_of
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.policy import (
    Policy,
    is_greedy,
    may_skip_forced,
    needs_episodes,
    needs_recall,
    needs_summary,
    needs_views,
    watches,
)
from kyuuri_env.core.engine.batch import Batch
from kyuuri_env.core.engine.step import Step
from kyuuri_env.core.seats.asking import ask_behaviour, tells_behaviour
from kyuuri_env.core.seats.lineup import Playout
from kyuuri_env.core.seats.random_policy import RandomPolicy
from kyuuri_env.core.seats.seated import SeatedPolicies
from kyuuri_env.core.types import Doubles

ENTROPY = "entropy"
ENTROPY_MEANING = "How unpredictable its choice is, from 0 (fixed) to 1 (uniform)"
_GAMES, _SNAPSHOTS, _STEPS_BETWEEN = 256, 24, 7


def measure_styles(
    game: Game, options: Options, policies: Sequence[Policy], seed: int
) -> list[dict[str, float | None]]:
    """For each policy, how often it shows each habit where it has the choice."""
    rng = np.random.default_rng(seed)
    skips = may_skip_forced(policies)
    batch = Batch(game, _GAMES, [options], rng.integers(2**63), skip_forced=skips)
    [sampler], onlookers = rng.spawn(1), [SeatedPolicies(batch, [each]) for each in policies]
    measured: list[Step] = []
    answers: list[list[Doubles]] = [[] for _ in policies]
    # Those that need views search, and would be slow.
    players = [each for each in policies if not needs_views(each)] or [RandomPolicy()]
    who = rng.integers(len(players), size=(_GAMES, batch.max_players))
    turns = Playout(batch, players, who, rng).turns(endless=True)
    if adapting := [each for each in policies if needs_summary(each)]:
        batch.keep_tallies(adapting, np.zeros_like(who))  # Each is asked about every seat.
    for count, (_, step, _) in enumerate(itertools.islice(turns, _SNAPSHOTS * _STEPS_BETWEEN + 1)):
        rows = np.flatnonzero(step.action_mask.sum(axis=1) > 1)
        is_measured = count > 0 and count % _STEPS_BETWEEN == 0
        if is_measured:
            measured.append(step.rows(rows))
        for policy, onlooker, kept in zip(policies, onlookers, answers, strict=True):
            onlooker.after_step(np.arange(_GAMES), step.done, np.zeros_like(who))
            if needs_recall(policy):
                onlooker.recall(np.arange(_GAMES))
            # A policy with memory must also see the positions in between.
            if len(rows) and (is_measured or needs_episodes(policy) or watches(policy)):
                seen = step.seat[rows], step.observation[rows], step.action_mask[rows]
                chances = ask_behaviour(policy, game, onlooker.positions(0, rows, *seen), sampler)
                if is_measured:
                    kept.append(chances)
    turns.close()
    for onlooker in onlookers:
        onlooker.end_series(np.arange(_GAMES))

    observation = np.concatenate([each.observation for each in measured])
    mask = np.concatenate([each.action_mask for each in measured])
    showing = {name: each.chances(observation, mask) for name, each in habits_of(game).items()}
    styles = []
    for policy, kept in zip(policies, answers, strict=True):
        chances = np.concatenate([np.zeros_like(mask[:0], np.float32), *kept])
        entropy = float(np.mean(entr(chances).sum(axis=1) / np.log(mask.sum(axis=1))))
        is_exact = tells_behaviour(policy) or is_greedy(policy)
        style = {ENTROPY: entropy if is_exact else None}
        for name, actions in showing.items():
            occasions = actions.any(axis=1).sum()
            style[name] = float(chances[actions].sum() / occasions) if occasions else None
        styles.append(style)
    return styles
