"""Reads the MLP policy of a model that Stable-Baselines3 saved, and runs none of its pickles.

The weights load through torch's tensors-only reader.
"""

import io
import json
import lzma
import pickle
import struct
import zipfile
import zlib
from pathlib import Path

from kyuuri_agents.checkpoint import Trained, policy_from
from kyuuri_agents.sb3_description import QRDQN, Family, check_raw_observations, describe
from kyuuri_agents.state_dicts import StateDict, mlp_policy, mlp_weights
from kyuuri_agents.tensor_file import MAX_FILE_BYTES
from kyuuri_env.core.errors import InputError, shown
from kyuuri_env.core.game import Game
from kyuuri_env.core.types import Floats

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
            raise InputError(f"its policy is not a plain MLP: it has {shown(key)}")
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
