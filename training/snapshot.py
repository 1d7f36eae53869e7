"""A torch model and its optimizer as flat named arrays, which safetensors can store."""

from collections import defaultdict
from typing import Any

import torch
from torch import nn

from kyuuri_env.core.errors import InputError


def snapshot_tensors(model: nn.Module, optimizer: torch.optim.Optimizer) -> dict[str, Any]:
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    for index, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in moments.items()}
    return {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}


def restore_tensors(
    model: nn.Module, optimizer: torch.optim.Optimizer, tensors: dict[str, Any]
) -> None:
    weights = {}
    moments: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
    try:
        for key, array in tensors.items():
            match key.split("/"):
                case ["model", name]:
                    weights[name] = torch.tensor(array)
                case ["optimizer", index, name]:
                    moments[int(index)][name] = torch.tensor(array)
        model.load_state_dict(weights)
        optimizer.load_state_dict({**optimizer.state_dict(), "state": dict(moments)})
    except (RuntimeError, ValueError, KeyError) as error:
        raise InputError("the saved networks do not fit the run's config.json") from error
