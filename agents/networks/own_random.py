"""Gives torch code a generator of its own, where it would draw from the one that threads share."""

import contextlib
import random
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

# `nn.init` always passes its generator on. Callers of these seldom name one.
_RANDOM = {
    *(torch.rand, torch.randn, torch.randint, torch.randperm, torch.normal, torch.multinomial),
    *(torch.Tensor.normal_, torch.Tensor.uniform_, torch.Tensor.bernoulli_),
}
_SEEDING = threading.RLock()


class OwnRandom(TorchFunctionMode):
    """Within it, this thread's new layers and sampled actions depend on the seed alone.

    Seeding torch and putting its state back would not do, since other threads draw in between.
    """

    def __init__(self, seed: int) -> None:
        super().__init__()
        self._seed = seed
        self._generators: dict[torch.device, torch.Generator] = {}

    def __torch_function__(
        self,
        func: Callable[..., object],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> object:
        kwargs = kwargs or {}
        if ("generator" in kwargs or func in _RANDOM) and kwargs.get("generator") is None:
            tensors = [each for each in (*args, *kwargs.values()) if torch.is_tensor(each)]
            device = tensors[0].device if tensors else torch.device(kwargs.get("device") or "cpu")
            kwargs = {**kwargs, "generator": self._generator(device)}
        return func(*args, **kwargs)

    def _generator(self, device: torch.device) -> torch.Generator:
        if device not in self._generators:
            self._generators[device] = torch.Generator(device).manual_seed(self._seed)
        return self._generators[device]


@contextlib.contextmanager
def shared_generators_seeded(seed: int) -> Iterator[None]:
    """For draws that `OwnRandom` cannot reach. Python, NumPy and torch get their states back."""
    with _SEEDING, torch.random.fork_rng(devices=[]):
        python, numpy = random.getstate(), np.random.get_state()
        # Not the seed itself, or torch would draw the same numbers here as from `OwnRandom`.
        number = int(np.random.default_rng(seed).integers(2**32))
        random.seed(number)
        np.random.seed(number)
        torch.default_generator.manual_seed(number)
        try:
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)
