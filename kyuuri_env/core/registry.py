"""The games that can be named. Each registers itself when its module is imported."""

import contextlib
import copyreg
import importlib
import pickle
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import NamedTuple, TypeAlias

import cloudpickle

from kyuuri_env.core.declaration import check_declaration
from kyuuri_env.core.errors import InputError, shown
from kyuuri_env.core.game import Game, game_id, split_id
from kyuuri_env.core.plugins import load_plugins

GameOrName: TypeAlias = Game | str


class _Origin(NamedTuple):
    """The code that registered a game."""

    module: str
    file: str | None  # None in a notebook
    code: object

    def supersedes(self, earlier: "_Origin") -> bool:
        """Whether this is a cell that is run again, or a file that is loaded again."""
        return self.file == earlier.file and self.code is not earlier.code


_games: dict[str, Game] = {}
_origins: dict[str, _Origin] = {}
_modules: dict[str, str] = {}  # of the games that have been declared, and perhaps not imported
_inherited: dict[str, bytes] = {}
_lock = threading.Lock()
# Each is called with every game that is registered from then on.
listeners: list[Callable[[Game], None]] = []


def declare(name: str, module: str) -> None:
    """Says which module registers a game, so that it need only be imported when it is played."""
    _modules[name] = module


def register(game: Game, caller: FrameType | None = None) -> Game:
    """`caller` is the frame of the game's author, if that is not the one that calls this."""
    frame = caller or sys._getframe(1)
    scope = frame.f_globals
    return _add(game, _Origin(scope.get("__name__", ""), scope.get("__file__"), frame.f_code))


def _add(game: Game, origin: _Origin) -> Game:
    check_declaration(game)
    with _lock:
        earlier, owner = _origins.get(game.id), _modules.get(game.id, origin.module)
        if _games.get(game.id) is game:
            return game
        if owner != origin.module or (earlier and not origin.supersedes(earlier)):
            taken = (version for name, version in map(split_id, known_games()) if name == game.name)
            raise InputError(
                f"{game.id} is already registered, by {earlier.module if earlier else owner};"
                f" choose another name, or give version={max(taken) + 1}"
            )
        _games[game.id], _origins[game.id] = game, origin
    for listener in listeners:
        listener(game)
    return game


def registered() -> tuple[str, ...]:
    """The name of every game that can be played: ours first, then those of plugins and users.

    A version after 0 is listed as `NAME-vN`.
    """
    load_plugins()
    return known_games()


def known_games() -> tuple[str, ...]:
    """As `registered`, but it imports nothing."""
    return tuple({**_modules, **_inherited, **_games})


def get_game(game: GameOrName) -> Game:
    """The game of that name, such as `kyuuri` or `karuta-v0`. A game passes through."""
    if isinstance(game, Game):
        return game
    if isinstance(game, str) and (found := _find(game_id(*split_id(game)))):
        return found
    names = registered()
    versions = [each for each in names if split_id(each)[0] == split_id(str(game))[0]]
    if versions:
        raise InputError(
            f"game must be one of {', '.join(versions)}, not {shown(game)}: a bare name means"
            " version 0, and a newer version needs a newer release"
        )
    raise InputError(
        f"game must be one of {', '.join(names)}, not {shown(game)}. For a game of your own, first"
        " import the module that registers it (--import MODULE)"
    )


def _find(name: str) -> Game | None:
    if name not in _games and name in _modules:
        importlib.import_module(_modules[name])
    if name not in _games and name in _inherited:
        pickle.loads(_inherited[name])
    if name not in _games:
        load_plugins()
    return _games.get(name)


# A pickled game is a reference to its module. One from a script or a notebook has no module that
# another process could import, so it is pickled whole.


def _reduce(game: Game) -> tuple[object, ...]:
    origin = _origins[game.id] if _games.get(game.id) is game else None
    module = sys.modules.get(origin.module) if origin else None
    if origin and origin.module != "__main__" and getattr(module, "__spec__", None):
        return _imported, (game.id, origin.module)
    return _rebuilt, (game.id, cloudpickle.dumps(vars(game)), origin and origin.file, bool(origin))


def _imported(name: str, module: str) -> Game:
    if name not in _games:
        importlib.import_module(module)
    return get_game(name)


def _rebuilt(name: str, fields: bytes, file: str | None, was_registered: bool) -> Game:
    if was_registered and name in _games:
        return _games[name]
    game = Game(**pickle.loads(fields))
    return _add(game, _Origin("__main__", file, None)) if was_registered else game


copyreg.pickle(Game, _reduce)  # type: ignore[arg-type]


def pickled_games() -> dict[str, bytes]:
    """The games from outside, for another process to `inherit`."""
    pickles = dict(_inherited)
    for name in _games.keys() - _modules.keys():
        with contextlib.suppress(Exception):  # That process may have nothing to do with this game.
            pickles[name] = pickle.dumps(_games[name])
    return pickles


def inherit(pickles: dict[str, bytes]) -> None:
    """Each is opened when its game is first asked for."""
    _inherited.update(pickles)
