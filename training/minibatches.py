"""Takes one network through the epochs and minibatches of an update."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from kyuuri_training.config import Config
from kyuuri_training.cuda_graphs import Graphed
from kyuuri_training.model import running_sums
from kyuuri_training.optimizer import Optimizer

# Given some samples and their weights: the loss, and figures to report.
Terms = Callable[[Tensor, Tensor], tuple[Tensor, dict[str, Tensor]]]

# torch builds and keeps a kernel for each new shape, so a minibatch has one of this many sizes.
_SIZES = 32


class Descent:
    def __init__(
        self,
        config: Config,
        rng: np.random.Generator,
        graphed: bool,
        optimizer: Optimizer,
        terms_of: Terms,
    ) -> None:
        self._config, self._optimizer, self._terms_of = config, optimizer, terms_of
        device = optimizer.learning_rate.device
        self._generator = torch.Generator(device).manual_seed(int(rng.integers(2**63)))
        self._samples = torch.zeros(0, dtype=torch.int64, device=device)
        self._weights = torch.zeros(0, dtype=torch.float32, device=device)
        self._totals: dict[str, Tensor] = {}
        self._step: Callable[[], None] = (
            Graphed(self._descend, device) if graphed else self._descend
        )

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
                self._step()

    def means(self) -> dict[str, float]:
        steps = self._config.epochs * self._config.minibatches
        return {name: float(total) / steps for name, total in self._totals.items()}

    def _descend(self) -> None:
        with torch.enable_grad():
            loss, figures = self._terms_of(self._samples, self._weights)
            self._optimizer.descend(loss)
        self._totals = self._totals or {name: torch.zeros_like(loss) for name in figures}
        for name, figure in figures.items():
            self._totals[name] += figure.detach()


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
