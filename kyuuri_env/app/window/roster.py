"""The opponents that a game's seating menu offers."""

from typing import NamedTuple

from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.window.presentation import presentation_of
from kyuuri_env.core.game import Game
from kyuuri_env.core.parts import resolved
from kyuuri_env.core.policy import name_of
from kyuuri_env.core.random_policy import RandomPolicy


class Opponent(NamedTuple):
    name: str
    is_open: bool
    # Of a locked one that is next on the ladder: who must be beaten.
    unlocked_by: str | None = None


def roster_of(game: Game, profile: Profile) -> list[Opponent]:
    """It may import the game's policies, which is too slow for the window's own thread."""
    names, opened = (
        presentation_of(game).roster or _every_policy(game),
        profile.open_opponents(game),
    )
    locked = [name for name in game.ladder if name not in opened]
    return [
        Opponent(name, name not in locked, opened[-1] if name in locked[:1] else None)
        for name in names
    ]


def _every_policy(game: Game) -> list[str]:
    policies = [RandomPolicy.name, *map(name_of, resolved(game.baselines))]
    return list(dict.fromkeys([*game.ladder, *policies, *resolved(game.checkpoints)]))
