"""Holds the trainer and the exploiter to exact answers, for the tables in docs/results.md.

python benchmarks/ground_truth.py FOLDER

Every run has one thread, and two go side by side. Results that FOLDER already has are kept.
"""

import json
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyspiel
from matplotlib.figure import Figure

import kyuuri_agents
import kyuuri_env.openspiel  # noqa: F401 (it registers the games)
import kyuuri_training
from kyuuri_agents import nash_conv
from kyuuri_agents.evaluation.exact.exploitability import tree_of, values_and_best
from kyuuri_env.core.contract.plugins import import_module
from kyuuri_env.core.contract.registry import get_game
from kyuuri_training.exploiter.attempts import response_and_gain

ROOT = Path(__file__).parent.parent
import_module(str(ROOT / "examples" / "kuhn_poker.py"))
import_module(str(ROOT / "examples" / "leduc_poker.py"))


class Case(NamedTuple):
    game: str
    options: dict
    seconds: float  # of training
    exploited: str  # besides the run's own checkpoint
    settings: dict


SEEDS = (1, 2, 3)
SOLVER_SECONDS = 5
EXPLOITER_STEPS = 1_500_000
FOR_SMALL_JANKEN = {
    "hidden": (64, 64),
    "critic_hidden": (64, 64),
    "num_envs": 1024,
    "rollout_steps": 8,
    "sample_share": 0.5,
    "muon": 0,
    "learning_rate": 7e-3,
    "magnet": 0.3,
    "gae_lambda": 0.8,
    "final_entropy": 0.0,
    "barrier": 0.002,
    "averaging": 20,
    "eval_every": 25,
}
FOR_KUHN = {
    "critic_hidden": (32,),
    "sample_share": 0.5,
    "learning_rate": 0.01,
    "gae_lambda": 1.0,
    "averaging": 15,
    "barrier": 0.002,
    "entropy": 0.0,
    "final_entropy": 0.0,
    "eval_every": 25,
}
ONE_DEAL = {"hand_size": 3, "deals": 1, "reward": "win"}
JANKEN = {"num_players": 2, "yellows": 1, "whites": 1, "blacks": 1, "hand_size": 2, "max_turns": 2}
CASES = {
    "Kuhn": Case("kuhn", {}, 40, "random", FOR_KUHN),
    "Leduc": Case("leduc", {}, 120, "random", {"anneal": False, "eval_every": 50}),
    "Kyuuri for two": Case(
        "kyuuri",
        {"num_players": 2, "ranks": 5, "suits": 2, **ONE_DEAL},
        20,
        "scripted:dog",
        {"eval_every": 3},
    ),
    "Kyuuri for three": Case(
        "kyuuri",
        {"num_players": 3, "ranks": 3, "suits": 4, **ONE_DEAL},
        20,
        "scripted:dog",
        {"eval_every": 3},
    ),
    "Black Janken": Case("black_janken", JANKEN, 40, "scripted:counter", FOR_SMALL_JANKEN),
}


def in_chips(case):
    return {**case.options, "reward": "dense"} if case.game in ("kuhn", "leduc") else case.options


def trained(name, seed, folder):
    """In poker it learns from wins, which are chips rescaled."""
    case, run = CASES[name], folder / f"{name} {seed}"
    settings = {"minutes": case.seconds / 60, "seed": seed, "threads": 1, "eval_games": 100}
    history = kyuuri_training.train(
        case.game, run, options=case.options, nash_conv=True, **settings, **case.settings
    ).history
    scale = nash_conv(case.game, "random", **in_chips(case)) / nash_conv(
        case.game, "random", **case.options
    )
    return [[point["seconds"], scale * point["nash_conv"]] for point in history]


