"""Checks that a GPU plays the same games as the CPU, and then makes all the GPU figures.

python benchmarks/gpu.py
"""

import sys

import numpy as np
import torch

import kyuuri_env
from kyuuri_env.core.cuda.batch import CudaBatch, on_host
from kyuuri_env.core.cuda.launcher import Launcher
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.registry import get_game
from kyuuri_training.ppo import SelfPlayPPO
from kyuuri_training.settings import make_config
from kyuuri_training.speed import rate

SIZES, TRAINING_SIZES = (4096, 65_536, 524_288), (16_384, 65_536)
PARITY_GAMES, PARITY_STEPS, TOLERANCE = 256, 3000, 1e-5
STEPS_A_CALL, SECONDS = 100, 3.0


def differences(game, launcher):
    """The largest in any array of each step, with the same seeds and actions."""
    cpu = kyuuri_env.batch(game, PARITY_GAMES, 0)
    gpu = CudaBatch(cpu.game, PARITY_GAMES, cpu.variants, 0, launcher=launcher)
    ours, theirs = cpu.reset(), gpu.reset()
    for _ in range(PARITY_STEPS):
        pairs = zip(ours.arrays(), theirs.arrays(), strict=True)
        largest = np.max([np.abs(a.astype(float) - on_host(b)).max() for a, b in pairs])
        if not largest <= TOLERANCE:
            sys.exit(f"{game} differs from the CPU by {largest}")
        yield largest
        actions = cpu.sample()
        ours, theirs = cpu.step(actions), gpu.step(actions)


def random_play(name, games, launcher, *, checked):
    """Forced moves are skipped, and not counted."""
    game = get_game(name)
    batch = CudaBatch(game, games, [game.options()], 0, launcher=launcher, skip_forced=True)
    step, play = batch.reset(), batch.step if checked else batch.step_unchecked

    def work():
        for _ in range(STEPS_A_CALL):
            play(batch.sample(), step)
        on_host(step.seat[:1])  # Waits for the GPU.
        return STEPS_A_CALL * games

    work(), work()
    return rate(work, SECONDS)


def self_play(name, games, launcher):
    config = make_config(name, {}, {"device": str(launcher.device), "num_envs": games})
    learner = SelfPlayPPO(config, np.random.default_rng(0))
    for _ in range(6):  # Past the capture of the graphs.
        learner.improve(0.0)
    return rate(lambda: learner.improve(0.0)[0], SECONDS)


def main(launcher):
    for game in kyuuri_env.GAMES:
        largest = max(differences(game, launcher))
        print(f"{game}: within {largest:.1e} of the CPU for {PARITY_STEPS:,} steps", flush=True)
    for game in kyuuri_env.GAMES:
        for games in SIZES:
            checked, unchecked = (
                random_play(game, games, launcher, checked=each) / 1e6 for each in (True, False)
            )
            print(f"{game}, {games:,} games: {checked:.1f}M/s, and {unchecked:.1f}M/s unchecked")
        for games in TRAINING_SIZES:
            speed = self_play(game, games, launcher) / 1e6
            print(f"{game}, {games:,} games, self-play: {speed:.1f}M/s", flush=True)


if __name__ == "__main__":
    try:
        gpu = Launcher("cuda")
    except InputError as error:
        sys.exit(str(error))
    print(torch.cuda.get_device_name(gpu.device))
    main(gpu)
