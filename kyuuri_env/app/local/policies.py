"""The policies that the local service has loaded, and which names in a replay it may load."""

import contextlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from kyuuri_env.core.contract.game import Game, populations_of
from kyuuri_env.core.contract.parts import resolved
from kyuuri_env.core.contract.policy import Policy, name_of
from kyuuri_env.core.errors import InputError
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
    is_path = any(map(os.path.exists, (name, name.rpartition("@")[0], name.partition("+")[0])))
    return str(Path(name).absolute()) if is_path else name


class PolicyFailed(Exception):
    """Loading the policy that it names raised its `__cause__`."""


class Policies:
    def __init__(self, load: Loader) -> None:
        self._load = load
        self._loaded: dict[tuple[str, str], Policy] = {}

    def fresh(self, name: str, game: Game) -> Policy:
        """For a name that the person has just given. A run may have gone on since the last time."""
        try:
            self._loaded[name, game.full_id] = policy = self._load(name, game.full_id)
        except Exception as error:
            raise PolicyFailed(name) from error
        return policy

    def get(self, name: str, game: Game) -> Policy:
        return self._loaded.get((name, game.full_id)) or self.fresh(name, game)

    def known_in(self, replay: Replay, game: Game, seated: Sequence[str]) -> list[str | None]:
        """A name opens a file only if the person has seated it, and it is still as it was."""
        own = [*own_policies(game), *populations_of(game)]
        given = [name for name, game_id in self._loaded if game_id == game.full_id]
        for name in {replay.players[seat] for seat in replay.programs}.intersection(seated):
            with contextlib.suppress(OSError, InputError, PolicyFailed):
                if _changed_at(Path(name)) <= replay.time.timestamp() and self.get(name, game):
                    given.append(name)
        return known_players(replay.players, replay.programs, [*own, *given])


def _changed_at(path: Path) -> float:
    return max(each.stat().st_mtime for each in (path, *path.glob("*.safetensors")))
