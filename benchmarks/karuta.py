"""Measures what docs/results.md reports: `python benchmarks/karuta.py [PART ...]`."""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from kyuuri_agents import evaluate, load
from kyuuri_agents.evaluation.duplicate_deals import Method, play_duplicate_deals
from kyuuri_agents.evaluation.interval import share_interval
from kyuuri_agents.loading import load_lineup
from kyuuri_agents.scripted.karuta import SAFE_THRESHOLD, player
from kyuuri_env.games.karuta import GAME, GAME_V0
from kyuuri_env.games.karuta.body import SWEEP, TOUCH
from kyuuri_env.games.karuta.options import QUICK_GAME
from kyuuri_env.games.karuta.timed_bodies import SLOWEST_MS, body_at, body_taking
from kyuuri_env.match.factory import new_match, new_player
from kyuuri_env.match.karuta.adaptive import lead_of, next_opponent_ms
from kyuuri_env.match.runner import MatchRunner

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "karuta-commit.png"
SAFE = "scripted:safe"


def committing_at(threshold, verb=SWEEP):
    return player(f"{threshold}", threshold, threshold, verb=verb)


def tune():
    """A round robin of thresholds in the club body. The best mean is `safe`'s."""
    entries = [committing_at(each) for each in (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)]
    for cards in (8, 25):
        shares = np.full((len(entries), len(entries)), 0.5)
        for row, column in zip(*np.triu_indices(len(entries), 1), strict=True):
            result = evaluate(
                "karuta-v0",
                entries[row],
                entries[column],
                games=8000 // cards,
                seed=1,
                cards_per_side=cards,
            )
            shares[row, column], shares[column, row] = result.win_share, 1 - result.win_share
        for entry, row in zip(entries, shares, strict=True):
            print(f"{cards} cards, threshold {entry.name}: mean {row.mean():.3f}", row.round(2))
    touching = evaluate("karuta-v0", committing_at(SAFE_THRESHOLD, TOUCH), SAFE, games=1000, seed=1)
    print(f"touching in place of sweeping: {touching.win_share:.3f}")


def commit():
    """Takes, fouls and wins against `safe`, by how sure a player waits to be."""
    thresholds = [0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 0.995]
    results = [evaluate("karuta-v0", committing_at(each), SAFE, games=1000) for each in thresholds]
    figure = Figure((9, 3.6), layout="constrained")
    counts, wins = figure.subplots(1, 2)
    for name, style in (("takes", "o-"), ("fouls", "s--")):
        counts.plot(thresholds, [each.figures[name] for each in results], style, label=name)
    counts.set(ylabel="in a 25-card match", title="Early strikes foul, late ones lose the card")
    counts.set_ylim(bottom=0)
    counts.legend()
    wins.plot(thresholds, [each.win_share for each in results], "o-", color="#2e7d32")
    bounds = np.array([(each.low, each.high) for each in results]).T
    wins.fill_between(thresholds, *bounds, color="#2e7d32", alpha=0.2)
    wins.set(ylabel="win share", title=f"Against {SAFE} (threshold {SAFE_THRESHOLD})")
    for axes in (counts, wins):
        axes.set_xlabel("chance at which the player strikes (left is earlier)")
        axes.grid(alpha=0.3)
    figure.savefig(PICTURE, dpi=100)
    for threshold, result in zip(thresholds, results, strict=True):
        print(threshold, f"{result.win_share:.3f}", result.figures)


def seats():
    """Equal players, with a different deal in each match, counted by seat."""
    safe = committing_at(SAFE_THRESHOLD)
    outcomes = play_duplicate_deals(load_lineup(GAME_V0, {}, safe), 10_000, Method())
    first_seat = outcomes.shares[:, 0, 0]
    print(f"seat 0 wins {first_seat.mean():.4f} of 10,000", share_interval(first_seat))


def bodies():
    for body in GAME_V0.bodies.names:
        print(body, evaluate("karuta-v0", SAFE, SAFE, games=1000, bodies=body).figures)


def memorization():
    for seconds in (0, 30, 120, 900):
        print(
            seconds, evaluate("karuta-v0", SAFE, SAFE, games=1000, memorize_seconds=seconds).figures
        )


def figures_of(policy, rival, games, **options):
    return evaluate("karuta-v1", policy, rival, games=games, seed=2026, **options).figures


def ladder():
    """The table in games/karuta/timed_bodies.py. It must be made again for a new champion."""
    for height in (0.5, 0.75, 1, 1.3, 1.6, 2, 2.5, 3, 3.5, 4, 4.5, 5):
        bodies = [body_at(height), body_taking(SLOWEST_MS)]
        games = 1600 if height < 2 else 300  # The same error is a larger part of a short time.
        result = evaluate(
            "karuta-v1", "champion", "champion", games=games, bodies=bodies, **QUICK_GAME
        )
        print(f"{height}: {result.figures['take_ms']:.0f},", flush=True)


def dial():
    """What `champion@Nms` does against the slowest rival, and against its equal."""
    for ms in (200, 350, 700, 1500, 3000, 5000):
        name = f"champion@{ms}ms"
        slow = figures_of(
            name, f"champion@{SLOWEST_MS}ms", 1000 if ms < 1000 else 300, **QUICK_GAME
        )
        equal, full = figures_of(name, name, 300, **QUICK_GAME), figures_of(name, name, 100)
        times = (f"{each['take_ms']:,.0f}" for each in (slow, equal, full))
        print(f"| {ms:,} |", " | ".join(times), f"| {full['fouls']:.1f} |", flush=True)


def adaptive():
    """Simulated players of known speeds, who begin against the window's first opponent."""

    def lead(own_ms, ms, seed):
        names, rng = (f"champion@{each}ms" for each in (own_ms, ms)), np.random.default_rng(seed)
        policies = [load(name, GAME) for name in names]
        match = new_match(GAME, GAME.options.for_lineup(QUICK_GAME, policies), seed)
        players = {seat: new_player(GAME, each, rng) for seat, each in enumerate(policies)}
        MatchRunner(match, players).play_out()
        return lead_of(match.view(0))

    for own_ms in (300, 700, 1500, 4000):
        met, settled = [], []
        for player_number in range(4):
            ms, leads = 3000, []
            for number in range(15):
                met += [ms] * (number >= 5)
                leads.append(lead(own_ms, ms, 100 * player_number + number))
                ms = next_opponent_ms(ms, leads, 8)
            settled += leads[5:]
        cards, won = 8 * np.abs(settled).mean(), np.mean(np.array(settled) > 0)
        print(f"| {own_ms:,} | {np.median(met):,.0f} | {won:.0%} | {cards:.1f} |", flush=True)
    equals = [lead(700, 700, seed) for seed in range(60)]
    print(f"Between two of 700 ms, the mean lead is {8 * np.abs(equals).mean():.1f}")


if __name__ == "__main__":
    every = tune, commit, seats, bodies, memorization, ladder, dial, adaptive
    parts = {part.__name__: part for part in every}
    for name in sys.argv[1:] or parts:
        print(f"# {name}")
        parts[name]()
