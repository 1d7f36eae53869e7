"""`analyze` and `review`: what each move is worth, in one position or through a whole game."""

import functools
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import cast

from kyuuri_agents.loading import PolicyOrName, load, names
from kyuuri_agents.search.analyst import Analyst
from kyuuri_agents.search.cast import can_be_imagined
from kyuuri_agents.search.policy import checked_model
from kyuuri_env.core.contract.chance import as_seed
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import CHAMPION
from kyuuri_env.core.contract.policy import Policy, name_of, unaided
from kyuuri_env.core.contract.registry import game_of, get_game
from kyuuri_env.core.errors import InputError, short_repr, whole
from kyuuri_env.core.files import input_path
from kyuuri_env.core.seats.familiarity import warn_of_unfamiliar
from kyuuri_env.core.types import View
from kyuuri_env.match.coach import Analysis, Opponents, known_players, others_of
from kyuuri_env.match.grading import Review, decisions_in
from kyuuri_env.match.replay import read_replay

NamedOpponents = PolicyOrName | Sequence[PolicyOrName | None] | None


def analyze(
    view: View,
    policy: PolicyOrName = CHAMPION,
    samples: int | None = None,
    seed: int | None = 0,
    *,
    opponents: NamedOpponents = None,
) -> Analysis:
    """Gives every legal move with its chance to win, from only what the seat to act knows.

    Args:
        view: That seat's, as `env.view(agent)` gives it.
        policy: It plays on in that seat.
        samples: How often the hidden cards are drawn. By default a few hundred times, and more
            often where a move's grade is unsure.
        seed: Seeds those draws. None draws a fresh one.
        opponents: The other seats' policies, in the order of play after the seat. None in the list
            stands for a person or an unknown player, who is judged by the moves in the view. A
            single policy fills all the seats. By default all are unknown.
    """
    if not isinstance(view, Mapping) or not isinstance(view.get("game"), str):
        raise InputError(
            f"analyze takes a view, as env.view(agent) gives it, not {short_repr(view)}"
        )
    analyst = analyst_of(policy, game_of(view), samples, seed)
    options = analyst.checked(view).options
    others = _loaded(opponents, analyst.game, options.num_players)
    warn_of_unfamiliar(analyst.game, options, [analyst.policy])
    return analyst.analyze(view, others)


def review(
    replay: str | os.PathLike[str],
    seat: int | None = None,
    policy: PolicyOrName = CHAMPION,
    samples: int | None = None,
    seed: int | None = 0,
    on_progress: Callable[[float], object] | None = None,
    *,
    opponents: NamedOpponents = None,
) -> Review:
    """Analyzes and grades each of a seat's decisions in a replay.

    Args:
        replay: Its file.
        seat: By default that of the person who kept the replay, or else the first.
        policy: As for `analyze`.
        samples: As for `analyze`.
        seed: As for `analyze`.
        on_progress: Is called after each decision, with the part that is done.
        opponents: As for `analyze`. By default they are the replay's. A name in a replay never
            opens a file, so people and checkpoints of your own count as unknown there.
    """
    match = read_replay(input_path(replay))
    game, count = get_game(match.game_id), len(match.players)
    analyst = analyst_of(policy, game, samples, seed)
    seat = (match.seat or 0) if seat is None else whole("seat", seat, 0, count - 1)
    if opponents is None:
        opponents = others_of(seat, known_players(match.players, match.programs, names(game)))
    others = _loaded(opponents, game, count)
    warn_of_unfamiliar(game, game.options.parse(match.options), [analyst.policy])
    steps, decisions = match.views(seat), []
    for decision, done in decisions_in(steps, analyst, others):
        decisions.append(decision)
        if on_progress:
            on_progress(done)
    return Review.of(steps[-1][0], decisions)


def analyst_of(
    policy: PolicyOrName, game: Game, samples: int | None = None, seed: int | None = 0
) -> Analyst:
    if game.restore is None:
        raise InputError(
            f"{game.id} cannot be analyzed: the coach needs a game that is played in turns, and"
            " that can be set up from what one seat sees"
        )
    return Analyst(checked_model(unaided(_load(policy, game))), game, samples, as_seed(seed))


def _loaded(opponents: NamedOpponents, game: Game, players: int) -> Opponents:
    if opponents is None:
        return None
    given = (
        opponents
        if isinstance(opponents, list | tuple)
        else [cast(PolicyOrName, opponents)] * (players - 1)
    )
    if len(given) != players - 1:
        raise InputError(f"a table of {players} has {players - 1} opponents, not {len(given)}")
    loaded = [None if each is None else _load(each, game) for each in given]
    for each in filter(None, loaded):
        if not can_be_imagined(unaided(each)):
            cause = "has memory, needs views or gives no probabilities"
            warnings.warn(f"{name_of(each)} {cause}, so it counts as unknown", stacklevel=3)
    return loaded


def _load(policy: PolicyOrName, game: Game) -> Policy:
    if isinstance(policy, str) and policy in names(game):
        return _built_in(policy, game)
    return load(policy, game)


@functools.lru_cache(32)
def _built_in(name: str, game: Game) -> Policy:
    """Loaded once, so that what the search has measured of it serves the next position too."""
    return load(name, game)
