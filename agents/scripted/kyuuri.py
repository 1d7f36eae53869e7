"""Kyuuri's six animals, and their habits. A card is its action number: 0 is a two and 12 an ace."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from kyuuri_agents.scripted.policy import ScriptedPolicy
from kyuuri_env.core.contract.parts import Habit
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Bools, Floats, Mask
from kyuuri_env.games.kyuuri import GAME
from kyuuri_env.games.kyuuri.observation import (
    HAND,
    OBSERVATION,
    SORTED_HAND,
    TAKING,
    TO_MATCH,
    TRICK,
    YET_TO_PLAY,
)
from kyuuri_env.games.kyuuri.rules import ACE, RANKS, SUITS, TRICKS, TWO

_JACK, _KING = 11 - TWO, 13 - TWO

ELEPHANT_FILE = Path(__file__).with_name("elephant.safetensors")
_PLACES, _MIDDLES = 3, 4
SITUATIONS = TRICKS * _PLACES * 2 * RANKS**3 * _MIDDLES


@jitable
def cards_held(seen: Floats) -> int:
    for trick in range(TRICKS):
        if seen[TRICK + trick]:
            return TRICKS - trick
    return 1


@jitable
def card_at(seen: Floats, place: int) -> int:
    """The card in that place of the hand, counting from the lowest."""
    return min(max(wide(seen[SORTED_HAND + place] * ACE + 0.5) - TWO, 0), RANKS - 1)


@jitable
def frog(seen: Floats, mask: Mask, settings: Floats, scores: Floats) -> None:
    """Acts on a whim: every legal rank is as good as another."""


@jitable
def catfish(seen: Floats, mask: Mask, settings: Floats, scores: Floats) -> None:
    """Plays dumb, with any middling card, and sits on its strongest until the fifth trick."""
    held = cards_held(seen)
    scores[card_at(seen, 0)] = -1
    scores[card_at(seen, held - 1)] = 1 if held <= 2 else -2


@jitable
def dog(seen: Floats, mask: Mask, settings: Floats, scores: Floats) -> None:
    """Clings to its small cards: always the highest legal rank."""
    for card in range(RANKS):
        scores[card] = card


@jitable
def tiger(seen: Floats, mask: Mask, settings: Floats, scores: Floats) -> None:
    """Goes for every trick, with the cheapest card that is likely to take it."""
    held = cards_held(seen)
    enough = _KING if seen[YET_TO_PLAY] else 0
    for card in range(RANKS):
        takes = seen[TAKING + card] > 0 and card >= enough and card > card_at(seen, 0)
        scores[card] = 2 * RANKS - card if takes and held > 2 else card


@jitable
def owl(seen: Floats, mask: Mask, settings: Floats, scores: Floats) -> None:
    """Sheds awkward cards early, and keeps its best for the fourth and fifth trick, no longer."""
    held = cards_held(seen)
    lowest, highest = card_at(seen, 0), card_at(seen, held - 1)
    for card in range(RANKS):
        scores[card] = card
    if held > 2 and seen[HAND + highest] * SUITS < 1.5 and card_at(seen, held - 2) > lowest:
        scores[highest] = lowest + 0.5
    if held > 3 and card_at(seen, 1) <= lowest + 1:
        scores[lowest] = _JACK + 1.5 if seen[TO_MATCH] else 0


@jitable
def situation(seen: Floats, card: int) -> int:
    """Numbers what the elephant counts by: the trick, its place in it, the card, and what stays."""
    held = cards_held(seen)
    lowest, highest, total, played = RANKS - 1, 0, 0, False
    for place in range(held):
        kept = card_at(seen, place)
        if kept == card and not played:
            played = True
            continue
        lowest, highest, total = min(lowest, kept), max(highest, kept), total + kept
    middle = max(total - lowest - highest, 0) * _MIDDLES // (max(held - 3, 1) * RANKS)
    place = 0 if seen[TO_MATCH] == 0 else 1 if seen[YET_TO_PLAY] else 2
    index = ((held - 1) * _PLACES + place) * 2 + (seen[TAKING + card] > 0)
    index = ((index * RANKS + card) * RANKS + lowest) * RANKS + highest
    return wide(index * _MIDDLES + min(middle, _MIDDLES - 1))


@jitable
def elephant(seen: Floats, mask: Mask, settings: Floats, scores: Floats) -> None:
    """Trusts data: plays the card after which deals like this one have ended best."""
    for card in range(RANKS):
        if mask[card]:
            scores[card] = settings[situation(seen, card)]


def _elephant_table() -> Floats:
    stored = load_file(ELEPHANT_FILE)
    table = np.full(SITUATIONS, -np.inf, np.float32)
    table[stored["situations"]] = stored["outcomes"]
    return table


PLAYERS = [
    *(
        ScriptedPolicy(f"scripted:{animal.__name__}", GAME, animal)
        for animal in (frog, catfish, dog, tiger, owl)
    ),
    ScriptedPolicy("scripted:elephant", GAME, elephant, _elephant_table()),
]


_RANKS = np.arange(TWO, ACE + 1)
_SMALL = 7


def _in_tricks(seen: Floats, first: int, last: int) -> Bools:
    return np.asarray(seen[:, OBSERVATION["trick"]][:, first - 1 : last].any(1, keepdims=True))


def _is_strongest(seen: Floats) -> Bools:
    strongest = seen[:, OBSERVATION["sorted_hand"]].max(axis=1, keepdims=True)
    return np.asarray(np.rint(strongest * ACE) == _RANKS)


HABITS = [
    Habit(
        "hoards",
        "Keeps its strongest card in tricks 1 to 4",
        lambda seen: _in_tricks(seen, 1, 4) & ~_is_strongest(seen),
    ),
    Habit(
        "clings",
        f"Plays a card above {_SMALL} to keep a small one",
        lambda seen: _RANKS > _SMALL,
    ),
    Habit(
        "attacks",
        "Goes for tricks 1 to 3 with its strongest card",
        lambda seen: (
            _in_tricks(seen, 1, 3) & _is_strongest(seen) & (seen[:, OBSERVATION["taking"]] > 0)
        ),
    ),
    Habit(
        "clears",
        "Sheds its strongest card in trick 4, while it safely can",
        lambda seen: _in_tricks(seen, 4, 4) & _is_strongest(seen),
    ),
]
