"""A network policy as a file. docs/formats.md describes the header."""

from dataclasses import asdict
from pathlib import Path
from typing import TypedDict

import numpy as np

from kyuuri_agents.network import Architecture, NetworkPolicy
from kyuuri_agents.tensor_file import (
    StoredHeader,
    Tensors,
    check_version,
    read_tensors,
    write_tensors,
)
from kyuuri_env.core.errors import InputError, flag, shown, whole
from kyuuri_env.core.game import Game, game_id
from kyuuri_env.core.registry import get_game

FORMAT_VERSION = 1
BEST, LATEST = "best.safetensors", "latest.safetensors"


class Header(TypedDict):
    game: str
    observation_version: int
    options: dict[str, object]
    architecture: dict[str, object]
    greedy: bool
    training: dict[str, object]


def header_of(policy: NetworkPolicy) -> Header:
    return {
        "game": policy.game.name,
        "observation_version": policy.game.version,
        "options": dict(policy.options),
        "architecture": asdict(policy.architecture),
        "greedy": policy.greedy,
        "training": dict(policy.training),
    }


def save_checkpoint(policy: NetworkPolicy, path: Path) -> None:
    write_tensors(path, "checkpoint", FORMAT_VERSION, header_of(policy), policy.weights)


def load_checkpoint(path: Path, name: str, game: Game | None) -> NetworkPolicy:
    return policy_from(path, *read_tensors(path, "checkpoint", FORMAT_VERSION), name, game)


def policy_from(
    path: Path, header: StoredHeader, tensors: Tensors, name: str, game: Game | None
) -> NetworkPolicy:
    check_version(path, header, FORMAT_VERSION)
    if game and header.get("game") != game.name:
        raise InputError(f"{path} plays {shown(header.get('game'))}, not {game.id}")
    try:
        version = whole("observation_version", header["observation_version"], 0, 2**31)
        if game and version != game.version:
            raise InputError(
                f"it was trained on version {version} of {game.name}'s observation, and this is"
                f" version {game.version}"
            )
        game = game or get_game(game_id(header["game"], version))
        return NetworkPolicy(
            name,
            game,
            Architecture(**header["architecture"]),
            {key: tensor.astype(np.float32) for key, tensor in tensors.items()},
            flag("greedy", header["greedy"]),
            game.options.parse(header["options"]).as_dict(),
            dict(header["training"]),
        )
    except (KeyError, TypeError, ValueError) as error:
        cause = f"its header lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} cannot be used: {cause}") from error
