"""`render()` for every adapter. A rendering shows one seat's view, and so no hidden card."""

from typing import Any

from kyuuri_env.core.errors import InputError, one_of
from kyuuri_env.core.game import Game
from kyuuri_env.core.types import View

RENDER_MODES = ["ansi", "human"]


def metadata() -> dict[str, Any]:
    return {"render_modes": list(RENDER_MODES), "render_fps": 4}


def checked_mode(mode: Any) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)


def render(game: Game, view: View, mode: str | None) -> str | None:
    if mode is None:
        raise InputError(f"render() needs a render_mode: one of {', '.join(RENDER_MODES)}")
    text = game.text(view)
    if view["to_act"] is None:
        winners = ", ".join(f"player_{seat}" for seat in view["winners"])
        text += f"\nWon by {winners}" if winners else "\nStopped with no winner"
    if mode == "ansi":
        return text
    print(text, end="\n\n")
    return None
