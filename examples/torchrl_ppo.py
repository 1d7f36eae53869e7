"""TorchRL with action masks: a rollout of every seat, then PPO in one seat against random players.

Usage: python examples/torchrl_ppo.py [GAME] [STEPS]
"""

import sys

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.data import Binary, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase, PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import kyuuri_agents
import kyuuri_env


class OneSeat(EnvBase):
    """Our vector environment. TorchRL's GymWrapper would probe it with an illegal action."""

    def __init__(self, games):
        super().__init__(batch_size=[n := games.num_envs])
        self.games = games
        self.action_spec = Categorical(int(games.single_action_space.n), (n,))
        self.reward_spec = Unbounded((n, 1))
        mask = Binary(shape=(n, self.action_spec.n), dtype=torch.bool)
        observation = Unbounded(games.observation_space.shape)
        self.observation_spec = Composite(observation=observation, action_mask=mask, shape=(n,))

    def _set_seed(self, seed):
        self.latest, _ = self.games.reset(seed=seed)

    def _reset(self, tensordict):
        """Finished games have already restarted, so this only shows them."""
        shown = {"observation": self.latest, "action_mask": self.games.action_masks()}
        return TensorDict(shown, self.batch_size)

    def _step(self, tensordict):
        self.latest, reward, ended, cut, _ = self.games.step(tensordict["action"].numpy())
        return self._reset(None).update({"reward": reward[:, None], "done": (ended | cut)[:, None]})


class Network(MLP):
    @torch.no_grad()
    def act(self, observation, action_mask, rng):
        """Makes the network a policy for `kyuuri_agents.evaluate`. Samples, as in training."""
        logits = self(torch.tensor(observation)).numpy()
        logits[action_mask == 0] = -torch.inf
        return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def report(when, game, policy):
    games = 100 if game.startswith("karuta") else 2000  # Its games are far longer.
    result = kyuuri_agents.evaluate(game, policy, "random", games=games)
    print(f"{when}: win share {result.win_share:.3f} (fair {result.fair_share:.2f})")


def main(game="kyuuri", steps=102_400):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    # This wrapper observes every agent on every move, which is too slow for a quick training.
    table = PettingZooWrapper(kyuuri_env.env(game, on_illegal="raise"), use_mask=True, seed=0)
    print(f"PettingZoo rollout: {len(table.rollout(max_steps=300))} legal moves")

    games = kyuuri_env.vector_env(
        game, 128, reward="dense", on_illegal="raise", autoreset_mode="SameStep"
    )
    env = OneSeat(games)
    env.set_seed(0)
    features = games.single_observation_space.shape[0]
    network = Network(features, env.action_spec.n, num_cells=[64, 64])
    actor = ProbabilisticActor(
        TensorDictModule(network, in_keys=["observation"], out_keys=["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(features, 1, num_cells=[64, 64]))
    advantage = GAE(gamma=0.8, lmbda=0.95, value_network=critic)
    ppo = ClipPPOLoss(actor, critic, entropy_bonus=False, normalize_advantage=True)
    optimizer = torch.optim.Adam(ppo.parameters(), lr=2e-3)

    report("before", game, network)
    sizes = {"frames_per_batch": 4096, "total_frames": int(steps)}
    for batch in Collector(env, actor, **sizes, auto_register_policy_transforms=False):
        with torch.no_grad():
            samples = advantage(batch).reshape(-1)
        for _ in range(4):
            for rows in torch.randperm(len(samples)).split(512):
                losses = ppo(samples[rows])
                optimizer.zero_grad()
                (losses["loss_objective"] + losses["loss_critic"]).backward()
                optimizer.step()
    report("after", game, network)


if __name__ == "__main__":
    main(*sys.argv[1:])
