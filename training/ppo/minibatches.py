"""Takes one network through the epochs and minibatches of an update."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from kyuuri_training.config import Config
from kyuuri_training.ppo.networks import running_sums
from kyuuri_training.ppo.optimizer import Optimizer
from kyuuri_training.ppo.rollout import Rollout

# Given some samples and their weights: the named terms whose sum is to be minimized.
Losses = Callable[[Tensor, Tensor], dict[str, Tensor]]

# Of the mean, so that no decision is so rare that its weight makes the gradient noisy.
_LEAST_PRIORITY = 0.25
# torch builds and keeps a kernel for each new shape, so a minibatch has one of this many sizes.
_SIZES = 32


class MinibatchLoop:
    def __init__(
        self, config: Config, rng: np.random.Generator, optimizer: Optimizer, losses: Losses
    ) -> None:
        self._config, self._optimizer, self._losses = config, optimizer, losses
        device = optimizer.learning_rate.device
        self._generator = torch.Generator(device).manual_seed(int(rng.integers(2**63)))
        self._samples = torch.zeros(0, dtype=torch.int64, device=device)
        self._weights = torch.zeros(0, dtype=torch.float32, device=device)
        self._totals: dict[str, Tensor] = {}
        # It reads only tensors that stay in place, so it can be wrapped in a CUDA graph.
        self.step: Callable[[], None] = self._step

    def run(self, priorities: Tensor, learning_rate: float) -> None:
        self._optimizer.learning_rate.fill_(learning_rate)
        for total in self._totals.values():
            total.zero_()
        config = self._config
        for _ in range(config.epochs):
            drawn = minibatches(
                priorities, config.minibatches, config.sample_share, self._generator
            )
            # A sample that is drawn twice as often counts half, so the gradient stays unbiased.
            weights = 1 / priorities[drawn].clamp(min=1e-6)
            for samples, their_weights in zip(drawn, weights, strict=True):
                self._samples.resize_as_(samples).copy_(samples)
                self._weights.resize_as_(their_weights).copy_(their_weights)
                self.step()

    def means(self) -> dict[str, float]:
        steps = self._config.epochs * self._config.minibatches
        return {name: float(total) / steps for name, total in self._totals.items()}

    def _step(self) -> None:
        with torch.enable_grad():
            terms = self._losses(self._samples, self._weights)
            loss = torch.stack([each for each in terms.values() if each.requires_grad]).sum()
            self._optimizer.step(loss)
        for name, term in terms.items():
            if name not in self._totals:
                self._totals[name] = torch.zeros_like(loss)
            self._totals[name] += term.detach()


def priorities_of(rollout: Rollout, advantages: Tensor, sample_share: float) -> Tensor:
    """If only a share is drawn, mostly those of the learner's decisions whose gradient is large."""
    own = rollout.own[:-1].float()
    if sample_share == 1:
        return own
    surprise = -rollout.log_probs[:-1].expm1()  # 1 less the chance of the action taken
    sizes: Tensor = own * advantages.abs() * surprise
    least = _LEAST_PRIORITY * sizes.sum() / own.sum().clamp(min=1) + 1e-4
    return sizes + own * least


def minibatches(priorities: Tensor, count: int, share: float, generator: torch.Generator) -> Tensor:
    """`[count, size]`: that share of the samples that have a priority, drawn in proportion to it.

    The draws are evenly spaced, so with equal priorities and a share of 1 none is left out.
    """
    largest = math.ceil(share * len(priorities) / count)
    wanted, grain = share * int(priorities.count_nonzero()) / count, math.ceil(largest / _SIZES)
    size = min(max(math.ceil(wanted / grain), 1) * grain, largest)
    order = torch.randperm(len(priorities), generator=generator, device=priorities.device)
    ends = running_sums(priorities[order])
    middles = torch.arange(size * count, device=ends.device).float() + 0.5
    points = middles * (ends[-1] / (size * count))
    return order[torch.searchsorted(ends, points).clamp(max=len(order) - 1)].view(size, count).T
