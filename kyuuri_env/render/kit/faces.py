"""The six animals, a person and a program. Each fills 100 by 100 units."""

import pygame

from kyuuri_env.render.kit.canvas import Picture
from kyuuri_env.render.kit.pen import Pen, mirrored
from kyuuri_env.render.kit.theme import (
    GOLD,
    INDIGO,
    INK,
    MIST,
    PALE_INDIGO,
    PAPER,
    RED,
    WHITE,
    Colour,
)

_SIDES = (-1, 1)
_BLUSH = (240, 150, 140)


def _eye(pen: Pen, x: float, y: float, radius: float) -> None:
    pen.dot(x, y, radius, INK)
    pen.dot(x - radius * 0.3, y - radius * 0.35, radius * 0.35, WHITE)


def _frog(pen: Pen) -> None:
    skin = (122, 190, 84)
    for side in _SIDES:
        pen.dot(side * 23, -22, 17, skin, INK)
    pen.oval(0, 11, 45, 32, skin, INK)
    pen.oval(0, 29, 25, 11.5, (226, 238, 170))
    for side in _SIDES:
        pen.dot(side * 23, -21, 15.4, skin)
        pen.dot(side * 23, -23, 11, WHITE, INK)
        _eye(pen, side * 23 + 3, -23 + side * 2, 5.5)
        pen.dot(side * 5, 0, 1.5, INK)
        pen.oval(side * 34, 16, 6, 4, _BLUSH)
    pen.blob([(4, 18), (20, 15), (21, 31), (8, 33)], (226, 96, 104), INK)
    pen.curve([(-29, 8), (-16, 22), (16, 22), (29, 8)])


def _catfish(pen: Pen) -> None:
    skin, fin = (96, 116, 138), (70, 86, 108)
    pen.blob([(-12, -22), (-6, -46), (14, -40), (14, -20)], fin, INK)
    for side in _SIDES:
        pen.blob([(side * 28, 16), (side * 52, 24), (side * 44, 44), (side * 24, 32)], fin, INK)
    pen.blob(mirrored([(14, -32), (38, -18), (46, 20), (22, 40)]), skin, INK)
    pen.oval(0, 26, 25, 11, (222, 226, 214))
    pen.oval(0, 14, 28, 8, (232, 190, 176), INK)
    pen.curve([(-22, 14), (0, 16), (22, 14)])
    for side in _SIDES:
        pen.dot(side * 22, -9, 7, WHITE, INK)
        pen.dot(side * 24, -8, 2.8, INK)
        pen.dot(side * 6, -21, 2, fin)
        whisker = [(side * 18, 5), (side * 38, -2), (side * 49, -14), (side * 44, -34)]
        pen.curve(whisker, INK, 3)
        pen.curve([(side * 9, 27), (side * 14, 38), (side * 10, 47)], INK, 2.4)


def _dog(pen: Pen) -> None:
    fur, ear = (226, 168, 96), (150, 94, 54)
    pen.blob(mirrored([(16, -40), (35, -24), (40, 20), (18, 42)]), fur, INK)
    pen.blob(mirrored([(3, -30), (7, -2), (26, 12), (20, 36), (6, 39)]), PAPER)
    for side in _SIDES:
        points = [(20, -40), (44, -34), (52, 10), (40, 22), (30, -8)]
        pen.blob([(side * x, y) for x, y in points], ear, INK)
        _eye(pen, side * 16, -5, 5.5)
        pen.curve([(side * 9, -19), (side * 15, -15), (side * 22, -14)])
        pen.curve([(0, 19), (side * 3, 26), (side * 12, 25)])
    pen.blob(mirrored([(10, 7), (9, 13), (1, 22)]), INK)
    pen.oval(-2, 11, 2.5, 1.3, WHITE)


def _tiger(pen: Pen) -> None:
    fur = (244, 156, 44)
    for side in _SIDES:
        pen.dot(side * 31, -30, 13, fur, INK)
        pen.dot(side * 31, -30, 6.5, PAPER)
    pen.blob(mirrored([(16, -40), (38, -26), (50, 16), (22, 43)]), fur, INK)
    pen.line([(0, -36), (0, -19)], INK, 3.4)
    for y, reach in ((-31, 11), (-23, 8)):
        pen.line([(-reach, y), (reach, y)], INK, 3.2)
    pen.oval(0, 31, 12, 9, PAPER)
    for side in _SIDES:
        for y in (-4, 7, 18):
            pen.polygon([(side * (42 + y / 8), y - 4), (side * 29, y + 1), (side * 43, y + 3)], INK)
        pen.oval(side * 18, -4, 7.5, 6.5, (255, 236, 150), INK)
        pen.oval(side * 17, -4, 2.8, 4.6, INK)
        pen.line([(side * 8, -8), (side * 27, -14)], INK, 3.4)
        pen.polygon([(side * 7, 26), (side * 10.5, 36), (side * 14, 25)], WHITE, INK)
        pen.oval(side * 10, 19, 12, 9, PAPER)
        pen.curve([(0, 16), (side * 2, 27), (side * 15, 28), (side * 21, 21)])
    pen.blob(mirrored([(9, 7), (8, 11), (0.5, 19)]), (206, 84, 84), INK)


