"""Reads the settings of `kyuuri train --config`: a TOML file, or those of an earlier run."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from kyuuri_env.core.errors import InputError
from kyuuri_env.core.files import input_path
from kyuuri_env.core.toml_file import as_keywords, read_toml
from kyuuri_env.core.types import OptionValues
from kyuuri_training.run.run_folder import CONFIG, check_game, config_in
from kyuuri_training.settings import SETTINGS, is_idle, make_config, may_tie_weights, meaning_of

_FORMAT_VERSION = 1
_BUDGETS = {"minutes", "steps"}


class Request(NamedTuple):
    """The arguments of `train`."""

    game: str
    options: dict[str, Any]
    settings: dict[str, Any]


def over_file(name: str, game: str, options: OptionValues, flags: Mapping[str, object]) -> Request:
    """What was typed wins over what the file says."""
    path = input_path(name)
    path = path / CONFIG if path.is_dir() else path
    stored = _of_run(path, game, flags) if path.suffix.lower() == ".json" else _of_toml(path, game)
    replaced = _BUDGETS if _BUDGETS & flags.keys() else set()
    kept = {key: value for key, value in stored.settings.items() if key not in replaced}
    return Request(stored.game, {**stored.options, **options}, {**kept, **flags})


def _of_run(path: Path, game: str, flags: Mapping[str, object]) -> Request:
    config = config_in(path)
    check_game(path, config.game, game)
    settings = asdict(config)
    del settings["game"], settings["aliases"]
    for name, setting in SETTINGS.items():  # Nobody chose these, so they deserve no note.
        if is_idle(name, config) and settings[name] == setting.default:
            del settings[name]
    if may_tie_weights(settings) and not may_tie_weights({**settings, **flags}):
        del settings["symmetric"]  # It was the default for plain self-play, which this is not.
    settings["opponents"] = [meaning_of(each, config) for each in config.opponents]
    settings |= {key: meaning_of(settings[key], config) for key in ("baseline", "start_from")}
    return Request(config.game, settings.pop("options"), settings)


def _of_toml(path: Path, game: str) -> Request:
    try:
        settings = read_toml(path, _FORMAT_VERSION)
        options = settings.pop("options", {})
        if not isinstance(options, dict):
            raise InputError("options must be a table, under the heading [options]")
        options = as_keywords(options)
        if "players" in settings:
            options["num_players"] = settings.pop("players")
        named = str(settings.pop("game", game))
        make_config(named, options, settings)
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: {error}") from error
    check_game(path, named, game)
    return Request(named, options, settings)
