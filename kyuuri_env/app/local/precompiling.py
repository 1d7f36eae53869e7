"""Fills the compile cache from the moment the window opens, so that a first match need not wait."""

import contextlib
from collections.abc import Sequence

from kyuuri_env.app.background import work_in_the_background
from kyuuri_env.app.local.coach import LocalCoach
from kyuuri_env.app.local.policies import Loader, Policies
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.match import factory
from kyuuri_env.match.coach import has_coach


def precompile(load: Loader, names: Sequence[str]) -> None:
    """In a process of its own."""
    work_in_the_background(is_awaited=False)
    for name in names:
        with contextlib.suppress(Exception):  # A match of that game will tell of the fault.
            compile_game(load, name)


def compile_game(load: Loader, name: str) -> None:
    game = factory.offered_game(name)
    factory.warm_up(game)
    if has_coach(game):
        episode = Episode(game, game.options.parse({}))
        episode.reset(0)
        unknown = [None] * episode.options.num_players
        LocalCoach(Policies(load)).analyze(episode.view(episode.to_act), unknown)
