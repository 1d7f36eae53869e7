"""The policies that a server seats. Clients name only these, so none can make it open a file."""

import re
from collections.abc import Callable, Sequence

from kyuuri_env.app.online.protocol import MAX_NAME, name_key
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.policy import Policy, fingerprint_of
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.match import factory

_NAME = re.compile(rf"\w[\w .-]{{0,{MAX_NAME - 1}}}")


class Offers:
    def __init__(
        self, shipped: Callable[[str], Sequence[str]], load: Callable[[str, str], Policy]
    ) -> None:
        """`shipped` names the policies that come with a game. Both take the game's id."""
        self._shipped, self.load = shipped, load
        self._own: dict[tuple[Game, str], Policy] = {}
        self._ready: dict[tuple[Game, str], tuple[Policy, str]] = {}

    def add(self, name: str, policy: str) -> list[Game]:
        """In each game that it plays. It is loaded now, so a run may go on meanwhile."""
        if not _NAME.fullmatch(name):
            rule = f"1 to {MAX_NAME} letters, digits, spaces, dots and hyphens"
            raise InputError(f"the name of an offer is {rule}, not {short_repr(name)}")
        loaded, errors = {}, []
        for game in factory.offered_games():
            try:
                loaded[game] = self.load(policy, game.full_id)
            except InputError as error:
                errors.append(error)
        if not loaded:
            raise errors[0]
        for game, each in loaded.items():
            if name_key(name) in (other.casefold() for other in self.names(game)):
                raise InputError(f"{game.id} has a policy named {name} already; give another name")
            self._own[game, name] = each
        return list(loaded)

    def own(self, game: Game) -> list[str]:
        return [name for each, name in self._own if each is game]

    def names(self, game: Game) -> list[str]:
        return [*self.own(game), *self._shipped(game.full_id)]

    def is_ready(self, game: Game, name: str) -> bool:
        return (game, name) in self._ready

    def prepare(self, game: Game, name: str) -> None:
        """Loads and compiles, which is slow."""
        if not self.is_ready(game, name):
            policy = self._own.get((game, name)) or self.load(name, game.full_id)
            factory.warm_up(game, policy)
            self._ready[game, name] = policy, fingerprint_of(policy)

    def policy(self, game: Game, name: str) -> Policy:
        return self._ready[game, name][0]

    def fingerprint(self, game: Game, name: str) -> str:
        return self._ready[game, name][1]
