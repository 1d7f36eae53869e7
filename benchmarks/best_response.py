"""Our strongest response to a champion, for docs/results.md.

python benchmarks/best_response.py GAME [POLICY]

It starts from the policy's own weights, and takes about half an hour on one core.
"""

import sys
import tempfile
from pathlib import Path

from kyuuri_agents import evaluate
from kyuuri_training import train

SEED = 2026
# A deep critic and large rollouts, since the gains are small beside the luck of the cards.
COMMON = {
    "steps": 100_000_000,
    "critic_hidden": (288, 288, 288),
    "num_envs": 4096,
    "rollout_steps": 64,
    "learning_rate": 1e-3,
    "gae_lambda": 0.5,
    "magnet": 0.0,
    "averaging": 8,
    "threads": 1,
    "eval_every": 10_000,
    "eval_games": 100,
}
BY_GAME = {
    "kyuuri": {"options": {"reward": "win"}, "entropy": 0.04, "final_entropy": 0.005},
    "black_janken": {"symmetric": True, "entropy": 0.0075, "final_entropy": 0.0015},
}
GAMES = {"kyuuri": 200_000, "black_janken": 100_000}


def main(game, policy="champion"):
    against = {"start_from": policy, "opponents": (policy,), "league_share": 1.0}
    with tempfile.TemporaryDirectory() as run:
        train(game, run, seed=SEED, **against, **COMMON, **BY_GAME[game])
        response = Path(run, "latest.safetensors")
        print(evaluate(game, response, policy, games=GAMES[game], seed=SEED))


if __name__ == "__main__":
    main(*sys.argv[1:])
