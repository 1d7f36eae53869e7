"""Takes one network through the epochs and minibatches of an update."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from kyuuri_training.config import Config
from kyuuri_training.cuda_graphs import Graphed
from kyuuri_training.optimizer import Optimizer

# Given some samples: the loss, and figures to report.
Terms = Callable[[Tensor], tuple[Tensor, dict[str, Tensor]]]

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
        self._totals: dict[str, Tensor] = {}
        self._step: Callable[[], None] = (
            Graphed(self._descend, device) if graphed else self._descend
        )

    def run(self, useful: Tensor, learning_rate: float) -> None:
        """`useful` has a flag for each sample."""
        self._optimizer.learning_rate.fill_(learning_rate)
        for total in self._totals.values():
            total.zero_()
        for _ in range(self._config.epochs):
            for samples in minibatches(useful, self._config.minibatches, self._generator):
                self._samples.resize_as_(samples).copy_(samples)
                self._step()

    def means(self) -> dict[str, float]:
        steps = self._config.epochs * self._config.minibatches
        return {name: float(total) / steps for name, total in self._totals.items()}

    def _descend(self) -> None:
        with torch.enable_grad():
            loss, figures = self._terms_of(self._samples)
            self._optimizer.descend(loss)
        self._totals = self._totals or {name: torch.zeros_like(loss) for name in figures}
        for name, figure in figures.items():
            self._totals[name] += figure.detach()


def minibatches(useful: Tensor, count: int, generator: torch.Generator) -> Tensor:
    """`[count, size]`: every useful sample, shuffled, and others that fill the last places."""
    order = torch.randperm(len(useful), generator=generator, device=useful.device)
    wanted, largest = int(useful.sum()), -(-len(useful) // count)
    if wanted < len(useful):
        order = torch.cat([order[useful[order]], order[~useful[order]]])
    grain = -(-largest // _SIZES)
    size = min(max(-(-wanted // (count * grain)), 1) * grain, largest)
    places = torch.arange(size * count, device=useful.device) % len(useful)
    return order[places].view(size, count).T
