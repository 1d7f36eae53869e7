"""Masked self-play PPO: one network plays every seat, and learns from them all.

An update collects a rollout of T steps in N games, computes the returns, and then takes gradient
steps on minibatches. It is the same on every device, and against any opponents.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from kyuuri_agents.networks.checkpoint import CRITIC, Trained, split_off
from kyuuri_agents.networks.tensor_file import Tensors
from kyuuri_agents.networks.user_model import as_stored, is_recurrent
from kyuuri_env.core.contract.game import habits_of
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.contract.registry import get_game
from kyuuri_training.config import PPO, Config
from kyuuri_training.device import hardware
from kyuuri_training.league import League
from kyuuri_training.learner import Learner, check_fit
from kyuuri_training.ppo.agent import Agent
from kyuuri_training.ppo.critics import WinChances, new_critics
from kyuuri_training.ppo.divergence import divergence
from kyuuri_training.ppo.envs import Envs
from kyuuri_training.ppo.loss import Minibatch, ppo_loss
from kyuuri_training.ppo.minibatches import MinibatchLoop, priorities_of
from kyuuri_training.ppo.networks import (
    masked_logits,
    padded,
    sampled,
)
from kyuuri_training.ppo.optimizer import GradientNotFinite
from kyuuri_training.ppo.rollout import FeedForward, Recurrent, Rollout, at
from kyuuri_training.ppo.user_loss import UserLoss
from kyuuri_training.run.migration import upgraded_state
from kyuuri_training.settings import TEACHER


class SelfPlayPPO(Learner):
    def __init__(
        self,
        config: Config,
        rng: np.random.Generator,
        first_weights: Tensors | None = None,
        opponents: Sequence[Policy] = (),
    ) -> None:
        self.config, self.device = config, hardware.checked_device(config.device)
        actor_dtype, critic_dtype = hardware.product_dtypes(config, self.device)
        carried, actor_weights = split_off(CRITIC, first_weights or {})
        taught, actor_weights = split_off(TEACHER, actor_weights)
        self.agent = Agent(config, actor_weights or None, self.device, critic_dtype, taught)
        self.architecture = self.agent.architecture
        self.league = League(config, super().policy(), opponents)
        self.envs = Envs(config, self.league, rng, self.device, critic_dtype)
        self.rollout = rollout = Rollout(config, self.envs, self.device, actor_dtype, critic_dtype)
        self.unrolled = (Recurrent if is_recurrent(self.agent.actor) else FeedForward)(
            self.agent.actor, rollout
        )
        self.critics = new_critics(config, rollout, carried)
        self._critic, *_ = self.critics.values()  # The first one gives the advantages.
        self._habit = habits_of(get_game(config.game)).get(config.habit)
        self._loss: Callable[[Minibatch], dict[str, Tensor]] = ppo_loss
        if config.loss != PPO:  # Spawning draws nothing, so the games stay those that PPO gets.
            self._loss = UserLoss(config.loss, int(rng.spawn(1)[0].integers(2**63)))
        self._fraction = 0.0

        # What changes between updates is written into tensors, which stay in place.
        self._generator = torch.Generator(self.device).manual_seed(int(rng.integers(2**63)))
        self._uniforms, self.advantages = rollout.log_probs.new_zeros((2, *rollout.own[1:].shape))
        self._entropy_weight = rollout.log_probs.new_zeros(())
        self.actor_loop = MinibatchLoop(config, rng, self.agent.optimizer, self._actor_losses)
        self.critic_loops = [
            MinibatchLoop(config, rng, each.optimizer, each.losses)
            for each in self.critics.values()
        ]

    def improve(self, fraction: float) -> tuple[int, dict[str, float]]:
        learning_rate, entropy_weight = self.schedule(fraction)
        self._fraction = fraction
        self._entropy_weight.fill_(entropy_weight)
        self._uniforms.uniform_(generator=self._generator)
        self.envs.sync_opponents()

        self.collect_rollout()
        self.compute_returns()
        try:
            self.update_critics(learning_rate)
            self.update_actor(learning_rate)
        except GradientNotFinite as error:
            raise divergence(self.config, self.rollout, self.agent.actor, str(error)) from None
        return int(self.rollout.own[:-1].sum()), self.metrics(learning_rate)

    @torch.no_grad()
    def collect_rollout(self) -> None:
        rollout = self.rollout
        for t in range(rollout.steps):
            rollout.store(t)
            self.predict_values(t)
            logits = padded(masked_logits(self.unrolled.play(t), rollout.masks[t]))
            probabilities = logits.softmax(dim=1)
            actions = sampled(probabilities, rollout.masks[t], self._uniforms[t])
            rollout.actions[t] = actions
            rollout.log_probs[t] = probabilities.gather(1, actions[:, None])[:, 0].log()
            self.envs.step(actions)
        rollout.store(rollout.steps)
        self.predict_values(rollout.steps)  # The returns bootstrap from these.

    def predict_values(self, t: int) -> None:
        for critic in self.critics.values():
            critic.predict(t)

    @torch.no_grad()
    def compute_returns(self) -> None:
        for critic in self.critics.values():
            critic.compute_returns()
        advantages = self._critic.returns[:, :, 0] - self._critic.values[:-1, :, 0]
        self.advantages.copy_(_standardized(advantages, self.rollout.own[:-1]))

    def update_critics(self, learning_rate: float) -> None:
        for critic, loop in zip(self.critics.values(), self.critic_loops, strict=True):
            loop.run(critic.sample_mask(), learning_rate)

    def update_actor(self, learning_rate: float) -> None:
        if not self.config.critic_only:
            priorities = priorities_of(self.rollout, self.advantages, self.config.sample_share)
            self.actor_loop.run(self.unrolled.priorities(priorities), learning_rate)
        self.agent.end_update(self.unrolled, self.rollout.own[:-1])

    def _actor_losses(self, samples: Tensor, weights: Tensor) -> dict[str, Tensor]:
        """The weighted mean of each of the loss's terms, over one minibatch."""
        config, rollout, average = self.config, self.rollout, self.agent.average
        rows, logits = self.unrolled.replay(self.agent.actor, samples)
        masks = at(rollout.masks, rows)
        batch = Minibatch(
            config=config,
            model=self.agent.actor,
            fraction=self._fraction,
            logits=masked_logits(logits, masks),
            action_mask=masks,
            action=at(rollout.actions, rows),
            old_log_prob=at(rollout.log_probs, rows),
            advantage=at(self.advantages, rows),
            entropy_weight=self._entropy_weight,
            is_taught=rows % rollout.games < (self.envs.league_games if config.teacher else 0),
            _observation=lambda: at(rollout.observations, rows),
            _summary=lambda: at(rollout.summaries, rows),
            _secrets=lambda: at(rollout.secrets, rows),
        )
        if average and config.magnet:
            batch.average_logits = self._fixed_logits(average.network, samples, masks)
        if self.agent.anchor:
            batch.anchor_logits = self._fixed_logits(self.agent.anchor, samples, masks)
        if self.agent.teacher:
            batch.teacher_logits = self._fixed_logits(self.agent.teacher, samples, masks)
        if self._habit:
            seen = as_stored(batch.observation), as_stored(masks.to(torch.int8))
            batch.habitual = torch.as_tensor(self._habit.chances(*seen), device=self.device)
        weights = (at(rollout.own, rows).view(-1, len(samples)) * weights).flatten()
        weights = weights / weights.sum().clamp(min=1e-9)
        return {name: term @ weights for name, term in self._loss(batch).items()}

    @torch.no_grad()
    def _fixed_logits(self, network: nn.Module, samples: Tensor, masks: Tensor) -> Tensor:
        return masked_logits(self.unrolled.replay(network, samples)[1], masks)

    def metrics(self, learning_rate: float) -> dict[str, float]:
        rollout, critic = self.rollout, self._critic
        means: dict[str, float] = {}
        for loop in (self.actor_loop, *self.critic_loops):
            means |= loop.means()
        if not np.isfinite([*means.values()]).all():
            raise divergence(self.config, rollout, self.agent.actor)
        returns, values, own = critic.returns[:, :, 0], critic.values[:-1, :, 0], rollout.own[:-1]
        unexplained = _variance(returns - values, own) / (_variance(returns, own) + 1e-12)
        means |= {"explained_variance": 1 - float(unexplained), "learning_rate": learning_rate}
        return {f"train/{name}": value for name, value in means.items()} | {
            "games/ended": float(rollout.done[1:].sum()),
            "games/truncated": float(rollout.truncated[1:].sum()),
        }

    def weights(self) -> Tensors:
        return self.agent.weights()

    def policy(self) -> Trained:
        critic = self.critics.get("win_critic")
        carried = critic.for_checkpoint() if isinstance(critic, WinChances) else None
        return replace(super().policy(), critic=carried)

    def snapshot(self) -> Tensors:
        own = {name: as_stored(each) for name, each in self._state().items()}
        return own | self.league.snapshot()

    def restore(self, tensors: Tensors) -> None:
        fresh = self.snapshot()
        tensors = self.agent.refitted(upgraded_state(tensors, fresh), fresh)
        check_fit(tensors, fresh)
        for name, each in self._state().items():
            each.copy_(torch.tensor(tensors[name]))
        self.league.restore(tensors)

    def _state(self) -> dict[str, Tensor]:
        parts = self.agent.state()
        for name, critic in self.critics.items():
            parts[name] = critic.network.state_dict()
            parts[f"{name}_optimizer"] = critic.optimizer.state
        return {f"{part}/{name}": each for part in parts for name, each in parts[part].items()}


def _mean(values: Tensor, counted: Tensor) -> Tensor:
    return (values * (counted.float() / counted.sum().clamp(min=1))).sum()


def _variance(values: Tensor, counted: Tensor) -> Tensor:
    return _mean((values - _mean(values, counted)).square(), counted)


def _standardized(values: Tensor, counted: Tensor) -> Tensor:
    return (values - _mean(values, counted)) / (_variance(values, counted).sqrt() + 1e-8)
