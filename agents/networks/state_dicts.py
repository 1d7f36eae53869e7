"""Turns the state dict of a multi-layer perceptron into our weights, without importing torch."""

import itertools
import os
from collections.abc import Mapping
from typing import Protocol

import numpy as np

from kyuuri_agents.networks.checkpoint import save_checkpoint
from kyuuri_agents.networks.mlp import Architecture
from kyuuri_agents.networks.policy import NetworkPolicy
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.registry import GameOrName, all_games, get_game
from kyuuri_env.core.errors import InputError, flag, short_repr
from kyuuri_env.core.files import claimed_file
from kyuuri_env.core.types import Floats


class TensorLike(Protocol):
    """A NumPy array, or a torch tensor of any dtype on any device."""

    def tolist(self) -> object: ...


StateDict = Mapping[str, TensorLike]


def save_mlp(
    state_dict: StateDict,
    path: str | os.PathLike[str],
    game: GameOrName,
    *,
    activation: str,
    greedy: bool = False,
    overwrite: bool = False,
) -> None:
    """Writes a checkpoint from the weights of your own multi-layer perceptron.

    Args:
        state_dict: The `weight` and `bias` of each linear layer, in the order in which they lead
            from the observation to a logit for each action, and nothing else.
        path: The file to write, such as `"mine.safetensors"`.
        game: A registered name, such as `"kyuuri"`.
        activation: What stands between the layers, such as `"relu"` or `"tanh"`.
        greedy: The policy plays its most likely action, where it would otherwise sample.
        overwrite: Replace the file if it exists.
    """
    weights, greedy = mlp_weights(state_dict), flag("greedy", greedy)
    policy = mlp_policy("mlp", get_game(game), weights, activation, greedy)
    with claimed_file(path, overwrite=overwrite, cure="pass overwrite=True") as claimed:
        save_checkpoint(policy, claimed)


def mlp_weights(state_dict: StateDict) -> dict[str, Floats]:
    """The layers in their order, under our names. One without a bias gets zeros."""
    if not isinstance(state_dict, Mapping) or not state_dict:
        raise InputError(f"a state dict maps names to tensors, unlike {short_repr(state_dict)}")
    layers: dict[str, dict[str, Floats]] = {}
    for key, tensor in state_dict.items():
        layer, _, part = str(key).rpartition(".")
        if part not in ("weight", "bias") or not hasattr(tensor, "tolist"):
            raise InputError(f"the network is not a plain MLP: it has {short_repr(key)}")
        layers.setdefault(layer, {})[part] = np.array(tensor.tolist(), np.float32)
    for layer, parts in layers.items():
        if "weight" not in parts or parts["weight"].ndim != 2:
            raise InputError(
                f"the network is not a plain MLP: {short_repr(layer)} is no linear layer"
            )
        parts.setdefault("bias", np.zeros(len(parts["weight"]), np.float32))
    for before, layer in itertools.pairwise(layers):
        if layers[layer]["weight"].shape[1] != len(layers[before]["weight"]):
            raise InputError(
                f"the network is not a plain MLP: {short_repr(layer)} does not take the outputs of"
                f" {short_repr(before)}"
            )
    return {
        f"layers.{index}.{part}": parts[part]
        for index, parts in enumerate(layers.values())
        for part in ("weight", "bias")
    }


def mlp_policy(
    name: str, game: Game | None, weights: Mapping[str, Floats], activation: str, greedy: bool
) -> NetworkPolicy:
    *hidden, actions = (len(weights[key]) for key in weights if key.endswith("weight"))
    game = _game_of(weights["layers.0.weight"].shape[1], actions, game)
    return NetworkPolicy(name, game, Architecture(tuple(hidden), activation), weights, greedy)


def _game_of(features: int, actions: int, wanted: Game | None) -> Game:
    """A user's file names no game, so its sizes must tell."""
    games = [wanted] if wanted else all_games()
    sizes = f"its {features} inputs and {actions} actions"
    fitting = [
        each for each in games if (features, actions) == (each.observation.size, len(each.actions))
    ]
    if not fitting:
        raise InputError(f"{sizes} are not those of {wanted.id if wanted else 'any game'}")
    # Of versions that share their policies, the first is meant.
    fitting = [
        each
        for each in fitting
        if not any(o is not each and each.admits_policies_of(o.name, o.version) for o in fitting)
    ]
    if len(fitting) > 1:
        raise InputError(f"{sizes} fit {' and '.join(each.id for each in fitting)}; name the game")
    return fitting[0]
