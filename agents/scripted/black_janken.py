"""Black Janken's baselines and habits."""

from collections.abc import Callable

import numpy as np

from kyuuri_agents.scripted.policy import ScriptedPolicy
from kyuuri_env.core.contract.parts import Habit
from kyuuri_env.core.jit.compiled import jitable, kernel
from kyuuri_env.core.types import Bools, Floats, Mask
from kyuuri_env.games.black_janken import GAME
from kyuuri_env.games.black_janken.observation import (
    HAND,
    OBSERVATION,
    SIGN_CHANCES,
    SIZES,
    TURN,
)
from kyuuri_env.games.black_janken.odds import duel_result, edge_over, rival_steps, tie_value
from kyuuri_env.games.black_janken.rules import (
    ACTIONS,
    BLACK,
    KINDS,
    NAME_FIRST,
    PUSH,
    SEATS,
    SIGNS,
    WHITE,
)

_WHITE_BONUS = 0.05
_BLACK_BONUS = 0.3
_BONUS_PER_CARD = 0.05
_TRUST_IN_A_GUESS = 0.6


@jitable
def counter(seen: Floats, mask: Mask, settings: Floats, scores: Floats) -> None:
    """Plays the odds. It likes to spend white cards and to name big hands, and always pushes."""
    tie, rival = tie_value(seen), rival_steps(seen)
    for card in range(KINDS):
        if mask[card]:
            scores[card] = edge_over(seen, card % SIGNS, rival, tie) + _WHITE_BONUS * (
                card // SIGNS == WHITE
            )
    for steps in range(1, SEATS):
        if mask[NAME_FIRST + steps - 1]:
            best = -np.inf
            for card in range(KINDS):
                if seen[HAND + card]:
                    best = max(best, edge_over(seen, card % SIGNS, steps, tie))
            scores[NAME_FIRST + steps - 1] = best + _BONUS_PER_CARD / seen[SIZES + steps]
    scores[PUSH] = 1


@jitable
def hunter(seen: Floats, mask: Mask, settings: Floats, scores: Floats) -> None:
    """Attacks whoever is closest to winning, with a black card if it can."""
    counter(seen, mask, settings, scores)
    for steps in range(1, SEATS):
        if mask[NAME_FIRST + steps - 1]:
            scores[NAME_FIRST + steps - 1] -= 10 / seen[SIZES + steps]
    for sign in range(SIGNS):
        scores[BLACK * SIGNS + sign] += _BLACK_BONUS


@jitable
def bluffer(seen: Floats, mask: Mask, settings: Floats, scores: Floats) -> None:
    """Expects to be countered: guesses what its own hand invites, and plays to beat that."""
    counter(seen, mask, settings, scores)
    tie, rival = tie_value(seen), rival_steps(seen)
    # The rival shows the first sign, in order of promise, that it turns out to hold.
    expected, lacks_better = 0, 1.0
    for card in range(KINDS):
        scores[card] *= 1 - _TRUST_IN_A_GUESS
    tried = 0
    for _ in range(SIGNS):
        promise = -np.inf
        for sign in range(SIGNS):
            if not tried >> sign & 1 and edge_over(seen, sign, 0, -tie) > promise:
                expected, promise = sign, edge_over(seen, sign, 0, -tie)
        tried |= 1 << expected
        holds = min(seen[SIGN_CHANCES + rival * SIGNS + expected] / seen[SIZES + rival], 1.0)
        for card in range(KINDS):
            scores[card] += (
                _TRUST_IN_A_GUESS * lacks_better * holds * duel_result(card % SIGNS, expected, tie)
            )
        lacks_better *= 1 - holds


PLAYERS = [
    ScriptedPolicy(f"scripted:{player.__name__}", GAME, player)
    for player in (counter, hunter, bluffer)
]


def _actions(word: str) -> Callable[[Floats], Bools]:
    return lambda seen: np.array([word in name for name in ACTIONS])


def _names_the_leader(seen: Floats) -> Bools:
    showing = np.zeros((len(seen), len(ACTIONS)), bool)
    showing[:, NAME_FIRST:PUSH] = (
        seen[:, OBSERVATION["sizes"]][:, 1:] == seen[:, OBSERVATION["fewest"]]
    )
    return showing


def _shows_the_safest(seen: Floats) -> Bools:
    showing = np.zeros((len(seen), len(ACTIONS)), bool)
    _mark_safest(np.ascontiguousarray(seen, np.float32), showing)
    return showing


@kernel
def _mark_safest(observations: Floats, showing: Bools) -> None:
    for row in range(len(observations)):
        seen, best = observations[row], -np.inf
        tie, rival = tie_value(seen), rival_steps(seen)
        for card in range(KINDS):
            if seen[HAND + card]:
                best = max(best, edge_over(seen, card % SIGNS, rival, tie))
        for card in range(KINDS):
            showing[row, card] = edge_over(seen, card % SIGNS, rival, tie) >= best


def _pounces(seen: Floats) -> Bools:
    attacks = seen[:, TURN, None] > 0
    return np.asarray(_names_the_leader(seen) | attacks & _actions("show black")(seen))


def _shows_an_unseen_card(seen: Floats) -> Bools:
    showing = np.zeros((len(seen), len(ACTIONS)), bool)
    showing[:, :KINDS] = seen[:, OBSERVATION["public"]][:, :KINDS] == 0
    return showing


HABITS = [
    Habit("rock", "Shows rock", _actions("rock")),
    Habit("white", "Shows a white card", _actions("show white")),
    Habit("odds", "Shows the sign with the best odds against the rival's hand", _shows_the_safest),
    Habit("pounces", "Names a player with the fewest cards, and attacks with black", _pounces),
    Habit(
        "surprises", "Shows a card that the others do not know it to hold", _shows_an_unseen_card
    ),
    Habit("pushes", "Pushes a winning black card", _actions("push")),
    Habit("hunts", "Names a player with the fewest cards", _names_the_leader),
]
