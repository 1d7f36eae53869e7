"""Draws a picture larger than it is needed and scales it down, which smooths every edge."""

import itertools
import math
from collections.abc import Sequence

import pygame

from kyuuri_env.render.kit.fonts import font
from kyuuri_env.render.kit.theme import INK, Colour, Point


def smooth(points: Sequence[Point], closed: bool) -> list[Point]:
    """Rounds a polygon's corners off, by Chaikin's method."""
    path = list(points)
    for _ in range(3):
        pairs = itertools.pairwise(path + path[:1] if closed else path)
        cut = [
            (a[0] + (b[0] - a[0]) * part, a[1] + (b[1] - a[1]) * part)
            for a, b in pairs
            for part in (0.25, 0.75)
        ]
        path = cut if closed else [path[0], *cut, path[-1]]
    return path


def mirrored(right_half: Sequence[Point]) -> list[Point]:
    return [*right_half, *((-x, y) for x, y in reversed(right_half))]


class Pen:
    """Its coordinates are the picture's own, with (0, 0) in the middle."""

    def __init__(self, units: Point, pixels: tuple[int, int]) -> None:
        oversample = 3 if max(pixels) < 200 else 2
        self._pixels = pixels
        self.surface = pygame.Surface([each * oversample for each in pixels], pygame.SRCALPHA)
        self.surface.fill((*INK, 0))
        self._zoom = self.surface.width / units[0]
        self._middle = self.surface.get_frect().center
        self.outline = 2.2

    def finished(self) -> pygame.Surface:
        return pygame.transform.smoothscale(self.surface, self._pixels)

    def _at(self, point: Point) -> Point:
        return self._middle[0] + point[0] * self._zoom, self._middle[1] + point[1] * self._zoom

    def polygon(self, points: Sequence[Point], fill: Colour, edge: Colour | None = None) -> None:
        pygame.draw.polygon(self.surface, fill, [self._at(each) for each in points])
        if edge:
            self.line([*points, points[0]], edge, self.outline)

    def blob(self, points: Sequence[Point], fill: Colour, edge: Colour | None = None) -> None:
        self.polygon(smooth(points, closed=True), fill, edge)

    def oval(
        self, x: float, y: float, rx: float, ry: float, fill: Colour, edge: Colour | None = None
    ) -> None:
        grown = self.outline / 2 if edge else 0
        for colour, more in ((edge, grown), (fill, -grown)):
            if colour:
                size = (2 * (rx + more) * self._zoom, 2 * (ry + more) * self._zoom)
                corner = self._at((x - rx - more, y - ry - more))
                pygame.draw.ellipse(self.surface, colour, pygame.FRect(corner, size))

    def dot(self, x: float, y: float, r: float, fill: Colour, edge: Colour | None = None) -> None:
        self.oval(x, y, r, r, fill, edge)

    def box(
        self,
        x: float,
        y: float,
        size: Point,
        radius: float,
        fill: Colour,
        edge: Colour | None = None,
    ) -> None:
        for colour, less in ((edge, 0), (fill, self.outline if edge else 0)):
            if colour:
                rect = pygame.FRect((0, 0), [(each - 2 * less) * self._zoom for each in size])
                rect.center = self._at((x, y))
                corners = round(max(radius - less, 0) * self._zoom)
                pygame.draw.rect(self.surface, colour, rect, border_radius=corners)

    def line(self, points: Sequence[Point], colour: Colour, width: float) -> None:
        """With round ends and joints, which pygame's own thick lines lack."""
        radius, path = width * self._zoom / 2, [self._at(each) for each in points]
        for (ax, ay), (bx, by) in itertools.pairwise(path):
            if length := math.hypot(bx - ax, by - ay):
                x, y = (by - ay) / length * radius, (ax - bx) / length * radius
                sides = [(ax + x, ay + y), (bx + x, by + y), (bx - x, by - y), (ax - x, ay - y)]
                pygame.draw.polygon(self.surface, colour, sides)
        for point in path:
            pygame.draw.circle(self.surface, colour, point, radius)

    def curve(self, points: Sequence[Point], colour: Colour = INK, width: float = 2.2) -> None:
        self.line(smooth(points, closed=False), colour, width)

    def text(
        self, text: str, x: float, y: float, size: float, colour: Colour, *, serif: bool = True
    ) -> None:
        image = font(round(size * self._zoom), serif).render(text, True, colour)
        self.surface.blit(image, image.get_frect(center=self._at((x, y - size * 0.04))))

    def repeat_turned(self) -> None:
        """Adds all that has been drawn, turned half round, as on a playing card."""
        self.surface.blit(pygame.transform.flip(self.surface, True, True))

    def lay_on(self, ground: "Pen") -> None:
        ground.surface.blit(self.surface)
        self.surface = ground.surface

    def blank(self) -> "Pen":
        return Pen((self.surface.width / self._zoom, 0), self._pixels)
