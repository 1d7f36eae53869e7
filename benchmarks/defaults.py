"""Trains small games that bring no settings of their own, for the table in docs/results.md.

python benchmarks/defaults.py

Every run has one thread, and two go side by side.
"""

import dataclasses
import functools
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import kyuuri_training
from kyuuri_agents import nash_conv
from kyuuri_env import authoring
from kyuuri_env.core.contract.plugins import import_module
from kyuuri_env.core.contract.registry import get_game

ROOT = Path(__file__).parent.parent
SEEDS, STEPS = (1, 2, 3), 5_000_000
# Poker is measured in chips.
GAMES = {
    "kuhn": ("examples/kuhn_poker.py", "dense"),
    "leduc": ("examples/leduc_poker.py", "dense"),
    "goofspiel": ("benchmarks/goofspiel.py", "win"),
    "kuhn_for_three": ("benchmarks/kuhn_for_three.py", "dense"),
}


@functools.cache
def plain(name):
    import_module(str(ROOT / GAMES[name][0]))
    authoring.register(dataclasses.replace(get_game(name), name=f"plain_{name}", training={}))
    return f"plain_{name}"


def trained(name, seed):
    with tempfile.TemporaryDirectory() as folder:
        run = kyuuri_training.train(plain(name), folder, steps=STEPS, seed=seed, threads=1)
        return float(nash_conv(plain(name), folder, reward=GAMES[name][1])), run.seconds


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        jobs = {name: [pool.submit(trained, name, seed) for seed in SEEDS] for name in GAMES}
        for name, (_, reward) in GAMES.items():
            uniform = nash_conv(plain(name), "random", reward=reward)
            runs = ["{:.3f} in {:.0f} s".format(*each.result()) for each in jobs[name]]
            print(f"{name}: uniform {uniform:.4f}; trained {', '.join(runs)}", flush=True)
