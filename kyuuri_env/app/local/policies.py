"""The policies that the local service has loaded, and which names in a replay it may load."""

import contextlib
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from kyuuri_env.core.contract.game import Game, populations_of
from kyuuri_env.core.contract.parts import resolved
from kyuuri_env.core.contract.policy import Policy, name_of
from kyuuri_env.core.seats.random_policy import RandomPolicy
from kyuuri_env.match.coach import known_players
from kyuuri_env.match.replay import Replay

# (name, game id). It must be importable by its name, since another process calls it.
Loader = Callable[[str, str], Policy]


def own_policies(game: Game) -> list[str]:
    policies = [RandomPolicy.name, *map(name_of, resolved(game.baselines))]
    return list(dict.fromkeys([*game.ladder, *policies, *resolved(game.checkpoints)]))


def lasting_name(name: str) -> str:
    """One that is found again from another working folder."""
    return str(Path(name).absolute()) if _path_in(name) else name


def _path_in(name: str) -> Path | None:
    """Before any suffix."""
    candidates = name, name.rpartition("@")[0], name.rpartition("+")[0], name.partition("+")[0]
    return next((Path(each) for each in candidates if os.path.lexists(each)), None)


class PolicyFailed(Exception):
    """Loading the policy that it names raised its `__cause__`."""


class _Loaded(NamedTuple):
    policy: Policy
    at: float


class Policies:
    def __init__(self, load: Loader) -> None:
        self._load = load
        self._loaded: dict[tuple[str, str], _Loaded] = {}

    def fresh(self, name: str, game: Game) -> Policy:
        """For a name that the person has just given. A run may have gone on since the last time."""
        try:
            policy = self._load(name, game.full_id)
        except Exception as error:
            raise PolicyFailed(name) from error
        self._loaded[name, game.full_id] = _Loaded(policy, time.time())
        return policy

    def get(self, name: str, game: Game) -> Policy:
        loaded = self._loaded.get((name, game.full_id))
        return loaded.policy if loaded else self.fresh(name, game)

    def known_in(self, replay: Replay, game: Game, seated: Sequence[str]) -> list[str | None]:
        names = {replay.players[seat] for seat in replay.programs}
        brought = [each for each in names if self._is_at_hand(each, replay, game, seated)]
        own = [*own_policies(game), *populations_of(game)]
        return known_players(replay.players, replay.programs, [*own, *brought])

    def _is_at_hand(self, name: str, replay: Replay, game: Game, seated: Sequence[str]) -> bool:
        """As it was in that game. A name opens a file only if the person has seated it."""
        ended_at = replay.time.timestamp()
        if (loaded := self._loaded.get((name, game.full_id))) and loaded.at <= ended_at:
            return True
        with contextlib.suppress(OSError, PolicyFailed):
            if name in seated and (path := _path_in(name)) and _changed_at(path) <= ended_at:
                return bool(self.get(name, game))
        return False


def _changed_at(path: Path) -> float:
    return max(each.stat().st_mtime for each in (path, *path.glob("*.safetensors")))
