"""Masked self-play PPO: one network plays every seat, and learns from them all."""

from collections import defaultdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kyuuri_agents.network import Architecture
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.types import Floats
from kyuuri_env.games import get_game
from kyuuri_training import hardware
from kyuuri_training.config import Config
from kyuuri_training.model import Actor, Critic
from kyuuri_training.rollout import Rollouts
from kyuuri_training.snapshot import restore_tensors, snapshot_tensors

_ILLEGAL_LOGIT = -1e9  # Finite, so that 0 * log(0) in the entropy is 0.
_VALUES_AT_ONCE = 8192


class SelfPlayPPO:
    def __init__(self, config: Config, rng: np.random.Generator) -> None:
        self.config, self.rng = config, rng
        self.game = get_game(config.game)
        self.architecture = Architecture(config.hidden)
        self.device = hardware.checked_device(config.device)
        self.dtype = hardware.product_dtype(config, self.device)
        self.rollouts = Rollouts(config, rng)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(config.seed)
            self.actor = Actor(self.game, self.architecture)
            self.critic = Critic(self.rollouts.experience.inputs.shape[1], config.critic_hidden)
        self.networks = nn.ModuleDict({"actor": self.actor, "critic": self.critic}).to(self.device)
        self.optimizer = torch.optim.Adam(self.networks.parameters(), eps=1e-5, fused=True)

    def improve(self, fraction: float) -> tuple[int, dict[str, float]]:
        """One rollout and one update, `fraction` of the way through the budget."""
        config = self.config
        learning_rate = config.learning_rate * (1 - fraction if config.anneal else 1)
        self.optimizer.param_groups[0]["lr"] = learning_rate
        entropy_weight = config.entropy + fraction * (config.final_entropy - config.entropy)
        with torch.no_grad(), self._autocast():
            played = self.rollouts.collect(self._logits)
        metrics = {
            "train/learning_rate": learning_rate,
            "games/ended": played["ended"],
            "games/truncated": played["truncated"],
            **self._update(entropy_weight),
        }
        return int(played["decisions"]), metrics

    def _update(self, entropy_weight: float) -> dict[str, float]:
        config, kept = self.config, self.rollouts.experience
        inputs = self._tensor(kept.inputs[: kept.count]).to(self.dtype)
        with torch.no_grad(), self._autocast():
            values = torch.cat([self.critic(part) for part in inputs.split(_VALUES_AT_ONCE)])
        known, estimates = kept.advantages(values.cpu().numpy(), config.gamma, config.gae_lambda)
        advantages = self._tensor(estimates)
        returns = values + advantages
        if len(known):
            advantages = (advantages - estimates[known].mean()) / (estimates[known].std() + 1e-8)
        decisions = [self._tensor(each) for each in (kept.masks, kept.actions, kept.log_probs)]

        totals: dict[str, Any] = defaultdict(float)
        for _ in range(config.epochs):
            for rows in self._tensor(self.rng.permutation(known)).tensor_split(config.minibatches):
                columns = (inputs, *decisions, advantages, returns)
                terms = self._loss_terms(*(column.index_select(0, rows) for column in columns))
                loss = (
                    terms["policy_loss"] + terms["value_loss"] - entropy_weight * terms["entropy"]
                )
                self.optimizer.zero_grad()
                loss.backward()
                for network in self.networks.values():
                    nn.utils.clip_grad_norm_(network.parameters(), config.max_grad_norm)
                self.optimizer.step()
                for name, term in terms.items():
                    totals[name] += term.detach() / (config.epochs * config.minibatches)
        if not all(total.isfinite() for total in totals.values()):
            raise InputError("training diverged: start again with a lower learning rate")
        return {f"train/{name}": float(total) for name, total in totals.items()}

    def _loss_terms(
        self,
        inputs: Tensor,
        masks: Tensor,
        actions: Tensor,
        old_log_probs: Tensor,
        advantages: Tensor,
        returns: Tensor,
    ) -> dict[str, Tensor]:
        with self._autocast():
            logits = self.actor(inputs[:, : self.game.observation.size]).float()
            values = self.critic(inputs)
        log_probs = logits.masked_fill(masks == 0, _ILLEGAL_LOGIT).log_softmax(dim=1)
        log_ratio = log_probs.gather(1, actions[:, None]).squeeze(1) - old_log_probs
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - self.config.clip, 1 + self.config.clip)
        terms = {
            "policy_loss": -torch.min(ratio * advantages, clipped * advantages),
            "value_loss": 0.5 * (values - returns) ** 2,
            "entropy": -log_probs.exp() * log_probs,
            "approx_kl": (ratio - 1 - log_ratio).detach(),
            "clip_fraction": ratio != clipped,
        }
        # A tiny rollout can leave a minibatch empty, where mean() would be NaN.
        return {name: term.sum() / max(len(actions), 1) for name, term in terms.items()}

    def weights(self) -> dict[str, Floats]:
        return {name: each.cpu().numpy().copy() for name, each in self.actor.state_dict().items()}

    def snapshot(self) -> dict[str, Any]:
        return snapshot_tensors(self.networks, self.optimizer)

    def restore(self, tensors: dict[str, Any]) -> None:
        restore_tensors(self.networks, self.optimizer, tensors)

    def _logits(self, observations: Floats) -> Floats:
        logits: Tensor = self.actor(self._tensor(observations))
        return logits.float().cpu().numpy()

    def _tensor(self, array: Any) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)
