"""The room, the table, the cucumber, smoke, and a hand."""

import math

import numpy as np
import pygame
from pygame import FRect

from kyuuri_env.render.kit.canvas import Canvas, Picture
from kyuuri_env.render.kit.pen import Pen
from kyuuri_env.render.kit.theme import (
    DARK_WOOD,
    GOLD,
    GREEN,
    INK,
    PALE_GREEN,
    STRAW,
    WHITE,
    WOOD,
    Colour,
    Point,
    mix,
)

SKIN = (250, 214, 178)


def tatami(canvas: Canvas) -> None:
    rush, row = max(round(2 * canvas.scale), 1), max(round(20 * canvas.scale), 4)
    x, y = np.ogrid[: 6 * row, : 48 * rush]
    strands = np.random.default_rng(0).normal(0, 2.6, (6, 48))[x // row, y // rush]
    light = strands + 2.2 * (y // rush % 2) - 7 * (x % row == 0)
    tile = pygame.surfarray.make_surface((np.array(STRAW) + light[..., None]).astype(np.uint8))
    tile, (width, height) = tile.convert(canvas.surface), canvas.surface.size
    spots = [(x, y) for x in range(0, width, tile.width) for y in range(0, height, tile.height)]
    canvas.surface.fblits([(tile, spot) for spot in spots])


def low_table(canvas: Canvas, rect: FRect, radius: float = 70) -> None:
    canvas.box(rect.move(0, 10), DARK_WOOD, radius)
    canvas.box(rect, WOOD, radius, mix(WOOD, GOLD, 0.22), 4)
    rng = np.random.default_rng(1)
    for y in np.arange(rect.top + 26, rect.bottom - 18, 17):
        left, right = rect.left + rng.uniform(60, 300), rect.right - rng.uniform(60, 300)
        phase = rng.uniform(0, 6)
        grain = [(x, y + 3 * math.sin(x / 90 + phase)) for x in np.linspace(left, right, 14)]
        canvas.line(grain, mix(WOOD, DARK_WOOD, 0.22))


def _cucumber(pen: Pen) -> None:
    spine: list[Point] = [(-42, 12), (-14, -12), (18, -12), (42, 6)]
    pen.curve([(-46, 16), (-56, 22), (-58, 14)], INK, 5.5)
    pen.curve([(-46, 16), (-56, 22), (-58, 14)], PALE_GREEN, 2.2)
    pen.curve(spine, INK, 29)
    pen.curve(spine, GREEN, 24.5)
    pen.curve([(x, y - 6.5) for x, y in [(-40, 9), *spine[1:3], (38, 2)]], (104, 172, 88), 4)
    for x, y in ((-38, 14), (-29, 1), (-23, 6), (26, 2), (34, -2), (42, 10)):
        pen.dot(x, y, 1.4, PALE_GREEN)
    for x in (-7, 10):
        pen.dot(x, -11, 4.4, WHITE)
        pen.dot(x + 0.5, -10.5, 2.3, INK)
    pen.curve([(-4, -4), (2, 0), (8, -4)], INK, 1.8)


def _puff(pen: Pen) -> None:
    for x, y, radius in ((-9, 3, 10), (0, -5, 12), (9, 4, 10)):
        pen.dot(x, y, radius, (96, 92, 96))


def smoke(canvas: Canvas, source: Point, ms: float) -> None:
    for puff in range(4):
        age = (ms / 1700 + puff / 4) % 1
        at = (source[0] + 12 * math.sin(5 * age + puff * 2), source[1] - 52 * age)
        size = 0.45 + 0.55 * age
        canvas.picture(_PUFF, at, 40, zoom=(size, size), opacity=0.9 * (1 - age))


def draw_hand(pen: Pen, fingers: tuple[bool, ...], cuff: Colour, y: float = 0) -> None:
    """A right hand from the front, with the fingers that are stretched out, the index first."""
    spread = 9 if not all(fingers) else 4
    tips = [
        (-15 - spread, -34),
        (-4 + (spread if not all(fingers) else -2), -39),
        (9, -36),
        (21, -26),
    ]
    parts: list[tuple[list[Point], float]] = [
        (
            [
                (-13.5 + 9.5 * index, y),
                (tip[0], tip[1] + y) if out else (-13.5 + 9.5 * index, y - 9),
            ],
            9,
        )
        for index, (out, tip) in enumerate(zip(fingers, tips, strict=True))
    ]
    pen.box(0, y + 30, (30, 16), 3, cuff, INK)
    pen.box(0.8, y + 9, (42, 36), 13, SKIN, INK)
    for finger, thick in parts:
        pen.line(finger, INK, thick + 4)
        pen.line([(finger[0][0], y + 4), *finger], SKIN, thick)
    pen.box(0.8, y + 11, (37, 20), 9, SKIN)
    thumb: list[Point] = [(-16, y + 15), (-31, y) if all(fingers) else (0, y + 8)]
    pen.line(thumb, INK, 13)
    pen.line([(-12, y + 17), *thumb], SKIN, 9)


CUCUMBER = Picture(_cucumber, (124, 62))
_PUFF = Picture(_puff, (42, 42))


def open_hand(cuff: Colour) -> Picture:
    return Picture(draw_hand, (84, 96), ((True,) * 4, cuff))
