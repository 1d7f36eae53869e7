"""Grades a seat's decisions by what they cost, and tells its skill from its luck."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, cast

from kyuuri_env.core.contract.parts import Principle
from kyuuri_env.core.contract.registry import game_of
from kyuuri_env.core.rows import Rows
from kyuuri_env.core.types import Event, View
from kyuuri_env.match.coach import Analysis, Coach, MoveEstimate, Opponents
from kyuuri_env.match.stream import new_events

Grade: TypeAlias = Literal["best", "good", "unclear", "inaccuracy", "mistake", "blunder"]
# Each of a seat's views in a match, with the action that it chose there.
Steps: TypeAlias = Sequence[tuple[View, int | None]]

# The least that each fault throws away, as a part of the chance that was left.
_FAULTS: dict[Grade, float] = {"blunder": 0.2, "mistake": 0.08, "inaccuracy": 0.03}
_STANDARD_ERRORS = 2
# A good mixed strategy plays such a move often enough that choosing it says nothing of skill.
_LEAST_MIXED_IN = 0.08
_COSTLIEST = 3


def _grade_at(analysis: Analysis, cost: float) -> Grade:
    left = analysis.moves[0].win_share
    return next((grade for grade, least in _FAULTS.items() if cost > least * left), "good")


def _grade_by_cost(analysis: Analysis, action: int) -> Grade:
    move = analysis.of(action)
    reach = _STANDARD_ERRORS * move.cost_error
    if not move.cost:
        return "best"
    if move.cost > reach:
        return _grade_at(analysis, move.cost)
    return "good" if _grade_at(analysis, move.cost + reach) == "good" else "unclear"


def is_excused(analysis: Analysis, action: int) -> bool:
    """Whether a move is good only because it is a usual part of the policy's mixed strategy."""
    is_usual = analysis.mixed and analysis.of(action).probability >= _LEAST_MIXED_IN
    # Mixing keeps a player from being read, which is never worth a blunder.
    return is_usual and _grade_by_cost(analysis, action) not in ("best", "good", "blunder")


def grade_of(analysis: Analysis, action: int) -> Grade:
    return "good" if is_excused(analysis, action) else _grade_by_cost(analysis, action)


def is_unsure(analysis: Analysis, action: int) -> bool:
    """Whether more draws might well change its grade."""
    move = analysis.of(action)
    grades = {_grade_at(analysis, move.cost + way * move.cost_error) for way in (-1, 1)}
    is_open = len(grades) > 1 or _grade_by_cost(analysis, action) == "unclear"
    return is_open and not is_excused(analysis, action)


def broken_principle(view: View, played: int, better: int) -> Principle | None:
    """The first that the better move keeps, and the other does not."""
    for principle in game_of(view).search.principles:
        if better in (keeping := principle.kept_by(view)) and played not in keeping:
            return principle
    return None


@dataclass(frozen=True)
class Decision:
    """A choice between several moves. `step` counts the moves of all seats before it."""

    step: int
    action: int
    analysis: Analysis

    @property
    def played(self) -> MoveEstimate:
        return self.analysis.of(self.action)

    @property
    def best(self) -> MoveEstimate:
        return self.analysis.moves[0]

    @property
    def grade(self) -> Grade:
        return grade_of(self.analysis, self.action)

    @property
    def is_fault(self) -> bool:
        return self.grade in _FAULTS

    @property
    def thrown_away(self) -> float:
        """Its cost, as a part of the chance that was left."""
        return self.played.cost / self.best.win_share if self.played.cost else 0.0


def choices_in(steps: Steps) -> list[tuple[int, View, int]]:
    """The step, the view and the action of each move that was not forced."""
    return [
        (step, view, action)
        for step, (view, action) in enumerate(steps)
        if action is not None and len(view["legal_actions"]) > 1
    ]


def with_all_events(steps: Steps, step: int) -> View:
    """That step's view, with the events that it has forgotten and that earlier ones held."""
    events: list[Event] = []
    for view, _ in steps[: step + 1]:
        events += new_events(events, view["events"])
    return cast(View, {**steps[step][0], "events": events})


def decisions_in(
    steps: Steps, coach: Coach, opponents: Opponents
) -> Iterator[tuple[Decision, float]]:
    """Each with the part of them that is then done."""
    choices = choices_in(steps)
    for count, (step, _, action) in enumerate(choices, 1):
        analysis = coach.analyze(with_all_events(steps, step), opponents, action)
        yield Decision(step, action, analysis), count / len(choices)


@dataclass(frozen=True)
class Review(Rows):
    """One seat's game. Its rows are its decisions.

    Attributes:
        decisions: In the order of play.
        share: Its share of the win. After a resignation, its chance when it last chose.
        fair_share: What each of equal players would win.
    """

    decisions: list[Decision]
    share: float
    fair_share: float

    @classmethod
    def of(cls, last: View, decisions: Sequence[Decision]) -> "Review":
        """`last` is the seat's view of the end."""
        fair_share, winners = 1 / last["options"]["num_players"], last["winners"]
        share = (last["seat"] in winners) / len(winners) if winners else fair_share
        if last["events"] and last["events"][-1]["type"] == "forfeit":
            share = decisions[-1].played.win_share if decisions else fair_share
        return cls(list(decisions), share, fair_share)

    @property
    def faults(self) -> list[Decision]:
        """The costliest first."""
        faults = (each for each in self.decisions if each.is_fault)
        return sorted(faults, key=lambda each: -each.played.cost)

    @property
    def costliest(self) -> list[Decision]:
        return self.faults[:_COSTLIEST]

    @property
    def cost(self) -> float:
        return sum(each.played.cost for each in self.faults)

    @property
    def accuracy(self) -> float | None:
        """The part of what was at stake that it kept. Always the worst move would keep 0."""
        worst = (replace(each, action=each.analysis.moves[-1].action) for each in self.decisions)
        at_stake = sum(each.thrown_away for each in worst)
        return 1 - sum(each.thrown_away for each in self.faults) / at_stake if at_stake else None

    @property
    def deserved(self) -> float:
        """Its chance at its first choice, of which each fault threw away a part."""
        first = self.decisions[0].best.win_share if self.decisions else self.fair_share
        return first * math.prod(1 - each.thrown_away for each in self.faults)

    @property
    def luck(self) -> float:
        return self.share - self.deserved

    def __iter__(self) -> Iterator[dict[str, object]]:
        for each in self.decisions:
            played, best = each.played, each.best
            yield {
                "step": each.step,
                "played": played.name,
                "best": best.name,
                "grade": each.grade,
                **{key: getattr(played, key) for key in ("win_share", "cost", "cost_error")},
            }

    def __repr__(self) -> str:
        accuracy = "none" if self.accuracy is None else f"{self.accuracy:.1%}"
        figures = f"accuracy {accuracy}, luck {self.luck:+.1%}"
        return f"<Review of {len(self.decisions)} decisions: {figures}>"
