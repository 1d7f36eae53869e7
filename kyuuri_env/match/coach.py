"""What a policy would play in a person's place, from that seat's view alone."""

from collections.abc import Sequence

import numpy as np

from kyuuri_env.core.asking import SeatedPolicy, ask_probabilities
from kyuuri_env.core.game import Game
from kyuuri_env.core.parts import resolved
from kyuuri_env.core.policy import WithProbabilities
from kyuuri_env.core.types import View
from kyuuri_env.match.turns import perceived

COACH = "champion"
# The chance of each legal action.
Advice = dict[int, float]

_MOST_MARKS, _LEAST_MARKED_GAP = 5, 0.25


def has_coach(game: Game) -> bool:
    return COACH in resolved(game.checkpoints)


def advise(coach: WithProbabilities, game: Game, view: View) -> Advice:
    seated = SeatedPolicy(coach, game, np.random.default_rng(0))
    [chances] = ask_probabilities(coach, game, seated.question(*perceived(game, view), view))
    seated.end_episode()  # A coach with memory has seen only this position.
    return {action: float(chances[action]) for action in view["legal_actions"]}


def marked(steps: Sequence[tuple[Advice | None, int | None]]) -> list[int]:
    """The steps at which the action chosen lay furthest behind the coach's favourite."""
    gaps = [
        (max(advice.values()) - advice[action], index)
        for index, (advice, action) in enumerate(steps)
        if advice and action is not None
    ]
    worst = sorted(gaps, reverse=True)[:_MOST_MARKS]
    return sorted(index for gap, index in worst if gap >= _LEAST_MARKED_GAP)
