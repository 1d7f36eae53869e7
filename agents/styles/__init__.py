"""Measurable habits of play. Each game's are in the module of its name, as `HABITS`."""

import importlib
import importlib.util

from kyuuri_agents.styles.base import Habit
from kyuuri_env.core.game import Game


def habits_of(game: Game) -> dict[str, Habit]:
    module = f"{__name__}.{game.name}"
    if importlib.util.find_spec(module) is None:
        return {}
    return {habit.name: habit for habit in importlib.import_module(module).HABITS}
