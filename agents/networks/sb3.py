"""Reads the MLP policy of a model that Stable-Baselines3 saved, and runs none of its pickles."""

import base64
import io
import json
import lzma
import pickle
import pickletools
import re
import struct
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kyuuri_agents.networks.checkpoint import Trained, policy_from
from kyuuri_agents.networks.mlp import ACTIVATIONS
from kyuuri_agents.networks.state_dicts import StateDict, mlp_policy, mlp_weights
from kyuuri_agents.networks.tensor_file import MAX_FILE_BYTES
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.core.types import Floats

# SB3 stores a readable description beside each pickled setting. Whatever that does not settle is
# refused.


# The model's attributes by name, which differ by algorithm.
Data = Mapping[str, Any]


class Family(NamedTuple):
    """How one module of policy classes builds its networks."""

    acting: tuple[str, ...]  # prefixes of the tensors that choose the action, in their order
    others: tuple[str, ...]  # of those that only training uses
    activation: str  # its default
    greedy: bool


ACTOR_CRITIC = Family(
    ("mlp_extractor.policy_net.", "action_net."),
    ("mlp_extractor.value_net.", "value_net."),
    "tanh",
    greedy=False,
)
DQN = Family(("q_net.q_net.",), ("q_net_target.",), "relu", greedy=True)
QRDQN = Family(("quantile_net.quantile_net.",), ("quantile_net_target.",), "relu", greedy=True)
ARS = Family(("action_net.",), (), "relu", greedy=True)

_FAMILIES = {
    "stable_baselines3.common.policies": ACTOR_CRITIC,
    "sb3_contrib.common.maskable.policies": ACTOR_CRITIC,
    "stable_baselines3.dqn.policies": DQN,
    "sb3_contrib.qrdqn.policies": QRDQN,
    "sb3_contrib.ars.policies": ARS,
}
_RECURRENT = "sb3_contrib.common.recurrent.policies"
_TORCH_CLASS = re.compile(r"<class 'torch\.nn\.modules\.\w+\.(\w+)'>")
_FLATTEN = "<class 'stable_baselines3.common.torch_layers.FlattenExtractor'>"


class Description(NamedTuple):
    family: Family
    activation: str
    actions: int


def describe(data: Data) -> Description:
    """Raises, with the reason, for a model that we cannot play."""
    _check_spaces(data["observation_space"], data["action_space"])
    module, settings = data["policy_class"].get("__module__"), data.get("policy_kwargs") or {}
    if module == _RECURRENT:
        raise InputError("its policy is recurrent, and only plain MLPs are read from SB3's files")
    if module not in _FAMILIES:
        raise InputError("it has a custom policy class, whose code cannot be read safely")
    if settings.get("features_extractor_class", _FLATTEN) != _FLATTEN:
        raise InputError("it has a custom features extractor, whose code cannot be read safely")
    family, described = _FAMILIES[module], settings.get("activation_fn")
    activation = family.activation if described is None else _activation(described)
    return Description(family, activation, int(data["action_space"]["n"]))


def check_raw_observations(data: Data, family: Family) -> None:
    if _saw_normalized_observations(data, family):
        raise InputError(
            "it was trained on rescaled observations, as under VecNormalize, whose statistics are"
            " not in the file: train on the game's own, with norm_obs=False"
        )


def _check_spaces(observations: Data, actions: Data) -> None:
    for what, space, ours in ("observation", observations, "Box"), ("action", actions, "Discrete"):
        theirs = space[":type:"].rpartition(".")[2].removesuffix("'>")
        if theirs != ours:
            raise InputError(f"its {what} space is a {theirs}, and ours is a {ours}")
    if int(actions.get("start", 0)):
        raise InputError(f"its actions start at {actions['start']}, and ours at 0")


def _activation(described: str) -> str:
    found = _TORCH_CLASS.fullmatch(described)
    if not found or found[1].lower() not in ACTIVATIONS:
        raise InputError(
            f"its activation {short_repr(described)} is none of torch.nn's {', '.join(ACTIVATIONS)}"
        )
    return found[1].lower()


