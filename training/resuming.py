"""Which settings of a stored run may change when it is resumed."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

from kyuuri_agents import load
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.registry import GameOrName, get_game
from kyuuri_env.core.types import OptionValues
from kyuuri_training import run_folder
from kyuuri_training.config import PAST, Config
from kyuuri_training.settings import make_config

# Changing these would make the saved networks or the best checkpoint meaningless.
_FIXED_ON_RESUME = (
    *("options", "also", "algo", "seed", "hidden", "critic_hidden", "critic_sees_all", "greedy"),
    *("opponents", "snapshots", "baseline", "eval_games", "start_from"),
    *("model", "win_critic", "critic_only", "symmetric", "muon", "averaging", "nash_conv"),
)


def changed_config(
    folder: Path, game: GameOrName | None, options: OptionValues, settings: Mapping[str, object]
) -> Config:
    stored = run_folder.read_config(folder)
    played = get_game(stored.game)
    # A name without a version goes on in the run's own.
    if game is not None and game != played.name and get_game(game).full_id != played.full_id:
        raise InputError(f"{folder} is a run of {stored.game}, not of {get_game(game).id}")
    kept = asdict(stored)
    if "minutes" in settings or "steps" in settings:
        del kept["minutes"], kept["steps"]
    del kept["game"], kept["aliases"]
    options = {**kept.pop("options"), **options}
    config = make_config(stored.game, options, {**kept, **settings})
    stored = _with_moved_policies(stored, config)
    for name in _FIXED_ON_RESUME:
        if getattr(config, name) != getattr(stored, name):
            raise InputError(
                f"{name} cannot change on resume: this run has {getattr(stored, name)}"
            )
    return replace(config, aliases=stored.aliases)


def _with_moved_policies(stored: Config, config: Config) -> Config:
    """A policy that its stored name no longer finds, such as a moved file, may be named anew."""

    def renamed(old: str, new: str) -> str:
        try:
            if PAST not in (old, new) and old != new:
                load(old, stored.game)
        except InputError:
            return new
        return old

    opponents = (
        *map(renamed, stored.opponents, config.opponents),
        *stored.opponents[len(config.opponents) :],
    )
    return replace(stored, opponents=opponents, baseline=renamed(stored.baseline, config.baseline))