def _owl(pen: Pen) -> None:
    feathers, dark = (146, 106, 76), (96, 66, 48)
    for side in _SIDES:
        pen.polygon([(side * 12, -32), (side * 41, -46), (side * 37, -14)], dark, INK)
    pen.blob(mirrored([(16, -37), (42, -26), (46, 24), (20, 46)]), feathers, INK)
    for side in _SIDES:
        pen.dot(side * 18, -3, 20, (244, 228, 196))
    for side in _SIDES:
        pen.dot(side * 18, -3, 12.5, GOLD, INK)
        _eye(pen, side * 18, -3, 6.5)
        pen.curve([(0, -12), (side * 10, -24), (side * 34, -24)], dark, 4)
    pen.polygon([(-6, 7), (0, 3), (6, 7), (0, 22)], (236, 146, 52), INK)
    for x, y in ((-20, 27), (0, 29), (20, 27), (-10, 36), (10, 36)):
        pen.curve([(x - 4, y - 2), (x, y + 3), (x + 4, y - 2)], (244, 228, 196), 2)


def _elephant(pen: Pen) -> None:
    skin = (168, 176, 194)
    for side in _SIDES:
        for points, fill, edge in (
            ([(14, -30), (44, -44), (53, -6), (40, 30), (18, 12)], skin, INK),
            ([(22, -24), (41, -32), (46, -6), (38, 18), (24, 6)], (226, 184, 190), None),
        ):
            pen.blob([(side * x, y) for x, y in points], fill, edge)
    pen.blob(mirrored([(12, -39), (29, -26), (29, 8), (14, 22)]), skin, INK)
    for side in _SIDES:
        tusk = [(10, 12), (19, 10), (22, 26), (29, 36), (14, 31)]
        pen.blob([(side * x, y) for x, y in tusk], PAPER, INK)
    trunk: list[tuple[float, float]] = [(0, 8), (-1, 30), (0, 43), (13, 41)]
    pen.curve(trunk, INK, 16)
    pen.curve([(0, 0), *trunk], skin, 11.6)
    pen.oval(0, 3, 11, 8, skin)
    for y in (14, 21, 28):
        pen.curve([(-4, y), (0, y + 2), (3, y)], PALE_INDIGO, 1.4)
    for side in _SIDES:
        pen.dot(side * 13, -10, 9, (226, 236, 246), INK)
        _eye(pen, side * 13, -10, 3.6)
    pen.line([(-4, -11), (4, -11)], INK, 2)


def _person(pen: Pen) -> None:
    pen.blob(mirrored([(10, 20), (38, 28), (42, 48), (38, 48)]), PALE_INDIGO, INK)
    pen.polygon([(-12, 24), (12, 24), (0, 42)], PAPER, INK)
    pen.oval(0, -10, 33, 33, INK)
    pen.oval(0, 0, 28, 27, (250, 220, 190), INK)
    pen.blob([(-32, -6), (-24, -36), (24, -36), (32, -6), (12, -16), (6, -20), (-12, -12)], INK)
    for side in _SIDES:
        _eye(pen, side * 11, 1, 3.6)
        pen.oval(side * 18, 10, 4.5, 3, _BLUSH)
    pen.curve([(-6, 13), (0, 19), (6, 13)])


def _program(pen: Pen, colour: Colour, smile: int) -> None:
    pen.line([(0, -26), (0, -40)], INK, 3)
    pen.dot(0, -41, 6, RED, INK)
    for side in _SIDES:
        pen.box(side * 40, 6, (14, 28), 5, MIST, INK)
    pen.box(0, 6, (78, 68), 18, colour, INK)
    pen.box(0, 0, (58, 32), 13, INDIGO, INK)
    for side in _SIDES:
        pen.oval(side * 13, 0, 5, 7, (150, 236, 220))
    pen.curve([(-10, 27 - 2 * smile), (0, 27 + 4 * smile), (10, 27 - 2 * smile)])


# From the weakest to the strongest.
_ANIMALS = {
    "frog": _frog,
    "catfish": _catfish,
    "dog": _dog,
    "tiger": _tiger,
    "owl": _owl,
    "elephant": _elephant,
}
_UNITS = (104, 104)

PERSON = Picture(_person, _UNITS)
ANIMAL_FACES = {name: Picture(paint, _UNITS) for name, paint in _ANIMALS.items()}


def program(number: int) -> Picture:
    """Each number has a hue and a mouth of its own. Neighbours differ most."""
    red, green, blue, _ = pygame.Color.from_hsva(number * 137.5 % 360, 38, 92, 100)
    return Picture(_program, _UNITS, ((red, green, blue), 1 - number % 2))


def _silhouette(pen: Pen, face: Picture) -> None:
    face.paint(pen, *face.details)
    pen.surface.fill((0, 0, 0), special_flags=pygame.BLEND_RGB_MULT)
    pen.surface.fill((38, 40, 54), special_flags=pygame.BLEND_RGB_ADD)
    pen.text("?", 0, 2, 38, MIST)


def silhouette(face: Picture) -> Picture:
    return Picture(_silhouette, _UNITS, (face,))
