"""Measures what docs/results.md reports: `python benchmarks/coach.py [PART ...]`."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import kyuuri_agents
from kyuuri_agents.loading import load_lineup
from kyuuri_env.core.contract.chance import game_seeds
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.match import factory
from kyuuri_env.match.replay import Replay, write_replay
from kyuuri_env.match.runner import MatchRunner

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SEED, GAMES = 2026, ("kyuuri", "black_janken")
ANIMALS = ("frog", "catfish", "dog", "tiger", "owl", "elephant")
# The coach is told who the others are, except among strangers.
TABLES = {
    "weakest animals": ["frog", "catfish", "frog"],
    "mixed animals": ["dog", "tiger", "owl"],
    "strangers": ["strangers"] * 3,
    "champions": ["champion"] * 3,
}
# Few positions come from any one game, so that their results are nearly independent.
POSITIONS, CALIBRATION_GAMES, FEW_SAMPLES, FULL_BIN = 14_000, 8000, 50, 2000
RANKING_GAMES, RANKING_SAMPLES = 24, 60
PRINCIPLE_POSITIONS, PRINCIPLE_SAMPLES = 300, 100


def choices(game, names, games, part, rng):
    """Some of the first policy's: the view, the action, and the share that it went on to win."""
    playout = load_lineup(game, {}, names).playout(game_seeds(SEED, games), rng)
    found = []
    for rows, step, actions in playout.turns():
        chooses = (step.seat == 0) & (step.action_mask.sum(axis=1) > 1)
        own = np.flatnonzero(chooses & (rng.random(len(rows)) < part))
        found += zip(playout.batch.views(rows[own]), actions[own], rows[own], strict=True)
    return [(view, action, playout.shares[row, 0, 0]) for view, action, row in found]


def called_and_won(game, names):
    rng, table = np.random.default_rng(SEED), ["champion", *names]
    part = 1.1 * POSITIONS / CALIBRATION_GAMES / (len(choices(game, table, 400, 1, rng)) / 400)
    found = choices(game, table, CALIBRATION_GAMES, part, rng)
    views, actions, won = zip(
        *map(found.__getitem__, rng.permutation(len(found))[:POSITIONS]), strict=True
    )
    coach = kyuuri_agents.load("champion+search", game)
    known = None if "strangers" in names else [kyuuri_agents.load(each, game) for each in names]
    called = np.zeros(len(views))
    for index, values in coach.searched(views, [known] * len(views), FEW_SAMPLES, rng):
        called[index] = values.win_shares[actions[index]]
    return called, np.array(won)


def calibration():
    figure = Figure((12, 6.2), layout="constrained")
    rows = figure.subplots(2, len(TABLES), sharex=True, sharey=True)
    for row, game in zip(rows, map(get_game, GAMES), strict=True):
        for axes, (table, names) in zip(row, TABLES.items(), strict=True):
            called, won = called_and_won(game, names)
            axes.fill_between([0, 1], [-0.05, 0.95], [0.05, 1.05], color="0.88")
            bins = np.minimum(called * 10, 9).astype(int)
            for inside in (bins == each for each in np.unique(bins)):
                x, y, count = called[inside].mean(), won[inside].mean(), inside.sum()
                reach, is_full = 1.96 * won[inside].std() / count**0.5, bool(count >= FULL_BIN)
                axes.errorbar(x, y, reach, fmt="o", color="C0", mfc="C0" if is_full else "white")
                print(f"  called {x:.3f}, won {y:.3f} ± {reach:.3f}, in {count:,}")
            # Bins that are all full: the positions in the order of their calls, 2,000 at a time.
            ranked = np.array_split(np.argsort(called), len(called) // FULL_BIN)
            widest = max(abs((called - won)[each].mean()) for each in ranked)
            print(f"{game.id}, {table}: called {called.mean():.3f}, won {won.mean():.3f},", end=" ")
            print(f"widest gap {widest:.3f}", flush=True)
            axes.set(title=f"{game.title}: {table}", xlim=(0, 1), ylim=(0, 1))
    figure.supxlabel("chance called")
    figure.supylabel("share won")
    figure.savefig(IMAGES / "calibration.png", dpi=80)


def principles():
    """Among mixed animals, where a principle leaves a choice between keeping and breaking it."""
    for game in map(get_game, GAMES):
        rng, names = np.random.default_rng(SEED), TABLES["mixed animals"]
        views = [each for each, *_ in choices(game, ["champion", *names], 3000, 0.2, rng)]
        rng.shuffle(views)
        for principle in game.search.principles:
            met = [
                each
                for each in views
                if 0 < len(principle.kept_by(each)) < len(each["legal_actions"])
            ]
            rows = []
            for view in met[:PRINCIPLE_POSITIONS]:
                moves = kyuuri_agents.analyze(
                    view, samples=PRINCIPLE_SAMPLES, opponents=names
                ).moves
                kept = np.isin([each.action for each in moves], list(principle.kept_by(view)))
                chances, shares = np.transpose(
                    [(each.probability, each.win_share) for each in moves]
                )
                lead = shares[kept].max() - shares[~kept].max()
                rows.append((kept.mean(), chances[kept].sum(), kept[0], lead))
            by_chance, champion, search, lead = np.mean(rows, axis=0)
            print(f"| {principle.meaning} | {len(met) / len(views):.0%} | {by_chance:.0%}", end=" ")
            print(f"| {champion:.0%} | {search:.0%} | {lead:.3f} |", flush=True)


def replays(game_id, names, count):
    game, rng = get_game(game_id), np.random.default_rng(SEED)
    policies = [kyuuri_agents.load(name, game) for name in names]
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(SEED, SEED + count):
            players = {
                seat: factory.new_player(game, each, rng) for seat, each in enumerate(policies)
            }
            match = factory.new_match(game, game.options(num_players=len(names)), seed)
            MatchRunner(match, players, lambda *_: None).play_out()
            path = Path(folder, "replay.json")
            write_replay(path, Replay.of(match, names, players, "policies", None))
            yield path


def speed():
    """Run it with OMP_NUM_THREADS=1, on an idle machine. Unknown opponents take the longest."""
    for game, players in (("kyuuri", 4), ("kyuuri", 7), ("black_janken", 4), ("black_janken", 5)):
        moves, games = [], []
        for path in replays(game, ["dog", *["owl"] * (players - 1)], 7):
            times = [time.perf_counter()]
            kyuuri_agents.review(
                path,
                on_progress=lambda _, at=times: at.append(time.perf_counter()),
                opponents=[None] * (players - 1),
            )
            moves.append(np.diff(times[1:]))
            games.append(times[-1] - times[0])
        moves, games = np.concatenate(moves[1:]), games[1:]  # The first game loads the kernels.
        print(f"{game}, {players}: a move {np.median(moves):.2f} s, at most {moves.max():.2f};")
        print(f"  a game {np.median(games):.1f} s, at most {max(games):.1f}", flush=True)


def accuracy():
    champion = kyuuri_agents.load("champion", "kyuuri")
    for animal in ANIMALS:
        found = [
            kyuuri_agents.review(path, 0, champion, RANKING_SAMPLES).accuracy
            for path in replays("kyuuri", [animal, "owl", "owl", "owl"], RANKING_GAMES)
        ]
        reach = 1.96 * np.std(found, ddof=1) / len(found) ** 0.5
        print(f"{animal}: {np.mean(found):.1%} ± {100 * reach:.1f}", flush=True)


if __name__ == "__main__":
    for part in (calibration, principles, speed, accuracy):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
