"""A surface that is drawn on in page units. Text and pictures are made at its true resolution."""

import contextlib
import itertools
import math
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple, TypeVar, cast

import pygame
from pygame import FRect, Surface

from kyuuri_env.render.kit import fonts
from kyuuri_env.render.kit.pen import Pen
from kyuuri_env.render.kit.theme import HEIGHT, INK, WIDTH, Colour, Point
from kyuuri_env.render.words import Words

_MOST_KEPT = 1500
_MOST_SHRUNK = 0.72
LINE_SPACING = 1.45
_Kept = TypeVar("_Kept")


class Picture(NamedTuple):
    """`paint(pen, *details)` draws it within `units`."""

    paint: Callable[..., None]
    units: Point
    details: tuple[Hashable, ...] = ()


def rect_at(centre: Point, size: Point) -> FRect:
    return FRect(centre[0] - size[0] / 2, centre[1] - size[1] / 2, *size)


def shrunk(rect: FRect, inset: FRect) -> FRect:
    """Where that part of a page lies, when the page is drawn within `inset`."""
    part = inset.width / WIDTH
    return FRect([each * part for each in rect]).move(inset.topleft)


class Canvas:
    def __init__(self, surface: Surface, say: Words) -> None:
        self.say = say
        self._kept: OrderedDict[Hashable, object] = OrderedDict()  # the last used at the end
        self._painting_left = math.inf
        # All the text in the top layer of this frame with where it stands, and what did not fit.
        self.texts: list[tuple[str, FRect]] = []
        self.cut: list[str] = []
        self._size = (0, 0)
        self.begin(surface)

    def begin(self, surface: Surface, painting_seconds: float = math.inf) -> None:
        """Starts a frame. New pictures that do not fit in `painting_seconds` wait for the next."""
        self.surface, self._painting_left = surface, painting_seconds
        self.texts, self.cut = [], []
        if surface.size != self._size:
            self._kept.clear()
            self._size = width, height = surface.size
            self.scale = min(width / WIDTH, height / HEIGHT)
            self._left, self._top = (
                (width - WIDTH * self.scale) / 2,
                (height - HEIGHT * self.scale) / 2,
            )

    @contextlib.contextmanager
    def inset(self, rect: FRect) -> Iterator["Canvas"]:
        """A canvas whose whole page lies within `rect`."""
        pixels = pygame.Rect(self.to_pixels(rect.topleft), self._pixels(rect.size))
        area = self.surface.subsurface(pixels.clamp(self.surface.get_rect()))
        small = self._keep(("inset", pixels.size), lambda: Canvas(area, self.say))
        small.begin(area, self._painting_left)
        yield small
        self._painting_left = small._painting_left
        self.texts += [(text, shrunk(place, rect)) for text, place in small.texts]
        self.cut += small.cut

    def to_pixels(self, point: Point) -> tuple[int, int]:
        return round(self._left + point[0] * self.scale), round(self._top + point[1] * self.scale)

    def to_page(self, pixel: Sequence[float]) -> Point:
        return (pixel[0] - self._left) / self.scale, (pixel[1] - self._top) / self.scale

    def _pixels(self, size: Point) -> tuple[int, int]:
        return max(round(size[0] * self.scale), 1), max(round(size[1] * self.scale), 1)

    def _keep(self, key: Hashable, make: Callable[[], _Kept]) -> _Kept:
        if key not in self._kept:
            started = time.perf_counter()
            self._kept[key] = make()
            self._painting_left -= time.perf_counter() - started
        self._kept.move_to_end(key)
        if len(self._kept) > _MOST_KEPT:
            self._kept.popitem(last=False)
        return cast(_Kept, self._kept[key])

    def background(self, paint: Callable[["Canvas"], None]) -> None:
        """Fills the whole surface with something that never changes."""

        def painted() -> Surface:
            paint(self)
            return self.surface.copy()

        self.surface.blit(self._keep(paint, painted))

    def band(self, top: float, bottom: float, colour: Colour) -> None:
        """A stripe across the surface. At the page's top or bottom it runs on to the surface's."""
        first = self.to_pixels((0, top))[1] if top > 0 else 0
        last = self.to_pixels((0, bottom))[1] if bottom < HEIGHT else self.surface.height
        self.surface.fill(colour, (0, first, self.surface.width, last - first))

    def veil(self, colour: Colour) -> None:
        """Dims all that has been drawn, to begin a new layer."""

        def made() -> Surface:
            sheet = Surface(self._size, pygame.SRCALPHA)
            sheet.fill(colour)
            return sheet

        self.surface.blit(self._keep(("veil", colour), made))
        self.texts, self.cut = [], []

    def box(
        self,
        rect: FRect,
        fill: Colour | None,
        radius: float = 12,
        edge: Colour | None = None,
        width: float = 2,
    ) -> None:
        size = self._pixels(rect.size)
        corner = min(round(radius * self.scale), min(size) // 2)
        look = (size, corner, fill, edge, width * self.scale)
        self.surface.blit(self._keep(look, lambda: _rounded(*look)), self.to_pixels(rect.topleft))

    def line(self, points: Sequence[Point], colour: Colour, width: float = 1) -> None:
        path, pixels = [self.to_pixels(each) for each in points], max(round(width * self.scale), 1)
        for start, end in itertools.pairwise(path):
            pygame.draw.aaline(self.surface, colour, start, end, pixels)

    def dot(self, centre: Point, radius: float, colour: Colour) -> None:
        pygame.draw.aacircle(
            self.surface, colour, self.to_pixels(centre), max(radius * self.scale, 1)
        )

    def picture(
        self,
        picture: Picture,
        centre: Point,
        width: float,
        *,
        zoom: Point = (1, 1),
        angle: float = 0,
        opacity: float = 1,
    ) -> None:
        """`zoom` and `angle` are for motion: they resample a picture that was made `width` wide."""
        size = self._pixels((width, width * picture.units[1] / picture.units[0]))
        if (picture, size) not in self._kept and self._painting_left <= 0:
            return
        image = self._keep((picture, size), lambda: _painted(picture, size))
        if zoom != (1, 1):
            zoomed = [max(round(each * part), 1) for each, part in zip(size, zoom, strict=True)]
            image = pygame.transform.smoothscale(image, zoomed)
        if angle:
            image = pygame.transform.rotozoom(image, angle, 1)
        image.set_alpha(round(255 * min(max(opacity, 0), 1)))
        self.surface.blit(image, image.get_rect(center=self.to_pixels(centre)))

    def text(
        self,
        text: str,
        at: Point,
        size: float,
        colour: Colour = INK,
        *,
        align: str = "center",
        width: float = WIDTH,
        serif: bool = False,
    ) -> FRect:
        """One line, with its middle at `at`'s height. It shrinks, then is cut, to fit `width`."""
        look = (text, round(size * self.scale), colour, width * self.scale, serif)
        image, shown = self._keep(look, lambda: _lettered(*look))
        rect = rect_at(at, (image.width / self.scale, size))
        if align != "center":
            setattr(rect, align, at[0])
        centre = self.to_pixels((rect.centerx, at[1] - size * 0.04))
        self.surface.blit(image, image.get_rect(center=centre))
        self.texts.append((shown, rect))
        if shown.endswith("…") and shown != text:
            self.cut.append(text)
        return rect

    def fixed_text(self, text: str, at: Point, size: float, colour: Colour = INK) -> None:
        """One line that begins at `at`, with its characters in columns as in a terminal."""
        look = (text, size * self.scale, colour)
        image = self._keep(("fixed", look), lambda: _in_columns(*look))
        self.surface.blit(image, image.get_rect(midleft=self.to_pixels(at)))
        self.texts.append((text, FRect(at[0], at[1] - size / 2, image.width / self.scale, size)))

    def paragraph(
        self, text: str, rect: FRect, size: float, colour: Colour = INK, *, align: str = "left"
    ) -> None:
        """Lines from the top of `rect`, as small as they must be to fit in it."""

        def fitted() -> tuple[float, list[str]]:
            for smaller in (size * 0.94**step for step in range(9)):
                face = fonts.font(round(smaller * self.scale))
                lines = fonts.wrapped(text, face, rect.width * self.scale)
                if len(lines) * smaller * LINE_SPACING <= rect.height:
                    break
            return smaller, lines

        size, lines = self._keep((text, rect.size, size), fitted)
        room = int(rect.height / size / LINE_SPACING)
        self.cut += lines[room:]
        x = rect.centerx if align == "center" else rect.left
        for index, line in enumerate(lines[:room]):
            y = rect.top + (index + 0.5) * size * LINE_SPACING
            self.text(line, (x, y), size, colour, align=align, width=rect.width + 2)


def _painted(picture: Picture, size: tuple[int, int]) -> Surface:
    pen = Pen(picture.units, size)
    picture.paint(pen, *picture.details)
    return pen.finished()


def _lettered(
    text: str, pixels: int, colour: Colour, width: float, serif: bool
) -> tuple[Surface, str]:
    text, smallest = fonts.printable(text), int(pixels * _MOST_SHRUNK)
    while pixels > smallest and (natural := fonts.font(pixels, serif).size(text)[0]) > width:
        pixels = max(min(int(pixels * width / natural), pixels - 1), smallest)
    face = fonts.font(pixels, serif)
    text = fonts.shortened(text, face, width)
    # A string of only zero-width marks cannot be rendered.
    return face.render(text if face.size(text)[0] else "", True, colour), text


def _in_columns(text: str, pixels: float, colour: Colour) -> Surface:
    face = fonts.font(round(pixels))
    edges = [0, *map(round, itertools.accumulate(pixels * fonts.pitch(each) for each in text))]
    image = Surface((max(edges[-1], 1), face.size(" ")[1]), pygame.SRCALPHA)
    for character, (left, right) in zip(text, itertools.pairwise(edges), strict=True):
        if face.size(character)[0]:
            glyph = face.render(character, True, colour)
            if glyph.width > right - left:
                glyph = pygame.transform.smoothscale(glyph, (right - left, glyph.height))
            image.blit(glyph, ((left + right - glyph.width) // 2, 0))
    return image


def _rounded(
    size: tuple[int, int], corner: int, fill: Colour | None, edge: Colour | None, width: float
) -> Surface:
    """Only the corners are drawn smooth: oversampling a whole panel would miss a frame."""
    clear, thick = (*(edge or fill or INK)[:3], 0), max(round(width), 1) if edge else 0
    image = Surface(size, pygame.SRCALPHA)
    image.fill(edge or clear)
    image.fill(fill or clear, image.get_rect().inflate(-2 * thick, -2 * thick))
    if corner:
        disc = Surface((8 * corner, 8 * corner), pygame.SRCALPHA)
        disc.fill(clear)
        for colour, radius in ((edge or clear, corner), (fill or clear, corner - thick)):
            pygame.draw.circle(disc, colour, (4 * corner, 4 * corner), 4 * radius)
        disc = pygame.transform.smoothscale(disc, (2 * corner, 2 * corner))
        for right in (0, 1):
            for low in (0, 1):
                at = pygame.Rect(
                    right * (size[0] - corner), low * (size[1] - corner), corner, corner
                )
                image.fill((0, 0, 0, 0), at)
                part = (right * corner, low * corner, corner, corner)
                image.blit(disc, at, part, pygame.BLEND_RGBA_ADD)
    return image
