"""The opponents that a game's seating menu offers."""

from typing import NamedTuple

from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.window.own_policies import own_policies
from kyuuri_env.app.window.presentation import presentation_of
from kyuuri_env.core.game import Game


class Opponent(NamedTuple):
    name: str
    is_open: bool
    # Of a locked one that is next on the ladder: who must be beaten.
    unlocked_by: str | None = None


def roster_of(game: Game, profile: Profile) -> list[Opponent]:
    """It may import the game's policies, which is too slow for the window's own thread."""
    names, opened = (
        presentation_of(game).roster or own_policies(game),
        profile.open_opponents(game),
    )
    locked = [name for name in game.ladder if name not in opened]
    return [
        Opponent(name, name not in locked, opened[-1] if name in locked[:1] else None)
        for name in names
    ]
