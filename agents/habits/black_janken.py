"""Habits in Black Janken."""

from collections.abc import Callable

import numpy as np

from kyuuri_env.core.parts import Habit
from kyuuri_env.core.types import Bools, Floats
from kyuuri_env.games.black_janken.observation import OBSERVATION
from kyuuri_env.games.black_janken.rules import ACTIONS, NAME_FIRST, PUSH


def _actions(word: str) -> Callable[[Floats], Bools]:
    return lambda seen: np.array([word in name for name in ACTIONS])


def _names_the_leader(seen: Floats) -> Bools:
    showing = np.zeros((len(seen), len(ACTIONS)), bool)
    showing[:, NAME_FIRST:PUSH] = (
        seen[:, OBSERVATION["sizes"]][:, 1:] == seen[:, OBSERVATION["fewest"]]
    )
    return showing


HABITS = [
    Habit("white", "Shows a white card", _actions("show white")),
    Habit("pushes", "Pushes a winning black card", _actions("push")),
    Habit("hunts", "Names a player with the fewest cards", _names_the_leader),
]
