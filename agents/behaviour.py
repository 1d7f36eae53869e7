"""What a policy would do in some worlds."""

import numpy as np

from kyuuri_env.core.asking import Question, ask_probabilities
from kyuuri_env.core.policy import WithProbabilities
from kyuuri_env.core.types import Bools, Floats
from kyuuri_env.core.worlds import Worlds, in_parts


def probabilities_in(
    worlds: Worlds, policy: WithProbabilities, asked: Bools | bool = True
) -> Floats:
    """Where it is not asked, or has no choice, they are the mask."""
    chances = worlds.masks.astype(np.float32)
    for rows in in_parts(asked & (chances @ np.ones(chances.shape[1], np.float32) > 1)):
        question = Question.plain(worlds.observations(rows), worlds.masks[rows])
        chances[rows] *= ask_probabilities(policy, worlds.game, question)
    return chances
