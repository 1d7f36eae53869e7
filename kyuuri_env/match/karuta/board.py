"""The cards of one match and what is done with them, with no clock. It logs each step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.errors import IllegalAction, listed, whole
from kyuuri_env.core.types import ResetOptions
from kyuuri_env.games.karuta import live_rules, match_rules, referee
from kyuuri_env.games.karuta.field import SEND
from kyuuri_env.games.karuta.geometry import SEATS, SIDE
from kyuuri_env.games.karuta.options import KarutaOptions
from kyuuri_env.games.karuta.poems import POEM_COUNT
from kyuuri_env.games.karuta.touch_limit import counted
from kyuuri_env.games.karuta.view import KarutaEvent, Stroke, row_of, stroke_of, territories_of
from kyuuri_env.match.karuta.types import (
    DealLine,
    LiveVerdict,
    LiveView,
    PlaceLine,
    PoemLine,
    PoemResult,
    SendLine,
)
from kyuuri_env.match.stream import new_events
from kyuuri_env.match.types import LogLine


class KarutaBoard:
    def __init__(
        self,
        game: Game,
        options: KarutaOptions,
        seed: int | None = None,
        fixed: ResetOptions | None = None,
    ) -> None:
        # Whoever keeps the time lays cards out, so that no poem begins unasked.
        self._episode = Episode(game, replace(options, auto_layout=False))
        self._episode.reset(seed, fixed)
        self._state, self._options = self._episode.record, options.as_dict()
        self._field = self._state.field
        self.log: list[LogLine] = [DealLine(type="deal", territories=territories_of(self._state))]
        self.verdict: LiveVerdict | None = None  # on the last poem
        self._view: LiveView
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

    def view(self, seat: int) -> LiveView:
        return {**self._view, "seat": seat, "verdict": self.verdict}

    def places(self, seat: int) -> dict[int, int | None]:
        return {card["poem"]: card["place"] for card in self._view["territories"][seat]}

    def place(self, seat: int, cards: object) -> None:
        """Lays or moves some of the seat's cards. One in the way takes the mover's place."""
        before = self.places(seat)
        after, moved = dict(before), []
        for pair in listed("cards", cards, 1, SIDE):
            poem, place = listed("a poem and its place", pair, 2, 2)
            place = whole("a place of your own", place, seat * SIDE, (seat + 1) * SIDE - 1)
            if whole("a poem", poem, 1, POEM_COUNT) not in after:
                raise IllegalAction(f"poem {poem} is not among your cards")
            after |= {other: after[poem] for other, at in after.items() if at == place}
            after[poem] = place
            moved.append([int(poem), place])
        live_rules.rearrange(self._state, seat, before, after)
        self._renew()
        self.log.append(PlaceLine(type="place", seat=seat, cards=moved))

    def lay_out(self, seat: int) -> None:
        """Puts the seat's held cards in their usual places."""
        before = self.places(seat)
        if None in before.values():
            live_rules.lay_out(self._state, seat)
            self._renew()
            self._log_places(seat, before)

    def send(self, seat: int, poem: object) -> None:
        if self._field.phase != SEND or self._field.sender != seat:
            raise IllegalAction("you have no card to send")
        poem = whole("a poem", poem, 1, POEM_COUNT)
        place = self.places(seat).get(poem)
        if place is None:
            raise IllegalAction(f"poem {poem} does not lie in your territory")
        match_rules.send_card(self._state, place)
        self._renew()
        self.log.append(SendLine(type="send", seat=seat, poem=poem))

    def begin_poem(self) -> None:
        live_rules.begin_poem(self._state)
        self.verdict = None
        self._renew(settle=False)

    def examine(self, stroke: Stroke) -> tuple[Stroke, int]:
        """The stroke with the cards that it hits and sweeps; and when it takes the read card."""
        row = row_of(stroke)
        hit, swept, takes_at_ms = live_rules.effects_of(self._state, row)
        return {**stroke_of(row), "hit": hit, "swept": swept}, takes_at_ms

    def end_poem(self, onsets: Sequence[int], strokes: Sequence[Stroke]) -> None:
        """Has the referee judge the touches that count."""
        touches = counted(self.examine(each)[0] for each in strokes)
        claims = [referee.NEVER] * SEATS
        for touch in touches:
            claims[touch["seat"]] = min(claims[touch["seat"]], self.examine(touch)[1])
        rows = [list(row_of(each)) for each in touches]
        before = self._view
        live_rules.end_poem(self._state, onsets, rows)
        self._renew()
        events = new_events(before["events"], self._view["events"])
        result = _result(events, onsets, claims, self._view)
        line: PoemLine = {"type": "poem", **result, "onsets": list(onsets), "touches": rows}
        self.log.append(line)
        self.verdict = {**result, "touches": touches}

    def resign(self, seat: int) -> None:
        self._episode.forfeit(seat)
        self._renew(settle=False)

    def _renew(self, *, settle: bool = True) -> None:
        if settle and self._state.to_act != NOBODY:
            live_rules.settle(self._state)
        view = cast(LiveView, self._episode.view(0, np.zeros(0, np.int8)))
        self._view = {**view, "options": self._options}

    def _log_places(self, seat: int, before: Mapping[int, int | None]) -> None:
        places = self.places(seat).items()
        laid = [[poem, at] for poem, at in places if at is not None and at != before.get(poem)]
        self.log.append(PlaceLine(type="place", seat=seat, cards=laid))


def _result(
    events: Sequence[KarutaEvent], onsets: Sequence[int], claims: Sequence[int], after: LiveView
) -> PoemResult:
    [read] = [each for each in events if each["type"] == "read"]
    take = next((each for each in events if each["type"] == "take"), None)
    contested = max(claims) != referee.NEVER
    return {
        "poem": read["poem"],
        "place": read["place"],
        "kimariji": onsets.index(read["decided_ms"]) + 1,
        "decided_ms": read["decided_ms"],
        "taker": take["seat"] if take else None,
        "way": take["way"] if take else None,
        "ms": take["ms"] if take else None,
        "margin_ms": max(claims) - min(claims) if contested else None,
        "fouls": [[each["seat"], each["territory"]] for each in events if each["type"] == "foul"],
        "sender": after["sender"],
        "sends": after["sends_left"],
    }
