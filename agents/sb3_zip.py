"""Reads the MLP policy of a MaskablePPO `.zip`, without running any of the pickles in it.

SB3 stores a readable description beside each pickled setting, and the weights load through torch's
tensors-only reader. Whatever those two do not settle is refused.
"""

import io
import json
import pickle
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from kyuuri_agents.activations import ACTIVATIONS
from kyuuri_agents.checkpoint import policy_from
from kyuuri_agents.network import Architecture, NetworkPolicy
from kyuuri_agents.tensor_file import MAX_FILE_BYTES, check_size
from kyuuri_env.core.errors import InputError, shown
from kyuuri_env.core.game import Game
from kyuuri_env.core.registry import get_game, registered

# Our trainer adds a checkpoint's header under this name, which SB3 ignores.
HEADER_FILE = "kyuuri.json"

_POLICY_MODULES = ("sb3_contrib.common.maskable.policies", "stable_baselines3.common.policies")
_TORCH_CLASS = re.compile(r"<class 'torch\.nn\.modules\.\w+\.(\w+)'>")
_FLATTEN = "<class 'stable_baselines3.common.torch_layers.FlattenExtractor'>"
_KNOWN_TENSOR = re.compile(
    r"(mlp_extractor\.(policy|value)_net\.\d+|(action|value)_net)\.(weight|bias)"
)


def load_sb3_zip(path: Path, name: str, game: Game | None) -> NetworkPolicy:
    check_size(path)
    try:
        with zipfile.ZipFile(path) as archive:
            if not {"data", "policy.pth"} <= set(archive.namelist()):
                raise InputError("it is cut short, or not a model saved by Stable-Baselines3")
            activation = _activation(json.loads(_member(archive, "data")))
            weights = policy_weights(_tensors(_member(archive, "policy.pth")))
            has_header = HEADER_FILE in archive.namelist()
            header = json.loads(_member(archive, HEADER_FILE)) if has_header else None
        if not isinstance(header, dict):
            *hidden, actions = (len(weights[key]) for key in weights if key.endswith("bias"))
            game = _game_of(weights["layers.0.weight"].shape[1], actions, game)
            return NetworkPolicy(name, game, Architecture(tuple(hidden), activation), weights)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{path} is cut short or damaged ({error})") from error
    except (ValueError, TypeError, LookupError, AttributeError, RuntimeError) as error:
        raise InputError(f"{path} cannot be used: {error}") from error
    return policy_from(path, header, weights, name, game)


def policy_weights(tensors: Any) -> dict[str, Any]:
    """The actor's layers from an SB3 policy's state dict, under our names."""
    for key in tensors:
        if not _KNOWN_TENSOR.fullmatch(key):
            raise InputError(f"its policy is not a plain MLP: it has {shown(key)}")
    hidden = sorted({int(key.split(".")[2]) for key in tensors if ".policy_net." in key})
    if hidden != list(range(0, 2 * len(hidden), 2)):
        raise InputError("its policy is not a plain MLP: layers and activations do not alternate")
    layers = [*(f"mlp_extractor.policy_net.{index}" for index in hidden), "action_net"]
    return {
        f"layers.{index}.{part}": tensors[f"{layer}.{part}"].detach().float().cpu().numpy().copy()
        for index, layer in enumerate(layers)
        for part in ("weight", "bias")
    }


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > MAX_FILE_BYTES:
        raise InputError(f"its {name} unpacks to more than {MAX_FILE_BYTES // 2**30} GiB")
    return archive.read(name)


def _tensors(content: bytes) -> Any:
    import torch  # Late, since only this format needs it.

    try:
        return torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise InputError("its weights hold more than tensors, and cannot be read safely") from None


def _activation(data: dict[str, Any]) -> str:
    if data["policy_class"].get("__module__") not in _POLICY_MODULES:
        raise InputError("it has a custom policy class, whose code cannot be read safely")
    settings = data.get("policy_kwargs") or {}
    if settings.get("features_extractor_class", _FLATTEN) != _FLATTEN:
        raise InputError("it has a custom features extractor, whose code cannot be read safely")
    described = settings.get("activation_fn")
    if described is None:
        return "tanh"
    found = _TORCH_CLASS.fullmatch(described)
    if not found or found[1].lower() not in ACTIVATIONS:
        raise InputError(
            f"its activation {shown(described)} is none of torch.nn's {', '.join(ACTIVATIONS)}"
        )
    return found[1].lower()


def _game_of(features: int, actions: int, wanted: Game | None) -> Game:
    """A user's file names no game, so its sizes must tell."""
    games = [wanted] if wanted else map(get_game, registered())
    sizes = f"its {features} inputs and {actions} actions"
    fitting = [
        each for each in games if (features, actions) == (each.observation.size, len(each.actions))
    ]
    if not fitting:
        raise InputError(f"{sizes} are not those of {wanted.id if wanted else 'any game'}")
    if len(fitting) > 1:
        raise InputError(f"{sizes} fit {' and '.join(each.id for each in fitting)}; name the game")
    return fitting[0]
