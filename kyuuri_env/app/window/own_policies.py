"""The policies that come with a game. Finding them may import them, which is slow."""

from kyuuri_env.core.game import Game
from kyuuri_env.core.parts import CHAMPION, resolved
from kyuuri_env.core.policy import name_of
from kyuuri_env.core.random_policy import RandomPolicy
from kyuuri_env.match.replay import Replay


def own_policies(game: Game) -> list[str]:
    policies = [RandomPolicy.name, *map(name_of, resolved(game.baselines))]
    return list(dict.fromkeys([*game.ladder, *policies, *resolved(game.checkpoints)]))


def stand_ins(game: Game, replay: Replay) -> list[str]:
    """Who plays on in each seat. A name in a replay must never open a file or import a module."""
    known = own_policies(game)
    return [
        name if seat in replay.programs and name in known else CHAMPION
        for seat, name in enumerate(replay.players)
    ]
