"""The bar at the top of every screen, and small labels."""

from kyuuri_env.render.kit.canvas import Canvas, rect_at
from kyuuri_env.render.kit.theme import BAR, GOLD, INDIGO, INK, PAPER, Colour, Point


def top_bar(canvas: Canvas, title: str, note: str = "") -> None:
    canvas.band(0, BAR, INDIGO)
    end = canvas.text(title, (24, BAR / 2), 26, PAPER, align="left", serif=True, width=420).right
    canvas.text(note, (end + 24, BAR / 2 + 1), 20, GOLD, align="left", width=690 - end)


def tag(
    canvas: Canvas,
    text: str,
    centre: Point,
    width: float,
    fill: Colour = GOLD,
    ink: Colour = INK,
    size: float = 17,
) -> None:
    canvas.box(rect_at(centre, (width, size + 11)), fill, 14, INK, 1.5)
    canvas.text(text, centre, size, ink, width=width - 14)
