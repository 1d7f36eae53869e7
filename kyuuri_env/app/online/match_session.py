"""One match on the server: its timer, and what happens to players who drop or idle."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace

from kyuuri_env.app.online.alarm import Alarm
from kyuuri_env.app.online.config import ServerConfig
from kyuuri_env.app.online.peer import Peer
from kyuuri_env.app.online.protocol import now_ms
from kyuuri_env.core.errors import InputError
from kyuuri_env.match.base import NEVER, Match, Player
from kyuuri_env.match.replay import Replay
from kyuuri_env.match.runner import MatchRunner
from kyuuri_env.match.types import Resign, ViewMessage


class MatchSession:
    """Accounts have the first seats, and the server's own policies the rest."""

    def __init__(self, peers: Sequence[Peer], fill: Sequence[str], mode: str) -> None:
        self.id, self.mode = uuid.uuid4().hex, mode
        self.keys = {seat: peer.key for seat, peer in enumerate(peers)}
        self._seats = {key: seat for seat, key in self.keys.items()}
        self._names = [*(peer.name for peer in peers), *fill]
        self._programs = [
            seat for seat in range(len(self._names)) if seat >= len(peers) or peers[seat].program
        ]
        self._peers = dict(enumerate(peers))
        self._dropped_at: dict[int, float] = {}
        self._runner: MatchRunner | None = None
        self._alarm = Alarm()
        # Nobody learns the result before it is safe in the database.
        self._last_views: list[tuple[int, ViewMessage]] = []

    @property
    def has_people(self) -> bool:
        return len(self._programs) < len(self._names)

    async def play(
        self, match: Match, players: Mapping[int, Player], config: ServerConfig
    ) -> Replay:
        self._runner = runner = MatchRunner(match, players, self._tell)
        for seat in self._peers:
            self._announce(runner, seat)
        if self._dropped_at:
            self._presence_changed()
        asked, asked_at = -1, dict[int, float]()
        while not match.over:
            now, match.absent = now_ms(), set(self._dropped_at)
            for seat, peer in self._peers.items():
                match.lags[seat] = peer.lag_ms
            runner.advance(now)
            still = asked_at if match.asked == asked else {}
            awaited = (seat for seat in match.waiting_for if seat in self.keys)
            asked, asked_at = match.asked, {seat: still.get(seat, now) for seat in awaited}
            deadlines = ((self._deadline(seat, at, config), seat) for seat, at in asked_at.items())
            deadline, seat = min(deadlines, default=(NEVER, 0))
            if deadline <= now:
                runner.play(seat, Resign(type="resign"), now)
            elif not match.over:
                await self._alarm.sleep(min(runner.wake_at, deadline))
        return replace(Replay.of(match, self._names, self._programs, self.mode), id=self.id)

    def _deadline(self, seat: int, asked_at: float, config: ServerConfig) -> float:
        """When a seat that the match waits for forfeits. Dropping again and again gains nothing."""
        idle_at = asked_at + 1000 * config.idle_seconds
        if seat not in self._dropped_at:
            return idle_at
        return min(self._dropped_at[seat], idle_at) + 1000 * config.grace_seconds

    def move(self, peer: Peer, move: object, arrived: float) -> None:
        if self._runner is None:
            raise InputError("the match has not begun")
        self._runner.play(self._seats[peer.key], move, arrived)
        self._alarm.ring()

    def rejoin(self, peer: Peer) -> None:
        seat = self._seats[peer.key]
        self._peers[seat] = peer
        self._dropped_at.pop(seat, None)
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
