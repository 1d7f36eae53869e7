"""A view of Karuta as text: poem numbers on the field, as the seat sees it."""

from kyuuri_env.games.karuta.geometry import COLUMNS, ROWS, SIDE
from kyuuri_env.games.karuta.poems import POEMS, kimariji
from kyuuri_env.games.karuta.view import KarutaView


def text(view: KarutaView) -> str:
    seat = view["seat"]
    far, own = _rows(view, 1 - seat), _rows(view, seat)
    lines = [
        f"Karuta, {_situation(view)}",
        _label(view, 1 - seat),
        *("".join(row[::-1]) for row in far[::-1]),
        " " + "-" * (4 * COLUMNS - 1),
        *("".join(row) for row in own),
        _label(view, seat),
    ]
    return "\n".join(lines)


def _situation(view: KarutaView) -> str:
    if view["phase"] == "reading":
        return f"poem {len(view['read']) + 1}, {view['ms']} ms: {''.join(view['heard'])}…"
    if view["phase"] == "send":
        return f"player_{view['sender']} sends {view['sends_left']}"
    return {"layout": "laying out", "place": "placing", "over": "the end"}[view["phase"]]


def _rows(view: KarutaView, seat: int) -> list[list[str]]:
    poems = {card["place"]: card["poem"] for card in view["territories"][seat]}
    return [
        [f"{poems.get(seat * SIDE + row * COLUMNS + column, '.'):>4}" for column in range(COLUMNS)]
        for row in range(ROWS)
    ]


def _label(view: KarutaView, seat: int) -> str:
    cards = view["territories"][seat]
    label = f"player_{seat} has {len(cards)}"
    if held := [str(card["poem"]) for card in cards if card["place"] is None]:
        label += f", to place: {' '.join(held)}"
    if view["phase"] == "reading":
        label += ", hand at ({}, {})".format(*view["hands"][seat])
    return label


def notes(view: KarutaView) -> list[str]:
    unread = set(POEMS).difference(view["read"])
    poems = sorted(card["poem"] for side in view["territories"] for card in side)
    openings = ", ".join(f"{poem} {kimariji(poem, unread)}" for poem in poems)
    return [
        "The numbers are poems. Row 0 is nearest the middle, and column 0 is at its owner's left.",
        f"Their kimariji: {openings or 'none'}",
        f"Poems read: {', '.join(map(str, view['read'])) or 'none'}",
        f"Dead poems still to come: {view['dead_left']}",
    ]
