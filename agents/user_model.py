"""Builds a registered model, and checks that it keeps the contract."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kyuuri_agents.models import ModelSpec, factory_of
from kyuuri_agents.own_random import OwnRandom
from kyuuri_agents.tensor_file import Tensors
from kyuuri_agents.trained import ModelArchitecture
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.game import Game

_TRIAL_ROWS = (3, 1)  # A stray squeeze() shows only with one.


def is_recurrent(model: nn.Module) -> bool:
    return hasattr(model, "initial_state")


def initial_state(model: Any, count: int, device: torch.device) -> Tensor:
    state: Tensor = model.initial_state(count)
    return state.to(device)


def build_model(game: Game, architecture: ModelArchitecture, seed: int = 0) -> nn.Module:
    """In evaluation mode for good, since PPO must meet the same probabilities that played."""
    layout, name = game.observation, architecture.model
    spec = ModelSpec(layout.size, len(game.actions), game.id, layout, architecture.hidden)
    with OwnRandom(seed):
        model = factory_of(name)(spec)
        if not isinstance(model, nn.Module):
            raise InputError(f"the model {name} is a {type(model).__name__}, not a torch.nn.Module")
        model.eval()
        for rows in _TRIAL_ROWS:  # This also gives lazy layers their weights.
            if fault := _fault_in_trial(model, spec, rows):
                raise InputError(f"the model {name} {fault}")
    for each in model.modules():
        if isinstance(each, nn.RNNBase):  # cuDNN gives their gradients only in training mode.
            each.train().dropout = 0
    return model


@torch.no_grad()
def _fault_in_trial(model: Any, spec: ModelSpec, rows: int) -> str | None:
    observation = torch.zeros(rows, spec.observation_size)
    if is_recurrent(model):
        state = model.initial_state(rows)
        if not isinstance(state, Tensor) or state.shape[:1] != (rows,):
            return (
                f"must give one tensor [B, ...] as initial_state(B), but for B = {rows} it"
                f" gives {_described(state)}. Join several, such as an LSTM's, with torch.stack"
            )
        result = model(observation, state)
        if not isinstance(result, tuple | list) or len(result) != 2:
            return f"has initial_state, so it must return (logits, state), not {_described(result)}"
        logits, after = result
        if not isinstance(after, Tensor) or after.shape != state.shape:
            return f"must return a state like {_described(state)}, not {_described(after)}"
    else:
        logits = model(observation)
    if not isinstance(logits, Tensor) or logits.shape != (rows, spec.num_actions):
        return (
            f"must give logits [B, {spec.num_actions}], but for B = {rows} it gives"
            f" {_described(logits)}. The trainer brings the critic"
        )
    return None


def _described(value: object) -> str:
    if isinstance(value, Tensor):
        return f"a tensor {list(value.shape)}"
    return f"a {type(value).__name__}"


def weights_of(model: nn.Module) -> Tensors:
    return {name: as_stored(each) for name, each in model.state_dict().items()}


def as_stored(tensor: Tensor) -> Any:
    """A copy in NumPy, which has no bfloat16."""
    plain = tensor.detach().float() if tensor.dtype == torch.bfloat16 else tensor.detach()
    return plain.cpu().numpy().copy()


def load_weights(model: nn.Module, weights: Mapping[str, Any], name: str) -> None:
    have = {key: tuple(each.shape) for key, each in model.state_dict().items()}
    given = {key: np.shape(each) for key, each in weights.items()}
    for key in sorted(have.keys() | given.keys()):
        if have.get(key) != given.get(key):
            raise InputError(
                f"its tensors do not fit the model {name} as that is now registered: {key} is"
                f" {given.get(key, 'missing')} here, and {have.get(key, 'missing')} in the model"
            )
    model.load_state_dict({key: torch.tensor(each) for key, each in weights.items()})
