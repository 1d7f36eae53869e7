"""Black Janken's cards. Each colour also has a letter and a corner mark of its own."""

from collections.abc import Sequence

from kyuuri_env.render.kit.canvas import Picture
from kyuuri_env.render.kit.decor import draw_hand
from kyuuri_env.render.kit.pen import Pen
from kyuuri_env.render.kit.playing_cards import UNITS
from kyuuri_env.render.kit.theme import (
    GOLD,
    GREEN,
    INK,
    MIST,
    PALE_INDIGO,
    PAPER,
    RED,
    WHITE,
    Colour,
    mix,
)
from kyuuri_env.render.words import Words

_GROUNDS: dict[str, tuple[Colour, Colour]] = {
    "yellow": (GOLD, INK),
    "white": (WHITE, INK),
    "black": ((30, 28, 34), PAPER),
}
_HANDS: dict[str, tuple[tuple[bool, ...], Colour]] = {
    "rock": ((False,) * 4, RED),
    "scissors": ((True, True, False, False), GREEN),
    "paper": ((True,) * 4, PALE_INDIGO),
}


def _card(pen: Pen, colour: str, sign: str, letter: str, label: str, known: bool) -> None:
    ground, ink = _GROUNDS[colour]
    pen.box(0, 0, UNITS, 9, ground, MIST if colour == "black" else INK)
    if sign == "?":
        pen.dot(0, 8, 33, mix(ground, ink, 0.14))
        pen.text("?", 0, 8, 56, ink)
    else:
        draw_hand(pen, *_HANDS[sign], y=(4 if label else 16) - 8 * (sign == "rock"))
        pen.text(label, 0, 55, 16, ink, serif=False)
    pen.text(letter, -32, -52, 20 if label else 28, ink, serif=False)
    if known:
        pen.blob([(6, -52), (26, -68), (46, -52), (46, -52), (26, -36), (6, -52)], WHITE, INK)
        pen.dot(26, -52, 6.5, INK)


def card(name: str, say: Words, *, labelled: bool = True, known: bool = False) -> Picture:
    """`name` is as in a view. A `known` card is face down, but everyone has seen it."""
    colour, sign = name.split()
    label = say(f"janken.{sign}") if labelled and sign != "?" else ""
    return Picture(_card, UNITS, (colour, sign, say(f"janken.{colour}_letter"), label, known))


def as_remembered(hand: Sequence[str], known: Sequence[str]) -> list[tuple[str, bool]]:
    """Each card of a hand by the most that is known of it, and whether everyone has seen it."""
    unplaced, found = list(known), []
    for name in hand:
        seen = next((each for each in unplaced if each.startswith(name.removesuffix("?"))), None)
        if seen:
            unplaced.remove(seen)
        found.append((seen or name, bool(seen)))
    return found


def _back(pen: Pen) -> None:
    pen.box(0, 0, UNITS, 9, PALE_INDIGO, INK)
    pen.text("?", 0, 0, 64, PAPER)


# A card that has been chosen, of which not even the colour is known.
SEALED = Picture(_back, UNITS)
