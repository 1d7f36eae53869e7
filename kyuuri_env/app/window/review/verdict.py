"""What the coach says of one decision, in the window's language."""

from typing import NamedTuple

from pygame import FRect

from kyuuri_env.app.window.table.board import MARKS
from kyuuri_env.match.coach import MoveEstimate
from kyuuri_env.match.grading import Decision
from kyuuri_env.render.kit.canvas import Canvas
from kyuuri_env.render.kit.drawing import Drawing, Frame
from kyuuri_env.render.kit.theme import BAR, SOFT_INK, WHITE
from kyuuri_env.render.words import Words

# The table makes way for a column of these at its right.
TABLE, COLUMN = FRect(0, BAR, 944, 590), FRect(954, BAR + 8, 318, 728)


class CoachVerdict(NamedTuple):
    heading: str
    # The move that was made and the better one, each with its chance to win.
    moves: list[str]
    advice: str
    reason: str


def verdict_on(decision: Decision, drawing: Drawing, frame: Frame, say: Words) -> CoachVerdict:
    """`frame` shows the position in which it was made."""
    played, best, grade = decision.played, decision.best, decision.grade

    def name(move: MoveEstimate) -> str:
        return drawing.move_name(frame, move.action, say) or move.name

    def line(key: str, move: MoveEstimate) -> str:
        return say(key, name=name(move), share=move.win_share)

    heading = MARKS[grade][0] + say(f"grade.{grade}")
    if grade == "best":
        return CoachVerdict(heading, [line("verdict.played", played)], "", "")
    moves = [line("verdict.played", played), line("verdict.best", best)]
    cost = {"cost": 100 * played.cost, "error": 100 * played.cost_error}
    if not decision.is_fault:
        key = "verdict.mixed" if decision.is_mixed_in else "verdict.close"
        return CoachVerdict(heading, moves, "", say(key, probability=played.probability, **cost))
    shares = {"played": played.win_share, "better": best.win_share}
    reason = drawing.reason(frame, played, best, say) or say("verdict.wins", **shares)
    advice = say("verdict.instead", better=name(best))
    return CoachVerdict(heading + say("verdict.cost", **cost), moves, advice, reason)


def draw_verdict(canvas: Canvas, rect: FRect, decision: Decision, verdict: CoachVerdict) -> None:
    _, fill, ink = MARKS[decision.grade]
    canvas.box(rect, WHITE, 12, SOFT_INK, 1.5)
    head = FRect(rect.topleft, (rect.width, 40))
    canvas.box(head, fill, 12, SOFT_INK, 1.5)
    canvas.text(verdict.heading, head.center, 20, ink, width=head.width - 16)
    left, width, top = rect.left + 12, rect.width - 24, head.bottom + 6
    for line in verdict.moves:
        canvas.text(line, (left, top + 13), 18, align="left", width=width)
        top += 26
    canvas.paragraph(
        verdict.reason, FRect(left, top + 2, width, rect.bottom - top - 6), 17, SOFT_INK
    )


def draw_note(canvas: Canvas, rect: FRect, text: str) -> None:
    """In a verdict's place."""
    canvas.box(rect, WHITE, 12, SOFT_INK, 1.5)
    canvas.paragraph(text, rect.inflate(-24, -20), 18, SOFT_INK)
