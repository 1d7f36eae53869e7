"""The column beside the table of a review, with the coach's verdict or a note."""

from pygame import FRect

from kyuuri_env.match.grading import Decision
from kyuuri_env.render.kit.canvas import Canvas
from kyuuri_env.render.kit.theme import BAR, INDIGO, SOFT_INK, WHITE
from kyuuri_env.render.verdict import MARKS, CoachVerdict

# The table makes way for a column of these at its right.
TABLE, COLUMN = FRect(0, BAR, 944, 590), FRect(954, BAR + 6, 318, 732)
_PRINCIPLE_HEIGHT = 62


def draw_verdict(canvas: Canvas, rect: FRect, decision: Decision, verdict: CoachVerdict) -> None:
    _, fill, ink = MARKS[decision.grade]
    canvas.box(rect, WHITE, 12, SOFT_INK, 1.5)
    head = FRect(rect.topleft, (rect.width, 38))
    canvas.box(head, fill, 12, SOFT_INK, 1.5)
    canvas.text(verdict.heading, head.center, 20, ink, width=head.width - 16)
    left, width, top = rect.left + 12, rect.width - 24, head.bottom + 4
    for line in verdict.moves:
        canvas.text(line, (left, top + 12), 17, align="left", width=width)
        top += 24
    if verdict.principle:
        canvas.paragraph(
            verdict.principle, FRect(left, top + 2, width, _PRINCIPLE_HEIGHT), 19, INDIGO
        )
        top += _PRINCIPLE_HEIGHT
    canvas.paragraph(
        verdict.reason, FRect(left, top + 2, width, rect.bottom - top - 6), 16, SOFT_INK
    )


def draw_note(canvas: Canvas, rect: FRect, text: str) -> None:
    """In a verdict's place."""
    canvas.box(rect, WHITE, 12, SOFT_INK, 1.5)
    canvas.paragraph(text, rect.inflate(-24, -20), 18, SOFT_INK)
