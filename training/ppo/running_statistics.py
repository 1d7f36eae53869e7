"""Keeps up what a model's layers would update only in training mode.

That is the statistics of a batch norm, the vectors of a spectral norm, and the like. PPO must meet
the probabilities that played, so they stand still during an update and catch up after it.
"""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _NormBase

from kyuuri_agents.networks.loose_parts import loose_tensors
from kyuuri_agents.networks.own_random import OwnRandom
from kyuuri_agents.networks.user_model import differing, uncompiled

PASSES, ROWS = 8, 256

# Runs a network on some samples.
Run = Callable[[nn.Module, Tensor], object]


def adapting_layers(model: nn.Module, run: Run, samples: Tensor) -> list[str]:
    """The paths of those whose own tensors change in training mode. This changes them."""
    before = {key: each.clone() for key, each in _tensors(model).items()}
    owners = {key.rpartition(".")[0] for key in before}
    paths = [path for path, each in model.named_modules() if path in owners and not _frozen(each)]
    catch_up(model, paths, run, samples)
    changed = differing(before, _tensors(model))
    return sorted({key.rpartition(".")[0] for key in changed} & {*paths})


@torch.no_grad()
def catch_up(model: nn.Module, paths: Iterable[str], run: Run, samples: Tensor) -> None:
    """Runs the model on a few batches of the samples, with only those layers in training mode."""
    modes = {layer: layer.training for layer in map(dict(model.named_modules()).__getitem__, paths)}
    if not modes or not len(samples):
        return
    places = torch.arange(PASSES * ROWS, device=samples.device) * len(samples) // (PASSES * ROWS)
    try:
        for layer in modes:
            layer.training = True
        with uncompiled(), OwnRandom(0):
            for batch in samples[places].view(ROWS, PASSES).T:
                run(model, batch)
    finally:
        for layer, mode in modes.items():
            layer.training = mode


def _tensors(model: nn.Module) -> dict[str, Tensor]:
    return dict(model.named_buffers()) | loose_tensors(model)


def _frozen(layer: nn.Module) -> bool:
    """The statistics of a pretrained layer belong to its weights."""
    trains = [each.requires_grad for each in layer.parameters()]
    return isinstance(layer, _NormBase) and bool(trains) and not any(trains)
