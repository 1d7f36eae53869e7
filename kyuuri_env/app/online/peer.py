"""The server's end of one connection: what it may send, and how late its messages are."""

import asyncio
import contextlib
import statistics
from collections import deque
from collections.abc import AsyncIterator, Mapping, Sequence

from websockets.asyncio.server import ServerConnection, broadcast
from websockets.exceptions import ConnectionClosed
from websockets.protocol import State

from kyuuri_env.app.online.messages import ServerMessage
from kyuuri_env.app.online.protocol import MOST_LAG_MS, Refusal, encode, error_message, now_ms
from kyuuri_env.app.online.rates import MESSAGE_BURST, MESSAGES_PER_SECOND, TokenBucket
from kyuuri_env.match.types import Unchecked

_PING_SECONDS = 2
_MOST_UNREAD_BYTES = 8 * 2**20


class Peer:
    # Whether its connection drops whenever a screen goes dark.
    DOZES = False

    def __init__(self, socket: ServerConnection, address: str) -> None:
        self.socket, self.address = socket, address
        self._allowance = TokenBucket(MESSAGE_BURST, MESSAGES_PER_SECOND)
        # Known once it has said hello.
        self.key = self.name = ""
        self.program, self.audio_delay_ms = False, 0
        self._round_trips: deque[float] = deque(maxlen=5)

    @property
    def lag_ms(self) -> float:
        trip = statistics.median(self._round_trips) if self._round_trips else MOST_LAG_MS
        return min(trip + self.audio_delay_ms, MOST_LAG_MS)

    async def frames(self) -> AsyncIterator[tuple[str | bytes, float]]:
        """Each with the time at which it arrived."""
        async for frame in self.socket:
            if not self._allowance.take():
                raise Refusal("too_fast", f"more than {MESSAGES_PER_SECOND} messages a second")
            yield frame, now_ms()

    def requests_in(self, message: Unchecked) -> Sequence[Unchecked]:
        """What one of its messages asks of the service."""
        return [message]

    def send(self, message: ServerMessage) -> None:
        self.post(message)

    def post(self, message: Mapping[str, object]) -> None:
        """Never waits, so a client that does not read holds up nobody. It is dropped instead."""
        if self.socket.state is not State.OPEN:
            return
        if self.socket.transport.get_write_buffer_size() > _MOST_UNREAD_BYTES:
            self.socket.transport.abort()
        else:
            broadcast([self.socket], encode(message))

    def hear_of_rematch(self, asker: str) -> None:
        """The protocol tells only those who have asked for it themselves."""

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
