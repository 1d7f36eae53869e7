"""The pictures on the home screen's tiles."""

from collections.abc import Sequence

from pygame import FRect

from kyuuri_env.render.black_janken import cards as janken_cards
from kyuuri_env.render.karuta.torifuda import torifuda
from kyuuri_env.render.kit import decor, playing_cards
from kyuuri_env.render.kit.canvas import Canvas, Picture


def _fan(canvas: Canvas, rect: FRect, cards: Sequence[Picture]) -> None:
    width = min(100, rect.width * 0.3)
    for side, picture in zip((-1, 0, 1), cards, strict=True):
        centre = (rect.centerx + 1.04 * width * side, rect.top + 118 + 14 * abs(side))
        canvas.picture(picture, centre, width)


def plain(canvas: Canvas, rect: FRect) -> None:
    _fan(canvas, rect, [playing_cards.BACK] * 3)


def kyuuri(canvas: Canvas, rect: FRect) -> None:
    _fan(canvas, rect, [playing_cards.face(*each) for each in ((7, 2), (12, 1), (14, 0))])
    canvas.picture(decor.CUCUMBER, (rect.centerx, rect.top + 208), 150)


def black_janken(canvas: Canvas, rect: FRect) -> None:
    signs = ("yellow rock", "black scissors", "white paper")
    _fan(canvas, rect, [janken_cards.card(each, canvas.say) for each in signs])


def karuta(canvas: Canvas, rect: FRect) -> None:
    _fan(canvas, rect, [torifuda(poem) for poem in (87, 17, 77)])
