"""One match on the server: its timer, and what happens to players who drop or idle."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from kyuuri_env.app.online.alarm import Alarm
from kyuuri_env.app.online.config import ServerConfig
from kyuuri_env.app.online.peer import Peer
from kyuuri_env.app.online.protocol import now_ms
from kyuuri_env.core.errors import InputError
from kyuuri_env.match.base import NEVER, Match, Player
from kyuuri_env.match.replay import Replay
from kyuuri_env.match.runner import MatchRunner
from kyuuri_env.match.types import Resign, ViewMessage


class Clock(NamedTuple):
    # Until a player whom the match waits for forfeits.
    seconds: float | None = None
    # Whether it stops while that player is away.
    pauses: bool = False


class MatchSession:
    """Accounts have the first seats, and the server's own policies the rest."""

    def __init__(
        self, peers: Sequence[Peer], fill: Sequence[str], mode: str, config: ServerConfig
    ) -> None:
        self.id, self.mode, self._config = uuid.uuid4().hex, mode, config
        self.keys = {seat: peer.key for seat, peer in enumerate(peers)}
        self._seats = {key: seat for seat, key in self.keys.items()}
        self._names = [*(peer.name for peer in peers), *fill]
        self._programs = [
            seat for seat in range(len(self._names)) if seat >= len(peers) or peers[seat].program
        ]
        self._peers = dict(enumerate(peers))
        self._dropped_at: dict[int, float] = {}
        self._dozing = {seat for seat, peer in enumerate(peers) if peer.DOZES}
        # A browser among policies keeps nobody waiting, so its clock stops while it is away.
        self._may_pause, self._is_given_up = len(peers) == len(self._dozing) == 1, False
        # Which of the match's decisions is awaited, and since when from each seat.
        self._asked, self._asked_at = -1, dict[int, float]()
        self._runner: MatchRunner | None = None
        self._alarm = Alarm()
        # Nobody learns the result before it is safe in the database.
        self._last_views: list[tuple[int, ViewMessage]] = []

    @property
    def has_people(self) -> bool:
        return len(self._programs) < len(self._names)

    @property
    def paused_at(self) -> float:
        return self._dropped_at.get(0, NEVER) if self._may_pause else NEVER

    def read_clock(self) -> Clock:
        """It starts to run, if the move before has only just been made."""
        now = now_ms()
        deadline = self._first_deadline(self._runner.match, now)[0] if self._runner else NEVER
        return Clock(None if deadline == NEVER else max(deadline - now, 0) / 1000, self._may_pause)

    async def play(self, match: Match, players: Mapping[int, Player]) -> Replay:
        self._runner = runner = MatchRunner(match, players, self._tell)
        for seat in self._peers:
            self._announce(runner, seat)
        if self._dropped_at:
            self._presence_changed()
        while not match.over:
            now, match.absent = now_ms(), set(self._dropped_at)
            for seat, peer in self._peers.items():
                match.lags[seat] = peer.lag_ms
            runner.advance(now)
            deadline, seat = self._first_deadline(match, now)
            if deadline <= now:
                runner.play(seat, Resign(type="resign"), now)
            elif not match.over:
                await self._alarm.sleep(min(runner.wake_at, deadline))
        return replace(Replay.of(match, self._names, self._programs, self.mode), id=self.id)

    def _first_deadline(self, match: Match, now: float) -> tuple[float, int]:
        """With its seat."""
        still = self._asked_at if match.asked == self._asked else {}
        awaited = (seat for seat in match.waiting_for if seat in self.keys)
        self._asked, self._asked_at = match.asked, {seat: still.get(seat, now) for seat in awaited}
        return min(((self._deadline(seat), seat) for seat in self._asked_at), default=(NEVER, 0))

    def _deadline(self, seat: int) -> float:
        """When a seat that the match waits for forfeits. To drop again keeps nobody longer."""
        config = self._config
        idle_at = self._asked_at[seat] + 1000 * config.idle_seconds
        if self._is_given_up:
            return -NEVER
        if seat not in self._dropped_at:
            return idle_at
        if self._may_pause:
            return self.paused_at + 1000 * config.away_seconds
        graced = min(self._dropped_at[seat], idle_at) + 1000 * config.grace_seconds
        return max(graced, idle_at) if seat in self._dozing else graced

    def give_up(self) -> None:
        """On a player who has paused, since another wants the table."""
        self._is_given_up = True
        self._alarm.ring()

    def move(self, peer: Peer, move: object, arrived: float) -> None:
        if self._runner is None:
            raise InputError("the match has not begun")
        self._runner.play(self._seats[peer.key], move, arrived)
        self._alarm.ring()

    def rejoin(self, peer: Peer) -> None:
        seat = self._seats[peer.key]
        self._peers[seat] = peer
        self._dropped_at.pop(seat, None)
        if self._may_pause:
            self._asked_at.clear()
        # The result is being saved, and `end` is all that is still to come.
        if self._runner and self._runner.match.over:
            self._last_views = [each for each in self._last_views if each[0] != seat]
        elif self._runner:
            self._announce(self._runner, seat)
        self._presence_changed()

    def drop(self, peer: Peer) -> None:
        seat = self._seats[peer.key]
        if self._peers.get(seat) is peer:
            del self._peers[seat]
            self._dropped_at[seat] = now_ms()
            self._presence_changed()

    def reveal_result(self) -> None:
        for seat, message in self._last_views:
            if seat in self._peers:
                self._peers[seat].send(message)

    def _presence_changed(self) -> None:
        for peer in self._peers.values():
            peer.send({"type": "absent", "seats": sorted(self._dropped_at)})
        self._alarm.ring()

    def _announce(self, runner: MatchRunner, seat: int) -> None:
        self._peers[seat].send(
            {
                "type": "match",
                "id": self.id,
                "game": runner.match.game.id,
                "mode": self.mode,
                "seat": seat,
                "players": self._names,
                "programs": self._programs,
            }
        )
        runner.follow(seat)

    def _tell(self, seat: int, message: ViewMessage) -> None:
        if self._runner and self._runner.match.over:
            self._last_views.append((seat, message))
        elif seat in self._peers:
            self._peers[seat].send(message)
