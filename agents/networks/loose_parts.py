"""Layers and tensors that a model holds outside its `state_dict`, and how they get into it."""

from collections.abc import Iterator
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

_OF_EVERY_MODULE = frozenset(vars(nn.Module()))


class LoosePart(NamedTuple):
    """`owner` holds `value`, which would be called `name` there, and `key` in the state dict."""

    key: str
    owner: nn.Module
    name: str
    value: object

    def register(self) -> None:
        """A list or a dict that holds the part is left as it is, since `forward` reads that."""
        owner, name, value = self.owner, self.name, self.value
        if _is_meant_as_parameter(self):
            value = nn.Parameter(cast(Tensor, value))
        vars(owner).pop(name, None)
        if isinstance(value, nn.Module):
            owner.add_module(name, value)
        elif isinstance(value, nn.Parameter):
            owner.register_parameter(name, value)
        elif isinstance(value, Tensor):
            # Nothing can be loaded into an expanded tensor.
            is_expanded = value.layout == torch.strided and 0 in value.stride()
            owner.register_buffer(name, value.detach().clone() if is_expanded else value.detach())


def loose_parts(model: nn.Module) -> list[LoosePart]:
    """Every plain attribute and unsaved buffer, with lists, tuples and dicts taken apart."""
    registered = {id(each) for each in (*model.modules(), *model.parameters())}
    parts = []
    for path, owner in model.named_modules():
        if isinstance(owner, torch.jit.ScriptModule):  # Nothing can be added to one.
            continue
        held = {name: each for name, each in vars(owner).items() if name not in _OF_EVERY_MODULE}
        held |= {name: owner._buffers[name] for name in sorted(owner._non_persistent_buffers_set)}
        parts += [
            LoosePart(f"{path}.{name}".removeprefix("."), owner, name, value)
            for attribute, content in held.items()
            for name, value in _taken_apart(attribute, content)
            if id(value) not in registered
        ]
    return parts


def _taken_apart(name: str, value: object) -> Iterator[tuple[str, object]]:
    if isinstance(value, list | tuple | dict):
        for index, each in enumerate(value.values() if isinstance(value, dict) else value):
            yield from _taken_apart(f"{name}_{index}", each)
    else:
        yield name, value


def loose_tensors(model: nn.Module) -> dict[str, Tensor]:
    return {each.key: each.value for each in loose_parts(model) if isinstance(each.value, Tensor)}


def register_layers(model: nn.Module) -> set[str]:
    """Those in a plain list or dict, which would not be trained. Returns their new keys."""
    known = set(model.state_dict(keep_vars=True))
    while part := next(filter(_is_layer, loose_parts(model)), None):
        part.register()
    return set(model.state_dict(keep_vars=True)) - known


def _is_layer(part: LoosePart) -> bool:
    if isinstance(part.value, nn.Module):
        return not isinstance(part.owner, nn.Sequential)  # It would also run what is added to it.
    return isinstance(part.value, nn.Parameter) or _is_meant_as_parameter(part)


def _is_meant_as_parameter(part: LoosePart) -> bool:
    value = vars(part.owner).get(part.name)
    return isinstance(value, Tensor) and value.is_leaf and value.requires_grad


def register_tensors(model: nn.Module, keys: set[str]) -> None:
    for part in loose_parts(model):
        if part.key in keys:
            part.register()


def move(model: nn.Module, device: torch.device, dtype: torch.dtype | None = None) -> nn.Module:
    """As `model.to`, but for its loose tensors too, and in place, so that lists see the change."""
    for tensor in (*model.parameters(), *model.buffers(), *loose_tensors(model).values()):
        tensor.data = tensor.data.to(device, dtype if tensor.is_floating_point() else None)
    return model.to(device)  # Recurrent layers must be told.
