"""Forecasts which sign a player will show, with a model that learns from each of its duels.

The player is taken to score the signs by a weighted sum of cues, and to choose by a softmax among
those that it holds. Its hand is partly hidden, so the forecast is a mean over what it may hold.
The weights follow the online Newton step, which learns much from a dozen duels.

Seats count on from the observer, whose observation is `seen`.
"""

from typing import NamedTuple

import numpy as np

from kyuuri_env.core.contract.layout import Layout
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Floats
from kyuuri_env.games.black_janken.observation import (
    PUBLIC,
    SIGN_CHANCES,
    SIZES,
    TIE_WINS,
    TURN,
    UNKNOWN,
    UNSEEN_BLACK,
    UNSEEN_YELLOW,
)
from kyuuri_env.games.black_janken.odds import duel_result, edge_over
from kyuuri_env.games.black_janken.rules import BLACK, KINDS, SIGNS, WHITE, YELLOW

# How far each cue's weight is expected to lie from 0, in the order of `_cues`.
SPREADS = (3.0, 1.2, 0.55, 0.55, 0.55, 0.4, 0.45, 0.3, 0.45, 0.6, 0.5, 0.5, 0.4, 0.4)
CUES = len(SPREADS)
ODDS, SECOND_GUESS = 0, 1
# What it has learned fades by this part with each duel, so that a change of ways is followed.
_FADING = 0.008
_RIVALS_CARE = 2.5

MODEL = Layout()
WEIGHTS = MODEL.add("weights", CUES, "Of the cues")
_LEARNED = MODEL.add("learned", CUES * CUES, "By how much the weights' covariance has shrunk")
_GRADIENT = MODEL.add("gradient", CUES, "Room for the latest gradient")
_STEP = MODEL.add("step", CUES, "Room for that times the covariance")
LAST_SHOWN = MODEL.add("last_shown", SIGNS, "The sign that it showed in its last duel, one-hot")
_LAST_MET = MODEL.add("last_met", SIGNS, "The sign that it met there, one-hot")
_LAST_RESULT = MODEL.add("last_result", 1, "1 if it won that duel, and -1 if it lost")

BySign = tuple[float, float, float]
Cues = tuple[float, ...]


class Choice(NamedTuple):
    """What a player has to go by in one duel, and what it may hold."""

    cues: tuple[Cues, Cues, Cues]
    only: BySign  # the chance that it holds no other sign
    all_but: BySign  # the chance that it holds both of the others, and not this one


@jitable
def tie_for(seen: Floats, player: int) -> float:
    """What a tie is worth to that player, if it is in the duel."""
    return float(seen[TIE_WINS] * (2 * seen[TURN + player] - 1))


@jitable
def choice_of(model: Floats, seen: Floats, player: int, rival: int) -> Choice:
    tie = tie_for(seen, player)
    answers = _expected_answers(seen, player, rival, tie)
    cues = (
        _cues(model, seen, player, rival, tie, answers, 0),
        _cues(model, seen, player, rival, tie, answers, 1),
        _cues(model, seen, player, rival, tie, answers, 2),
    )
    only = _lacks(seen, player, 1, 2), _lacks(seen, player, 2, 0), _lacks(seen, player, 0, 1)
    all_but = (
        max(_lacks(seen, player, 0, 0) - only[1] - only[2], 0.0),
        max(_lacks(seen, player, 1, 1) - only[2] - only[0], 0.0),
        max(_lacks(seen, player, 2, 2) - only[0] - only[1], 0.0),
    )
    return Choice(cues, only, all_but)


@jitable
def _expected_answers(seen: Floats, player: int, rival: int, tie: float) -> BySign:
    """What a rival who plays the odds would show."""
    at = SIGN_CHANCES + rival * SIGNS
    rock = seen[at] * np.exp(_RIVALS_CARE * edge_over(seen, 0, player, -tie))
    scissors = seen[at + 1] * np.exp(_RIVALS_CARE * edge_over(seen, 1, player, -tie))
    paper = seen[at + 2] * np.exp(_RIVALS_CARE * edge_over(seen, 2, player, -tie))
    total = rock + scissors + paper + 1e-9
    return rock / total, scissors / total, paper / total


@jitable
def _cues(
    model: Floats, seen: Floats, player: int, rival: int, tie: float, answers: BySign, sign: int
) -> Cues:
    second_guess, beaten = 0.0, (sign + 1) % SIGNS
    for answer in range(SIGNS):
        second_guess += answers[answer] * duel_result(sign, answer, tie)
    copies = seen[SIGN_CHANCES + player * SIGNS + sign] / max(seen[SIZES + player], 1e-9)
    return (
        edge_over(seen, sign, rival, tie),
        second_guess,
        1.0 * (sign == 0),
        1.0 * (sign == 1),
        1.0 * (sign == 2),
        max(copies - 1.0, 0.0),
        1.0 * _shows(seen, player, WHITE, sign),
        1.0 * _shows(seen, player, YELLOW, sign),
        1.0 * _shows(seen, player, BLACK, sign),
        1.0 * model[LAST_SHOWN + sign] * model[_LAST_RESULT],
        1.0 * model[LAST_SHOWN + sign],
        1.0 * model[LAST_SHOWN + beaten],
        1.0 * model[_LAST_MET + sign],
        1.0 * model[_LAST_MET + beaten],
    )


