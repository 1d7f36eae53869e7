"""Tells a sound player from a casual one, by a few choices in which they differ.

Each function gives a move's evidence: the log of how much likelier a sound player is to make it.
Seats count on from the observer, whose observation is `seen`.
"""

import numpy as np

from kyuuri_env.core.jit.compiled import jitable
from kyuuri_env.core.types import Floats
from kyuuri_env.games.black_janken.observation import PUBLIC, SIGN_CHANCES, SIZES, UNKNOWN
from kyuuri_env.games.black_janken.odds import edge_over
from kyuuri_env.games.black_janken.rules import BLACK, KINDS, SIGNS

# How many times greater than by chance the odds of each choice are: in `crowd`, and in
# `champion-0.2`. They were counted in thousands of games of each, at four.
_NAMES_THE_WEAKEST_HAND = 1.1, 3.3
_RISKS_A_LAST_CARD = 1.05, 0.25
_BLACK_AGAINST_FEW, _BLACK_AGAINST_MANY = (1.15, 2.4), (1.05, 0.65)
_ODDS_AGAINST_A_LAST_CARD = 2.9, 5.8
_PUSHES_ON_MANY = 3.4, 1.1

_FEW, _RISK, _ROUNDING = 2, 0.3, 1e-4


@jitable
def _evidence(likings: tuple[float, float], is_chosen: bool, chance: float) -> float:
    """`chance` is that of a player who chooses at random."""
    casual, sound = likings
    totals = (chance * casual + 1 - chance) / (chance * sound + 1 - chance)
    return float(np.log(totals * (sound / casual if is_chosen else 1.0)))


@jitable
def _holds_at_most(seen: Floats, player: int, cards: int) -> bool:
    return bool(seen[SIZES + player] * cards > 1 - _ROUNDING)


@jitable
def _beats(seen: Floats, player: int, rival: int) -> float:
    """The chance of that, if both show a card at random."""
    own, other, chance = SIGN_CHANCES + player * SIGNS, SIGN_CHANCES + rival * SIGNS, 0.0
    for sign in range(SIGNS):
        chance += seen[own + sign] * seen[other + (sign + 1) % SIGNS]
    return chance


@jitable
def _lead(seen: Floats, player: int, rival: int) -> float:
    return _beats(seen, player, rival) - _beats(seen, rival, player)


@jitable
def _is_risky(seen: Floats, player: int, rival: int) -> bool:
    return _holds_at_most(seen, rival, 1) and _beats(seen, rival, player) > _RISK


@jitable
def of_naming(seen: Floats, players: int, namer: int, named: int) -> float:
    best, weakest, risky = -1.0, 0, 0
    for rival in range(players):
        best = best if rival == namer else max(best, _lead(seen, namer, rival) - _ROUNDING)
    for rival in range(players):
        weakest += rival != namer and _lead(seen, namer, rival) >= best
        risky += rival != namer and _is_risky(seen, namer, rival)
    is_weakest, others = _lead(seen, namer, named) >= best, players - 1
    evidence = _evidence(_NAMES_THE_WEAKEST_HAND, is_weakest, weakest / others)
    if _holds_at_most(seen, namer, 1):  # It has as much to win as to lose.
        return evidence
    return evidence + _evidence(_RISKS_A_LAST_CARD, _is_risky(seen, namer, named), risky / others)


@jitable
def of_showing(seen: Floats, player: int, rival: int, card: int) -> float:
    blacks = seen[UNKNOWN + 2 * player + 1]
    for sign in range(SIGNS):
        blacks += seen[PUBLIC + player * KINDS + BLACK * SIGNS + sign]
    likings = _BLACK_AGAINST_FEW if _holds_at_most(seen, rival, _FEW) else _BLACK_AGAINST_MANY
    evidence = _evidence(likings, card // SIGNS == BLACK, 3 * blacks * seen[SIZES + player])
    if not _holds_at_most(seen, rival, 1):
        return evidence
    held, best, chance = SIGN_CHANCES + player * SIGNS, -1.0, 0.0
    for sign in range(SIGNS):
        if seen[held + sign]:
            best = max(best, edge_over(seen, sign, rival, 0.0) - _ROUNDING)
    for sign in range(SIGNS):
        chance += seen[held + sign] * (edge_over(seen, sign, rival, 0.0) >= best)
    is_best = edge_over(seen, card % SIGNS, rival, 0.0) >= best
    return evidence + _evidence(_ODDS_AGAINST_A_LAST_CARD, is_best, chance)


@jitable
def of_pushing(seen: Floats, loser: int, is_pushed: bool) -> float:
    return 0.0 if _holds_at_most(seen, loser, _FEW) else _evidence(_PUSHES_ON_MANY, is_pushed, 0.5)
