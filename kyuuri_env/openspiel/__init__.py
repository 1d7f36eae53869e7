"""Importing this makes every game that has an extensive form load in OpenSpiel, as python_GAME."""

try:
    import pyspiel  # noqa: F401
except ImportError as error:
    raise ImportError('OpenSpiel is missing: install it with pip install ".[openspiel]"') from error

from kyuuri_env.core.contract import registry
from kyuuri_env.openspiel.game import register_with_openspiel
from kyuuri_env.openspiel.our_policies import openspiel_bot, openspiel_policy
from kyuuri_env.openspiel.their_policies import from_openspiel

__all__ = ["from_openspiel", "openspiel_bot", "openspiel_policy"]

for _game in registry.all_games():
    register_with_openspiel(_game)
registry.listeners.append(register_with_openspiel)
