"""Masked self-play PPO: one network plays every seat, and learns from them all."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kyuuri_agents.parts import habits_of
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.registry import get_game
from kyuuri_env.core.types import Floats
from kyuuri_training import hardware, ranks
from kyuuri_training.config import Config
from kyuuri_training.league import League
from kyuuri_training.learner import Learner
from kyuuri_training.model import Actor, Critic
from kyuuri_training.own_random import OwnRandom
from kyuuri_training.rollout import Rollouts
from kyuuri_training.settings import architecture_of, critic_size

_ILLEGAL_LOGIT = -1e9  # Finite, so that 0 * log(0) in the entropy is 0.
_VALUES_AT_ONCE = 8192
_ROWS_A_SHAPE = 64


class SelfPlayPPO(Learner):
    def __init__(
        self,
        config: Config,
        rng: np.random.Generator,
        first_weights: Mapping[str, Floats] | None = None,
        opponents: Sequence[Policy] = (),
    ) -> None:
        self.config, self.rng = config, rng
        game = get_game(config.game)
        self.architecture = architecture_of(game, config.hidden)
        self.device = hardware.checked_device(config.device)
        self.dtype = hardware.product_dtype(config, self.device)
        with OwnRandom(config.seed):
            self.actor = Actor(game, self.architecture)
            self.critic = Critic(critic_size(config), config.critic_hidden)
        if first_weights:
            self.actor.load_state_dict(
                {name: torch.tensor(each) for name, each in first_weights.items()}
            )
        self.networks = nn.ModuleDict({"actor": self.actor, "critic": self.critic}).to(self.device)
        self.optimizer = torch.optim.Adam(self.networks.parameters(), eps=1e-5, fused=True)
        self.habit = habits_of(game).get(config.habit)
        self.league = League(config, self.policy(), opponents)
        self.rollouts = Rollouts(config, self.league, rng)

    def improve(self, fraction: float) -> tuple[int, dict[str, float]]:
        learning_rate, entropy_weight = self.schedule(fraction)
        self.optimizer.param_groups[0]["lr"] = learning_rate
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
        observations, critic_inputs = (
            self._tensor(each[: kept.count]).to(self.dtype)
            for each in (kept.observations, kept.critic_inputs)
        )
        with torch.no_grad(), self._autocast():
            values = torch.cat([self.critic(part) for part in critic_inputs.split(_VALUES_AT_ONCE)])
        known, estimates = kept.advantages(values.cpu().numpy(), config.gamma, config.gae_lambda)
        advantages = self._tensor(estimates)
        returns = values + advantages
        if len(known):
            advantages = (advantages - estimates[known].mean()) / (estimates[known].std() + 1e-8)
        columns = {
            "observations": observations,
            "critic_inputs": critic_inputs,
            "masks": self._tensor(kept.masks),
            "actions": self._tensor(kept.actions),
            "old_log_probs": self._tensor(kept.log_probs),
            "advantages": advantages,
            "returns": returns,
        }
        if self.habit:
            chances = self.habit.chances(kept.observations[: kept.count], kept.masks[: kept.count])
            columns["habitual"] = self._tensor(chances)
        weights = {
            "policy_loss": 1,
            "value_loss": 1,
            "entropy": -entropy_weight,
            "habit": -config.habit_weight,
        }

        totals: dict[str, Tensor] = defaultdict(lambda: torch.zeros((), device=self.device))
        for _ in range(config.epochs):
            for rows in self._tensor(self.rng.permutation(known)).tensor_split(config.minibatches):
                terms = self._loss_terms(
                    **{name: each.index_select(0, rows) for name, each in columns.items()}
                )
                weighted = [weights[name] * terms[name] for name in weights if name in terms]
                self._descend(sum(weighted[1:], weighted[0]))
                for name, term in terms.items():
                    totals[name] += term.detach() / (config.epochs * config.minibatches)
        if not all(total.isfinite() for total in totals.values()):
            raise InputError("training diverged: start again with a lower learning rate")
        return {f"train/{name}": float(total) for name, total in totals.items()}

    def _descend(self, loss: Tensor) -> None:
        self.optimizer.zero_grad()
        loss.backward()
        ranks.average_gradients(self.networks.parameters())
        for network in (self.actor, self.critic):
            nn.utils.clip_grad_norm_(network.parameters(), self.config.max_grad_norm)
        self.optimizer.step()

    def _loss_terms(
        self,
        observations: Tensor,
        critic_inputs: Tensor,
        masks: Tensor,
        actions: Tensor,
        old_log_probs: Tensor,
        advantages: Tensor,
        returns: Tensor,
        habitual: Tensor | None = None,
    ) -> dict[str, Tensor]:
        with self._autocast():
            logits = self.actor(observations).float()
            values = self.critic(critic_inputs)
        logits = logits.masked_fill(masks == 0, _ILLEGAL_LOGIT)
        # Softmax twice, since exp() is very slow where it underflows.
        chances, log_probs = logits.softmax(dim=1), logits.log_softmax(dim=1)
        log_ratio = log_probs.gather(1, actions[:, None]).squeeze(1) - old_log_probs
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - self.config.clip, 1 + self.config.clip)
        terms = {
            "policy_loss": -torch.min(ratio * advantages, clipped * advantages),
            "value_loss": 0.5 * (values - returns) ** 2,
            "entropy": -chances * log_probs,
            "approx_kl": (ratio - 1 - log_ratio).detach(),
            "clip_fraction": ratio != clipped,
        }
        if habitual is not None:
            terms["habit"] = chances * habitual
        # A tiny rollout can leave a minibatch empty, where mean() would be NaN.
        return {name: term.sum() / max(len(actions), 1) for name, term in terms.items()}

    def weights(self) -> dict[str, Floats]:
        return {name: each.cpu().numpy().copy() for name, each in self.actor.state_dict().items()}

    def _logits(self, observations: Floats) -> Floats:
        # torch builds and keeps a kernel for each new shape, so only a few shapes are let through.
        spare = -len(observations) % _ROWS_A_SHAPE
        given = self._tensor(observations)
        logits: Tensor = self.actor(nn.functional.pad(given, (0, 0, 0, spare)) if spare else given)
        return logits[: len(observations)].float().cpu().numpy()

    def _tensor(self, array: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)
