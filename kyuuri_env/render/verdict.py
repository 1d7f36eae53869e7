"""What the coach says of one decision, in the person's language."""

from typing import NamedTuple

from kyuuri_env.core.contract.registry import game_of
from kyuuri_env.match.coach import Analysis, MoveEstimate
from kyuuri_env.match.grading import Decision, Grade, broken_principle, is_excused
from kyuuri_env.render.kit.drawing import Drawing, Frame
from kyuuri_env.render.kit.theme import GOLD, INK, RED, SHADED_PAPER, WHITE, Colour, mix
from kyuuri_env.render.words import Words, principle_line

# As in chess, with the fill and the ink of each.
MARKS: dict[Grade, tuple[str, Colour, Colour]] = {
    "best": ("★ ", GOLD, INK),
    "good": ("", WHITE, INK),
    "unclear": ("~ ", SHADED_PAPER, INK),
    "inaccuracy": ("?! ", mix(WHITE, RED, 0.2), INK),
    "mistake": ("? ", mix(WHITE, RED, 0.42), INK),
    "blunder": ("?? ", RED, WHITE),
}
_SLIM_CHANCE = 0.04


def percent(share: float, analysis: Analysis) -> str:
    """Where little chance is left, a grade turns on the second decimal."""
    return f"{share:.2%}" if analysis.moves[0].win_share < _SLIM_CHANCE else f"{share:.1%}"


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
