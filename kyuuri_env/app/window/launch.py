"""Opens the window on what a command asked for."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.channels import LocalProcess
from kyuuri_env.app.window.home import Home, menu_of
from kyuuri_env.app.window.karuta.menu import KarutaMenu
from kyuuri_env.app.window.local_service import Loader, Setup
from kyuuri_env.app.window.match_scenes import match_scene_for
from kyuuri_env.app.window.online import Online
from kyuuri_env.app.window.review import Review
from kyuuri_env.match.base import Message
from kyuuri_env.render import screen


@contextlib.contextmanager
def _window(load: Loader) -> Iterator[App]:
    try:
        app = App(screen.open_window(), Profile(), LocalProcess(load))
        yield app
        app.draw()
        app.local_process.start()
        app.run()
    finally:
        screen.close_window()


def play(load: Loader, game: str | None, options: Mapping[str, Any], setup: Setup | None) -> None:
    """The home screen, a game's menu, or with a `setup` its table."""
    with _window(load) as app:
        app.push(Home(app))
        if game:
            app.push(menu_of(app, game, options))
        if setup and isinstance(app.scene, KarutaMenu):
            app.scene.start(replace(setup, options={}), essential=True)
        elif setup:
            app.push(match_scene_for(app, setup.game, setup, essential=True))


def review(load: Loader, path: Path) -> None:
    with _window(load) as app:
        app.push(Review(app, path, essential=True))


def join(load: Loader, url: str, name: str, request: Message | None) -> None:
    with _window(load) as app:
        app.push(Home(app))
        app.push(Online(app, url, name, request))
