"""One match on the server: its timer, and what happens to players who drop or idle."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from kyuuri_env.core.errors import InputError
from kyuuri_env.match.base import NEVER, Match, Message, Player
from kyuuri_env.match.host import Host
from kyuuri_env.match.replay import Replay
from kyuuri_env.online.alarm import Alarm
from kyuuri_env.online.config import ServerConfig
from kyuuri_env.online.peer import Peer
from kyuuri_env.online.protocol import now_ms


class Sitting:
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
        self._host: Host | None = None
        self._alarm = Alarm()
        # Nobody learns the result before it is safe in the ledger.
        self._last_views: list[tuple[int, Message]] = []

    @property
    def has_people(self) -> bool:
        return len(self._programs) < len(self._names)

    async def play(
        self, match: Match, players: Mapping[int, Player], config: ServerConfig
    ) -> Replay:
        self._host = host = Host(match, players, self._tell)
        for seat in self._peers:
            self._announce(host, seat)
        asked, asked_at = -1, 0.0
        while not match.over:
            now, match.absent = now_ms(), set(self._dropped_at)
            for seat, peer in self._peers.items():
                match.lags[seat] = peer.lag_ms
            host.advance(now)
            if match.asked != asked or not match.waiting_for:
                asked, asked_at = match.asked, now
            deadline, seat = self._first_deadline(match, asked_at, config)
            if deadline <= now:
                host.play(seat, {"type": "resign"}, now)
            elif not match.over:
                await self._alarm.sleep(min(host.wake_at, deadline))
        return replace(Replay.of(match, self._names, self._programs, self.mode), id=self.id)

    def _first_deadline(
        self, match: Match, asked_at: float, config: ServerConfig
    ) -> tuple[float, int]:
        """When the first of those whom the match waits for forfeits, and who that is."""
        deadlines = [
            (self._dropped_at[seat] + 1000 * config.grace_seconds, seat)
            if seat in self._dropped_at
            else (asked_at + 1000 * config.idle_seconds, seat)
            for seat in match.waiting_for
            if seat in self.keys
        ]
        return min(deadlines, default=(NEVER, 0))

    def move(self, peer: Peer, move: Any, arrived: float) -> None:
        if self._host is None:
            raise InputError("the match has not begun")
        self._host.play(self._seats[peer.key], move, arrived)
        self._alarm.ring()

    def rejoin(self, peer: Peer) -> None:
        seat = self._seats[peer.key]
        self._peers[seat] = peer
        self._dropped_at.pop(seat, None)
        if self._host:
            self._announce(self._host, seat)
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

    def _announce(self, host: Host, seat: int) -> None:
        about = {"id": self.id, "game": host.match.game.name, "mode": self.mode, "seat": seat}
        table = {"players": self._names, "programs": self._programs}
        self._peers[seat].send({"type": "match", **about, **table})
        host.follow(seat)

    def _tell(self, seat: int, message: Message) -> None:
        if self._host and self._host.match.over:
            self._last_views.append((seat, message))
        elif seat in self._peers:
            self._peers[seat].send(message)
