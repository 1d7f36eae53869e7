"""The coach's chances, written on the table where each action is clicked."""

from collections.abc import Sequence

from kyuuri_env.match.coach import Advice
from kyuuri_env.render.canvas import Canvas
from kyuuri_env.render.drawing import Choice
from kyuuri_env.render.labels import tag
from kyuuri_env.render.theme import GOLD, INDIGO, PAPER, WHITE


def _chance(advice: Advice, action: int) -> str:
    """A star marks the coach's favourite."""
    return f"{'★ ' * (action == max(advice, key=advice.__getitem__))}{advice[action]:.0%}"


def button_label(choice: Choice, advice: Advice | None) -> str:
    return f"{_chance(advice, choice.action)}  {choice.label}" if advice else choice.label


def draw_advice(
    canvas: Canvas, choices: Sequence[Choice], advice: Advice | None, chosen: int | None = None
) -> None:
    """Beside the choices that are not buttons. Of equal cards, only the first is labelled."""
    for choice in {each.action: each for each in reversed(choices) if not each.label}.values():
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
            text = _chance(advice, choice.action)
            tag(canvas, text, above, 92, GOLD if "★" in text else WHITE)
