"""The one naming scheme for policies."""

import os
import re
from collections.abc import Callable

from kyuuri_agents.checkpoint import load_checkpoint
from kyuuri_agents.embodied import Embodied
from kyuuri_agents.lookahead.policy import SearchingPolicy
from kyuuri_agents.namesakes import namesake_notes
from kyuuri_agents.parts import baselines_of, checkpoints_of
from kyuuri_agents.policy_files import find_path, load_file
from kyuuri_env.core import typed
from kyuuri_env.core.errors import InputError, UnknownPolicy, shown
from kyuuri_env.core.game import Game
from kyuuri_env.core.parts import Body
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.random_policy import RandomPolicy
from kyuuri_env.core.registry import GameOrName, get_game

PolicyOrName = Policy | str | os.PathLike[str]

_SUFFIXES = re.compile(r"(\+search(:[0-9]+)?)?(@[^@/\\,]*)?$", re.IGNORECASE)
_MOST_PIECES = 199  # A path with 99 commas.


def baselines(game: Game) -> list[str]:
    """`random` and the game's hand-written policies."""
    return [RandomPolicy.name, *baselines_of(game)]


def names(game: GameOrName) -> list[str]:
    """The names of the policies that come with a game.

    Those that begin with `scripted:` are hand-written heuristics. `owl` is a trained network, and
    another policy than `scripted:owl`.

    Args:
        game: A registered name, such as `"kyuuri"`.
    """
    game = get_game(game)
    return [*baselines(game), *(["search"] if game.restore else []), *checkpoints_of(game)]


def load(name: PolicyOrName, game: GameOrName | None = None) -> Policy:
    """Gives a policy from its name or its file.

    Args:
        name: One of `names(game)`, or the path of a checkpoint, a run folder or a model that
            Stable-Baselines3 saved. It may end in `+search`. A policy passes through.
        game: The game that it is to play. It may be left out for a file, which states its own.
    """
    game = None if game is None else get_game(game)
    if isinstance(name, str) and (wrapped := with_suffix(name, game, load)):
        return wrapped
    if isinstance(name, str) and (built_in := _built_in(name, game)):
        return built_in
    if isinstance(name, str | os.PathLike):
        return _from_path(os.fspath(name), game)
    if not isinstance(name, Policy) or isinstance(name, type):
        raise InputError(
            f"a policy is a name, a path or an object with act(), not {shown(name)}"
            + ". Wrap OpenSpiel's in kyuuri_env.openspiel.from_openspiel" * _is_openspiels(name)
        )
    plays = getattr(name, "game", None)
    if game and isinstance(plays, Game) and not game.admits_policies_of(plays.name, plays.version):
        raise InputError(f"that policy plays {plays.id}, not {game.id}")
    return name


def _is_openspiels(policy: object) -> bool:
    return hasattr(policy, "action_probabilities") or hasattr(policy, "step_with_policy")


def with_suffix(
    name: str, game: Game | None, load_plain: Callable[[str, Game | None], Policy]
) -> Policy | None:
    """The policy, if its name ends in `@body` or `+search`."""
    plain, body = split_body(name, game) if game else (name, None)
    if body:
        return Embodied(load_plain(plain, game), *body)
    search = re.fullmatch(r"(.+)\+search(?::(.*))?", name, re.IGNORECASE)
    if not search or find_path(name):
        return None
    policy = load_plain(search[1], game)
    if (game := game or getattr(policy, "game", None)) is None:
        raise InputError(f"{name} needs to be told its game")
    return SearchingPolicy(policy, game, _number(search[2]))


def without_suffixes(name: str) -> str:
    """The policy's own name, before any `+search` and `@body`."""
    return name if find_path(name) else _SUFFIXES.sub("", name)


def split_names(text: str) -> list[str]:
    """At its commas, except those that are part of the name of a file or folder that exists."""
    pieces, found = re.split(f"([{typed.COMMAS}])", text), []
    while pieces:
        ends = range(min(len(pieces), _MOST_PIECES), 1, -2)
        joined = (("".join(pieces[:end]).strip(), end) for end in ends)
        paths = (each for each in joined if find_path(without_suffixes(each[0])))
        name, end = next(paths, (pieces[0].strip(), 1))
        found.append(name)
        del pieces[: end + 1]
    return found


def _number(text: str | None) -> object:
    """Other text passes, for the error to show."""
    return text if text is None or (value := typed.number(text)) is None else value


def split_body(name: str, game: Game) -> tuple[str, tuple[str, Body] | None]:
    """Takes `@body` off a name, unless it is part of a file's name. Gives it with its meaning."""
    policy, at, body = name.rpartition("@")
    if not at or not game.bodies or find_path(name):
        return name, None
    label, timed = body.lower(), game.bodies.timed
    if timed and (time := re.fullmatch(r"([0-9]{1,9}) ?ms", label)):
        return policy, (label, timed(int(time[1])))
    if label not in game.bodies.names:
        known = ", ".join(game.bodies.names) + ", or a time such as 700ms" * bool(timed)
        raise InputError(f"the body in {shown(name)} must be one of {known}, not {shown(body)}")
    return policy, (label, label)


def _built_in(name: str, game: Game | None) -> Policy | None:
    if name == RandomPolicy.name:
        return RandomPolicy(game)
    if game is None:
        return None
    if search := re.fullmatch(r"search(?::(.*))?", name):
        return SearchingPolicy.on_baseline(game, _number(search[1]))
    if path := checkpoints_of(game).get(name):
        return load_checkpoint(path, name, game)
    return baselines_of(game).get(name)


def _from_path(name: str, game: Game | None) -> Policy:
    if path := find_path(name):
        return load_file(path, name, game)
    if (respelled := _respelled(name, game)) != name:
        return load(respelled, game)
    known = f"one of {', '.join(names(game))}" if game else "a name together with its game"
    has_namesakes = game and namesake_notes(game, names(game))
    note = ". A scripted: name is a heuristic, and its namesake a network" if has_namesakes else ""
    raise UnknownPolicy(
        f"no policy {shown(name)}: give {known}, a checkpoint or a run folder{note}"
    )


def _respelled(name: str, game: Game | None) -> str:
    """A built-in name as it is listed, whatever its case and width."""
    listed = names(game) if game else [RandomPolicy.name]
    alike = (each for each in listed if typed.word(each) == typed.word(name))
    is_search = typed.word(name).startswith("search:")
    return next(alike, typed.word(name) if is_search else typed.folded(name))
