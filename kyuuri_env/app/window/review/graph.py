"""The seat's chance to win through a game. It also shows where in the game the review stands."""

from pygame import FRect

from kyuuri_env.app.window.board import MARKS
from kyuuri_env.app.window.gradings import Grading
from kyuuri_env.app.window.review.verdict import TABLE
from kyuuri_env.render.canvas import Canvas
from kyuuri_env.render.theme import GOLD, INDIGO, INK, PAPER, RED, SHADED_PAPER, SOFT_INK, Point

PANEL = FRect(8, TABLE.bottom + 8, TABLE.width - 8, 138)
_PLOT = FRect(PANEL.left + 62, PANEL.top + 32, PANEL.width - 82, PANEL.height - 44)
_CEILINGS = (0.2, 0.4, 0.6, 0.8, 1.0)


def _x_of(step: int, steps: int) -> float:
    return _PLOT.left + _PLOT.width * step / max(steps - 1, 1)


def step_at(point: Point, grading: Grading, steps: int) -> int:
    """The nearest decision, or the end. A fault is easier to hit than the moves beside it."""

    def distance(step: int) -> float:
        is_fault = step in grading.decisions and grading.decisions[step].is_fault
        return abs(_x_of(step, steps) - point[0]) - 6 * is_fault

    return min([*grading.decisions, steps - 1], key=distance)


def draw_graph(canvas: Canvas, grading: Grading, step: int, steps: int) -> None:
    shares = {at: each.played.win_share for at, each in grading.decisions.items()}
    if grading.review is not None:
        shares[steps - 1] = grading.review.share
    highest = max(shares.values(), default=0.5)
    ceiling = next((each for each in _CEILINGS if each >= highest), 1.0)

    def place(at: int, share: float) -> Point:
        return _x_of(at, steps), _PLOT.bottom - _PLOT.height * share / ceiling

    canvas.box(PANEL, PAPER, 12, SOFT_INK, 1.5)
    at = (_PLOT.left, PANEL.top + 15)
    canvas.text(canvas.say("review.graph"), at, 16, INDIGO, align="left", width=_PLOT.width)
    for share in (0, ceiling / 2, ceiling):
        y = place(0, share)[1]
        canvas.line([(_PLOT.left, y), (_PLOT.right, y)], SHADED_PAPER, 2)
        canvas.text(f"{share:.0%}", (_PLOT.left - 10, y), 15, SOFT_INK, align="right")
    x = _x_of(step, steps)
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
