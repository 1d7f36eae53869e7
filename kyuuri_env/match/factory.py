"""Which match, player and playback go with a game. Only Karuta runs in real time."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from kyuuri_env.core.game import Game
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.random_policy import RandomPolicy
from kyuuri_env.core.types import View
from kyuuri_env.games.karuta.options import KarutaOptions
from kyuuri_env.match import turns
from kyuuri_env.match.base import Match, Message, Player
from kyuuri_env.match.karuta import playback
from kyuuri_env.match.karuta.player import BodyPlayer
from kyuuri_env.match.karuta.reading import Reading, SyntheticReading
from kyuuri_env.match.karuta.timeline import KarutaMatch
from kyuuri_env.match.runner import MatchRunner


def new_match(
    game: Game,
    options: Options,
    seed: Any = None,
    fixed: Mapping[str, Any] | None = None,
    reading: Reading | None = None,
    *,
    trusting: bool = False,
) -> Match:
    """With `trusting`, the times that players give for their touches are not checked."""
    if isinstance(options, KarutaOptions):
        return KarutaMatch(options, reading or SyntheticReading(), seed, fixed, trusting=trusting)
    return turns.TurnMatch(game, options, seed, fixed)


def new_player(game: Game, policy: Policy, rng: np.random.Generator, body: Any = None) -> Player:
    """`body` is the one that the policy plays in, if not that of the match's options."""
    if game.options is KarutaOptions:
        return BodyPlayer(policy, rng, body)
    return turns.TurnPlayer(game, policy, rng)


def play_back(
    game: Game, options: Options, log: Sequence[Message], seat: int
) -> Iterator[tuple[View, int | None]]:
    if isinstance(options, KarutaOptions):
        return ((view, None) for view in playback.play_back(options, log, seat))
    return turns.play_back(game, options, log, seat)


def warm_up(game: Game, policy: Policy | None = None) -> None:
    """Compiles, or loads from the cache, all that a match needs, before any clock is running."""
    short: dict[str, Any] = {"cards_per_side": 2} if game.options is KarutaOptions else {}
    match, rng = new_match(game, game.options.parse(short), seed=0), np.random.default_rng(0)
    players = {seat: new_player(game, policy or RandomPolicy(), rng) for seat in match.seats}
    MatchRunner(match, players, lambda *_: None).play_out()
