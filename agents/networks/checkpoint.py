"""A trained policy as a file. docs/formats.md describes the header."""

import functools
from dataclasses import asdict, replace
from pathlib import Path
from typing import NotRequired, TypeAlias, TypedDict

import numpy as np

from kyuuri_agents.networks.critic import WinCritic
from kyuuri_agents.networks.mlp import Architecture, checked_widths
from kyuuri_agents.networks.models import factory_of
from kyuuri_agents.networks.policy import ModelArchitecture, NetworkPolicy, TrainedPolicy
from kyuuri_agents.networks.tensor_file import (
    StoredHeader,
    Tensors,
    check_version,
    read_tensors,
    write_tensors,
)
from kyuuri_env.core.contract.game import Game, checkpoints_of
from kyuuri_env.core.contract.parts import CHAMPION
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.contract.versions import full_id
from kyuuri_env.core.errors import InputError, flag, short_repr, whole

FORMAT_VERSION = 3
# In a run's folder.
BEST, LATEST, STATE = "best.safetensors", "latest.safetensors", "trainer.safetensors"
CRITIC = "critic/"

AnyArchitecture: TypeAlias = Architecture | ModelArchitecture
Trained: TypeAlias = TrainedPolicy[AnyArchitecture]


class Header(TypedDict):
    game: str
    observation_version: int
    options: dict[str, object]
    architecture: dict[str, object]
    greedy: bool
    training: dict[str, object]
    critic: NotRequired[dict[str, object]]


def trained_policy(
    name: str, game: Game, architecture: AnyArchitecture, weights: Tensors
) -> Trained:
    if isinstance(architecture, Architecture):
        floats = {key: tensor.astype(np.float32) for key, tensor in weights.items()}
        return NetworkPolicy(name, game, architecture, floats)
    factory_of(architecture.model)  # Before the seconds that importing torch takes.
    from kyuuri_agents.networks.user_model import ModelPolicy

    return ModelPolicy(name, game, architecture, weights)


def header_of(policy: Trained) -> Header:
    header: Header = {
        "game": policy.game.name,
        "observation_version": policy.game.version,
        "options": dict(policy.options),
        "architecture": asdict(policy.architecture),
        "greedy": policy.greedy,
        "training": dict(policy.training),
    }
    if critic := policy.critic:
        header["critic"] = {key: getattr(critic, key) for key in ("hidden", "sees_all", "seats")}
        header["critic"]["options"] = [each.as_dict() for each in dict.fromkeys(critic.variants)]
    return header


def save_checkpoint(policy: Trained, path: Path) -> None:
    critic = policy.critic.weights if policy.critic else {}
    tensors = {**policy.weights, **{CRITIC + name: each for name, each in critic.items()}}
    write_tensors(path, "checkpoint", FORMAT_VERSION, header_of(policy), tensors)


def load_checkpoint(path: Path, name: str, game: Game | None) -> Trained:
    return policy_from(path, *read_tensors(path, "checkpoint", FORMAT_VERSION), name, game)


def policy_from(
    path: Path, header: StoredHeader, tensors: Tensors, name: str, game: Game | None
) -> Trained:
    check_version(path, header, FORMAT_VERSION)
    if game and header.get("game") != game.name:
        raise InputError(f"{path} plays {short_repr(header.get('game'))}, not {game.id}")
    try:
        version = whole("observation_version", header["observation_version"], 0, 2**31)
        if game and not game.admits_policies_of(game.name, version):
            trained_on = full_id(game.name, version)
            raise InputError(f"it was trained on {trained_on}, and not on {game.full_id}")
        game = game or get_game(full_id(header["game"], version))
        kind = ModelArchitecture if "model" in header["architecture"] else Architecture
        critic, weights = _without_critic(game, header, tensors)
        return replace(
            trained_policy(name, game, kind(**header["architecture"]), weights),
            greedy=flag("greedy", header["greedy"]),
            options=game.options.parse(header["options"]).as_dict(),
            training=dict(header["training"]),
            critic=critic,
        )
    except (KeyError, TypeError, ValueError) as error:
        cause = f"its header lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} cannot be used: {cause}") from error


def split_off(prefix: str, tensors: Tensors) -> tuple[Tensors, Tensors]:
    """The weights under that prefix, and the others."""
    others = dict(tensors)
    names = [key for key in tensors if key.startswith(prefix)]
    return {key.removeprefix(prefix): others.pop(key).astype(np.float32) for key in names}, others


def _without_critic(
    game: Game, header: StoredHeader, tensors: Tensors
) -> tuple[WinCritic | None, Tensors]:
    if "critic" not in header:
        return None, tensors
    about, (weights, others) = header["critic"], split_off(CRITIC, tensors)
    hidden = checked_widths(about["hidden"])
    variants = [game.options.parse(each) for each in about.get("options", [header["options"]])]
    return WinCritic(game, weights, hidden, about["sees_all"], about["seats"], variants), others


@functools.cache
def shipped_champion(game: Game) -> object:
    path = checkpoints_of(game).get(CHAMPION)
    return path and load_checkpoint(path, CHAMPION, game)
