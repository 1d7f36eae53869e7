"""Measures Black Janken's champion for docs/results.md: `python benchmarks/adapting.py [PART ...]`.

Neither `strangers`, `scripted:counter`, `scripted:hunter` nor the baits had a part in its training.
"""

import collections
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from shipped import ANIMALS, SEED, share, table, text_of

from kyuuri_agents import evaluate, load
from kyuuri_agents.evaluation.style import measure_styles
from kyuuri_env.core.engine.cpu.sampling import sample
from kyuuri_env.games.black_janken import GAME

SERIES, FROZEN = 20, "champion-0.2"
# Casual players differ from series to series, which takes more games to average out.
OPPONENTS = {
    "strangers": 100_000,
    "scripted:counter": 40_000,
    "scripted:hunter": 40_000,
    FROZEN: 40_000,
}
MIXED_TABLES = (["strangers", "strangers", FROZEN], ["strangers", "scripted:counter", FROZEN])
ROCK, SCISSORS = 0, 1


def at_four():
    figure, rows = Figure((7, 4), layout="constrained"), []
    axes = figure.subplots()
    for name, games in OPPONENTS.items():
        series = evaluate(GAME, "champion", name, games=games, series=SERIES, seed=SEED)
        axes.plot(range(1, SERIES + 1), series.by_game, marker=".", label=name)
        single = (share(GAME, each, name, 40_000) for each in (FROZEN, "champion"))
        rows.append([f"`{name}`", *single, text_of(series)])
    table(["Against three of", f"`{FROZEN}`", "One game", f"A series of {SERIES}"], rows)
    axes.axhline(0.25, color="grey", linestyle="--", linewidth=1, label="fair share")
    axes.set(
        xlabel="game of the series", ylabel="the champion's win share", xticks=[1, 5, 10, 15, 20]
    )
    figure.legend(loc="outside right upper", title="against three of")
    figure.savefig(Path(__file__).parent.parent / "docs" / "images" / "series.png", dpi=100)


def other_tables():
    tables = [[name] * others for name in ("strangers", FROZEN) for others in (2, 4)]
    table(
        ["Against", f"`{FROZEN}`", "One game", f"A series of {SERIES}"],
        (
            [
                ", ".join(f"`{name}`" for name in lineup),
                *(share(GAME, each, lineup, 12_000) for each in (FROZEN, "champion")),
                share(GAME, "champion", lineup, 12_000, series=SERIES),
            ]
            for lineup in (*tables, *MIXED_TABLES)
        ),
    )


class Bait:
    """The frozen champion, which shows off a liking for rock, and then beats the answer to it."""

    needs_series = needs_episodes = True

    def __init__(self, name, has_switched):
        self.name, self._has_switched, self._network = name, has_switched, load(FROZEN, GAME)
        self._episodes = collections.defaultdict(set)

    def act(self, observation, action_mask, rng, series, episodes):
        for number, episode in zip(series.tolist(), episodes.tolist(), strict=True):
            self._episodes[number].add(episode)
        games = np.array([len(self._episodes[number]) for number in series.tolist()])
        cards = (3 * observation[:, GAME.observation["hand"]].sum(axis=1)).round()
        liked = np.where(self._has_switched(games, cards), SCISSORS, ROCK)
        chances = self._network.probabilities(observation, action_mask)
        is_liked = np.arange(9) % 3 == liked[:, None]
        chances[:, :9] += action_mask[:, :9] * is_liked
        return sample(chances / chances.sum(axis=1, keepdims=True), rng)


def baits():
    for bait in (
        Bait("switches after ten games", lambda games, cards: games > 10),
        Bait("switches for its last two cards", lambda games, cards: cards <= 2),
    ):
        found = (share(GAME, bait, each, 12_000, series=SERIES) for each in (FROZEN, "champion"))
        print(f"A bait that {bait.name}, against {FROZEN} and against champion:", *found, sep=" | ")


def ladder():
    styles = measure_styles(GAME, GAME.options(), [load(name, GAME) for name in ANIMALS], SEED)
    table(
        [
            "Network",
            "Against the row above",
            "Against `crowd`",
            *(f"`{name}`" for name in styles[0]),
        ],
        (
            [
                f"`{name}`",
                share(GAME, name, before, 10_000) if before else "",
                share(GAME, name, "crowd", 10_000),
                *(f"{value:.2f}" for value in style.values()),
            ]
            for name, before, style in zip(ANIMALS, (None, *ANIMALS), styles, strict=False)
        ),
    )


if __name__ == "__main__":
    for part in (at_four, other_tables, baits, ladder):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
