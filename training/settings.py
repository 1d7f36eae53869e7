"""Builds a checked `Config` from what a user gave."""

from collections.abc import Mapping
from dataclasses import Field, fields
from typing import Any

from kyuuri_agents.network import MAX_LAYERS
from kyuuri_env.core.errors import InputError, flag, listed, one_of, real, shown, whole
from kyuuri_env.games import get_game
from kyuuri_training.config import DEFAULT_MINUTES, PRESETS, Config

MAX_ROLLOUT_BYTES = 8 * 2**30
SETTINGS = {each.name: each for each in fields(Config) if each.metadata}


def make_config(game: str, options: Mapping[str, Any], given: Mapping[str, Any]) -> Config:
    """The game's preset, overridden by `options` for the game and `given` settings."""
    rules = get_game(game)
    preset = dict(PRESETS.get(game, {}))
    variants = rules.options.parse_variants({**preset.pop("options", {}), **options})
    counts = [variant.num_players for variant in variants]
    full_options = {**variants[0].as_dict(), "num_players": counts if counts[1:] else counts[0]}

    for name in given:
        if name not in SETTINGS:
            raise InputError(f"unknown setting {shown(name)}; there are {', '.join(SETTINGS)}")
    values = {name: _checked(SETTINGS[name], value) for name, value in {**preset, **given}.items()}
    if values.get("minutes") and values.get("steps"):
        raise InputError("give minutes or steps, not both")
    if not values.get("minutes") and not values.get("steps"):
        if "minutes" in values or "steps" in values:
            raise InputError("the budget in minutes or steps must be more than 0")
        values["minutes"] = DEFAULT_MINUTES

    config = Config(game, full_options, **values)
    most = MAX_ROLLOUT_BYTES // (4 * rules.state_size + len(rules.actions))
    if config.num_envs * (config.rollout_steps + max(counts)) > most:
        raise InputError(f"num_envs times rollout_steps must stay under about {most:,}")
    return config


def _checked(setting: "Field[Any]", value: Any) -> Any:
    name, allowed = setting.name, setting.metadata["allowed"]
    if setting.type is bool:
        return flag(name, value)
    if setting.type is int:
        return whole(name, value, *allowed)
    if setting.type is float:
        return real(name, value, *allowed)
    if setting.type is str:
        return one_of(name, value, allowed) if allowed else str(value)
    return tuple(whole(name, each, *allowed) for each in listed(name, value, 1, MAX_LAYERS))
