"""Turns a search into the figures that a person reads."""

import numpy as np

from kyuuri_agents.lookahead.imagining import ByProbabilities
from kyuuri_agents.lookahead.move_values import checked_samples, move_values
from kyuuri_env.core.asking import Question, ask_probabilities
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.policy import is_greedy
from kyuuri_env.core.table import Table
from kyuuri_env.core.types import View
from kyuuri_env.match.coach import Analysis, MoveEstimate

# Draws times moves times players, so that every position takes about as long.
_USUAL_WORK = 6000
_FEWEST_SAMPLES, _PLAYING_TO_THE_END = 32, 8


def analysis_of(imagination: ByProbabilities, view: View, samples: object, seed: int) -> Analysis:
    game, table = imagination.game, Table.from_view(imagination.game, view, 0)
    seat = view["seat"]
    if table.to_act != seat:
        fault = "the game is over" if view["to_act"] is None else f"player_{table.to_act} is to act"
        raise InputError(f"player_{seat} has no move to analyze, since {fault}")
    legal = np.flatnonzero(table.mask(seat))
    if samples is None:
        work = _USUAL_WORK // (1 if imagination.critic(table.options) else _PLAYING_TO_THE_END)
        samples = max(work // (max(len(legal), 3) * table.options.num_players), _FEWEST_SAMPLES)
    samples = checked_samples(samples)
    [(_, values)] = move_values(imagination, [view], samples, np.random.default_rng(seed))
    question = Question.plain(table.observe(seat)[None], table.mask(seat)[None])
    [probabilities] = ask_probabilities(imagination.model, game, question)

    shares = values.win_shares
    ranked = legal[np.lexsort((-probabilities[legal], -shares[legal]))].tolist()
    best = ranked[0]
    columns = (
        *(probabilities, shares, values.errors()),
        *(shares[best] - shares, values.errors(best) * (np.arange(len(shares)) != best)),
        *(values.weights @ values.gains, values.weights @ values.losses),
    )
    moves = [
        MoveEstimate(action, game.actions[action], *(float(each[action]) for each in columns))
        for action in ranked
    ]
    return Analysis(moves, samples, mixed=not is_greedy(imagination.model))
