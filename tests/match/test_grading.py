"""Grades, accuracy and luck, from figures that the test makes up."""

import pytest

from kyuuri_env.match.coach import Analysis, MoveEstimate
from kyuuri_env.match.grading import Decision, Review

LOST = {"seat": 0, "winners": [2], "options": {"num_players": 4}, "events": []}


def decision(cost, error=0.001, probability=0.0, mixed=False, worst=0.1):
    moves = [
        MoveEstimate(action, f"move {action}", probability, 0.4 - each, 0.01, each, error, 0, 0)
        for action, each in enumerate((0, cost, worst))
    ]
    return Decision(0, 1, Analysis(moves, 100, mixed))


@pytest.mark.parametrize(
    ("cost", "grade"),
    [(0, "best"), (0.005, "good"), (0.01, "inaccuracy"), (0.03, "mistake"), (0.08, "blunder")],
)
def test_a_move_is_graded_by_its_cost(cost, grade):
    assert decision(cost).grade == grade


def test_a_cost_within_the_error_is_no_fault():
    assert decision(0.08, error=0.04).grade == "good"


def test_a_move_of_a_mixed_strategy_is_no_fault():
    assert decision(0.03, probability=0.3, mixed=True).grade == "good"
    assert decision(0.03, probability=0.01, mixed=True).grade == "mistake"
    assert decision(0.03, probability=0.3).grade == "mistake"


def test_accuracy_and_luck_are_separate():
    decisions = [decision(cost) for cost in (0, 0.01, 0.08, 0.03, 0.04)]
    lost, won = (Review.of(LOST | {"winners": each}, decisions) for each in ([2], [0]))
    assert [each.played.cost for each in lost.costliest] == [0.08, 0.04, 0.03]
    assert lost.accuracy == won.accuracy == pytest.approx(1 - 0.16 / 0.5)
    deserved = 0.25 * 0.975 * 0.8 * 0.925 * 0.9
    assert (lost.luck, won.luck) == pytest.approx((-deserved, 1 - deserved))


def test_a_lost_game_is_never_called_lucky():
    assert -0.01 < Review.of(LOST, [decision(0.1)] * 20).luck < 0


def test_resigning_is_not_bad_luck():
    review = Review.of(LOST | {"events": [{"type": "forfeit"}]}, [decision(0)])
    assert review.share == 0.4 and Review.of(LOST, []).accuracy is None
