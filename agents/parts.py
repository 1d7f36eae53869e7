"""Looks up the optional parts of a game that concern policies."""

from pathlib import Path

from kyuuri_env.core.game import Game
from kyuuri_env.core.parts import Habit, resolved
from kyuuri_env.core.policy import Policy, name_of


def baselines_of(game: Game) -> dict[str, Policy]:
    """By their names, such as `scripted:dog`."""
    return {name_of(each): each for each in resolved(game.baselines)}


def checkpoints_of(game: Game) -> dict[str, Path]:
    return {name: Path(file) for name, file in resolved(game.checkpoints).items()}


def habits_of(game: Game) -> dict[str, Habit]:
    return {each.name: each for each in resolved(game.habits)}
