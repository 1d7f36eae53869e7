"""What the `data` of a Stable-Baselines3 model says about its policy, with nothing unpickled.

SB3 stores a readable description beside each pickled setting. Whatever that does not settle is
refused.
"""

import base64
import pickletools
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from kyuuri_agents.activations import ACTIVATIONS
from kyuuri_env.core.errors import InputError, shown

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
            f"its activation {shown(described)} is none of torch.nn's {', '.join(ACTIVATIONS)}"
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
