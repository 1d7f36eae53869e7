"""`render()` for every adapter. A rendering shows one seat's view, and so no hidden card."""

import sys
import warnings
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.errors import one_of
from kyuuri_env.core.types import View

RENDER_MODES = ("ansi", "human", "rgb_array")
NO_MODE = f"render() needs a render_mode: one of {', '.join(RENDER_MODES)}"
_SCREEN = "kyuuri_env.render.screen"

Rendering: TypeAlias = str | NDArray[np.uint8] | None


class Renderer:
    def __init__(self, game: Game, mode: str | None, *, steps_by_round: bool) -> None:
        """With `steps_by_round`, one step holds a move of every seat in a simultaneous game."""
        self.game = game
        self.mode = None if mode is None else one_of("render_mode", mode, RENDER_MODES)
        moves_a_step = game.options.PLAYERS[-1] if steps_by_round and game.simultaneous else 1
        self.fps = max(game.render_fps // moves_a_step, 1)

    def metadata(self) -> dict[str, Any]:
        return {"render_modes": list(RENDER_MODES), "render_fps": self.fps}

    def render(self, view: Callable[[], View], mode: str | None) -> Rendering:
        """`mode` is the environment's `render_mode`, which its user may have changed."""
        if mode is None:  # As Gymnasium and SB3 have it.
            warnings.warn(NO_MODE, stacklevel=3)
            return None
        if one_of("render_mode", mode, RENDER_MODES) == "ansi":
            return self.game.text_of(view())
        from kyuuri_env.render import screen  # Only now, since it imports pygame.

        if mode == "rgb_array":
            return screen.frame(self.game, view())
        screen.show(self.game, view(), self.fps)
        return None


def close(mode: str | None) -> None:
    if mode == "human" and _SCREEN in sys.modules:
        sys.modules[_SCREEN].close_window()
