"""`render()` for every adapter. A rendering shows one seat's view, and so no hidden card."""

import sys
from typing import Any

from kyuuri_env.core.errors import InputError, one_of
from kyuuri_env.core.game import Game
from kyuuri_env.core.types import View

RENDER_MODES = ["ansi", "human", "rgb_array"]
_FRAMES_PER_SECOND = 4
_KARUTA_FRAMES_PER_SECOND = 40  # Two decisions make 50 ms, so a poem runs in real time.
_SCREEN = "kyuuri_env.render.screen"


def metadata(game: Game | None = None) -> dict[str, Any]:
    return {"render_modes": list(RENDER_MODES), "render_fps": _pace(game)}


def _pace(game: Game | None) -> int:
    return _KARUTA_FRAMES_PER_SECOND if game and game.simultaneous else _FRAMES_PER_SECOND


def checked_mode(mode: Any) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)


def render(game: Game, view: View, mode: str | None) -> Any:
    if mode is None:
        raise InputError(f"render() needs a render_mode: one of {', '.join(RENDER_MODES)}")
    if mode == "ansi":
        return _text(game, view)
    from kyuuri_env.render import screen  # Only now, since it imports pygame.

    if game.name not in screen.DRAWINGS:
        raise InputError(f"{game.name} has no drawing; use render_mode ansi")
    if mode == "rgb_array":
        return screen.frame(view)
    screen.show(view, _pace(game))
    return None


def close(mode: str | None) -> None:
    if mode == "human" and _SCREEN in sys.modules:
        sys.modules[_SCREEN].close_window()


def _text(game: Game, view: View) -> str:
    text = game.text(view)
    if view["to_act"] is None:
        winners = ", ".join(f"player_{seat}" for seat in view["winners"])
        text += f"\nWon by {winners}" if winners else "\nStopped with no winner"
    return text
