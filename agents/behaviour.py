"""What a policy would do in some worlds."""

import numpy as np

from kyuuri_env.core.asking import Question, ask, ask_probabilities, forget, new_episodes
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import Policy, WithProbabilities
from kyuuri_env.core.record import NOBODY
from kyuuri_env.core.types import Bools, Floats, Ints, View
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


def moves_in(
    worlds: Worlds, policy: Policy, options: Options, asked: Bools, rng: np.random.Generator
) -> Ints:
    """NOBODY where it is not asked. A policy with memory meets each position afresh."""
    rows, moves = np.flatnonzero(asked), np.full(len(worlds), NOBODY)
    own, episodes = worlds.copies(rows), new_episodes(len(rows))

    def views() -> list[View]:
        positions = zip(own.states, own.masks, strict=True)
        return [own.game.view(state, int(state.to_act), options, mask) for state, mask in positions]

    seen = worlds.observations(rows)
    question = Question(seen, own.masks, views, episodes.copy, views, own.states.copy)
    moves[rows] = ask(policy, worlds.game, question, rng)
    forget(policy, episodes)
    return moves
