"""Small plots for the analysis screen. A value of None is left out."""

import math
from collections.abc import Callable, Sequence

from pygame import FRect

from kyuuri_env.render.kit.canvas import Canvas
from kyuuri_env.render.kit.theme import INDIGO, PALE_INDIGO, SHADED_PAPER, SOFT_INK, spread

Values = Sequence[float | None]


def _round_up(value: float) -> float:
    if value <= 0:
        return 0
    power = 10.0 ** math.floor(math.log10(value))
    return next(power * each for each in (1, 2, 4, 6, 8, 10) if power * each >= value * 0.9999)


def _axes(
    canvas: Canvas, rect: FRect, title: str, values: Values, form: str
) -> tuple[FRect, Callable[[float], float]]:
    """Returns the area to plot in, and the height of a value there."""
    canvas.text(title, (rect.left, rect.top + 20), 20, INDIGO, align="left", width=rect.width)
    area = FRect(rect.left + 64, rect.top + 60, rect.width - 74, rect.height - 96)
    known = [each for each in values if each is not None] or [0]
    low = -_round_up(-min(known))
    high = _round_up(max(known)) or (1.0 if "%" in form else 100.0)

    def height_of(value: float) -> float:
        return area.bottom - area.height * (value - low) / (high - low)

    for value in (low, (low + high) / 2, high):
        y = height_of(value)
        canvas.line([(area.left, y), (area.right, y)], SHADED_PAPER, 2)
        canvas.text(form.format(value), (area.left - 10, y), 16, SOFT_INK, align="right")
    return area, height_of


def line_chart(
    canvas: Canvas, rect: FRect, title: str, values: Values, labels: Sequence[str], form: str
) -> None:
    area, height_of = _axes(canvas, rect, title, values, form)
    xs = spread(len(values), area.centerx, area.width, area.width)
    points = [(x, height_of(each)) for x, each in zip(xs, values, strict=True) if each is not None]
    canvas.line(points, PALE_INDIGO, 2)
    for point in points:
        canvas.dot(point, 4, INDIGO)
    canvas.text(labels[0], (area.left, area.bottom + 18), 16, SOFT_INK, align="left")
    canvas.text(labels[-1], (area.right, area.bottom + 18), 16, SOFT_INK, align="right")


def bar_chart(
    canvas: Canvas, rect: FRect, title: str, values: Values, labels: Sequence[str], form: str
) -> None:
    area, height_of = _axes(canvas, rect, title, values, form)
    xs = spread(len(values), area.centerx, area.width, area.width)
    for x, value, label in zip(xs, values, labels, strict=True):
        top, bottom = sorted((height_of(value or 0), height_of(0)))
        if value:
            canvas.box(FRect(x - 24, top, 48, bottom - top), PALE_INDIGO, 3)
        canvas.text("–" if value is None else form.format(value), (x, top - 13), 17)
        canvas.text(label, (x, area.bottom + 18), 16, SOFT_INK, width=area.width / len(xs) - 4)


def sparkline(canvas: Canvas, rect: FRect, values: Sequence[float]) -> None:
    """From 0 at its foot, and without axes."""
    if len(values) > 1:
        xs = spread(len(values), rect.centerx, rect.width, rect.width)
        ys = [rect.bottom - rect.height * each / max(values) for each in values]
        canvas.line(list(zip(xs, ys, strict=True)), PALE_INDIGO, 2)
        canvas.dot((xs[-1], ys[-1]), 4, INDIGO)
