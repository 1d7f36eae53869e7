"""Grades a seat's decisions by what they cost, and tells its skill from its luck."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from kyuuri_env.core.rows import Rows
from kyuuri_env.core.types import View
from kyuuri_env.match.coach import Analysis, MoveEstimate

Grade: TypeAlias = Literal["best", "good", "inaccuracy", "mistake", "blunder"]
# Each of a seat's views in a match, with the action that it chose there.
Steps: TypeAlias = Sequence[tuple[View, int | None]]

# The least cost of each fault, in win share.
_FAULTS: dict[Grade, float] = {"blunder": 0.05, "mistake": 0.02, "inaccuracy": 0.007}
_STANDARD_ERRORS = 2
# A good mixed strategy plays such a move often enough that choosing it says nothing of skill.
_LEAST_MIXED_IN = 0.08
_COSTLIEST = 3


def _is_mixed_in(analysis: Analysis, action: int) -> bool:
    return analysis.mixed and analysis.of(action).probability >= _LEAST_MIXED_IN


def grade_of(analysis: Analysis, action: int) -> Grade:
    move = analysis.of(action)
    if not move.cost:
        return "best"
    if _is_mixed_in(analysis, action) or move.cost <= _STANDARD_ERRORS * move.cost_error:
        return "good"
    return next((grade for grade, least in _FAULTS.items() if move.cost >= least), "good")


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
    def is_mixed_in(self) -> bool:
        """Whether it is a usual part of the policy's mixed strategy."""
        return _is_mixed_in(self.analysis, self.action)


def choices_in(steps: Steps) -> list[tuple[int, View, int]]:
    """The step, the view and the action of each move that was not forced."""
    return [
        (step, view, action)
        for step, (view, action) in enumerate(steps)
        if action is not None and len(view["legal_actions"]) > 1
    ]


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
        """The part of the win chance at stake that it kept. Always the worst move would keep 0."""
        at_stake = sum(each.analysis.moves[-1].cost for each in self.decisions)
        return 1 - self.cost / at_stake if at_stake else None

    @property
    def luck(self) -> float:
        """Its share, less what its play deserved. Each fault gave up a part of the fair share."""
        kept = math.prod(each.played.win_share / each.best.win_share for each in self.faults)
        return self.share - self.fair_share * kept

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
