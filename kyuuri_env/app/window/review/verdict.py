"""What the coach says of one decision, in the window's language."""

from typing import NamedTuple

from pygame import FRect

from kyuuri_env.app.window.table.board import MARKS, percent
from kyuuri_env.core.contract.registry import game_of
from kyuuri_env.match.coach import MoveEstimate
from kyuuri_env.match.grading import Decision, broken_principle, is_excused
from kyuuri_env.render.kit.canvas import Canvas
from kyuuri_env.render.kit.drawing import Drawing, Frame
from kyuuri_env.render.kit.theme import BAR, INDIGO, SOFT_INK, WHITE
from kyuuri_env.render.words import Words, principle_line

# The table makes way for a column of these at its right.
TABLE, COLUMN = FRect(0, BAR, 944, 590), FRect(954, BAR + 6, 318, 732)
_PRINCIPLE_HEIGHT = 62


class CoachVerdict(NamedTuple):
    heading: str
    # The move that was made and the better one, each with its chance to win.
    moves: list[str]
    reason: str = ""
    advice: str = ""
    lost: str = ""
    principle: str = ""


def name_of_move(drawing: Drawing, frame: Frame, action: int, say: Words) -> str:
    return drawing.move_name(frame, action, say) or game_of(frame.view).actions[action]


def verdict_on(decision: Decision, drawing: Drawing, frame: Frame, say: Words) -> CoachVerdict:
    """`frame` shows the position in which it was made."""
    played, best, grade, analysis = (
        decision.played,
        decision.best,
        decision.grade,
        decision.analysis,
    )

    def line(key: str, move: MoveEstimate) -> str:
        name = name_of_move(drawing, frame, move.action, say)
        return say(key, name=name, share=percent(move.win_share, analysis))

    heading = MARKS[grade][0] + say(f"grade.{grade}")
    moves = [line("verdict.played", played), line("verdict.best", best)]
    cost = {
        "cost": percent(played.cost, analysis),
        "error": percent(2 * played.cost_error, analysis),
    }
    if grade == "best":
        return CoachVerdict(heading, moves[:1])
    if is_excused(analysis, played.action):
        return CoachVerdict(
            say("grade.mixed"), moves, say("verdict.mixed", chance=played.probability)
        )
    if not decision.is_fault:
        return CoachVerdict(heading, moves, say(f"verdict.{grade}", **cost))
    lost = say("verdict.thrown_away", part=decision.thrown_away)
    principle = broken_principle(frame.view, played.action, best.action)
    return CoachVerdict(
        heading + say("verdict.cost", **cost),
        moves,
        f"{lost} {drawing.reason(frame, played, best, say)}".strip(),
        say("verdict.instead", better=name_of_move(drawing, frame, best.action, say)),
        lost,
        principle_line(game_of(frame.view), principle, say) if principle else "",
    )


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
