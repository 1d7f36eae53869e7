"""The server's end of one connection: what it may send, and how late its messages are."""

import asyncio
import contextlib
import statistics
from collections import deque

from websockets.asyncio.server import ServerConnection, broadcast
from websockets.exceptions import ConnectionClosed

from kyuuri_env.app.online.messages import ServerMessage
from kyuuri_env.app.online.protocol import MOST_LAG_MS, encode, error_message, now_ms

MESSAGES_PER_SECOND, MESSAGE_BURST = 60, 200
_PING_SECONDS = 2
_MOST_UNREAD_BYTES = 8 * 2**20


class TokenBucket:
    """Limits a rate: it holds `most` tokens, and gets `per_second` back."""

    def __init__(self, most: float, per_second: float) -> None:
        self._most, self._per_ms = most, per_second / 1000
        self._left, self._at = most, now_ms()

    @property
    def is_full(self) -> bool:
        return self._refilled() == self._most

    def take(self) -> bool:
        granted = self._refilled() >= 1
        self._left -= granted
        return granted

    def _refilled(self) -> float:
        before, self._at = self._at, now_ms()
        self._left = min(self._left + (self._at - before) * self._per_ms, self._most)
        return self._left


class Peer:
    def __init__(self, socket: ServerConnection, address: str) -> None:
        self.socket, self.address = socket, address
        self.allowance = TokenBucket(MESSAGE_BURST, MESSAGES_PER_SECOND)
        # Known once it has said hello.
        self.key = self.name = ""
        self.program, self.audio_delay_ms = False, 0
        self._round_trips: deque[float] = deque(maxlen=5)

    @property
    def lag_ms(self) -> float:
        trip = statistics.median(self._round_trips) if self._round_trips else MOST_LAG_MS
        return min(trip + self.audio_delay_ms, MOST_LAG_MS)

    def send(self, message: ServerMessage) -> None:
        """Never waits, so a client that does not read holds up nobody. It is dropped instead."""
        if self.socket.transport.get_write_buffer_size() > _MOST_UNREAD_BYTES:
            self.socket.transport.abort()
        else:
            broadcast([self.socket], encode(message))

    def refuse(self, code: str, message: str, reason: str | None = None) -> None:
        self.send(error_message(code, message, reason))

    async def measure_round_trips(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            while True:
                # websockets times a ping by asyncio's clock, which is coarse on Windows.
                sent = now_ms()
                await (await self.socket.ping())
                self._round_trips.append(now_ms() - sent)
                await asyncio.sleep(_PING_SECONDS)
