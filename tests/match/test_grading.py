"""Grades, accuracy and luck, from figures that the test makes up."""

import pytest

from kyuuri_env.match.coach import Analysis, MoveEstimate
from kyuuri_env.match.grading import Decision, Review, is_excused, is_unsure

LOST = {"seat": 0, "winners": [2], "options": {"num_players": 4}, "events": []}


def decision(cost, error=0.001, probability=0.0, mixed=False, worst=0.1, left=0.4):
    moves = [
        MoveEstimate(action, f"move {action}", probability, left - each, 0.01, each, error, 0, 0)
        for action, each in enumerate((0, cost, worst))
    ]
    return Decision(0, 1, Analysis(moves, 100, mixed))


@pytest.mark.parametrize("left", [0.004, 0.25, 0.9])
@pytest.mark.parametrize(
    ("part", "grade"),
    [(0, "best"), (0.02, "good"), (0.04, "inaccuracy"), (0.1, "mistake"), (0.25, "blunder")],
)
def test_a_move_is_graded_by_what_it_threw_away_of_the_chance_that_was_left(left, part, grade):
    assert decision(part * left, error=left / 500, worst=left, left=left).grade == grade


def test_a_cost_within_the_error_is_neither_good_nor_a_fault():
    unsure = decision(0.08, error=0.04)
    assert unsure.grade == "unclear" and not unsure.is_fault and is_unsure(unsure.analysis, 1)
    small = decision(0.001, error=0.002)
    assert small.grade == "good" and not is_unsure(small.analysis, 1)


def test_a_move_of_a_mixed_strategy_is_excused_unless_it_is_a_blunder():
    usual = decision(0.04, probability=0.3, mixed=True)
    assert usual.grade == "good" and is_excused(usual.analysis, 1)
    assert not is_excused(decision(0.004, probability=0.3, mixed=True).analysis, 1)
    assert decision(0.04, probability=0.01, mixed=True).grade == "mistake"
    assert decision(0.04, probability=0.3).grade == "mistake"
    assert decision(0.1, probability=0.3, mixed=True).grade == "blunder"


def test_accuracy_and_luck_are_separate():
    decisions = [decision(cost) for cost in (0, 0.02, 0.08, 0.03, 0.04)]
    lost, won = (Review.of(LOST | {"winners": each}, decisions) for each in ([2], [0]))
    assert [each.played.cost for each in lost.costliest] == [0.08, 0.04, 0.03]
    assert lost.accuracy == won.accuracy == pytest.approx(1 - 0.17 / 0.5)
    deserved = 0.4 * 0.95 * 0.8 * 0.925 * 0.9
    assert (lost.luck, won.luck) == pytest.approx((-deserved, 1 - deserved))


def test_a_lost_game_is_never_called_lucky():
    assert -0.01 < Review.of(LOST, [decision(0.1)] * 20).luck < 0


def test_resigning_is_not_bad_luck():
    review = Review.of(LOST | {"events": [{"type": "forfeit"}]}, [decision(0)])
    assert review.share == 0.4 and Review.of(LOST, []).accuracy is None
