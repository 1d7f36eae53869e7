"""Turns a registered model that anyone's loop has trained into a checkpoint."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING

from kyuuri_agents.networks.checkpoint import save_checkpoint
from kyuuri_agents.networks.mlp import checked_widths
from kyuuri_agents.networks.models import USUAL_HIDDEN, factory_of
from kyuuri_agents.networks.policy import ModelArchitecture
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.errors import InputError, flag, short_repr
from kyuuri_env.core.files import claimed_file
from kyuuri_env.core.types import OptionValues

if TYPE_CHECKING:
    from torch import nn


def save_model(
    module: "nn.Module",
    path: str | os.PathLike[str],
    game: GameOrName,
    *,
    model: str,
    hidden: tuple[int, ...] = USUAL_HIDDEN,
    options: OptionValues | None = None,
    greedy: bool = False,
    overwrite: bool = False,
) -> None:
    """Writes a checkpoint, once it has seen that the checkpoint plays as the module does.

    Args:
        module: The trained network, on any device, and without a wrapper that was put around it.
        path: The file to write, such as `"mine.safetensors"`.
        game: A registered name, such as `"kyuuri"`.
        model: The name under which `register_model` knows how to make such a network.
        hidden: The `spec.hidden` that it was made with, if it uses that.
        options: The game's options in training, such as `{"num_players": 5}`.
        greedy: The policy plays its most likely action, where it would otherwise sample.
        overwrite: Replace the file if it exists.
    """
    from kyuuri_agents.networks.user_model import (
        ModelPolicy,
        plays_as_rebuilt,
        trial_observations,
        weights_of,
    )

    if not hasattr(module, "state_dict"):
        raise InputError(f"save_model takes a torch.nn.Module, not {short_repr(module)}")
    factory_of(model)
    game, weights = get_game(game), weights_of(module)
    played, architecture = (
        game.options.parse(options or {}),
        ModelArchitecture(model, checked_widths(hidden)),
    )
    try:
        policy = ModelPolicy(model, game, architecture, weights)
    except InputError as error:
        raise InputError(
            f"this module cannot be saved for {game.id} with hidden={hidden}: {error}"
        ) from error

    observations = trial_observations(game, [played])
    if not plays_as_rebuilt(module, policy.model, observations):
        raise InputError(
            f"the model {model} gives other logits than this module, or ones that are not numbers."
            " Make the module with the registered factory, and keep each layer as an attribute"
            " and each random or learned value with register_buffer"
        )
    policy = replace(policy, greedy=flag("greedy", greedy), options=played.as_dict())
    with claimed_file(path, overwrite=overwrite, cure="pass overwrite=True") as claimed:
        save_checkpoint(policy, claimed)
