"""The 52 faces and the back. A card is 100 by 140 units."""

import pygame

from kyuuri_env.games.kyuuri.rules import ACE, RANK_NAMES
from kyuuri_env.render.kit.canvas import Picture
from kyuuri_env.render.kit.decor import SKIN
from kyuuri_env.render.kit.pen import Pen, mirrored
from kyuuri_env.render.kit.theme import (
    GOLD,
    GREEN,
    INDIGO,
    INK,
    PALE_GREEN,
    PALE_INDIGO,
    PAPER,
    RED,
    SOFT_INK,
    WHITE,
    Colour,
    Point,
)

UNITS = (100, 140)
SPADES, HEARTS, CLUBS, DIAMONDS = range(4)
_JACK, _QUEEN, _KING = 11, 12, 13

_CORNERS: list[Point] = [(-17, -42), (17, -42)]
_INNER: list[Point] = [(-17, -14), (17, -14)]
_SIDES: list[Point] = [(-17, 0), (17, 0)]
# By rank: the pips that are repeated upside down, and those that stand once.
_PIPS: dict[int, tuple[list[Point], list[Point]]] = {
    2: ([(0, -42)], []),
    3: ([(0, -42)], [(0, 0)]),
    4: (_CORNERS, []),
    5: (_CORNERS, [(0, 0)]),
    6: (_CORNERS, _SIDES),
    7: (_CORNERS, [*_SIDES, (0, -21)]),
    8: ([*_CORNERS, (0, -21)], _SIDES),
    9: (_CORNERS + _INNER, [(0, 0)]),
    10: ([*_CORNERS, *_INNER, (0, -28)], []),
}
_HEART = mirrored([(0, -4), (0, -4), (3, -11), (11, -10), (11, 0), (0, 11), (0, 11)])


def _colour(suit: int) -> Colour:
    return RED if suit in (HEARTS, DIAMONDS) else INK


def _pip(pen: Pen, suit: int, x: float, y: float, size: float) -> None:
    def placed(points: list[Point]) -> list[Point]:
        return [(x + a * size / 22, y + b * size / 22) for a, b in points]

    colour = _colour(suit)
    if suit == DIAMONDS:
        pen.polygon(placed([(0, -12), (9, 0), (0, 12), (-9, 0)]), colour)
    elif suit == HEARTS:
        pen.blob(placed(_HEART), colour)
    else:
        pen.polygon(placed([(0, 0), (4, 11), (-4, 11)]), colour)
    if suit == SPADES:
        pen.blob(placed([(a * 0.95, -b * 0.88 - 2.4) for a, b in _HEART]), colour)
    if suit == CLUBS:
        for leaf in placed([(0, -6), (-5.6, 2.4), (5.6, 2.4)]):
            pen.dot(*leaf, size * 0.235, colour)


def _court(pen: Pen, rank: int, suit: int) -> None:
    """The upper half of a figure."""
    robe = RED if _colour(suit) == RED else PALE_INDIGO
    hair = {_JACK: (170, 104, 52), _QUEEN: INK, _KING: (226, 226, 226)}[rank]
    pen.outline = 1.2
    pen.polygon([(-25, 0), (-21, -12), (0, -19), (21, -12), (25, 0)], robe, INK)
    pen.polygon([(-9, -16), (9, -16), (0, -1)], GOLD, INK)
    pen.oval(0, -27, 14, 16 if rank == _QUEEN else 11, hair, INK)
    pen.oval(0, -27, 9.5, 11, SKIN, INK)
    if rank == _KING:
        pen.blob([(-11, -26), (0, -23), (11, -26), (7, -12), (0, -8), (-7, -12)], hair, INK)
    for side in (-1, 1):
        pen.dot(side * 4, -28.5, 1.2, INK)
    pen.curve([(-2.5, -22), (0, -20), (2.5, -22)], RED, 1.2)
    if rank == _JACK:
        pen.curve([(4, -41), (12, -52), (21, -48)], GREEN, 3.5)
        pen.blob([(-17, -33), (-12, -46), (12, -44), (16, -33)], robe, INK)
    else:
        top = -52 if rank == _KING else -46
        crown = mirrored([(0, top), (5, -41), (12, top + 2), (10, -35)])
        pen.polygon(crown, GOLD, INK)


def _ground(pen: Pen, fill: Colour = WHITE) -> None:
    pen.outline = 1.4
    pen.box(0, 0, UNITS, 8, fill, SOFT_INK)


def _face(pen: Pen, rank: int, suit: int, greyed: bool) -> None:
    name, (twice, once) = RANK_NAMES[rank], _PIPS.get(rank, ([], []))
    pen.text(name, -37, -55, 23 if len(name) == 1 else 19, _colour(suit))
    _pip(pen, suit, -38, -35, 13)
    for x, y in twice:
        _pip(pen, suit, x, y, 20)
    if _JACK <= rank <= _KING:
        _court(pen, rank, suit)
    pen.repeat_turned()
    for x, y in once:
        _pip(pen, suit, x, y, 20)
    if rank == ACE:
        _pip(pen, suit, 0, 0, 52)
    ground = pen.blank()
    _ground(ground)
    if _JACK <= rank <= _KING:
        ground.box(0, 0, (53, 112), 3, PAPER, GOLD)
    pen.lay_on(ground)
    if greyed:
        pen.surface = pygame.transform.grayscale(pen.surface)
        pen.surface.fill((120, 120, 120), special_flags=pygame.BLEND_RGB_MULT)
        pen.surface.fill((52, 52, 52), special_flags=pygame.BLEND_RGB_ADD)


def _small_face(pen: Pen, rank: int, suit: int) -> None:
    _ground(pen)
    pen.text(RANK_NAMES[rank], 0, -28, 74, _colour(suit))
    _pip(pen, suit, 0, 36, 46)


def _back(pen: Pen) -> None:
    _ground(pen)
    pen.box(0, 0, (86, 126), 5, INDIGO)
    pen.outline = 6
    pen.dot(0, 0, 27, (226, 240, 196), PALE_GREEN)
    for x, y in ((0, -11), (10, -4), (6, 9), (-6, 9), (-10, -4)):
        pen.dot(x, y, 3.4, PALE_GREEN)


BACK = Picture(_back, UNITS)


def face(rank: int, suit: int, greyed: bool = False) -> Picture:
    return Picture(_face, UNITS, (rank, suit, greyed))


def small_face(rank: int, suit: int) -> Picture:
    return Picture(_small_face, UNITS, (rank, suit))