def _saw_normalized_observations(data: Data, family: Family) -> bool:
    """The file does not name its wrappers, but it keeps the last observation."""
    seen, original = (_array_bytes(data.get(key)) for key in ("_last_obs", "_last_original_obs"))
    if family is ARS:
        # It keeps both from its first reset, where normalized values may well lie in our range.
        return bool(original) and seen != original
    values = np.frombuffer(seen, data["observation_space"]["dtype"])
    return bool(((values < 0) | (values > 1)).any())


def _array_bytes(stored: Data | None) -> bytes:
    """A pickled array's content. `genops` only lists a pickle's instructions, and runs none."""
    if not stored:
        return b""
    instructions = pickletools.genops(base64.b64decode(stored[":serialized:"]))
    blobs = [value for _, value, _ in instructions if isinstance(value, bytes | bytearray)]
    return bytes(max(blobs, key=len, default=b""))


# The weights load through torch's tensors-only reader.


# Our trainer adds a checkpoint's header under this name, which SB3 ignores.
HEADER_FILE = "kyuuri.json"

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, NotImplementedError, OSError),
)
_NONSENSE = (ValueError, TypeError, LookupError, AttributeError, RuntimeError, OverflowError)


def load_sb3_zip(path: Path, name: str, game: Game | None) -> Trained:
    try:
        with zipfile.ZipFile(path) as archive:
            if not {"data", "policy.pth"} <= set(archive.namelist()):
                raise InputError("it is cut short, or not a model saved by Stable-Baselines3")
            data = json.loads(_member(archive, "data"))
            family, activation, actions = describe(data)
            weights = policy_weights(_tensors(_member(archive, "policy.pth")), family)
            has_header = HEADER_FILE in archive.namelist()
            header = json.loads(_member(archive, HEADER_FILE)) if has_header else None
        if family is QRDQN:
            weights = _mean_over_quantiles(weights, actions)
        if not isinstance(header, dict):
            policy = mlp_policy(name, game, weights, activation, family.greedy)
            # Last, since another environment's observations need not lie in our range either.
            check_raw_observations(data, family)
            return policy
    except _DAMAGE as error:
        raise InputError(f"{path} is cut short or damaged ({error})") from error
    except KeyError as error:
        raise InputError(f"{path} cannot be used: it lacks {error}") from error
    except _NONSENSE as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} cannot be used: {cause}") from error
    return policy_from(path, header, weights, name, game)


def policy_weights(tensors: StateDict, family: Family) -> dict[str, Floats]:
    """The layers that choose the action, from an SB3 policy's state dict, under our names."""
    for key in tensors:
        if not key.startswith(family.acting + family.others):
            raise InputError(f"its policy is not a plain MLP: it has {short_repr(key)}")
    acting = {
        key: tensors[key] for part in family.acting for key in tensors if key.startswith(part)
    }
    places = sorted({int(word) for key in acting for word in key.split(".") if word.isdigit()})
    if places != list(range(0, 2 * len(places), 2)):
        raise InputError("its policy is not a plain MLP: layers and activations do not alternate")
    return mlp_weights(acting)


def _mean_over_quantiles(weights: dict[str, Floats], actions: int) -> dict[str, Floats]:
    """QR-DQN acts on the mean of its quantiles, which the mean of their weights gives at once."""
    return weights | {
        key: tensor.reshape(-1, actions, *tensor.shape[1:]).mean(axis=0)
        for key, tensor in list(weights.items())[-2:]
    }


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > MAX_FILE_BYTES:
        raise InputError(f"its {name} unpacks to more than {MAX_FILE_BYTES // 2**30} GiB")
    return archive.read(name)


def _tensors(content: bytes) -> StateDict:
    import torch  # Late, since only this format needs it.

    try:
        return dict(torch.load(io.BytesIO(content), map_location="cpu", weights_only=True))
    except pickle.UnpicklingError:
        raise InputError("its weights hold more than tensors, and cannot be read safely") from None
