"""Brings a run of an earlier format up to date."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from kyuuri_agents.loading import find_path, without_suffixes
from kyuuri_agents.networks.checkpoint import BEST
from kyuuri_agents.networks.tensor_file import Tensors
from kyuuri_env.core.contract.versions import stored_id

_NAMING = ("baseline", "start_from", "opponents")
_ANIMALS = ("frog", "catfish", "dog", "tiger", "owl", "elephant")


def _aliases_to(frozen: str) -> dict[str, str]:
    """What a run means by these names, whatever weights they have been given since."""
    return {"champion": frozen, "elephant": frozen}


def upgraded_config(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a config.json, without its `format_version`."""
    settings = dict(stored)
    for step in (_from_format_1, _from_format_2)[settings.pop("format_version") - 1 :]:
        settings = step(settings)
    return settings


def _from_format_2(stored: dict[str, Any]) -> dict[str, Any]:
    """There a bare game was version 0, and a folder meant its best checkpoint."""
    game = stored_id(str(stored.get("game")))
    if game == "black_janken-v0":
        stored = stored | {key: _as_paths(stored[key]) for key in _NAMING if key in stored}
    aliases = _aliases_to("champion-0.2") | dict(stored.get("aliases", {}))
    opponents = stored.get("opponents")
    names = [stored.get("baseline"), stored.get("start_from")]
    for name in (*names, *(opponents if isinstance(opponents, list) else ())):
        plain = without_suffixes(name) if isinstance(name, str) else ""
        if (folder := find_path(plain)) and (folder / BEST).is_file():
            aliases.setdefault(plain, f"{plain}/{BEST}")
    return {"summary": False, **stored, "game": game, "aliases": aliases}


def _as_paths(named: object) -> object:
    """Black Janken had no animals then, so such a name meant a folder or a file."""
    if isinstance(named, list):
        return [_as_paths(each) for each in named]
    is_animal = isinstance(named, str) and without_suffixes(named) in _ANIMALS
    return f"./{named}" if is_animal else named


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    return {
        "model": "mlp",
        "averaging": 0,
        "magnet": 0.0,
        "barrier": 0.0,
        "nash_conv": False,
        "bootstrap": True,
        "muon": 0.0,
        "sample_share": 1.0,
        "symmetric": False,
        "aliases": _aliases_to("champion-0.1"),
        **stored,
    }


def upgraded_state(stored: Tensors, fresh: Tensors) -> Tensors:
    """Renames PPO's tensors as `fresh` names them. Damaged ones pass through, to be refused.

    Format 1 numbered the moments of one optimizer, and its critic valued only the seat to act.
    """
    if not any(name.startswith("model/") for name in stored):
        return stored
    names, moments = {}, {}
    parameters = [name.split("/") for name in fresh if name.startswith(("actor/", "critic/"))]
    for index, (network, parameter) in enumerate(parameters):
        names[f"model/{network}.{parameter}"] = f"{network}/{parameter}"
        for kind in ("step", "exp_avg", "exp_avg_sq"):
            moments[f"optimizer/{index}/{kind}"] = f"{network}_optimizer/{parameter}/{kind}"
    tensors = {(names | moments).get(name, name): each for name, each in stored.items()}
    if not moments.keys() & stored.keys():  # It was saved before its first update.
        tensors |= {name: fresh[name] for name in moments.values()}

    last_layer = parameters[-1][1].removesuffix("bias")
    for name in tensors.keys() & fresh.keys():
        old, new = tensors[name], fresh[name]
        is_output = name.startswith("critic") and last_layer in name and new.ndim
        if is_output and old.shape == (1, *new.shape[1:]):
            tensors[name] = np.concatenate([old, np.zeros_like(new[1:])])
    warnings.warn(
        "this run's critic valued only the seat to act, and now learns the other seats' values too",
        stacklevel=2,
    )
    return tensors
