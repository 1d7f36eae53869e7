"""The one naming scheme for policies."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from kyuuri_agents.checkpoint import BEST, LATEST, load_checkpoint
from kyuuri_agents.embodied import Embodied
from kyuuri_agents.sb3_zip import load_sb3_zip
from kyuuri_agents.scripted import scripted_players
from kyuuri_agents.search import DEFAULT_ROLLOUTS, SearchPolicy
from kyuuri_env.core.errors import InputError, UnknownPolicy, one_of, shown
from kyuuri_env.core.game import Game
from kyuuri_env.core.policy import Policy, RandomPolicy
from kyuuri_env.games import get_game

SHIPPED = Path(__file__).with_name("shipped")
_ALIASES = {"kyuuri": {"elephant": "champion"}}

_LENT: dict[str, Policy] = {}

PolicyOrName = Policy | str | os.PathLike[str]


def baselines(game: str) -> list[str]:
    """`random` and the game's scripted players."""
    return [RandomPolicy.name, *scripted_players(get_game(game))]


def names(game: str) -> list[str]:
    """The policies that come with the package for that game."""
    rules = get_game(game)
    return [*baselines(game), *(["search"] if rules.restore else []), *_shipped(rules)]


def _shipped(game: Game) -> dict[str, Path]:
    files = {path.stem: path for path in sorted((SHIPPED / game.name).glob("*.safetensors"))}
    return files | {
        alias: files[name] for alias, name in _ALIASES.get(game.name, {}).items() if name in files
    }


def load(name: PolicyOrName, game: str | None = None) -> Policy:
    """A policy by name, or from a checkpoint, a run folder or an SB3 zip. A policy passes through.

    `game` may be left out for a file, which states its own.
    """
    rules = None if game is None else get_game(game)
    if isinstance(name, str) and name in _LENT:
        return _LENT[name]
    if isinstance(name, str) and rules:
        name, body = split_body(name, rules)
        if body:
            return Embodied(load(name, game), body)
    if isinstance(name, str) and (built_in := _built_in(name, rules)):
        return built_in
    if isinstance(name, str | os.PathLike):
        return _from_path(os.fspath(name), rules)
    if not isinstance(name, Policy) or isinstance(name, type):
        raise InputError(f"a policy is a name, a path or an object with act(), not {shown(name)}")
    plays = getattr(name, "game", None)
    if rules and isinstance(plays, Game) and plays is not rules:
        raise InputError(f"that policy plays {plays.name}, not {rules.name}")
    return name


@contextlib.contextmanager
def lending(policies: Mapping[str, Policy]) -> Iterator[None]:
    """Lets `load` find these by name for a while.

    So a run's config can name a user's code, but only the command line ever imports it.
    """
    _LENT.update(policies)
    try:
        yield
    finally:
        for name in policies:
            del _LENT[name]


def split_body(name: str, game: Game) -> tuple[str, str | None]:
    """Takes `@body` off a name, unless it is part of a file's name."""
    policy, at, body = name.rpartition("@")
    if not at or not game.options.BODIES or os.path.exists(name):  # noqa: PTH110
        return name, None
    return policy, one_of(f"the body in {shown(name)}", body.lower(), game.options.BODIES)


def _built_in(name: str, game: Game | None) -> Policy | None:
    if name == RandomPolicy.name:
        return RandomPolicy()
    if game is None:
        return None
    if search := re.fullmatch(r"search(?::(.*))?", name):
        rollouts = DEFAULT_ROLLOUTS if search[1] is None else search[1]
        return SearchPolicy(
            name, game, int(rollouts) if re.fullmatch("[0-9]{1,18}", f"{rollouts}") else rollouts
        )
    if path := _shipped(game).get(name):
        return load_checkpoint(path, name, game)
    return scripted_players(game).get(name)


def _from_path(name: str, game: Game | None) -> Policy:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path raises on an unknown user)
    if not name or not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on long names)
        known = f"one of {', '.join(names(game.name))}" if game else "a name together with its game"
        raise UnknownPolicy(f"no policy {shown(name)}: give {known}, a checkpoint or a run folder")
    if path.is_dir():
        kept = [path / file for file in (BEST, LATEST) if (path / file).exists()]
        if not kept:
            raise InputError(f"{path} holds no {BEST}: it is not a run, or has not saved one yet")
        path = kept[0]
    read = load_sb3_zip if path.suffix.lower() == ".zip" else load_checkpoint
    return read(path, name, game)
