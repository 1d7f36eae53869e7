"""Warns of a reset option that would have no effect. PettingZoo's tests forbid an error."""

import dataclasses
import warnings
from collections.abc import Mapping

from kyuuri_env.core.errors import shown
from kyuuri_env.core.game import Game
from kyuuri_env.core.suggestions import nearest


def warn_of_unknown(game: Game, given: object, *also_known: str, stacklevel: int = 3) -> None:
    known = [*game.reset_options, *also_known]
    for name in given if isinstance(given, Mapping) else ():
        if name not in known:
            message = f"the reset option {shown(name)} is ignored: {_advice(game, name, known)}"
            warnings.warn(message, stacklevel=stacklevel)


def _advice(game: Game, name: object, known: list[str]) -> str:
    if name in [each.name for each in dataclasses.fields(game.options)]:
        return "give it when you make the environment"
    if near := nearest(name, known):
        return f"did you mean {near!r}?"
    return f"{game.id} has {', '.join(known) or 'none'}"
