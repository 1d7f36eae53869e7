"""The arrays that `record` and `read_replays` give."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.core.game import Game

Decisions = dict[str, NDArray[Any]]


def no_decisions(game: Game) -> Decisions:
    """Every array, with no rows."""
    return {
        "observation": np.zeros((0, game.observation.size), np.float32),
        "action_mask": np.zeros((0, len(game.actions)), np.int8),
        "action": np.zeros(0, np.int64),
        "seat": np.zeros(0, np.int64),
        "episode": np.zeros(0, np.int64),
        "is_person": np.zeros(0, np.bool_),
        "win_share": np.zeros(0, np.float32),
    }


def joined(game: Game, parts: Iterable[Decisions]) -> Decisions:
    every = [empty := no_decisions(game), *parts]
    return {
        name: np.concatenate([part[name] for part in every], dtype=array.dtype)
        for name, array in empty.items()
    }
