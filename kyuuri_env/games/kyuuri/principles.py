"""Kyuuri's rules of good play. `benchmarks/coach.py principles` checks them."""

from collections.abc import Callable

from kyuuri_env.core.contract.parts import Principle
from kyuuri_env.games.kyuuri.rules import ACE, TWO
from kyuuri_env.games.kyuuri.view import KyuuriView

_KING, _QUEEN = ACE - 1, ACE - 2
# A lowest card is worth keeping if it is this low, and this far below the next one.
_LOW, _GAP = 6, 3


def _playing(view: KyuuriView, fits: Callable[[int], bool]) -> list[int]:
    return [action for action in view["legal_actions"] if fits(action + TWO)]


def _sparing_the_lowest(view: KyuuriView) -> list[int]:
    return _playing(view, lambda rank: rank > view["hand"][0])


def _has_one_low_card(view: KyuuriView) -> bool:
    hand = view["hand"]
    return len(hand) > 2 and hand[0] <= _LOW and hand[1] - hand[0] >= _GAP


def _keep_lowest(view: KyuuriView) -> list[int]:
    return _sparing_the_lowest(view) if len(view["hand"]) == 2 else []


def _match(view: KyuuriView) -> list[int]:
    return _sparing_the_lowest(view) if view["to_match"] and _has_one_low_card(view) else []


def _lead_higher(view: KyuuriView) -> list[int]:
    return _sparing_the_lowest(view) if not view["to_match"] and _has_one_low_card(view) else []


def _keep_a_guard(view: KyuuriView) -> list[int]:
    hand = view["hand"]
    has_one_guard = len(hand) >= 4 and hand[-1] >= _KING and hand[-2] < _QUEEN
    has_a_choice = _playing(view, lambda rank: hand[0] < rank < hand[-1])
    return _playing(view, lambda rank: rank < hand[-1]) if has_one_guard and has_a_choice else []


PRINCIPLES = (
    Principle("keep_lowest", "Keep your lowest card for the last trick.", _keep_lowest),
    Principle("match", "Match if you can, and do not give up your only low card.", _match),
    Principle("lead_higher", "Do not lead your only low card.", _lead_higher),
    Principle("keep_a_guard", "Save your only ace or king for a late trick.", _keep_a_guard),
)
