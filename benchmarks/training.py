"""What training and a first evaluation take: `python benchmarks/training.py [PART ...]`.

It runs on two cores, and on Linux only.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit

import numpy as np
import psutil
import torch
from torch.utils.flop_counter import FlopCounterMode

import kyuuri_agents
import kyuuri_training
from kyuuri_env import GAMES
from kyuuri_scripts.speed import rate, self_play_work
from kyuuri_training.ppo.ppo import SelfPlayPPO
from kyuuri_training.settings import make_config

ROUNDS, SECONDS = 3, 5.0
PEAK_SIZE = 2048
UPDATES = (80, 400, 800)


def one_minute(game):
    games = {"kyuuri": 30_000, "black_janken": 60_000, "karuta": 600}[game]
    for seed in (1, 2, 3):
        with tempfile.TemporaryDirectory() as run:
            steps = kyuuri_training.train(game, run, minutes=1, seed=seed).steps
            result = kyuuri_agents.evaluate(game, run, "champion-0.1", games=games, seed=2026)
        print(f"{game}, seed {seed}: {steps:,} decisions, {result}", flush=True)


def products(game):
    """Training's matrix products a second, beside one large product on the same cores."""
    config = make_config(game, {}, {})
    learner, square = (
        SelfPlayPPO(config, np.random.default_rng(0)),
        torch.rand(PEAK_SIZE, PEAK_SIZE),
    )
    with FlopCounterMode(display=False) as counter:
        decisions, _ = learner.improve(0.0)
    reached = rate(self_play_work(game), SECONDS) * counter.get_total_flops() / decisions
    peak = 2 * PEAK_SIZE**3 / min(timeit.repeat(lambda: square @ square, number=1, repeat=10))
    print(f"{game}: {reached / 1e9:.0f} of {peak / 1e9:.0f} GFLOP/s, {reached / peak:.0%}")


def first_evaluation(game):
    command = [sys.executable, "-m", "kyuuri_scripts", "evaluate", game, "champion", "--games=20"]
    with tempfile.TemporaryDirectory() as cache:
        for state in ("an empty", "a warm"):
            started, environment = time.perf_counter(), {**os.environ, "NUMBA_CACHE_DIR": cache}
            subprocess.run(command, env=environment, check=True, capture_output=True)
            print(f"{game}, on {state} cache: {time.perf_counter() - started:.1f} s", flush=True)


def busy_core(game):
    work, rounds = self_play_work(game), []
    for _ in range(ROUNDS):
        alone = rate(work, SECONDS)
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
            try:
                rounds.append((alone, rate(work, SECONDS)))
            finally:
                busy.kill()
    alone, beside = (statistics.median(each) for each in zip(*rounds, strict=True))
    print(f"{game}: {alone:,.0f}/s alone, {beside:,.0f}/s beside it: {beside / alone:.0%}")


def memory(game):
    def look(_config, progress):
        if progress.updates in UPDATES:
            size = psutil.Process().memory_info().rss / 2**20
            print(f"{game}: {size:,.0f} MiB after {progress.steps:,} decisions", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        kyuuri_training.train(game, folder, steps=UPDATES[-1] * 2048 * 32, on_update=look)


if __name__ == "__main__":
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    for part in (one_minute, products, first_evaluation, busy_core, memory):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            for each in GAMES[:1] if part is memory else GAMES:
                part(each)
