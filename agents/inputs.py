"""Checks what a policy is asked about, since compiled code reads it without looking."""

import numpy as np
from numpy.typing import ArrayLike

from kyuuri_env.core.errors import InputError
from kyuuri_env.core.game import Game
from kyuuri_env.core.types import Floats, Mask


def positions(game: Game, observation: ArrayLike, action_mask: ArrayLike) -> tuple[Floats, Mask]:
    seen = np.require(observation, np.float32, ["C", "W"])
    mask = np.require(action_mask, np.int8, ["C", "W"])
    features, actions = game.observation.size, len(game.actions)
    if seen.ndim != 2 or seen.shape[1] != features or mask.shape != (len(seen), actions):
        raise InputError(
            f"a {game.id} policy takes observations [N, {features}] and masks [N, {actions}],"
            f" not {list(seen.shape)} and {list(mask.shape)}"
        )
    if not mask.any(axis=1).all():
        raise InputError("a mask allows no action: ask a policy only for the seat that is to act")
    return seen, mask
