"""Measurable habits of play. Each game's are in the module of its name, as `HABITS`."""

from kyuuri_agents.by_game import named_items
from kyuuri_agents.styles.base import Habit
from kyuuri_env.core.game import Game


def habits_of(game: Game) -> dict[str, Habit]:
    return named_items(__name__, game, "HABITS")
