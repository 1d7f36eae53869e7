"""Measures decisions a second. Every decision comes with its observation and its mask."""

import random
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import kyuuri_agents
import kyuuri_env
from kyuuri_env.core.engine.cpu.sampling import sample

BATCH = 4096
_ROUNDS = 5
# Games that start together are at first all in the same phase, which flatters the CPU.
_WARM_UP_STEPS = 200


def rate(work: Callable[[], int], seconds: float) -> float:
    return statistics.median(rates_of(work, seconds))


def rates_of(work: Callable[[], int], seconds: float) -> list[float]:
    """Several rounds of calling `work`, which returns how much it did."""
    rates = []
    for _ in range(_ROUNDS):
        done, started = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - started) < seconds / _ROUNDS or not done:
            done += work()
        rates.append(done / elapsed)
    return rates


def _warm(work: Callable[[], int], steps: int = _WARM_UP_STEPS) -> Callable[[], int]:
    for _ in range(steps):
        work()
    return work


def batch_work(
    game: str, num_envs: int = BATCH, threads: int = 1, **options: Any
) -> Callable[[], int]:
    games = kyuuri_env.batch(game, num_envs, 0, threads=threads, **options)
    step = games.reset()
    return _warm(lambda: len(games.step(games.sample(), out=step).seat))


def aec_work(env: Any) -> Callable[[], int]:
    """One game of any PettingZoo environment with masks, in the loop of PettingZoo's docs."""
    chooser = random.Random(0)
    env.reset(seed=0)

    def work() -> int:
        decisions = 0
        env.reset()
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(chooser.choice(seen["action_mask"].nonzero()[0]))
                decisions += 1
        return decisions

    return _warm(work, 1)


def vector_work(game: str, **options: Any) -> Callable[[], int]:
    """The learner's steps only, at random, against a pool of all the game's scripted players."""
    scripted = [name for name in kyuuri_agents.names(game) if name.startswith("scripted:")]
    env = kyuuri_env.vector_env(game, BATCH, scripted or None, autoreset_mode="SameStep", **options)
    rng = np.random.default_rng(0)
    env.reset(seed=0)
    return _warm(lambda: len(env.step(sample(env.action_masks(), rng))[0]), 30)


def self_play_work(game: str, **options: Any) -> Callable[[], int]:
    """Playing and learning, with the defaults of `kyuuri train`."""
    from kyuuri_training.device import hardware
    from kyuuri_training.ppo.acceleration import quickest_ppo
    from kyuuri_training.settings import make_config

    config = make_config(game, options, {})
    hardware.set_threads(config)
    learner = quickest_ppo(config, np.random.default_rng(0))
    return _warm(lambda: learner.improve(0.0)[0], 2)


MEASURES: dict[str, Callable[..., Callable[[], int]]] = {
    "batch": batch_work,
    "batch, 2 threads": lambda game, **options: batch_work(game, threads=2, **options),
    "aec": lambda game, **options: aec_work(kyuuri_env.env(game, **options)),
    "vector_env": vector_work,
    "self-play": self_play_work,
}
