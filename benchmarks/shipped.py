"""Measures what docs/results.md reports: `python benchmarks/shipped.py [PART ...]`.

Seed 2026 was not used while the recipes were chosen.
"""

import itertools
import sys
import tempfile
from pathlib import Path

from kyuuri_agents import evaluate, load
from kyuuri_agents.evaluation.style import measure_styles
from kyuuri_agents.loading import baselines
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.games.karuta.options import QUICK_GAME
from kyuuri_training import train

SEED = 2026
CARD_GAMES = ("kyuuri", "black_janken")
DEEP = {"hidden": (288,) * 3, "critic_hidden": (288,) * 3, "learning_rate": 4e-3}
SELF_PLAY = [
    *((game, {"steps": 40_000_000}) for game in CARD_GAMES),
    ("black_janken", {"steps": 24_000_000, **DEEP}),
]
ANIMALS = ("frog", "catfish", "dog", "tiger", "owl", "elephant")
KARUTA_SIZES = {"8 cards": QUICK_GAME, "25 cards": {}}


def share(game, policy, against, games, **options):
    return text_of(evaluate(game, policy, against, games=games, seed=SEED, **options))


def text_of(result):
    reach = max(result.high - result.win_share, result.win_share - result.low)
    truncated = f", {result.truncated / result.games:.2%} truncated" if result.truncated else ""
    return f"{result.win_share:.3f} ± {reach:.3f}{truncated}"


def table(headings, rows):
    for row in itertools.chain([headings, ["---"] * len(headings)], rows):
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def champion(game, opponents, games, more=None):
    """`more` has the games for table sizes that need more than `games`."""
    counts = get_game(game).options.offered_players()
    sizes = dict.fromkeys(counts, games) | (more or {})
    table(
        ["Against", *(f"{count} players (fair {1 / count:.3f})" for count in counts)],
        (
            [
                f"`{name}`",
                *(share(game, "champion", name, sizes[each], num_players=each) for each in counts),
            ]
            for name in opponents
        ),
    )


def against_first_release():
    for game in CARD_GAMES:
        champion(game, ["champion-0.1"], 30_000, more={4: 200_000, 6: 120_000, 7: 140_000})
        print("The other way round:", share(game, "champion-0.1", "champion", 30_000))


def self_play():
    """Networks from plain self-play, which no champion has met."""
    for game, settings in SELF_PLAY:
        with tempfile.TemporaryDirectory() as run:
            train(game, run, seed=SEED, threads=1, eval_every=10_000, **settings)
            network = load(Path(run, "latest.safetensors"))
        for name in ("champion-0.2", "champion-0.1"):
            print(game, settings, name, share(game, name, network, 60_000), flush=True)
            print("The other way round:", share(game, network, name, 60_000), flush=True)


def kyuuri():
    champion("kyuuri", baselines(get_game("kyuuri"))[1:], 10_000)


def animals():
    game = get_game("kyuuri")
    styles = measure_styles(game, game.options(), [load(name, "kyuuri") for name in ANIMALS], SEED)
    table(
        [
            "Animal",
            "Against the one before",
            "Against its namesake",
            *(f"`{name}`" for name in styles[0]),
        ],
        (
            [
                f"`{name}`",
                share("kyuuri", name, before, 10_000) if before else "",
                share("kyuuri", name, f"scripted:{name}", 10_000),
                *(f"{value:.2f}" for value in style.values()),
            ]
            for name, before, style in zip(ANIMALS, (None, *ANIMALS), styles, strict=False)
        ),
    )


def karuta():
    pairings = [("normal", "easy"), ("hard", "normal")]
    pairings += [
        ("easy", "scripted:safe@novice"),
        ("normal", "scripted:safe@club"),
        ("hard", "scripted:safe@expert"),
    ]
    others = baselines(get_game("karuta-v1"))[1:]
    pairings += [("champion", name) for name in others]
    print("champion against champion-0.1:", share("karuta-v1", "champion", "champion-0.1", 4000))
    table(
        ["Policy", "Against", *KARUTA_SIZES],
        (
            [
                f"`{one}`",
                f"`{other}`",
                *(share("karuta-v1", one, other, 500, **size) for size in KARUTA_SIZES.values()),
            ]
            for one, other in pairings
        ),
    )


if __name__ == "__main__":
    parts = (against_first_release, self_play, kyuuri, animals, karuta)
    for part in parts:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"# {part.__name__}")
            part()
