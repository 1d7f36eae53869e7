"""`analyze` and `review`: what each move is worth, in one position or through a whole game."""

import os
from collections.abc import Callable, Mapping

from kyuuri_agents.loading import PolicyOrName, load
from kyuuri_agents.search.policy import SearchingPolicy
from kyuuri_env.core.contract.chance import as_seed
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import CHAMPION
from kyuuri_env.core.contract.registry import game_of, get_game
from kyuuri_env.core.errors import InputError, short_repr, whole
from kyuuri_env.core.files import input_path
from kyuuri_env.core.seats.familiarity import warn_of_unfamiliar
from kyuuri_env.core.types import View
from kyuuri_env.match.coach import Analysis
from kyuuri_env.match.grading import Decision, Review, choices_in
from kyuuri_env.match.replay import read_replay


def analyze(
    view: View, policy: PolicyOrName = CHAMPION, samples: int | None = None, seed: int | None = 0
) -> Analysis:
    """Gives every legal move with its chance to win, from only what the seat to act knows.

    Args:
        view: That seat's, as `env.view(agent)` gives it.
        policy: It plays on in every seat, and is what the others are taken to have played by.
        samples: How often the hidden cards are drawn. By default a few hundred times.
        seed: Seeds those draws. None draws a fresh one.
    """
    if not isinstance(view, Mapping) or not isinstance(view.get("game"), str):
        raise InputError(
            f"analyze takes a view, as env.view(agent) gives it, not {short_repr(view)}"
        )
    analyst = _analyst(policy, game_of(view))
    analysis = analyst.analyze(view, samples, as_seed(seed))  # It checks the view.
    warn_of_unfamiliar(analyst.game, analyst.game.options.parse(view["options"]), [analyst.unaided])
    return analysis


def review(
    replay: str | os.PathLike[str],
    seat: int | None = None,
    policy: PolicyOrName = CHAMPION,
    samples: int | None = None,
    seed: int | None = 0,
    on_progress: Callable[[float], object] | None = None,
) -> Review:
    """Analyzes and grades each of a seat's decisions in a replay.

    Args:
        replay: Its file.
        seat: By default that of the person who kept the replay, or else the first.
        policy: As for `analyze`.
        samples: As for `analyze`.
        seed: As for `analyze`.
        on_progress: Is called after each decision, with the part that is done.
    """
    match = read_replay(input_path(replay))
    analyst, seed = _analyst(policy, get_game(match.game_id)), as_seed(seed)
    seat = (match.seat or 0) if seat is None else whole("seat", seat, 0, len(match.players) - 1)
    warn_of_unfamiliar(analyst.game, analyst.game.options.parse(match.options), [analyst.unaided])
    steps, decisions = match.views(seat), []
    choices = choices_in(steps)
    for step, view, action in choices:
        decisions.append(Decision(step, action, analyst.analyze(view, samples, seed)))
        if on_progress:
            on_progress(len(decisions) / len(choices))
    return Review.of(steps[-1][0], decisions)


def _analyst(policy: PolicyOrName, game: Game) -> SearchingPolicy:
    if game.restore is None:
        raise InputError(
            f"{game.id} cannot be analyzed: the coach needs a game that is played in turns, and"
            " that can be set up from what one seat sees"
        )
    loaded = load(policy, game)
    return loaded if isinstance(loaded, SearchingPolicy) else SearchingPolicy(loaded, game)
