"""Karuta's cards, in millimetres: the lower verse in three columns, read from the right."""

from collections.abc import Sequence

import pygame

from kyuuri_env.games.karuta.geometry import CARD_HEIGHT, CARD_WIDTH
from kyuuri_env.games.karuta.poems import POEMS
from kyuuri_env.render.kit.canvas import Picture
from kyuuri_env.render.kit.pen import Pen
from kyuuri_env.render.kit.theme import INK, RED, Colour

_RIM, _FACE = (44, 92, 62), (253, 250, 240)
# On a beginner's card the verse gives way, or neither could be read.
_PALE, _FADED = (226, 84, 84), (214, 208, 196)
_PER_COLUMN, _LARGE_KANA = 5, 6
_LETTERS_A_LINE = 4


def opening_of(poem: int) -> str:
    """The six kana of a card in large print. Where two begin alike, it skips to where they part."""
    text = POEMS[poem].card
    twins = (each.card for each in POEMS.values() if each.card[:_LARGE_KANA] == text[:_LARGE_KANA])
    if twin := next((each for each in twins if each != text), None):
        parting = next(own for own, other in zip(text, twin, strict=False) if own != other)
        return f"{text[: _LARGE_KANA - 2]}・{parting}"
    return text[:_LARGE_KANA]


def _whole_verse(pen: Pen, text: str, colour: Colour) -> None:
    columns = text[:_PER_COLUMN], text[_PER_COLUMN : 2 * _PER_COLUMN], text[2 * _PER_COLUMN :]
    for x, column in zip((15, 0, -15), columns, strict=True):
        pitch = 65 / max(len(column), _PER_COLUMN)
        for row, kana in enumerate(column):
            pen.text(kana, x, -32.5 + (row + 0.5) * pitch, pitch + 0.8, colour)


def _large_kana(pen: Pen, text: str, colour: Colour) -> None:
    rows = min(len(text), 3) if len(text) != 4 else 2
    size = 42 if len(text) == 1 else 31 if len(text) == 2 else 22
    for index, kana in enumerate(text):
        across = 0 if len(text) <= 3 else 11.5 - 23 * (index // rows)
        pen.text(kana, across, (index % rows - (rows - 1) / 2) * size, size, colour, serif=False)


def _letters(pen: Pen, morae: Sequence[str]) -> None:
    lines = [""]
    for mora in morae:
        if len(lines[-1] + mora) > _LETTERS_A_LINE or (len(morae) <= 3 and lines[-1]):
            lines.append("")
        lines[-1] += mora
    size = min(30, 64 / len(lines), 76 / max(map(len, lines)))
    for row, line in enumerate(lines):
        pen.text(line, 0, (row - (len(lines) - 1) / 2) * size - 1, size, RED, serif=False)


def _card(pen: Pen, poem: int, turned: bool, hint: tuple[str, ...], large: bool) -> None:
    pen.outline = 2.4
    pen.box(0, 0, (CARD_WIDTH, CARD_HEIGHT), 2.5, _FACE, _RIM)
    in_letters = bool(hint) and hint[0].isascii()
    if hint or not large:
        _whole_verse(pen, POEMS[poem].card, _FADED if hint else INK)
    else:
        _large_kana(pen, opening_of(poem), INK)
    if hint and not in_letters:
        _large_kana(pen, "".join(hint), _PALE)
    if turned:
        pen.surface = pygame.transform.flip(pen.surface, True, True)
    if in_letters:  # Upright on either side, for one who is only learning to read the cards.
        _letters(pen, hint)


def torifuda(
    poem: int, turned: bool = False, hint: Sequence[str] = (), large: bool = False
) -> Picture:
    """A beginner's card has a `hint`: its kimariji's morae, in kana or in letters."""
    return Picture(_card, (CARD_WIDTH, CARD_HEIGHT), (poem, turned, tuple(hint), large))


def _back(pen: Pen) -> None:
    pen.box(0, 0, (CARD_WIDTH, CARD_HEIGHT), 2.5, _RIM)


BACK = Picture(_back, (CARD_WIDTH, CARD_HEIGHT))
