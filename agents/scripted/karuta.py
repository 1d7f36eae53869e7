"""Karuta's habits, and its baselines, which differ in when they strike."""

import numpy as np

from kyuuri_agents.scripted.policy import ScriptedPolicy
from kyuuri_env.core.contract.parts import Habit
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Floats, Mask
from kyuuri_env.games.karuta import GAME_V0
from kyuuri_env.games.karuta.body import ACTIONS, HOVER, PULL_BACK, SWEEP, TOUCH, WAIT
from kyuuri_env.games.karuta.field import READING, SEND
from kyuuri_env.games.karuta.geometry import NOWHERE, PLACES, SIDE
from kyuuri_env.games.karuta.layout import place_score
from kyuuri_env.games.karuta.observation import (
    CANDIDATES,
    CHANCE,
    HELD,
    KIMARIJI,
    PHASE,
    TARGET,
    TOMOFUDA,
)
from kyuuri_env.games.karuta.poems import LONGEST_KIMARIJI

# Tuned for win rate by benchmarks/karuta.py, and frozen: figures against `safe` depend on it.
SAFE_THRESHOLD = 0.6

_OWN_THRESHOLD, _FAR_THRESHOLD, _GUARDED_SIDE, _VERB = range(4)
_OWN, _FAR = 0, 1
_GIVES_UP_BELOW = 0.25  # As a part of the threshold.


@jitable
def racer(seen: Floats, mask: Mask, settings: Floats, scores: Floats) -> None:
    if seen[PHASE + READING]:
        scores[_race(seen, mask, settings)] = 1
        return
    for place in range(SIDE):
        if seen[PHASE + SEND]:
            # Splits tomofuda, and otherwise keeps the cards that are quick to take.
            scores[TOUCH + place] = 10 * seen[TOMOFUDA + place] + seen[KIMARIJI + place]
        else:
            scores[TOUCH + place] = place_score(wide(seen[HELD] * LONGEST_KIMARIJI + 0.5), place)


@jitable
def _race(seen: Floats, mask: Mask, settings: Floats) -> int:
    if mask[PULL_BACK]:
        lower = min(settings[_OWN_THRESHOLD], settings[_FAR_THRESHOLD])
        return PULL_BACK if seen[TARGET] < _GIVES_UP_BELOW * lower else WAIT
    best = _likeliest(seen, 0, PLACES)
    if not mask[TOUCH + best]:
        return WAIT
    if seen[CHANCE + best] >= settings[_OWN_THRESHOLD if best < SIDE else _FAR_THRESHOLD]:
        return wide(settings[_VERB]) + best
    side = wide(settings[_GUARDED_SIDE])
    if side == NOWHERE:
        return WAIT
    guarded = HOVER + _likeliest(seen, side * SIDE, (side + 1) * SIDE)
    return guarded if mask[guarded] else WAIT


@jitable
def _likeliest(seen: Floats, first: int, last: int) -> int:
    best = first
    for place in range(first, last):
        best = place if seen[CHANCE + place] > seen[CHANCE + best] else best
    return best


def player(
    name: str, own: float, far: float, guards: int = NOWHERE, verb: int = SWEEP
) -> ScriptedPolicy:
    """Strikes once a card's chance passes its territory's threshold. Until then it may hover."""
    # Every later version admits the policies of the first.
    return ScriptedPolicy(name, GAME_V0, racer, np.array([own, far, guards, verb], np.float32))


PLAYERS = [
    player("scripted:safe", SAFE_THRESHOLD, SAFE_THRESHOLD),
    player("scripted:gambler", 0.35, 0.35),
    player("scripted:attacker", 0.8, 0.55, guards=_FAR),
    player("scripted:defender", 0.55, 0.8, guards=_OWN),
]


_ACTIONS = np.arange(len(ACTIONS))
_STRIKES = (_ACTIONS >= TOUCH) & (_ACTIONS < HOVER)

HABITS = [
    Habit("hovers", "Moves its hand over a card, in a tick", lambda seen: _ACTIONS >= HOVER),
    Habit(
        "gambles",
        "Strikes when its best card's chance is 0.2 to 0.5, in a tick",
        lambda seen: _STRIKES & (np.abs(seen[:, CANDIDATES, None] - 0.35) < 0.15),
    ),
]
