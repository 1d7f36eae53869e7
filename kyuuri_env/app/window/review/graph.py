"""The chance to win through a game, with its faults."""

from collections.abc import Callable

from pygame import FRect

from kyuuri_env.app.window.review.gradings import Grading
from kyuuri_env.app.window.review.verdict import (
    TABLE,
)
from kyuuri_env.match.grading import Steps
from kyuuri_env.render.kit.canvas import Canvas
from kyuuri_env.render.kit.theme import (
    GOLD,
    INDIGO,
    INK,
    PAPER,
    RED,
    SHADED_PAPER,
    SOFT_INK,
    Point,
)
from kyuuri_env.render.verdict import MARKS

PANEL = FRect(8, TABLE.bottom + 8, TABLE.width - 8, 138)
_PLOT = FRect(PANEL.left + 62, PANEL.top + 32, PANEL.width - 82, PANEL.height - 44)
_CEILINGS = (0.2, 0.4, 0.6, 0.8, 1.0)


def _axis_of(steps: Steps) -> Callable[[int], float]:
    """All that comes after the seat's last move, as when it is out, gets only a short stretch."""
    moves = (at for at in range(len(steps))[::-1] if steps[at][1] is not None)
    end = min(1.05 * next(moves, len(steps)) + 1, len(steps) - 1)
    return lambda step: _PLOT.left + _PLOT.width * min(step / max(end, 1), 1)


def step_at(point: Point, grading: Grading, steps: Steps) -> int:
    """The nearest decision, or the end. A fault is easier to hit than the moves beside it."""
    x_of = _axis_of(steps)

    def distance(step: int) -> float:
        is_fault = step in grading.decisions and grading.decisions[step].is_fault
        return abs(x_of(step) - point[0]) - 6 * is_fault

    return min([*grading.decisions, len(steps) - 1], key=distance)


def draw_graph(canvas: Canvas, grading: Grading, step: int, steps: Steps, name: str) -> None:
    shares = {at: each.played.win_share for at, each in grading.decisions.items()}
    if grading.review is not None:
        shares[len(steps) - 1] = grading.review.share
    x_of, highest = _axis_of(steps), max(shares.values(), default=0.5)
    ceiling = next((each for each in _CEILINGS if each >= highest), 1.0)

    def place(at: int, share: float) -> Point:
        return x_of(at), _PLOT.bottom - _PLOT.height * share / ceiling

    canvas.box(PANEL, PAPER, 12, SOFT_INK, 1.5)
    at = (_PLOT.left, PANEL.top + 15)
    title = canvas.say("review.graph", name=name)
    canvas.text(title, at, 16, INDIGO, align="left", width=_PLOT.width)
    for share in (0, ceiling / 2, ceiling):
        y = place(0, share)[1]
        canvas.line([(_PLOT.left, y), (_PLOT.right, y)], SHADED_PAPER, 2)
        canvas.text(f"{share:.0%}", (_PLOT.left - 10, y), 15, SOFT_INK, align="right")
    x = x_of(step)
    canvas.box(FRect(x - 3, _PLOT.top - 4, 6, _PLOT.height + 8), GOLD, 3)
    canvas.line([place(*each) for each in shares.items()], INDIGO, 2)
    for number, decision in grading.decisions.items():
        centre = place(number, shares[number])
        if decision.is_fault:
            canvas.line([centre, place(number, min(decision.best.win_share, ceiling))], RED, 2)
            canvas.dot(centre, 7.5, INK)
            canvas.dot(centre, 6, MARKS[decision.grade][1])
        else:
            canvas.dot(centre, 3, INDIGO)
