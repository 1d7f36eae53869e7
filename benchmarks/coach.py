"""Measures what docs/results.md reports: `python benchmarks/coach.py [PART ...]`."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import kyuuri_agents
import kyuuri_env
from kyuuri_agents.search.imagining import ByProbabilities
from kyuuri_agents.search.move_values import move_values
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.cpu.sampling import sample
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_env.core.seats.asking import as_played, probabilities_in
from kyuuri_env.match import factory
from kyuuri_env.match.replay import Replay, write_replay
from kyuuri_env.match.runner import MatchRunner

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SEED, GAMES = 2026, ("kyuuri", "black_janken")
ANIMALS = ("frog", "catfish", "dog", "tiger", "owl", "elephant")
# Few positions come from any one game, so that their results are nearly independent.
CALIBRATION_GAMES, PART_ANALYZED, FEW_SAMPLES = 16_000, {"kyuuri": 0.02, "black_janken": 0.05}, 32
FULL_BIN, EARLY = 2000, 20
RANKING_GAMES, RANKING_SAMPLES = 80, 100


def called_and_won(game):
    """For some of the champion's decisions: the chance called, the result, and their number."""
    champion, rng = kyuuri_agents.load("champion", game), np.random.default_rng(SEED)
    games, options = kyuuri_env.batch(game.id, CALIBRATION_GAMES, seed=SEED), game.options()
    games.reset()
    worlds, rows = Worlds.of(game, games.records()), np.arange(CALIBRATION_GAMES)
    made, views, picked = np.zeros((len(rows), options.num_players), int), [], []
    while not worlds.over.all():
        chances = as_played(champion, probabilities_in(worlds, champion, ~worlds.over))
        actions, seats = np.full(len(rows), NOBODY), worlds.to_act
        actions[~worlds.over] = sample(chances[~worlds.over], rng)
        chooses = ~worlds.over & (worlds.masks.sum(axis=1) > 1)
        for row in rows[chooses & (rng.random(len(rows)) < PART_ANALYZED[game.id])]:
            views.append(game.view(worlds.states[row], int(seats[row]), options, worlds.masks[row]))
            picked.append((row, seats[row], actions[row], made[row, seats[row]]))
        made[rows[chooses], seats[chooses]] += 1
        worlds.play(actions)
    rows, seats, actions, numbers = np.transpose(picked)
    found = dict(move_values(ByProbabilities(champion, game), views, FEW_SAMPLES, rng))
    values = [found[index] for index in range(len(views))]
    called = np.array([each.win_shares[move] for each, move in zip(values, actions, strict=True)])
    return called, worlds.states["shares"][rows, seats], numbers


def calibration():
    figure = Figure((9, 4.4), layout="constrained")
    for axes, game in zip(figure.subplots(1, 2), map(get_game, GAMES), strict=True):
        called, won, numbers = called_and_won(game)
        axes.fill_between([0, 1], [-0.03, 0.97], [0.03, 1.03], color="0.88", label="within 0.03")
        bins, widest = np.minimum(called * 10, 9).astype(int), 0
        for inside in (bins == each for each in np.unique(bins)):
            x, y, count = called[inside].mean(), won[inside].mean(), inside.sum()
            reach, is_full = 1.96 * won[inside].std() / count**0.5, count >= FULL_BIN
            axes.errorbar(x, y, reach, fmt="o", color="C0", mfc="C0" if is_full else "white")
            axes.annotate(f"{count:,}", (x, y), (7, -11), textcoords="offset points", size=8)
            widest = max(widest, abs(x - y) * is_full)
            print(f"  called {x:.3f}, won {y:.3f} ± {reach:.3f}, in {count:,}")
        early = numbers < EARLY
        explained = 1 - np.mean((won - called)[early] ** 2) / won[early].var()
        print(f"{game.id}: {len(won):,} positions, widest gap {widest:.3f};", end=" ")
        print(f"{explained:.1%} explained in the {early.sum():,} early ones", flush=True)
        axes.set(title=game.title, xlabel="chance called", ylabel="share won", xlim=(0, 1.08))
        axes.legend()
    figure.savefig(IMAGES / "calibration.png", dpi=90)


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
    """Run it with OMP_NUM_THREADS=1, on an idle machine."""
    for game, players in (("kyuuri", 4), ("kyuuri", 7), ("black_janken", 4), ("black_janken", 5)):
        champion, moves, games = kyuuri_agents.load("champion", game), [], []
        for path in replays(game, ["champion"] * players, 7):
            times = [time.perf_counter()]
            kyuuri_agents.review(
                path, 0, champion, on_progress=lambda _, at=times: at.append(time.perf_counter())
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
    for part in (calibration, speed, accuracy):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
