"""The coach's chances, written on the table where each action is clicked."""

from collections.abc import Sequence

from kyuuri_env.match.coach import Advice
from kyuuri_env.render.canvas import Canvas
from kyuuri_env.render.drawing import Choice
from kyuuri_env.render.labels import tag
from kyuuri_env.render.theme import GOLD, INDIGO, PAPER, WHITE


def draw_advice(
    canvas: Canvas, choices: Sequence[Choice], advice: Advice | None, chosen: int | None = None
) -> None:
    """A star marks its favourite. Of equal cards, only the first is labelled."""
    for choice in {each.action: each for each in reversed(choices)}.values():
        rect = choice.rect
        above = (rect.centerx, rect.bottom + 2 if rect.top < 100 else rect.top - 20)
        if choice.action == chosen:
            canvas.box(rect.inflate(10, 10), None, 14, INDIGO, 5)
            below = (
                (rect.centerx + 110, above[1])
                if rect.top < 100
                else (rect.centerx, rect.bottom - 8)
            )
            tag(canvas, canvas.say("review.played"), below, 104, INDIGO, PAPER)
        if advice:
            is_best = choice.action == max(advice, key=advice.__getitem__)
            text = f"{'★ ' * is_best}{advice[choice.action]:.0%}"
            tag(canvas, text, above, 92, GOLD if is_best else WHITE)