@jitable
def _shows(seen: Floats, player: int, colour: int, sign: int) -> bool:
    """Whether all know that it holds that card."""
    return bool(seen[PUBLIC + player * KINDS + colour * SIGNS + sign] > 0)


@jitable
def _lacks(seen: Floats, player: int, sign: int, other: int) -> float:
    """The chance that it holds neither of two signs, which may be the same."""
    for colour in (YELLOW, WHITE, BLACK):
        if _shows(seen, player, colour, sign) or _shows(seen, player, colour, other):
            return 0.0
    yellows = wide(9 * seen[UNKNOWN + 2 * player] + 0.5)
    blacks = wide(3 * seen[UNKNOWN + 2 * player + 1] + 0.5)
    return _misses(seen, UNSEEN_YELLOW, 3, yellows, sign, other) * _misses(
        seen, UNSEEN_BLACK, 1, blacks, sign, other
    )


@jitable
def _misses(seen: Floats, unseen: int, scale: int, drawn: int, sign: int, other: int) -> float:
    """The chance that some cards drawn from the unseen ones have neither sign."""
    pool = rest = 0
    for each in range(SIGNS):
        copies = wide(scale * seen[unseen + each] + 0.5)
        pool, rest = pool + copies, rest + copies * (each != sign and each != other)
    chance = 1.0
    for taken in range(drawn):
        chance *= max(rest - taken, 0) / max(pool - taken, 1)
    return chance


@jitable
def likings(model: Floats, choice: Choice) -> BySign:
    """The softmax of its scores, before what it holds is taken into account."""
    rock = scissors = paper = 0.0
    for cue in range(CUES):
        weight = model[WEIGHTS + cue]
        rock += weight * choice.cues[0][cue]
        scissors += weight * choice.cues[1][cue]
        paper += weight * choice.cues[2][cue]
    best = max(rock, scissors, paper)
    return np.exp(rock - best) + 1e-9, np.exp(scissors - best) + 1e-9, np.exp(paper - best) + 1e-9


INDIFFERENT = (1.0, 1.0, 1.0)


@jitable
def chance_of(choice: Choice, liked: BySign, sign: int) -> float:
    return choice.only[sign] + _shared(choice, liked, sign, 0, 1)


@jitable
def _shared(choice: Choice, liked: BySign, sign: int, steps: int, power: int) -> float:
    """Over the hands with a choice: the chance of `sign`, or with `power` 2 of it and another."""
    other, total = (sign + steps) % SIGNS, liked[0] + liked[1] + liked[2]
    holds_all, shared = 1.0, 0.0
    for lacked in range(SIGNS):
        holds_all -= choice.only[lacked] + choice.all_but[lacked]
        if lacked != sign and lacked != other:
            held = liked[(lacked + 1) % SIGNS] + liked[(lacked + 2) % SIGNS]
            shared += choice.all_but[lacked] / held**power
    shared += max(holds_all, 0.0) / total**power
    return shared * liked[sign] * (liked[other] if power == 2 else 1.0)


@jitable
def learn(model: Floats, choice: Choice, shown: int, met: int, result: int) -> None:
    liked = likings(model, choice)
    chance = chance_of(choice, liked, shown) + 1e-6
    # The gradient of the log-likelihood pulls towards the sign shown, away from each of the others.
    pulls = (
        _shared(choice, liked, shown, 1, 2) / chance,
        _shared(choice, liked, shown, 2, 2) / chance,
    )
    for cue in range(CUES):
        own = choice.cues[shown][cue]
        leads = (
            own - choice.cues[(shown + 1) % SIGNS][cue],
            own - choice.cues[(shown + 2) % SIGNS][cue],
        )
        model[_GRADIENT + cue] = pulls[0] * leads[0] + pulls[1] * leads[1]
    curvature = 1.0
    for cue in range(CUES):
        step = SPREADS[cue] ** 2 * model[_GRADIENT + cue]
        for other in range(CUES):
            step -= model[_LEARNED + cue * CUES + other] * model[_GRADIENT + other]
        model[_STEP + cue] = step
        curvature += step * model[_GRADIENT + cue]
    for cue in range(CUES):
        step = model[_STEP + cue] / curvature
        model[WEIGHTS + cue] += step
        for other in range(CUES):
            at = _LEARNED + cue * CUES + other
            model[at] = (1 - _FADING) * (model[at] + step * model[_STEP + other])
    for sign in range(SIGNS):
        model[LAST_SHOWN + sign], model[_LAST_MET + sign] = sign == shown, sign == met
    model[_LAST_RESULT] = result
