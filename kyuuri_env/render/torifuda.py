"""Karuta's cards, in millimetres: the lower verse in three columns, read from the right."""

import pygame

from kyuuri_env.games.karuta.geometry import CARD_HEIGHT, CARD_WIDTH
from kyuuri_env.games.karuta.poems import POEMS
from kyuuri_env.render.canvas import Picture
from kyuuri_env.render.pen import Pen
from kyuuri_env.render.theme import INK

_RIM, _FACE = (44, 92, 62), (253, 250, 240)
# On a beginner's card the verse gives way, or neither could be read.
_PALE, _FADED = (232, 104, 104), (186, 180, 170)
_PER_COLUMN = 5


def _card(pen: Pen, poem: int, turned: bool, kimariji: str) -> None:
    pen.outline = 2.4
    pen.box(0, 0, (CARD_WIDTH, CARD_HEIGHT), 2.5, _FACE, _RIM)
    text = POEMS[poem].card
    columns = text[:_PER_COLUMN], text[_PER_COLUMN : 2 * _PER_COLUMN], text[2 * _PER_COLUMN :]
    for x, column in zip((15, 0, -15), columns, strict=True):
        pitch = 65 / max(len(column), _PER_COLUMN)
        for row, kana in enumerate(column):
            pen.text(kana, x, -32.5 + (row + 0.5) * pitch, pitch + 0.8, _FADED if kimariji else INK)
    rows = min(len(kimariji), 3) if len(kimariji) != 4 else 2
    for index, kana in enumerate(kimariji):
        size = 42 if len(kimariji) == 1 else 31 if len(kimariji) == 2 else 22
        across = 0 if len(kimariji) <= 3 else 11.5 - 23 * (index // rows)
        pen.text(kana, across, (index % rows - (rows - 1) / 2) * size, size, _PALE, serif=False)
    if turned:
        pen.surface = pygame.transform.flip(pen.surface, True, True)


def torifuda(poem: int, turned: bool = False, kimariji: str = "") -> Picture:
    """A beginner's card has its `kimariji` over the verse."""
    return Picture(_card, (CARD_WIDTH, CARD_HEIGHT), (poem, turned, kimariji))


def _back(pen: Pen) -> None:
    pen.box(0, 0, (CARD_WIDTH, CARD_HEIGHT), 2.5, _RIM)


BACK = Picture(_back, (CARD_WIDTH, CARD_HEIGHT))
