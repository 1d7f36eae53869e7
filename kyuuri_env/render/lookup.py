"""Finds a game's drawing."""

from kyuuri_env.core.errors import InputError, shown
from kyuuri_env.core.game import Game
from kyuuri_env.core.parts import resolved
from kyuuri_env.render import plain
from kyuuri_env.render.drawing import Drawing


def drawing_of(game: Game) -> Drawing:
    found = resolved(game.drawing) or plain.DRAWING
    if not isinstance(found, Drawing):
        raise InputError(f"the drawing of {game.id} must be a Drawing, not {shown(found)}")
    return found
