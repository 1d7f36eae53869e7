"""Our games beside the peers, on one core, and how they scale. `make bench` runs it (Linux only).

The contenders take turns, round after round, and each gets its median and its best round: on a
shared machine a busy neighbour can halve any of them for seconds at a time.
"""

import json
import os
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections import defaultdict
from pathlib import Path

import numpy as np

import kyuuri_agents
import kyuuri_env
from kyuuri_env.core.contract.plugins import import_module
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.games import GAMES
from kyuuri_scripts.speed import BATCH, aec_work, batch_work, rates_of

ROUNDS, SECONDS = 3, 1.0
PEERS = ("pgx_leduc", "envpool_leduc", "openspiel_oh_hell", "pettingzoo_leduc")
SUMMARIES = (statistics.median, max)
LARGE = 10 * BATCH


def beside_the_peers(peers_python):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # The peers inherit it.
    import_module(str(Path(__file__).parents[1] / "examples" / "leduc_poker.py"))
    ours = {f"{game} batch": batch_work(game) for game in ("leduc", *GAMES)}
    ours |= {f"{game} AEC": aec_work(kyuuri_env.env(game)) for game in GAMES}
    rates, about = defaultdict(list), {}
    for _ in range(ROUNDS):
        for name in PEERS:
            command = [peers_python, Path(__file__).with_name("peers.py"), name, str(SECONDS)]
            about[name] = json.loads(subprocess.check_output(command).splitlines()[-1])
            rates[name].extend(about[name]["rates"])
        for name, work in ours.items():
            about[name] = {
                "library": "kyuuri",
                "floats": get_game(name.split()[0]).observation.size,
            }
            rates[name].extend(rates_of(work, SECONDS))
    os.sched_setaffinity(0, cores)

    for name, rounds in rates.items():
        peer = rates["pettingzoo_leduc" if name.endswith("AEC") else "pgx_leduc"]
        figures = [f"{of(rounds):>12,.0f}/s ({of(rounds) / of(peer):.2f} x)" for of in SUMMARIES]
        print(f"{name:<20}{about[name]['floats']:>6} floats", *figures, about[name]["library"])


def bytes_a_game(game, num_envs):
    tracemalloc.start()
    games = kyuuri_env.batch(game, num_envs, 0)
    step = games.reset()
    games.step(games.sample(), out=step)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / num_envs


def scaling():
    for game in GAMES:
        for num_envs in (BATCH, LARGE):
            works = [batch_work(game, num_envs, threads) for threads in (1, 2)]
            one, two = [], []
            for _ in range(ROUNDS):
                one += rates_of(works[0], SECONDS)
                two += rates_of(works[1], SECONDS)
            figures = [
                f"{1e9 / of(one):.0f} ns, two threads {of(two) / of(one):.2f} x;"
                for of in SUMMARIES
            ]
            print(
                f"{game:<13}{num_envs:>7,} games:",
                *figures,
                f"{bytes_a_game(game, num_envs):,.0f} bytes",
            )


def karuta_matches():
    games, ended = kyuuri_env.batch("karuta", 64, 0), 0
    policy, step, rng = (
        kyuuri_agents.load("scripted:safe", "karuta"),
        games.reset(),
        np.random.default_rng(0),
    )
    for _ in range(30_000):
        step = games.step(policy.act(step.observation, step.action_mask, rng), out=step)
        ended += step.done.sum()
    # The games still under way are half played on average.
    print(f"karuta: about {64 * 30_000 / (ended + 32):,.0f} decisions in a match of scripted:safe")


def first_step():
    for game in GAMES:
        program = (
            f"import kyuuri_env; g = kyuuri_env.batch({game!r}, 64); g.reset(); g.step(g.sample())"
        )
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", program], check=True)
        print(f"{game:<13} starting Python and a first step: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    print("The median round, then the best. Ratios are to pgx, or for AEC to PettingZoo.")
    beside_the_peers(sys.argv[1])
    scaling()
    karuta_matches()
    first_step()
