"""Finds what a subpackage holds for one game, in the module of that game's name."""

import importlib
import importlib.util
from typing import Any

from kyuuri_env.core.game import Game


def named_items(package: str, game: Game, attribute: str) -> dict[str, Any]:
    """The items of that module's list, by their names. A game without a module has none."""
    module = f"{package}.{game.name}"
    if importlib.util.find_spec(module) is None:
        return {}
    return {item.name: item for item in getattr(importlib.import_module(module), attribute)}
