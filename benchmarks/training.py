"""What training and a first evaluation take: `python benchmarks/training.py [PART ...]`.

It runs on two cores, and on Linux only.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

import psutil

import kyuuri_agents
import kyuuri_training
from kyuuri_env import GAMES
from kyuuri_scripts.speed import rate, self_play_work

ROUNDS, SECONDS = 3, 5.0
UPDATES = (80, 400, 800)


def one_minute(game):
    games = 2000 if game == "karuta" else 100_000
    for seed in (1, 2):
        with tempfile.TemporaryDirectory() as run:
            steps = kyuuri_training.train(game, run, minutes=1, seed=seed).steps
            result = kyuuri_agents.evaluate(game, run, "champion-0.1", games=games, seed=2026)
        print(f"{game}, seed {seed}: {steps:,} decisions, {result}", flush=True)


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
    for part in (one_minute, first_evaluation, busy_core, memory):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            for each in GAMES[:1] if part is memory else GAMES:
                part(each)
