"""What every adapter does alike: its spaces, its masks, and its warning of an idle reset option."""

import dataclasses
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.errors import nearest, short_repr
from kyuuri_env.core.types import Mask


def unit_box(size: int) -> spaces.Space[Any]:
    return spaces.Box(0, 1, (size,), np.float32)


def never_empty(mask: Mask) -> Mask:
    """Where no action will be played, allows action 0, so that code which samples has a choice."""
    mask[..., 0] |= ~mask.any(axis=-1)
    return mask


def warn_of_unknown(game: Game, given: object, *also_known: str, stacklevel: int = 3) -> None:
    known = [*game.reset_options, *also_known]
    for name in given if isinstance(given, Mapping) else ():
        if name not in known:
            message = (
                f"the reset option {short_repr(name)} is ignored: {_advice(game, name, known)}"
            )
            warnings.warn(message, stacklevel=stacklevel)


def _advice(game: Game, name: object, known: list[str]) -> str:
    if name in [each.name for each in dataclasses.fields(game.options)]:
        return "give it when you make the environment"
    if near := nearest(name, known):
        return f"did you mean {near!r}?"
    return f"{game.id} has {', '.join(known) or 'none'}"
