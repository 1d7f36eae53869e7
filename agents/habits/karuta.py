"""Habits in Karuta."""

import numpy as np

from kyuuri_env.core.parts import Habit
from kyuuri_env.games.karuta.body import ACTIONS, HOVER, TOUCH
from kyuuri_env.games.karuta.observation import CANDIDATES

_ACTIONS = np.arange(len(ACTIONS))
_STRIKES = (_ACTIONS >= TOUCH) & (_ACTIONS < HOVER)

HABITS = [
    Habit("hovers", "Moves its hand over a card, in a tick", lambda seen: _ACTIONS >= HOVER),
    Habit(
        "gambles",
        "Strikes when its best card's chance is 0.2 to 0.5, in a tick",
        lambda seen: _STRIKES & (np.abs(seen[:, CANDIDATES, None] - 0.35) < 0.15),
    ),
]
