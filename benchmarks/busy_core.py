"""Training's speed while another process keeps one of two cores busy, and its memory over time.

python benchmarks/busy_core.py (Linux only)
"""

import os
import statistics
import subprocess
import sys
import tempfile

import psutil

import kyuuri_training
from kyuuri_scripts.speed import rate, self_play_work

ROUNDS, SECONDS = 3, 5.0
UPDATES = (80, 400, 800)


def beside_a_busy_process(game):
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
    memory("kyuuri")
    for each in ("kyuuri", "black_janken", "karuta"):
        beside_a_busy_process(each)
