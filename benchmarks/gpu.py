"""Checks that a GPU plays the same games as the CPU, and then makes all the GPU figures.

python benchmarks/gpu.py [--part parity|random|self-play]... [GAME]...

Each part of each game stands alone, so that it can be run where a command's time is limited.
"""

import sys

import click
import numpy as np
import torch

import kyuuri_env
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.engine.batch import Batch
from kyuuri_env.core.engine.cuda.batch import CudaBatch, on_host
from kyuuri_env.core.engine.cuda.launcher import Launcher
from kyuuri_env.core.errors import InputError
from kyuuri_scripts.speed import rate
from kyuuri_training.device.memory import check_size
from kyuuri_training.ppo.acceleration import Graphed, quickest_ppo
from kyuuri_training.settings import make_config

SIZES, TRAINING_SIZES = (4096, 65_536, 524_288), (16_384, 65_536)
PARITY_GAMES, PARITY_STEPS, TOLERANCE = 256, 3000, 1e-5
STEPS_A_CALL, SECONDS = 100, 3.0
WARM_UP_CALLS = 6  # Past the capture of the graphs.


def parity(name, launcher):
    """With the same seeds and actions, until every game has ended and begun anew."""
    game = get_game(name)
    cpu = Batch(game, PARITY_GAMES, [game.options()], 0)
    gpu = CudaBatch(game, PARITY_GAMES, cpu.variants, 0, launcher=launcher)
    ours, theirs = cpu.reset(), gpu.reset()
    ended, largest, steps = np.zeros(PARITY_GAMES, int), 0.0, 0
    while steps < PARITY_STEPS or not ended.all():
        actions = cpu.sample()
        ours, theirs = cpu.step(actions, out=ours), gpu.step(actions, out=theirs)
        pairs = zip(ours.arrays(), theirs.arrays(), strict=True)
        largest = np.max([largest, *(np.abs(a.astype(float) - on_host(b)).max() for a, b in pairs)])
        ended, steps = ended + ours.done, steps + 1
        if not largest <= TOLERANCE:
            sys.exit(f"{name} differs from the CPU by {largest} in step {steps:,}")
    yield f"within {largest:.1e} of the CPU for {steps:,} steps and {ended.sum():,} episodes"


def random_play(name, launcher):
    for games in SIZES:
        checked, graphed = (
            random_rate(name, games, launcher, graphed=each) / 1e6 for each in (False, True)
        )
        yield f"{games:,} games: {checked:.1f}M/s through step, and {graphed:.1f}M/s in a graph"


def random_rate(name, games, launcher, *, graphed):
    """Forced moves are skipped, and not counted. Only the graph leaves Python's time out."""
    game = get_game(name)
    batch = CudaBatch(game, games, [game.options()], 0, launcher=launcher, skip_forced=True)
    step, play = batch.reset(), batch.step_unchecked if graphed else batch.step

    def play_on():
        # A graph repeats these steps' random numbers, but meets other positions with them.
        for _ in range(STEPS_A_CALL):
            play(batch.sample(), step)

    steps = Graphed(play_on, launcher.device) if graphed else play_on

    def work():
        steps()
        on_host(step.seat[:1])  # Waits for the GPU.
        return STEPS_A_CALL * games

    return warm_rate(work)


def self_play(name, launcher):
    for games in TRAINING_SIZES:
        try:
            rate = self_play_rate(name, games, launcher)
            yield f"{games:,} games, self-play: {rate / 1e6:.1f}M/s"
        except InputError as error:  # So many may not fit.
            yield f"{games:,} games, self-play: {error}"


def self_play_rate(name, games, launcher):
    config = make_config(name, {}, {"device": str(launcher.device), "num_envs": games})
    check_size(config)
    learner = quickest_ppo(config, np.random.default_rng(0))
    return warm_rate(lambda: learner.improve(0.0)[0])


def warm_rate(work):
    for _ in range(WARM_UP_CALLS):
        work()
    return rate(work, SECONDS)


PARTS = {"parity": parity, "random": random_play, "self-play": self_play}


@click.command(help=__doc__)
@click.option("--part", "parts", type=click.Choice(list(PARTS)), multiple=True, default=list(PARTS))
@click.argument("games", nargs=-1, type=click.Choice(kyuuri_env.GAMES))
def main(parts, games):
    try:
        launcher = Launcher("cuda")
    except InputError as error:
        sys.exit(str(error))
    print(torch.cuda.get_device_name(launcher.device))
    for part in parts:
        for game in games or kyuuri_env.GAMES:
            for line in PARTS[part](game, launcher):
                print(f"{game}, {line}", flush=True)


if __name__ == "__main__":
    main()
