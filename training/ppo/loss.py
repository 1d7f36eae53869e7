"""The actor's loss, as a plain function of a minibatch."""

from dataclasses import dataclass

import torch
from torch import Tensor

from kyuuri_training.config import Config
from kyuuri_training.ppo.networks import padded


@dataclass
class Minibatch:
    """B of the learner's decisions, in a game of A actions."""

    config: Config
    logits: Tensor  # [B, A]: the actor's as it is now, masked, with their gradient
    action_mask: Tensor  # [B, A]
    action: Tensor  # [B]
    old_log_prob: Tensor  # [B]: of that action, when it was played
    advantage: Tensor  # [B], standardized over the rollout
    entropy_weight: Tensor  # at this point of its schedule
    average_logits: Tensor | None = None  # [B, A]: of the moving average, with `magnet`
    habitual: Tensor | None = None  # [B, A]: the actions that show the run's `habit`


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

    add("entropy", -(probabilities * log_probs).sum(dim=1), -batch.entropy_weight)
    if config.barrier:
        add("barrier", -(log_probs[:, :actions] * batch.action_mask).sum(dim=1), config.barrier)
    if batch.average_logits is not None:
        average = padded(batch.average_logits)
        # In this direction, it still pulls on an action that the actor has all but dropped.
        log_ratios = average.log_softmax(dim=1) - log_probs
        add("magnet_kl", (average.softmax(dim=1) * log_ratios).sum(dim=1), config.magnet)
    if batch.habitual is not None:
        add("habit", (probabilities[:, :actions] * batch.habitual).sum(dim=1), -config.habit_weight)
    return terms
