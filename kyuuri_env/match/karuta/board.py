"""The cards of one match and what is done with them, with no clock. It logs each step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kyuuri_env.core.compiled import kernel
from kyuuri_env.core.errors import IllegalAction, listed, whole
from kyuuri_env.core.record import NOBODY
from kyuuri_env.core.table import Table
from kyuuri_env.core.types import State, View
from kyuuri_env.games.karuta import GAME, match, referee
from kyuuri_env.games.karuta.field import MOST_STRIKES, SEND
from kyuuri_env.games.karuta.geometry import COLUMNS, NOWHERE, PLACES, SEATS, SIDE
from kyuuri_env.games.karuta.options import KarutaOptions
from kyuuri_env.games.karuta.poems import NO_POEM, POEM_COUNT
from kyuuri_env.games.karuta.referee import TOUCH_KEYS
from kyuuri_env.match.base import Message
from kyuuri_env.match.stream import new_events

_UNTOUCHED, _HIT, _SWEPT = 0, 1, 2


def _compiled(function: Any) -> Any:
    """A server judges hundreds of matches between two morae."""
    return kernel(function, uses=(GAME.package,))


@_compiled
def _settle(state: State) -> bool:
    return match.settle(state)


@_compiled
def _lay_out(state: State, seat: int) -> None:
    while state.field.held_count[seat]:
        match.place_as_usual(state, seat)


@_compiled
def _begin_poem(state: State) -> None:
    match.begin_poem(state)


@_compiled
def _end_poem(state: State, touches: Any) -> None:
    for each in touches:
        match.add_touch(state, (each[0], each[1], each[2], each[3], each[4], each[5], each[6]))
    match.end_poem(state)


@_compiled
def _effects(cards: Any, touches: Any, effects: Any, taken_ms: Any) -> None:
    """Marks what one touch does to each card, and when it would take it."""
    for place in range(PLACES):
        contact = referee.meet(cards, touches[0], place // COLUMNS)
        if cards[place] and contact.place != NOWHERE:
            taken_ms[place] = referee.taken_ms(cards, contact, place)
            swept = referee.pushed_out_ms(cards, contact, place) <= referee.VERSE_MS
            effects[place] = _HIT * (place == contact.place) | _SWEPT * swept


class Board:
    def __init__(
        self, options: KarutaOptions, seed: Any = None, fixed: Mapping[str, Any] | None = None
    ) -> None:
        # Whoever keeps the time lays cards out, so that no poem begins unasked.
        self._table = Table(GAME, replace(options, auto_layout=False))
        self._table.reset(seed, fixed)
        self._state, self._options = self._table.record, options.as_dict()
        self._field = self._state.field
        self.log: list[Message] = [{"type": "deal", **(GAME.dealt(self._state) or {})}]
        self.verdict: Message | None = None  # on the last poem
        self._view: View = {}
        self._renew()
        if options.solo:
            self._log_places(1, {})

    @property
    def over(self) -> bool:
        return self._view["to_act"] is None

    @property
    def poem(self) -> int:
        return int(self._state.poem)

    @property
    def waiting_for(self) -> list[int]:
        """Who has a card to send, or else cards to place."""
        if self._view["sender"] is not None:
            return [self._view["sender"]]
        return [seat for seat in range(SEATS) if None in self.places(seat).values()]

    def view(self, seat: int) -> View:
        return {**self._view, "seat": seat, "verdict": self.verdict}

    def places(self, seat: int) -> dict[int, int | None]:
        return {card["poem"]: card["place"] for card in self._view["territories"][seat]}

    def place(self, seat: int, cards: Any) -> None:
        """Lays or moves some of the seat's cards. One in the way takes the mover's place."""
        before = self.places(seat)
        after = dict(before)
        for pair in listed("cards", cards, 1, SIDE):
            poem, place = listed("a poem and its place", pair, 2, 2)
            place = whole("a place of your own", place, seat * SIDE, (seat + 1) * SIDE - 1)
            if whole("a poem", poem, 1, POEM_COUNT) not in after:
                raise IllegalAction(f"poem {poem} is not among your cards")
            after |= {other: after[poem] for other, at in after.items() if at == place}
            after[poem] = place
        field = self._field
        field.cards[seat * SIDE : (seat + 1) * SIDE] = NO_POEM
        field.held_count[seat] = 0
        for poem, at in reversed(after.items()):
            if at is not None and at == before[poem]:
                field.cards[at] = poem
            else:
                match.pick_up(self._state, seat, poem)
                if at is not None:
                    match.place_card(self._state, seat, at)
        self._renew()
        self.log.append({"type": "place", "seat": seat, "cards": [list(each) for each in cards]})

    def lay_out(self, seat: int) -> None:
        """Puts the seat's held cards in their usual places."""
        before = self.places(seat)
        if None in before.values():
            _lay_out(self._state, seat)
            self._renew()
            self._log_places(seat, before)

    def send(self, seat: int, poem: Any) -> None:
        if self._field.phase != SEND or self._field.sender != seat:
            raise IllegalAction("you have no card to send")
        place = self.places(seat).get(whole("a poem", poem, 1, POEM_COUNT))
        if place is None:
            raise IllegalAction(f"poem {poem} does not lie in your territory")
        match.send_card(self._state, place)
        self._renew()
        self.log.append({"type": "send", "seat": seat, "poem": poem})

    def begin_poem(self) -> None:
        _begin_poem(self._state)
        self.verdict = None
        self._renew(settle=False)

    def examine(self, stroke: Mapping[str, int]) -> tuple[Message, int]:
        """The stroke with the cards that it hits and sweeps; and when it takes the read card."""
        effects, taken_ms = np.zeros(PLACES, np.int8), np.full(PLACES, referee.NEVER)
        row = {key: stroke[key] for key in TOUCH_KEYS}
        cards = self._field.cards
        _effects(cards, np.array([tuple(row.values())], referee.TOUCH), effects, taken_ms)
        hit, swept = (np.flatnonzero(effects & each).tolist() for each in (_HIT, _SWEPT))
        claim = taken_ms[cards == self.poem].min(initial=referee.NEVER)
        return {**row, "hit": hit, "swept": swept}, int(claim)

    def end_poem(self, onsets: Sequence[int], strokes: Sequence[Mapping[str, int]]) -> None:
        """Has the referee judge the first touches of each seat that met a card."""
        touches: list[Message] = []
        claims = [referee.NEVER] * SEATS
        for touch, claim in map(self.examine, strokes):
            seat = touch["seat"]
            if touch["hit"] and sum(each["seat"] == seat for each in touches) < MOST_STRIKES:
                touches.append(touch)
                claims[seat] = min(claims[seat], claim)
        rows = [[each[key] for key in TOUCH_KEYS] for each in touches]
        self._field.onsets[: len(onsets)] = onsets
        before = self._view
        _end_poem(self._state, np.array(rows, np.int64).reshape(-1, len(TOUCH_KEYS)))
        self._renew()
        self.verdict = _verdict(new_events(before, self._view), onsets, claims, self._view)
        self.log.append({"type": "poem", **self.verdict, "onsets": list(onsets), "touches": rows})
        self.verdict["touches"] = touches

    def resign(self, seat: int) -> None:
        self._table.forfeit(seat)
        self._renew(settle=False)

    def _renew(self, *, settle: bool = True) -> None:
        if settle and self._state.to_act != NOBODY:
            _settle(self._state)
        view = self._table.view(0, np.zeros(0, np.int8))
        self._view = {**view, "options": self._options}

    def _log_places(self, seat: int, before: Mapping[int, int | None]) -> None:
        laid = [[poem, at] for poem, at in self.places(seat).items() if at != before.get(poem)]
        self.log.append({"type": "place", "seat": seat, "cards": laid})


def _verdict(
    events: Sequence[Message], onsets: Sequence[int], claims: Sequence[int], after: View
) -> Message:
    [read] = [each for each in events if each["type"] == "read"]
    take = next((each for each in events if each["type"] == "take"), {})
    contested = max(claims) != referee.NEVER
    return {
        "poem": read["poem"],
        "place": read["place"],
        "kimariji": onsets.index(read["decided_ms"]) + 1,
        "decided_ms": read["decided_ms"],
        "taker": take.get("seat"),
        "way": take.get("way"),
        "ms": take.get("ms"),
        "margin_ms": max(claims) - min(claims) if contested else None,
        "fouls": [[each["seat"], each["territory"]] for each in events if each["type"] == "foul"],
        "sender": after["sender"],
        "sends": after["sends_left"],
    }
