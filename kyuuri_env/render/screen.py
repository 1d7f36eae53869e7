"""Opens the window, finds a game's drawing, and draws the pictures of `render_mode`."""

import contextlib
import functools
import os
import warnings
from collections.abc import Iterator, Sequence

import numpy as np
import pygame
from numpy.typing import NDArray

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import resolved
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.core.types import View
from kyuuri_env.render import plain
from kyuuri_env.render.kit import decor, faces
from kyuuri_env.render.kit.canvas import Canvas
from kyuuri_env.render.kit.characters import Avatar
from kyuuri_env.render.kit.drawing import Drawing, Frame
from kyuuri_env.render.kit.pen import Pen
from kyuuri_env.render.kit.theme import HEIGHT, SOFT_INK, WHITE, WIDTH
from kyuuri_env.render.words import Words


def drawing_of(game: Game) -> Drawing:
    found = resolved(game.drawing) or plain.DRAWING
    if not isinstance(found, Drawing):
        raise InputError(f"the drawing of {game.id} must be a Drawing, not {short_repr(found)}")
    return found


FRAME_SIZE = (960, 600)
# SDL falls back on these when there is no display, and would run with nothing to see.
_UNSEEN_DRIVERS = ("offscreen", "dummy", "evdev")
_NO_DISPLAY = "there is no display to open a window on"


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Each video and sound driver that SDL tries in vain complains on stderr."""
    with contextlib.ExitStack() as undo:
        with contextlib.suppress(OSError):  # There may be no stderr.
            kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
            undo.callback(os.close, kept)
            undo.callback(os.dup2, kept, 2)
            os.dup2(nowhere, 2)
            os.close(nowhere)
        yield


@contextlib.contextmanager
def _display(*, seen: bool) -> Iterator[None]:
    """With `seen`, a lack of any display is an error, not a warning."""
    os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")
    # On Windows, SDL otherwise hides an input method's candidates, for the program to draw.
    os.environ.setdefault("SDL_IME_SHOW_UI", "1")
    # And Windows would blow a small picture up, where other systems ask the window.
    os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")
    try:
        with quietly():
            pygame.display.init()
        if _is_unseen() and not os.environ.get("SDL_VIDEODRIVER"):
            if seen:
                raise pygame.error
            warnings.warn(f"{_NO_DISPLAY}, so nothing is shown", stacklevel=2)
        if pygame.display.get_driver() == "x11":
            # Through OpenGL, a flip takes 9 ms where that has no GPU. Without, it takes 0.4.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        yield
    except pygame.error as error:
        pygame.display.quit()
        raise InputError(f"{_NO_DISPLAY}; `kyuuri play GAME --terminal` needs none") from error


def _is_unseen() -> bool:
    return pygame.display.get_driver() in _UNSEEN_DRIVERS


def on_the_desktop(size: Sequence[int]) -> tuple[int, int]:
    """That size, or as much of it as fits."""
    width, height = pygame.display.get_desktop_sizes()[0]
    part = 1.0 if _is_unseen() else min(1, 0.95 * width / size[0], 0.9 * height / size[1])
    return round(size[0] * part), round(size[1] * part)


def _icon() -> pygame.Surface:
    icon = Pen(decor.CUCUMBER.units, (64, 64))
    decor.CUCUMBER.paint(icon)
    return icon.finished()


def open_window(size: Sequence[int] = (WIDTH, HEIGHT)) -> pygame.Window:
    """Its surface has the display's true resolution, and so may have more pixels than `size`."""
    with _display(seen=True):
        window = pygame.Window("kyuuri", on_the_desktop(size), resizable=True, allow_high_dpi=True)
        window.set_icon(_icon())
        return window


def _open_display() -> pygame.Surface:
    """For `render_mode`, whose users may draw on pygame's own display."""
    with _display(seen=False):
        pygame.display.set_icon(_icon())
        pygame.display.set_caption("kyuuri")
        return pygame.display.set_mode(on_the_desktop(FRAME_SIZE), pygame.RESIZABLE)


@functools.cache
def _canvas(purpose: str) -> Canvas:
    return Canvas(pygame.Surface(FRAME_SIZE, depth=32), Words())


def _draw(canvas: Canvas, surface: pygame.Surface, game: Game, view: View) -> None:
    seats = range(view["options"]["num_players"])
    avatars = [Avatar(f"player_{seat}", faces.program(seat)) for seat in seats]
    canvas.begin(surface)
    drawing, shown = drawing_of(game), Frame(view, avatars)
    drawing.draw(canvas, shown)
    for choice in (each for each in drawing.choices(shown, canvas.say) if each.label):
        canvas.box(choice.rect, WHITE, 10, SOFT_INK, 1.5)
        canvas.text(choice.label, choice.rect.center, 19, width=choice.rect.width - 16)


def frame(game: Game, view: View) -> NDArray[np.uint8]:
    """[height, width, 3] bytes."""
    canvas = _canvas("frames")
    _draw(canvas, canvas.surface, game, view)
    return pygame.surfarray.array3d(canvas.surface).transpose(1, 0, 2).copy()


_PACE = pygame.time.Clock()


def show(game: Game, view: View, frames_per_second: int) -> None:
    window = pygame.display.get_surface() or _open_display()
    pygame.event.pump()
    _draw(_canvas("window"), window, game, view)
    pygame.display.flip()
    if not _is_unseen():
        _PACE.tick(frames_per_second)


def close_window() -> None:
    pygame.display.quit()
