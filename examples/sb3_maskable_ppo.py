"""Stock MaskablePPO in one seat, against random players.

Usage: python examples/sb3_maskable_ppo.py [GAME] [STEPS]
"""

import sys
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO

import kyuuri_agents
import kyuuri_training


def report(when, game, model):
    """Evaluates the saved file, as `kyuuri evaluate GAME FILE.zip` would."""
    path = Path("runs", "examples", f"sb3_{game}_{when}.zip")
    path.parent.mkdir(parents=True, exist_ok=True)
    model.save(path)
    games = 100 if game.startswith("karuta") else 2000  # Its games are far longer.
    result = kyuuri_agents.evaluate(game, str(path), "random", games=games)
    print(f"{when}: win share {result.win_share:.3f} (fair {result.fair_share:.2f}), {path}")


def main(game="kyuuri", steps=100_000):
    torch.set_num_threads(1)
    # MaskablePPO finds the masks by itself, so no wrapper is needed.
    env = kyuuri_training.sb3_env(game, num_envs=64, seed=0, reward="dense", on_illegal="raise")
    model = MaskablePPO(
        "MlpPolicy",
        env,
        learning_rate=2e-3,
        n_steps=64,
        batch_size=512,
        n_epochs=4,
        gamma=0.8,
        seed=0,
        device="cpu",
    )
    report("before", game, model)
    model.learn(int(steps))
    report("after", game, model)


if __name__ == "__main__":
    main(*sys.argv[1:])
