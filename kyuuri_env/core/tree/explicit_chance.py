"""Runs a game's `chance` card by card, with each outcome's exact probability.

A hand is drawn from its lowest card up, so there is one path to it, whatever order it came in.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from math import comb
from typing import NamedTuple

from kyuuri_env.core.contract.parts import ExtensiveForm
from kyuuri_env.core.contract.state import copy_records
from kyuuri_env.core.errors import RuleError
from kyuuri_env.core.types import State, States

# Each kind of card that may come next, with its probability.
Outcomes = tuple[tuple[int, float], ...]


class NextCard(NamedTuple):
    outcomes: Outcomes
    names: Sequence[str]


class _OutOfCards(Exception):
    pass


def run_chance(form: ExtensiveForm, state: State, choose: Callable[[NextCard], int]) -> None:
    def draw(pack: list[int], count: int = 1, names: Sequence[str] = ()) -> list[int]:
        if not 0 <= count <= sum(pack) or min(pack) < 0:
            raise RuleError(f"`chance` draws {count} from the pack {pack}")
        whole_pack, cards = tuple(map(int, pack)), list[int]()
        for left in range(count, 0, -1):
            last = cards[-1] if cards else 0
            outcomes = _next_cards(whole_pack, last, cards.count(last), left)
            cards.append(choose(NextCard(outcomes, names)))
            pack[cards[-1]] -= 1
        return cards

    form.chance(state, draw)


@functools.lru_cache(2**14)
def _next_cards(pack: tuple[int, ...], last: int, copies: int, left: int) -> Outcomes:
    """When the hand so far ends in `copies` of the kind `last`, and `left` cards are to come."""
    above = [sum(pack[kind:]) for kind in range(len(pack) + 1)]
    # How many hands of real cards go on with each kind.
    hands = {
        last: sum(
            comb(pack[last], copies + more) * comb(above[last + 1], left - more)
            for more in range(1, left + 1)
        )
    }
    for kind in range(last + 1, len(pack)):
        starting_with_it = comb(above[kind], left) - comb(above[kind + 1], left)
        hands[kind] = comb(pack[last], copies) * starting_with_it
    total = sum(hands.values())
    return tuple((kind, count / total) for kind, count in hands.items() if count)


def replay_chance(form: ExtensiveForm, state: State, cards: Sequence[int]) -> NextCard | None:
    """Draws these cards. If more are needed, `state` is left half dealt, and the next is given."""
    given = iter(cards)

    def choose(next_card: NextCard) -> int:
        if (card := next(given, None)) is None:
            raise _OutOfCards(next_card)
        return card

    try:
        run_chance(form, state, choose)
    except _OutOfCards as stop:
        next_card: NextCard = stop.args[0]
        return next_card
    return None


def every_deal(form: ExtensiveForm, states: States) -> Iterator[tuple[States, float]]:
    """All that chance can make of one record, each with its probability."""
    waiting: list[tuple[tuple[int, ...], float]] = [((), 1.0)]
    while waiting:
        yield _first_deal(form, copy_records(states), *waiting.pop(), waiting)


def _first_deal(
    form: ExtensiveForm,
    states: States,
    start: tuple[int, ...],
    probability: float,
    waiting: list[tuple[tuple[int, ...], float]],
) -> tuple[States, float]:
    """Of those that begin with `start`. Where others branch off, they are added to `waiting`."""
    cards: list[int] = []

    def choose(next_card: NextCard) -> int:
        nonlocal probability
        if len(cards) < len(start):
            card = start[len(cards)]
        else:
            (card, likelihood), *others = next_card.outcomes
            waiting.extend(((*cards, other), probability * each) for other, each in others)
            probability *= likelihood
        cards.append(card)
        return card

    run_chance(form, states[0], choose)
    return states, probability
