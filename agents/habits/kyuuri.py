"""The habits of Kyuuri's animals. The frog's is the entropy that every game reports."""

import numpy as np

from kyuuri_env.core.parts import Habit
from kyuuri_env.core.types import Bools, Floats
from kyuuri_env.games.kyuuri.observation import OBSERVATION
from kyuuri_env.games.kyuuri.rules import ACE, TWO

_RANKS = np.arange(TWO, ACE + 1)
_SMALL = 7


def _in_tricks(seen: Floats, first: int, last: int) -> Bools:
    return np.asarray(seen[:, OBSERVATION["trick"]][:, first - 1 : last].any(1, keepdims=True))


def _is_strongest(seen: Floats) -> Bools:
    strongest = seen[:, OBSERVATION["sorted_hand"]].max(axis=1, keepdims=True)
    return np.asarray(np.rint(strongest * ACE) == _RANKS)


HABITS = [
    Habit(
        "hoards",
        "Keeps its strongest card in tricks 1 to 4",
        lambda seen: _in_tricks(seen, 1, 4) & ~_is_strongest(seen),
    ),
    Habit(
        "clings",
        f"Plays a card above {_SMALL} to keep a small one",
        lambda seen: _RANKS > _SMALL,
    ),
    Habit(
        "attacks",
        "Goes for tricks 1 to 3 with its strongest card",
        lambda seen: (
            _in_tricks(seen, 1, 3) & _is_strongest(seen) & (seen[:, OBSERVATION["taking"]] > 0)
        ),
    ),
    Habit(
        "clears",
        "Sheds its strongest card in trick 4, while it safely can",
        lambda seen: _in_tricks(seen, 4, 4) & _is_strongest(seen),
    ),
]
