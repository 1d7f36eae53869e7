"""`render()` for every adapter. A rendering shows one seat's view, and so no hidden card."""

import sys
from typing import Any

from kyuuri_env.core.errors import InputError, one_of
from kyuuri_env.core.game import Game
from kyuuri_env.core.types import View

RENDER_MODES = ["ansi", "human", "rgb_array"]
_SCREEN = "kyuuri_env.render.screen"


def metadata(game: Game | None = None) -> dict[str, Any]:
    return {"render_modes": list(RENDER_MODES), "render_fps": (game or Game).render_fps}


def checked_mode(mode: object) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)


def render(game: Game, view: View, mode: str | None) -> Any:
    if mode is None:
        raise InputError(f"render() needs a render_mode: one of {', '.join(RENDER_MODES)}")
    if mode == "ansi":
        return game.text_of(view)
    from kyuuri_env.render import screen  # Only now, since it imports pygame.

    if mode == "rgb_array":
        return screen.frame(view)
    screen.show(view, game.render_fps)
    return None


def close(mode: str | None) -> None:
    if mode == "human" and _SCREEN in sys.modules:
        sys.modules[_SCREEN].close_window()
