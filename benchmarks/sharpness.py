"""What the adjustment for luck and search gain: `python benchmarks/sharpness.py [PART ...]`."""

import sys
import tempfile

import numpy as np
from ground_truth import CASES

import kyuuri_agents
import kyuuri_training
from kyuuri_agents.evaluation.duplicate_deals import Method, play_duplicate_deals
from kyuuri_agents.loading import load_lineup
from kyuuri_env import GAMES
from kyuuri_env.core.contract.registry import get_game

SEED = 2026
PAIRS = [
    ("kyuuri", "owl", "dog"),
    ("kyuuri", "champion", "champion-0.1"),
    ("kyuuri", "champion", "scripted:dog"),
    ("black_janken", "champion", "champion-0.1"),
    ("black_janken", "champion", "scripted:hunter"),
]
SMALL_GAMES = [(each.game, each.options) for each in CASES.values() if each.game in GAMES]


def luck():
    for name, policy, against in PAIRS:
        game = get_game(name)
        lineup = load_lineup(game, {}, against, first=[policy])
        plain, adjusted = (
            play_duplicate_deals(lineup, 1000, Method(SEED, luck_adjusted=each))
            for each in (False, True)
        )
        ratio = plain.deal_means.var() / adjusted.deal_means.var()
        print(f"{name}, {policy} against {against}: {ratio:.1f} times less variance", flush=True)


def coverage():
    truth = kyuuri_agents.evaluate("kyuuri", "owl", "dog", games=200_000, seed=SEED).win_share
    results = [
        kyuuri_agents.evaluate("kyuuri", "owl", "dog", games=800, seed=seed, luck_adjusted=True)
        for seed in range(200)
    ]
    shares = [each.win_share for each in results]
    print(sum(each.low <= truth <= each.high for each in results), "of 200 cover", f"{truth:.4f};")
    print(f"their mean is {np.mean(shares):.4f} ± {1.96 * np.std(shares) / 200**0.5:.4f}")


def small_games():
    for game, options in SMALL_GAMES:
        with tempfile.TemporaryDirectory() as run:
            settings = {"steps": 400_000, "num_envs": 512, "seed": SEED, "threads": 1}
            kyuuri_training.train(game, run, options=options, nash_conv=True, **settings)
            for name in ("random", run):
                names = name, f"{name}+search"
                found = (kyuuri_agents.nash_conv(game, each, **options) for each in names)
                print(game, options["num_players"], name, *(f"{each:.4f}" for each in found))


if __name__ == "__main__":
    for part in (luck, coverage, small_games):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
