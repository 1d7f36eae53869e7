"""Our games beside the peers, on one core, and how they scale. `make bench` runs it (Linux only).

The contenders take turns, round after round, so that a busy neighbour slows them all alike.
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

import kyuuri_env
from kyuuri_env.games import GAMES, get_game
from kyuuri_training.speed import BATCH, aec_work, batch_work, rate

ROUNDS, SECONDS = 3, 1.0
PEERS = ("pgx_leduc", "openspiel_oh_hell", "pettingzoo_leduc")
LARGE = 10 * BATCH


def beside_the_peers(peers_python):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # The peers inherit it.
    ours = {f"{game} batch": batch_work(game) for game in GAMES}
    ours |= {f"{game} AEC": aec_work(kyuuri_env.env(game)) for game in GAMES}
    rates, about = defaultdict(list), {}
    for _ in range(ROUNDS):
        for name in PEERS:
            command = [peers_python, Path(__file__).with_name("peers.py"), name, str(SECONDS)]
            about[name] = json.loads(subprocess.check_output(command).splitlines()[-1])
            rates[name].append(about[name]["rate"])
        for name, work in ours.items():
            about[name] = {
                "library": "kyuuri",
                "floats": get_game(name.split()[0]).observation.size,
            }
            rates[name].append(rate(work, SECONDS))
    os.sched_setaffinity(0, cores)

    medians = {name: statistics.median(each) for name, each in rates.items()}
    for name, median in medians.items():
        peer = "pettingzoo_leduc" if name.endswith("AEC") else "pgx_leduc"
        ratio = "" if name in PEERS else f"{median / medians[peer]:.1f} x {peer}"
        floats, library = about[name]["floats"], about[name]["library"]
        print(f"{name:<20}{floats:>6} floats{median:>12,.0f}/s  {library} {ratio}")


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
            rounds = [[rate(work, SECONDS) for work in works] for _ in range(ROUNDS)]
            one, two = map(statistics.median, zip(*rounds, strict=True))
            print(
                f"{game:<13}{num_envs:>7,} games: {1e9 / one:6.0f} ns a decision,"
                f" {bytes_a_game(game, num_envs):7,.0f} bytes a game, two threads {two / one:.2f} x"
            )


def first_step():
    for game in GAMES:
        program = (
            f"import kyuuri_env; g = kyuuri_env.batch({game!r}, 64); g.reset(); g.step(g.sample())"
        )
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", program], check=True)
        print(f"{game:<13} starting Python and a first step: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    beside_the_peers(sys.argv[1])
    scaling()
    first_step()