def solved(name, folder):
    """OpenSpiel's solvers in C++, on a tree that is cached beforehand, off the clock."""
    case = CASES[name]
    game = pyspiel.load_game(f"python_{case.game}", in_chips(case))
    cached = pyspiel.load_game(f"cached_tree(game={game})")
    tree = tree_of(get_game(case.game), game.root.options)
    states, masks = _states_of(game, tree), tree.sets.masks(np.arange(len(tree.sets)))

    def curve(solver, iterate):
        points, spent = [], 0.0
        for until in np.geomspace(SOLVER_SECONDS / 300, SOLVER_SECONDS, 8):
            while spent < until:
                started = time.perf_counter()
                iterate()
                spent += time.perf_counter() - started
            policy = solver.average_policy()
            chances = [policy.action_probabilities(each) for each in states]
            behaviour = [
                each[a]
                for each, mask in zip(chances, masks, strict=True)
                for a in mask.nonzero()[0]
            ]
            values, best = values_and_best(tree, np.array([1.0, *behaviour]))
            points.append([spent, sum(best) - sum(values)])
        return points

    cfr = pyspiel.CFRSolver(cached)
    sampling = [pyspiel.ExternalSamplingMCCFRSolver(cached, seed) for seed in SEEDS]
    return {
        "CFR": [curve(cfr, cfr.evaluate_and_update_policy)],
        "MCCFR": [curve(each, each.run_iteration) for each in sampling],
    }


def _states_of(game, tree):
    """An OpenSpiel state for each information set, made once for all points of a curve."""
    sets, form = np.arange(len(tree.sets)), tree.sets.game.form
    found = zip(tree.sets.records(sets), tree.sets.recalled_views(sets), strict=True)
    return [game.state_after([int(step) for step in form.history(*each)]) for each in found]


def exploited(name, seed, folder):
    """For two targets: the true gain, and the exact gain of the response that was trained."""
    case, found = CASES[name], []
    seats = range(get_game(case.game).options.parse(case.options).num_players)
    options = {key: value for key, value in case.options.items() if key != "reward"}
    for target in (case.exploited, folder / f"{name} {seed}" / "best.safetensors"):
        target = kyuuri_agents.load(target, case.game)
        settings = {"steps": EXPLOITER_STEPS, "seed": seed, "threads": 1}
        response, _ = response_and_gain(
            get_game(case.game), target, options, 40_000, None, settings
        )
        lineups = [[response if each == seat else target for each in seats] for seat in seats]
        gain = sum(nash_conv(case.game, lineups[seat], **options).values[seat] for seat in seats)
        found.append([nash_conv(case.game, target, **options), gain])
    return found


def kept(job):
    measure, *arguments, folder = job
    path = folder / f"{measure.__name__} {' '.join(map(str, arguments))}.json"
    if not path.exists():
        path.write_text(json.dumps(measure(*arguments, folder)))
    return json.loads(path.read_text())


def target_of(case):
    return 0.02 if case.game == "kuhn" else nash_conv(case.game, "random", **in_chips(case)) / 20


def report(folder):
    figure = Figure((12, 6.4), layout="constrained")
    *panels, spare = figure.subplots(2, 3).flat
    for axes, (name, case) in zip(panels, CASES.items(), strict=True):
        runs = [kept((trained, name, seed, folder)) for seed in SEEDS]
        curves = {"our trainer": [run[1:] for run in runs], **kept((solved, name, folder))}
        for (label, lines), colour in zip(curves.items(), ("C2", "C0", "C1"), strict=True):
            for line in lines:
                axes.loglog(
                    *np.maximum(line, 1e-5).T, colour, label=label if line is lines[0] else None
                )
        axes.axhline(target_of(case), color="grey", linestyle="--", label="the trainer's target")
        axes.set(title=name, xlabel="seconds on one core", ylabel="NashConv")
        print(f"{name}: target {target_of(case):.4f}")
        for label, lines in curves.items():
            print(f"  {label}, last:", *(f"{line[-1][1]:.4f}" for line in lines))
        print("  our trainer, best:", *(f"{min(value for _, value in run):.4f}" for run in runs))
        shares = np.array([kept((exploited, name, seed, folder)) for seed in SEEDS])
        for label, pairs in zip((case.exploited, "the run"), shares.swapaxes(0, 1), strict=True):
            print(
                f"  exploiter on {label}:", *(f"{gain:.4f} of {true:.4f}" for true, gain in pairs)
            )
    spare.legend(*panels[0].get_legend_handles_labels(), loc="center")
    spare.axis("off")
    figure.savefig(ROOT / "docs" / "images" / "nash_conv.png", dpi=90)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    runs = [(name, seed, folder) for name in CASES for seed in SEEDS]
    first = [*((solved, name, folder) for name in CASES), *((trained, *each) for each in runs)]
    with ProcessPoolExecutor(2) as pool:
        for jobs in (first, [(exploited, *each) for each in runs]):
            list(pool.map(kept, jobs))
    report(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
