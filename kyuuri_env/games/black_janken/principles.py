"""Black Janken's rules of good play. `benchmarks/coach.py principles` checks them."""

import functools
from collections.abc import Callable, Collection

from kyuuri_env.core.contract.parts import Principle
from kyuuri_env.games.black_janken.rules import CARDS, NAME_FIRST, PUSH, SIGNS, beats
from kyuuri_env.games.black_janken.view import JankenView, unseen_in


def _signs_of(view: JankenView, seat: int) -> set[int]:
    """Those that the seat may hold."""
    hand, known = view["hands"][seat], view["known"][seat]
    names = [*(each for each in hand if each in CARDS), *known]
    for name, count in unseen_in(view).items():
        colour = name.split()[0]
        if count and hand.count(f"{colour} ?") > sum(each.startswith(colour) for each in known):
            names.append(name)
    return {CARDS.index(each) % SIGNS for each in names}


def _rival(view: JankenView) -> int:
    return view["turn"] if view["target"] in (view["seat"], None) else view["target"]


def _wins(view: JankenView, sign: int, other: int, *, attacking: bool) -> bool:
    return beats(sign, other) or (sign == other and view["tie_wins"] and attacking)


def _safe_cards(view: JankenView, rival: int, cards: Collection[int]) -> list[int]:
    """Those that cannot lose to that rival."""
    signs, attacking = _signs_of(view, rival), rival == view["turn"]
    return [
        card
        for card in cards
        if not any(_wins(view, each, card % SIGNS, attacking=attacking) for each in signs)
    ]


def _hopeful_cards(view: JankenView, rival: int, cards: Collection[int]) -> list[int]:
    """Those that can win against that rival."""
    signs, attacking = _signs_of(view, rival), view["seat"] == view["turn"]
    return [
        card
        for card in cards
        if any(_wins(view, card % SIGNS, each, attacking=attacking) for each in signs)
    ]


def _has_a_last_card(view: JankenView, seat: int) -> bool:
    return len(view["hands"][seat]) == 1


def _stop_a_last_card(view: JankenView) -> list[int]:
    is_due = view["phase"] == "show" and _has_a_last_card(view, _rival(view))
    return _safe_cards(view, _rival(view), view["legal_actions"]) if is_due else []


def _naming(view: JankenView, fits: Callable[[int, list[int]], object]) -> list[int]:
    """The actions that name a rival who `fits`, which is also given the seat's own cards."""
    seat, hands = view["seat"], view["hands"]
    cards = [CARDS.index(each) for each in hands[seat]]
    actions = view["legal_actions"] if view["phase"] == "name" else []
    return [each for each in actions if fits((seat + each - NAME_FIRST + 1) % len(hands), cards)]


def _spare_a_last_card(view: JankenView) -> list[int]:
    def is_safe(rival: int, cards: list[int]) -> bool:
        return not _has_a_last_card(view, rival) or bool(_safe_cards(view, rival, cards))

    return [] if _has_a_last_card(view, view["seat"]) else _naming(view, is_safe)


def _name_the_beatable(view: JankenView) -> list[int]:
    return _naming(view, functools.partial(_hopeful_cards, view))


def _push_on_a_last_card(view: JankenView) -> list[int]:
    return [PUSH] if view["phase"] == "black" and _has_a_last_card(view, _rival(view)) else []


def _play_to_win(view: JankenView) -> list[int]:
    if view["phase"] != "show":
        return []
    return _hopeful_cards(view, _rival(view), view["legal_actions"])


PRINCIPLES = (
    Principle("stop", "Against a last card, show a sign that cannot lose.", _stop_a_last_card),
    Principle("spare", "Name a player with one card only if you can stop it.", _spare_a_last_card),
    Principle("push", "Push the black card on a player who has one card.", _push_on_a_last_card),
    Principle("beatable", "Name a player whom one of your cards can beat.", _name_the_beatable),
    Principle("hopeful", "Show a sign that can beat something in the other hand.", _play_to_win),
)
