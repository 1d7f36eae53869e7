"""RLlib's PPO (new API stack) with action masks, in one seat against random players.

Usage: python examples/rllib_masks.py [GAME] [STEPS]
"""

import os
import sys

os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"  # Never start Ray. Read when ray is imported.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"

import gymnasium
import numpy as np
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.algorithms.ppo.torch.default_ppo_torch_rl_module import DefaultPPOTorchRLModule
from ray.rllib.core import DEFAULT_MODULE_ID, Columns
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.env.single_agent_env_runner import SingleAgentEnvRunner

import kyuuri_agents
import kyuuri_env

BATCH = 2000


class MaskInObservation(gymnasium.ObservationWrapper):
    """An RLlib module sees only the observation, so the mask is appended to it."""

    def __init__(self, config):
        super().__init__(kyuuri_env.gym_env(config["game"], reward="dense", on_illegal="raise"))
        size = self.env.observation_space.shape[0] + self.action_space.n
        self.observation_space = gymnasium.spaces.Box(0, 1, (size,), np.float32)

    def observation(self, observation):
        return np.concatenate([observation, self.env.action_masks()])


class MaskedModule(DefaultPPOTorchRLModule):
    """The default network, with illegal actions ruled out both in play and in the loss."""

    def _forward(self, batch, **kwargs):
        return self._masked(super()._forward(batch, **kwargs), batch)

    def _forward_train(self, batch, **kwargs):
        return self._masked(super()._forward_train(batch, **kwargs), batch)

    def _masked(self, output, batch):
        illegal = batch[Columns.OBS][:, -self.action_space.n :] == 0
        # Finite, because the mask at the end of a game is all zero.
        logits = output[Columns.ACTION_DIST_INPUTS].masked_fill(illegal, -1e9)
        return {**output, Columns.ACTION_DIST_INPUTS: logits}

    def act(self, observation, action_mask, rng):
        """Makes the module a policy for `kyuuri_agents.evaluate`. Samples, as in training."""
        inputs = torch.from_numpy(np.concatenate([observation, action_mask], axis=1))
        logits = self.forward_inference({Columns.OBS: inputs})[Columns.ACTION_DIST_INPUTS].numpy()
        return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def report(when, game, policy):
    games = 100 if game.startswith("karuta") else 2000  # Its games are far longer.
    result = kyuuri_agents.evaluate(game, policy, "random", games=games)
    print(f"{when}: win share {result.win_share:.3f} (fair {result.fair_share:.2f})")


def main(game="kyuuri", steps=24_000):
    torch.set_num_threads(1)
    network = {"fcnet_hiddens": [64, 64], "vf_share_layers": False}
    config = (
        PPOConfig()
        .environment(MaskInObservation, env_config={"game": game}, disable_env_checking=True)
        .env_runners(num_env_runners=0, num_envs_per_env_runner=20)
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule, model_config=network))
        .training(lr=2e-3, gamma=0.8, lambda_=0.95, use_kl_loss=False)
        .debugging(seed=0)
    )
    # `config.build_algo()` would start Ray's servers. Its two parts need none.
    runner = SingleAgentEnvRunner(config=config)
    learner = config.build_learner(spaces=runner.get_spaces())
    module = learner.module[DEFAULT_MODULE_ID]

    report("before", game, module)
    for _ in range(0, int(steps), BATCH):
        runner.module.set_state(module.get_state(inference_only=True))
        episodes = runner.sample(num_timesteps=BATCH)
        learner.update(
            episodes=episodes, num_epochs=4, minibatch_size=250, shuffle_batch_per_epoch=True
        )
    report("after", game, module)


if __name__ == "__main__":
    main(*sys.argv[1:])
