"""The cards of one match and what is done with them, with no clock. It logs each step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kyuuri_env.core.errors import IllegalAction, listed, whole
from kyuuri_env.core.record import NOBODY
from kyuuri_env.core.table import Table
from kyuuri_env.core.types import View
from kyuuri_env.games.karuta import GAME, live_rules, match_rules, referee
from kyuuri_env.games.karuta.field import SEND
from kyuuri_env.games.karuta.geometry import SEATS, SIDE
from kyuuri_env.games.karuta.options import KarutaOptions
from kyuuri_env.games.karuta.poems import POEM_COUNT
from kyuuri_env.games.karuta.referee import TOUCH_KEYS
from kyuuri_env.games.karuta.touch_limit import counted
from kyuuri_env.games.karuta.view import dealt
from kyuuri_env.match.base import Message
from kyuuri_env.match.stream import new_events


class Board:
    def __init__(
        self, options: KarutaOptions, seed: Any = None, fixed: Mapping[str, Any] | None = None
    ) -> None:
        # Whoever keeps the time lays cards out, so that no poem begins unasked.
        self._table = Table(GAME, replace(options, auto_layout=False))
        self._table.reset(seed, fixed)
        self._state, self._options = self._table.record, options.as_dict()
        self._field = self._state.field
        self.log: list[Message] = [{"type": "deal", **(dealt(self._state) or {})}]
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
        live_rules.rearrange(self._state, seat, before, after)
        self._renew()
        self.log.append({"type": "place", "seat": seat, "cards": [list(each) for each in cards]})

    def lay_out(self, seat: int) -> None:
        """Puts the seat's held cards in their usual places."""
        before = self.places(seat)
        if None in before.values():
            live_rules.lay_out(self._state, seat)
            self._renew()
            self._log_places(seat, before)

    def send(self, seat: int, poem: Any) -> None:
        if self._field.phase != SEND or self._field.sender != seat:
            raise IllegalAction("you have no card to send")
        place = self.places(seat).get(whole("a poem", poem, 1, POEM_COUNT))
        if place is None:
            raise IllegalAction(f"poem {poem} does not lie in your territory")
        match_rules.send_card(self._state, place)
        self._renew()
        self.log.append({"type": "send", "seat": seat, "poem": poem})

    def begin_poem(self) -> None:
        live_rules.begin_poem(self._state)
        self.verdict = None
        self._renew(settle=False)

    def examine(self, stroke: Mapping[str, int]) -> tuple[Message, int]:
        """The stroke with the cards that it hits and sweeps; and when it takes the read card."""
        row = {key: stroke[key] for key in TOUCH_KEYS}
        hit, swept, takes_at_ms = live_rules.effects_of(self._state, list(row.values()))
        return {**row, "hit": hit, "swept": swept}, takes_at_ms

    def end_poem(self, onsets: Sequence[int], strokes: Sequence[Mapping[str, int]]) -> None:
        """Has the referee judge the touches that count."""
        touches = counted(self.examine(each)[0] for each in strokes)
        claims = [referee.NEVER] * SEATS
        for touch in touches:
            claims[touch["seat"]] = min(claims[touch["seat"]], self.examine(touch)[1])
        rows = [[each[key] for key in TOUCH_KEYS] for each in touches]
        before = self._view
        live_rules.end_poem(self._state, onsets, rows)
        self._renew()
        self.verdict = _verdict(new_events(before, self._view), onsets, claims, self._view)
        self.log.append({"type": "poem", **self.verdict, "onsets": list(onsets), "touches": rows})
        self.verdict["touches"] = touches

    def resign(self, seat: int) -> None:
        self._table.forfeit(seat)
        self._renew(settle=False)

    def _renew(self, *, settle: bool = True) -> None:
        if settle and self._state.to_act != NOBODY:
            live_rules.settle(self._state)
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
