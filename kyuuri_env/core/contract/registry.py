"""The games that can be named. Each registers itself when its module is imported."""

import copyreg
import importlib
import pickle
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import NamedTuple, TypeAlias

import cloudpickle

from kyuuri_env.core.contract.declaration import check_declaration
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.plugins import inherited, load_plugins, load_plugins_of
from kyuuri_env.core.contract.versions import (
    asked_id,
    newest_versions,
    note_version,
    short_id,
    split_id,
    stored_id,
)
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.core.typed import word
from kyuuri_env.core.types import View

GameOrName: TypeAlias = Game | str


class _Origin(NamedTuple):
    """The code that registered a game."""

    module: str
    file: str | None  # None in a notebook
    code: object

    def supersedes(self, earlier: "_Origin") -> bool:
        """Whether this is a cell that is run again, or a file that is loaded again."""
        return self.file == earlier.file and self.code is not earlier.code


# All by the games' full ids.
_games: dict[str, Game] = {}
_origins: dict[str, _Origin] = {}
_modules: dict[str, str] = {}  # of the games that have been declared, and perhaps not imported
_inherited = inherited["games"]
_lock = threading.Lock()
# Each is called with every game that is registered from then on.
listeners: list[Callable[[Game], None]] = []


def declare(full_id: str, module: str) -> None:
    """Says which module registers a game, so that it need only be imported when it is played."""
    _modules[full_id] = module
    note_version(full_id)


def register(game: Game, caller: FrameType | None = None) -> Game:
    """`caller` is the frame of the game's author, if that is not the one that calls this."""
    frame = caller or sys._getframe(1)
    scope = frame.f_globals
    return _add(game, _Origin(scope.get("__name__", ""), scope.get("__file__"), frame.f_code))


def _add(game: Game, origin: _Origin) -> Game:
    check_declaration(game)
    with _lock:
        earlier, owner = _origins.get(game.full_id), _modules.get(game.full_id, origin.module)
        if _games.get(game.full_id) is game:
            return game
        if owner != origin.module or (earlier and not origin.supersedes(earlier)):
            raise InputError(
                f"{game.id} is already registered, by {earlier.module if earlier else owner};"
                f" choose another name, or give version={newest_versions[game.name] + 1}"
            )
        _games[game.full_id], _origins[game.full_id] = game, origin
        note_version(game.full_id)
    for listener in listeners:
        listener(game)
    return game


def registered() -> tuple[str, ...]:
    """The name of every game that can be played: ours first, then those of plugins and users.

    A name means the game's newest version. Where there are others, each follows as `NAME-vN`.
    """
    load_plugins()
    names = (split_id(each)[0] for each in known_games())
    return tuple(dict.fromkeys([*names, *map(short_id, known_games())]))


def known_games() -> tuple[str, ...]:
    """The full id of every version of every game. Unlike `registered`, it imports nothing."""
    return tuple({**_modules, **_inherited, **_games})


def all_games() -> list[Game]:
    """Every version of every game, each once."""
    load_plugins()
    return [get_game(each) for each in known_games()]


def get_game(game: GameOrName) -> Game:
    """By its name, such as `kyuuri` or `karuta-v0`, as a user gives it. A game passes through."""
    if isinstance(game, Game):
        return game
    if isinstance(game, str) and (found := _find(game)):
        return found
    names, name = registered(), split_id(str(game))[0]
    alike = [each for each in {*names, *known_games()} if word(each) == word(str(game))]
    if len(alike) == 1 and (found := _find(alike[0])):
        return found
    if versions := [each for each in known_games() if split_id(each)[0] == name]:
        raise InputError(
            f"game must be one of {', '.join(versions)}, not {short_repr(game)}: another version"
            " needs a newer release, or the module that registers it"
        )
    raise InputError(
        f"game must be one of {', '.join(names)}, not {short_repr(game)}. For a game of your own,"
        " first import the module that registers it (--import MODULE)"
    )


def game_of(view: View) -> Game:
    """The version that gave this view, even if a newer one has come since."""
    name = view["game"]
    return get_game(stored_id(name) if isinstance(name, str) else name)


def _find(asked: str) -> Game | None:
    load_plugins_of(split_id(asked)[0])
    full_id = asked_id(asked)
    if full_id not in _games and full_id in _modules:
        importlib.import_module(_modules[full_id])
    if full_id not in _games and full_id in _inherited:
        pickle.loads(_inherited[full_id])
    if full_id not in _games:
        load_plugins()
    return _games.get(asked_id(asked))


# A pickled game is a reference to its module. One from a script or a notebook has no module that
# another process could import, so it is pickled whole.


def _reduce(game: Game) -> tuple[object, ...]:
    origin = _origins[game.full_id] if _games.get(game.full_id) is game else None
    module = sys.modules.get(origin.module) if origin else None
    if origin and origin.module != "__main__" and getattr(module, "__spec__", None):
        return _imported, (game.full_id, origin.module)
    fields = cloudpickle.dumps(vars(game))
    return _rebuilt, (game.full_id, fields, origin and origin.file, bool(origin))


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


def outside_games() -> dict[str, Game]:
    """Those that another process would not know by itself."""
    return {name: game for name, game in _games.items() if name not in _modules}
