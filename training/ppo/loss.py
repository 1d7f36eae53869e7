"""The actor's loss, as a plain function of a minibatch."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor, nn

from kyuuri_training.config import Config
from kyuuri_training.ppo.networks import padded


@dataclass
class Minibatch:
    """B of the learner's decisions, in a game of A actions.

    Attributes:
        config: The run's settings.
        model: The network that is being trained.
        fraction: The part of the budget that is spent, from 0 to 1.
        logits: `[B, A]`, the model's as it is now, with their gradient. Illegal actions have -1e9.
        action_mask: `[B, A]`, true for the legal actions.
        action: `[B]`, the one that was played.
        old_log_prob: `[B]`, of that action when it was played.
        advantage: `[B]`, standardized over the rollout.
        entropy_weight: At this point of its schedule.
        average_logits: `[B, A]`, those of the moving average. None without `magnet`.
        anchor_logits: `[B, A]`, those of `start_from`. None without `anchor`.
        teacher_logits: `[B, A]`, those of `teacher`. None without one.
        is_taught: `[B]`, true where the teacher takes the anchor's place.
        habitual: `[B, A]`, the actions that show the run's `habit`. None without one.
    """

    config: Config
    model: nn.Module
    fraction: float
    logits: Tensor
    action_mask: Tensor
    action: Tensor
    old_log_prob: Tensor
    advantage: Tensor
    entropy_weight: Tensor
    is_taught: Tensor
    # Large, and so gathered only for a loss that asks.
    _observation: Callable[[], Tensor]
    _summary: Callable[[], Tensor]
    _secrets: Callable[[], Tensor]
    average_logits: Tensor | None = None
    anchor_logits: Tensor | None = None
    teacher_logits: Tensor | None = None
    habitual: Tensor | None = None

    @cached_property
    def observation(self) -> Tensor:
        """`[B, D]`, what the acting seat saw."""
        return self._observation().float()

    @cached_property
    def summary(self) -> Tensor:
        """`[B, M]`, what it had learned of the others. M is 0 unless the run has `summary`."""
        return self._summary().float()

    @cached_property
    def secrets(self) -> Tensor:
        """`[B, S]`, what was hidden from the acting seat, in the layout of the game's secrets."""
        return self._secrets()


def ppo_loss(batch: Minibatch) -> dict[str, Tensor]:
    """Named terms, each `[B]`. The trainer minimizes their sum, and logs each as `train/NAME`.

    So a term without a gradient is only logged.
    """
    config, logits, actions = batch.config, padded(batch.logits), batch.logits.shape[1]
    # Softmax twice, since exp() is very slow where it underflows.
    probabilities, log_probs = logits.softmax(dim=1), logits.log_softmax(dim=1)
    log_ratio = log_probs.gather(1, batch.action[:, None])[:, 0] - batch.old_log_prob
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
    terms = {
        "policy_loss": -torch.min(ratio * batch.advantage, clipped * batch.advantage),
        "approx_kl": (ratio - 1 - log_ratio).detach(),
        "clip_fraction": (ratio != clipped).float(),
    }

    def add(name: str, measure: Tensor, weight: Tensor | float) -> None:
        terms[name], terms[f"{name}_loss"] = measure.detach(), weight * measure

    def kl_from(others: Tensor) -> Tensor:
        """In this direction, it still pulls on an action that the actor has all but dropped."""
        others = padded(others)
        return (others.softmax(dim=1) * (others.log_softmax(dim=1) - log_probs)).sum(dim=1)

    add("entropy", -(probabilities * log_probs).sum(dim=1), -batch.entropy_weight)
    if config.barrier:
        add("barrier", -(log_probs[:, :actions] * batch.action_mask).sum(dim=1), config.barrier)
    if batch.average_logits is not None:
        add("magnet_kl", kl_from(batch.average_logits), config.magnet)
    if batch.teacher_logits is not None:
        add("teacher_kl", kl_from(batch.teacher_logits) * batch.is_taught, config.teacher_weight)
    if batch.anchor_logits is not None:
        # In this direction, a move that is clearly worse here may be dropped altogether.
        log_ratios = log_probs - padded(batch.anchor_logits).log_softmax(dim=1)
        add("anchor_kl", (probabilities * log_ratios).sum(dim=1) * ~batch.is_taught, config.anchor)
    if batch.habitual is not None:
        add("habit", (probabilities[:, :actions] * batch.habitual).sum(dim=1), -config.habit_weight)
    return terms
