"""Measures the window on a display: `python benchmarks/window.py`, or under `xvfb-run`.

A frame is the reading of input and messages, the drawing, and the flip.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pygame

import kyuuri_agents
from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.window import launch
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.settings import SPEEDS
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.match import factory, stream
from kyuuri_env.match.karuta.format import KarutaFormat
from kyuuri_env.match.karuta.reading import SyntheticReading
from kyuuri_env.match.runner import MatchRunner
from kyuuri_env.render.kyuuri import table
from kyuuri_scripts.arguments import load_policy

REPLAYS = Path(__file__).parents[1] / "tests" / "fixtures" / "replays_v1"
SECONDS, THINKING_MS = 25, 1500
FIRST_FRAME = """
import sys, pygame
class Shown(pygame.Window):
    def flip(self):
        super().flip()
        print("shown", flush=True)
        sys.exit()
pygame.Window = Shown
from kyuuri_scripts.main import main
main(["play", "kyuuri", "--against", "owl"])
"""
TABLES = {
    "Kyuuri, 7 players, search:20000": Setup("kyuuri", ["search:20000", "elephant"] * 3),
    "Black Janken, 5 players, search:20000": Setup(
        "black_janken", ["search:20000", "champion"] * 2
    ),
    "Karuta, 25 cards, hard": Setup(
        "karuta",
        ["hard"],
        {"cards_per_side": 25},
        match_format=KarutaFormat(SyntheticReading(cadence="short")),
    ),
}


def start_up():
    seconds = []
    for _ in range(5):
        started = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-c", FIRST_FRAME], stdout=subprocess.PIPE
        ) as window:
            while b"shown" not in window.stdout.readline():
                pass
            seconds.append(time.perf_counter() - started)
    print(f"First frame: median {np.median(seconds):.2f} s, longest {max(seconds):.2f} s")


def at_table(setup):
    return lambda: launch.play(load_policy, get_game(setup.game_id), setup.options, setup)


def in_review(game):
    return lambda: launch.review(load_policy, REPLAYS / f"{game}.json")


def frames(title, open_window, keys):
    """From the first frame on, so the time in which the policies load is included."""
    pump, plain, times = App.pump, pygame.Window, []
    began = pumped = pressed = time.perf_counter()

    def timed_pump(app):
        nonlocal pumped, pressed
        pumped = time.perf_counter()
        if pumped > began + SECONDS:
            pygame.event.post(pygame.Event(pygame.QUIT))
        elif pumped > pressed + 0.5 and not app.scene.dialog:
            pressed = pumped
            pygame.event.post(pygame.Event(pygame.KEYDOWN, key=next(keys), mod=0))
        pump(app)

    class Timed(plain):
        def flip(self):
            super().flip()
            times.append(1000 * (time.perf_counter() - pumped))

    App.pump, pygame.Window = timed_pump, Timed
    open_window()
    App.pump, pygame.Window = pump, plain
    middle, high = np.percentile(times, [50, 99])
    late = sum(each > 16 for each in times)
    print(f"{title}: median {middle:.1f} ms, 99% {high:.1f}, longest {max(times):.1f};", end=" ")
    print(f"{late} of {len(times)} over 16 ms")


def game_lengths():
    """The animations of whole games between owls, with time for one seat to think."""
    game, owl, rng = (
        get_game("kyuuri"),
        kyuuri_agents.load("owl", "kyuuri"),
        np.random.default_rng(0),
    )
    for players in (3, 4, 7):
        moving, thinking, views = [], [], []
        for seed in range(20):
            match, views[:] = (
                factory.new_match(game, game.options(num_players=players), seed),
                [None],
            )

            def tell(seat, message, views=views):
                views.append(stream.merged(views[-1], message["changes"]))

            runner = MatchRunner(
                match, {seat: factory.new_player(game, owl, rng) for seat in match.seats}, tell
            )
            runner.follow(0)
            runner.play_out()
            moving.append(
                sum(
                    animation.ms
                    for each in map(table.animations, views, views[1:])
                    for animation in each
                )
            )
            thinking.append(THINKING_MS * sum(bool(view["legal_actions"]) for view in views[1:]))
        minutes = {
            name: (np.mean(moving) * part + np.mean(thinking)) / 60_000
            for name, part in SPEEDS.items()
        }
        print(
            f"{players} players:",
            ", ".join(f"{name} {each:.1f} min" for name, each in minutes.items()),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["KYUURI_HOME"]:
        start_up()
        for title, setup in TABLES.items():
            frames(title, at_table(setup), itertools.repeat(pygame.K_RETURN))
        for game in ("kyuuri", "black_janken"):
            keys = itertools.chain([pygame.K_a], itertools.cycle([pygame.K_DOWN, pygame.K_RIGHT]))
            frames(f"The review of {game}, while it is graded", in_review(game), keys)
        game_lengths()
