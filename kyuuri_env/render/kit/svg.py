"""Draws a picture as SVG, with the strokes that `Pen` draws as pixels."""

import html
import itertools
from collections.abc import Sequence

from kyuuri_env.render.kit.canvas import Picture
from kyuuri_env.render.kit.theme import INK, Colour, Point, between


def hex_of(colour: Colour) -> str:
    return "#" + "".join(f"{each:02x}" for each in colour)


def _number(value: float) -> str:
    return f"{round(value, 1):g}"


def _at(*points: Point) -> str:
    return " ".join(_number(each) for point in points for each in point)


def _spline(points: Sequence[Point]) -> str:
    """From the middle of the first side to that of the last. It is what `pen.smooth` tends to."""
    sides = list(itertools.pairwise(points))
    curves = (f"Q{_at(corner, between(corner, after, 0.5))}" for corner, after in sides[1:])
    return _at(between(*sides[0], 0.5)) + "".join(curves)


class SvgPen:
    def __init__(self) -> None:
        self.outline, self.shapes = 2.2, list[str]()

    def _shape(
        self, tag: str, fill: Colour | None, edge: Colour | None, thick: float, **at: float | str
    ) -> None:
        values = {key: each if isinstance(each, str) else _number(each) for key, each in at.items()}
        values["fill"] = hex_of(fill) if fill else "none"
        if edge:
            values |= {"stroke": hex_of(edge), "stroke-width": _number(thick)}
        attributes = " ".join(f'{key}="{each}"' for key, each in values.items())
        self.shapes.append(f"<{tag} {attributes}/>")

    def polygon(self, points: Sequence[Point], fill: Colour, edge: Colour | None = None) -> None:
        self._shape("path", fill, edge, self.outline, d=f"M{_at(*points)}Z")

    def blob(self, points: Sequence[Point], fill: Colour, edge: Colour | None = None) -> None:
        self._shape("path", fill, edge, self.outline, d=f"M{_spline([*points, *points[:2]])}Z")

    def oval(
        self, x: float, y: float, rx: float, ry: float, fill: Colour, edge: Colour | None = None
    ) -> None:
        self._shape("ellipse", fill, edge, self.outline, cx=x, cy=y, rx=rx, ry=ry)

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
        less = self.outline if edge else 0  # A box's edge lies within it.
        width, height = (each - less for each in size)
        place = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height}
        self._shape("rect", fill, edge, self.outline, **place, rx=max(radius - less / 2, 0))

    def line(self, points: Sequence[Point], colour: Colour, width: float) -> None:
        self._shape("path", None, colour, width, d=f"M{_at(*points)}")

    def curve(self, points: Sequence[Point], colour: Colour = INK, width: float = 2.2) -> None:
        path = f"M{_at(points[0])}L{_spline(points)}L{_at(points[-1])}"
        self._shape("path", None, colour, width, d=path)

    def text(
        self, text: str, x: float, y: float, size: float, colour: Colour, *, serif: bool = True
    ) -> None:
        family = "Noto Serif,Times New Roman,serif" if serif else "sans-serif"
        self.shapes.append(
            f'<text x="{_number(x)}" y="{_number(y + 0.35 * size)}" font-size="{_number(size)}"'
            f' font-family="{family}" font-weight="bold" fill="{hex_of(colour)}">'
            f"{html.escape(text)}</text>"
        )


def shapes_of(picture: Picture) -> str:
    """A group of shapes that reaches from (0, 0) to the picture's `units`."""
    pen, (width, height) = SvgPen(), picture.units
    picture.paint(pen, *picture.details)
    return (
        f'<g transform="translate({_at((width / 2, height / 2))})" text-anchor="middle"'
        f' stroke-linecap="round" stroke-linejoin="round">{"".join(pen.shapes)}</g>'
    )
