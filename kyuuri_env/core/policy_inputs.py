"""Checks what a policy is asked about, since compiled code reads it without looking."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from kyuuri_env.core.errors import InputError
from kyuuri_env.core.game import Game
from kyuuri_env.core.types import Floats, Mask, View


def positions(
    game: Game | None, observation: ArrayLike, action_mask: ArrayLike
) -> tuple[Floats, Mask]:
    """Both as contiguous arrays. Without a game, rows of any length pass."""
    try:
        seen, mask = np.require(observation, np.float32, ["C", "W"]), np.asarray(action_mask)
    except (TypeError, ValueError) as error:
        raise InputError(f"observations and masks must be arrays of numbers: {error}") from error
    widths = (game.observation.size, len(game.actions)) if game else ("D", "A")
    are_rows = seen.ndim == mask.ndim == 2 and len(seen) == len(mask)
    if not are_rows or (game and (seen.shape[1], mask.shape[1]) != widths):
        raise InputError(
            f"a {f'{game.id} ' if game else ''}policy takes observations [N, {widths[0]}] and masks"
            f" [N, {widths[1]}], not {list(seen.shape)} and {list(mask.shape)}"
        )
    if not np.isfinite(seen).all():
        raise InputError("an observation holds NaN or infinity")
    legal = mask == 1
    if np.count_nonzero(legal) != np.count_nonzero(mask != 0):
        raise InputError("a mask must hold only 0 and 1, or False and True")
    if not legal.any(axis=1).all():
        raise InputError("a mask allows no action: ask a policy only for the seat that is to act")
    return seen, np.ascontiguousarray(legal).view(np.int8)


def given_views(views: Sequence[View] | None, masks: Mask) -> Sequence[View]:
    if views is None or len(views) != len(masks):
        raise InputError("search needs views=, with the acting seat's view for each position")
    return views
