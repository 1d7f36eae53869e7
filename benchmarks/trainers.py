"""Races this checkout's trainer against an earlier commit's, with default settings.

python benchmarks/trainers.py COMMIT FOLDER [PICTURE]

It takes about an hour. Runs that FOLDER already holds are measured, and not trained again.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from against_release import ROOT, extract
from matplotlib.figure import Figure

import kyuuri_agents
from kyuuri_training.run_folder import read_config, read_state

SEEDS = (1, 2, 3)
MINUTES = {
    "kyuuri": {"old": 5, "new": 1},
    "black_janken": {"old": 2, "new": 1},
    "karuta": {"old": 2, "new": 1},
}
GAMES = {"kyuuri": 200_000, "black_janken": 200_000, "karuta": 2000}
RIVAL = "champion-0.1"
COLOURS = {"old": "#757575", "new": "#2e7d32"}


def train(checkout, game, out, *flags):
    subprocess.run(
        [sys.executable, "-P", "-m", "kyuuri_scripts", "train", game, "--out", out, *flags],
        env={**os.environ, "PYTHONPATH": str(checkout / ".typing")},
        check=True,
        capture_output=True,
    )


def runs_of(folder, trainer, game):
    return {seed: Path(folder, trainer, f"{game}-{seed}") for seed in SEEDS}


def race(commit, folder):
    with tempfile.TemporaryDirectory() as scratch:
        checkouts = {"old": extract(commit, scratch), "new": ROOT}
        for game, budgets in MINUTES.items():
            for trainer, minutes in budgets.items():
                runs = runs_of(folder, trainer, game)
                missing = [seed for seed in SEEDS if not runs[seed].exists()]
                if missing:  # This fills the compile cache.
                    train(checkouts[trainer], game, Path(scratch, trainer, game), "--steps=1")
                for seed in missing:
                    budget = f"--minutes={minutes}", f"--seed={seed}"
                    train(checkouts[trainer], game, runs[seed], *budget)


def report(folder):
    print("| Game | Seed | Old: decisions | Win share | New: decisions | Win share | Difference |")
    for game, budgets in MINUTES.items():
        for seed in SEEDS:
            cells, shares = [], []
            for trainer in budgets:
                run = runs_of(folder, trainer, game)[seed]
                # Both on the table of the old run, which is the one that they trained for.
                options = read_config(runs_of(folder, "old", game)[seed]).options
                result = kyuuri_agents.evaluate(game, run, RIVAL, games=GAMES[game], **options)
                shares.append(result.win_share)
                cells.append(f"{read_state(run)[0].steps / 1e6:.1f} million")
                cells.append(f"{result.win_share:.3f} ± {(result.high - result.low) / 2:.3f}")
            row = " | ".join([game, str(seed), *cells, f"{shares[1] - shares[0]:+.3f}"])
            print(f"| {row} |", flush=True)


def draw(commit, folder, picture):
    figure = Figure((11, 3.4), layout="constrained")
    for axes, (game, budgets) in zip(figure.subplots(1, 3), MINUTES.items(), strict=True):
        ends = []
        for trainer in budgets:
            for seed, run in runs_of(folder, trainer, game).items():
                history = read_state(run)[0].history
                seconds, shares = (
                    [each[key] for each in history] for key in ("seconds", "win_share")
                )
                label = (
                    {"old": commit, "new": "this trainer"}[trainer] if seed == SEEDS[0] else None
                )
                axes.plot(seconds, shares, color=COLOURS[trainer], linewidth=1, label=label)
                ends.append(shares[-1])
        axes.set(title=f"{game} against {read_config(run).baseline}", xlabel="seconds")
        axes.set(ylabel="win share", ylim=(0.7 * min(ends), min(1.08 * max(ends), 1.01)))
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right")
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    race(*sys.argv[1:3])
    if sys.argv[3:]:
        draw(*sys.argv[1:])
    report(sys.argv[2])
