"""Opens the window on what a command asked for."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.local.policies import Loader
from kyuuri_env.app.online.messages import SeatRequest
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.channels import LocalProcess
from kyuuri_env.app.window.scenes import review_of
from kyuuri_env.app.window.screens.home import Home, menu_of
from kyuuri_env.app.window.screens.online import Online
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.types import OptionValues
from kyuuri_env.games import GAMES
from kyuuri_env.render import screen


@contextlib.contextmanager
def _window(load: Loader, game: Game | None = None) -> Iterator[App]:
    try:
        app = App(screen.open_window(), Profile(), LocalProcess(load))
        yield app
        app.draw()
        app.local_process.start()
        first = [game.name] if game else []
        app.local_process.precompile(list(dict.fromkeys([*first, *GAMES])))
        app.run()
    finally:
        screen.close_window()


def play(load: Loader, game: Game | None, options: OptionValues, setup: Setup | None) -> None:
    """The home screen, a game's menu, or with a `setup` its table."""
    with _window(load, game) as app:
        app.push(Home(app, offers=game is None))
        if game:
            app.push(menu := menu_of(app, game, options))
            if setup:
                menu.start(setup, essential=True)


def review(load: Loader, path: Path) -> None:
    with _window(load) as app:
        app.push(review_of(app, path, essential=True))


def join(
    load: Loader, url: str, name: str, request: SeatRequest | None, game: Game, players: int | None
) -> None:
    with _window(load, game) as app:
        app.push(Home(app, offers=False))
        app.push(Online(app, url, name, request, game.name, players))
