"""What docs/results.md says of real tables: `python benchmarks/real_tables.py [PART ...]`."""

import contextlib
import statistics
import subprocess
import sys
import time

from shipped import CARD_GAMES, SEED, share, table

from kyuuri_agents import compare, diagnose, evaluate, load

HEURISTICS = {"kyuuri": "scripted:elephant", "black_janken": "scripted:counter"}
POPULATIONS = ("crowd", "strangers")


def among_casual_players():
    table(
        ["Game", "Policy", *(f"`{each}`" for each in POPULATIONS)],
        (
            [game, f"`{name}`", *(share(game, name, each, 20_000) for each in POPULATIONS)]
            for game in CARD_GAMES
            for name in (HEURISTICS[game], "champion-0.1", "champion")
        ),
    )


def families():
    for game in CARD_GAMES:
        members = [each for name in POPULATIONS for each in load(name, game).members]
        for each in (load("random"), *members, load(HEURISTICS[game], game)):
            print(game, each.name, share(game, each, "random", 10_000), flush=True)


def diagnosis():
    for game, name in (
        *(("kyuuri", each) for each in ("scripted:dog", "scripted:elephant", "owl")),
        *(("black_janken", each) for each in ("scripted:counter", "champion-0.1")),
    ):
        started = time.perf_counter()
        said, seconds = diagnose(game, name, seed=SEED).total, time.perf_counter() - started
        _, played = compare(game, [name, "champion"], "champion", games=4000, seed=SEED)
        print(
            game,
            name,
            "{cost:.3f} ({low:.3f} to {high:.3f})".format(**said),
            "{difference:.3f} ({difference_low:.3f} to {difference_high:.3f})".format(**played),
            f"{seconds:.0f} s",
            flush=True,
        )


def seconds_of(game, threads, against="champion-0.2"):
    started = time.perf_counter()
    evaluate(game, "champion-0.2", against, threads=threads)
    return time.perf_counter() - started


@contextlib.contextmanager
def a_busy_core():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            yield
        finally:
            busy.kill()


def threads():
    for game in CARD_GAMES:
        seconds_of(game, None, "crowd")
        for machine in (contextlib.nullcontext, a_busy_core):
            with machine():
                rounds = [[seconds_of(game, count) for count in (1, 2)] for _ in range(3)]
            one, two = map(statistics.median, zip(*rounds, strict=True))
            print(f"{game}, {machine.__name__}: {one:.2f} s, {two:.2f} s, {one / two:.2f} x")
        print(game, *(f"{each} {seconds_of(game, 1, each):.2f} s" for each in POPULATIONS))


if __name__ == "__main__":
    for part in (among_casual_players, families, diagnosis, threads):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
