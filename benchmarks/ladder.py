"""Counts and times the ladder of small games in docs/results.md: python benchmarks/ladder.py"""

import resource
import time

from kyuuri_agents import nash_conv

KYUURI = ("num_players", "hand_size", "ranks", "suits", "deals")
JANKEN = ("num_players", "yellows", "whites", "blacks", "hand_size", "max_turns")
RUNGS = [
    ("kyuuri", KYUURI, (2, 2, 3, 2, 1)),
    ("black_janken", JANKEN, (2, 1, 0, 1, 2, 1)),
    ("black_janken", JANKEN, (2, 1, 0, 1, 2, 2)),
    ("kyuuri", KYUURI, (2, 3, 4, 2, 1)),
    ("black_janken", JANKEN, (2, 1, 1, 1, 2, 2)),
    ("kyuuri", KYUURI, (2, 3, 5, 2, 1)),
    ("kyuuri", KYUURI, (3, 3, 3, 4, 1)),
    ("black_janken", JANKEN, (2, 1, 1, 1, 2, 3)),
    ("black_janken", JANKEN, (2, 1, 1, 1, 3, 3)),
    ("kyuuri", KYUURI, (2, 4, 6, 2, 1)),
    ("kyuuri", KYUURI, (2, 6, 13, 4, 1)),
    ("kyuuri", KYUURI, (4, 6, 13, 4, 1)),
    ("kyuuri", KYUURI, (4, 6, 13, 4, 0)),
    ("black_janken", JANKEN, (4, 3, 3, 2, 0, 200)),
]

for game, names, values in RUNGS:
    started = time.perf_counter()
    try:
        found = nash_conv(game, "random", **dict(zip(names, values, strict=True)))
        text = f"{found.histories:,} histories, {found.information_states:,} states, {found:.6f}"
    except ValueError as error:
        text = str(error).partition(", and the limit")[0]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(
        game, values, text, f"{time.perf_counter() - started:.1f} s, {peak} MiB so far", flush=True
    )
