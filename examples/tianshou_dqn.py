"""Tianshou's DQN with action masks, playing every seat of the PettingZoo environment.

Usage: python examples/tianshou_dqn.py [GAME] [STEPS]
"""

import logging
import sys

import numpy as np
import torch
from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import kyuuri_agents
import kyuuri_env

NUM_ENVS = 32


class Player:
    """Presents a Tianshou policy to `kyuuri_agents.evaluate`."""

    def __init__(self, policy):
        self.policy = policy

    @torch.no_grad()
    def act(self, observation, action_mask, rng):
        return self.policy(Batch(obs=Batch(obs=observation, mask=action_mask != 0), info={})).act


def report(when, game, policy):
    games = 100 if game.startswith("karuta") else 2000  # Its games are far longer.
    result = kyuuri_agents.evaluate(game, Player(policy), "random", games=games)
    print(f"{when}: win share {result.win_share:.3f} (fair {result.fair_share:.2f})")


def main(game="kyuuri", steps=32_000):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    np.random.seed(0)
    # It warns at every collection that the returns have a column for each player.
    logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)

    def make_env():
        return PettingZooEnv(kyuuri_env.env(game, reward="dense", on_illegal="raise"))

    env = make_env()
    network = Net(
        state_shape=env.observation_space["observation"].shape,
        action_shape=int(env.action_space.n),
        hidden_sizes=[64, 64],
    )
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.3)
    # A Tianshou step is one move by anyone. With the default horizon of 1, a player would miss
    # the rewards paid on others' moves and take the next player's value for its own. Over 48
    # moves it gathers them, and that wrong value weighs only 0.93 ** 48 = 0.03.
    dqn = DQN(
        policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=0.93, n_step_return_horizon=48
    )
    # Observations are relative to the seat, so one network can play them all.
    algorithm = MultiAgentOffPolicyAlgorithm(algorithms=[dqn] * len(env.agents), env=env)

    envs = DummyVectorEnv([make_env] * NUM_ENVS)
    envs.seed(0)
    buffer = VectorReplayBuffer(30_000, NUM_ENVS)
    report("before", game, policy)
    algorithm.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(algorithm, envs, buffer, exploration_noise=True),
            max_epochs=1,
            epoch_num_steps=int(steps),
            collection_step_num_env_steps=50 * NUM_ENVS,
            update_step_num_gradient_steps_per_sample=0.01,
            batch_size=512,
            verbose=False,
            show_progress=False,
        )
    )
    report("after", game, policy)


if __name__ == "__main__":
    main(*sys.argv[1:])
