"""The window's lines to the local service and to a server. Both carry the same messages."""

import asyncio
import contextlib
import itertools
import multiprocessing
import threading
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any

from kyuuri_env.app.online.client import Client, Login
from kyuuri_env.app.online.protocol import error_message, now_ms
from kyuuri_env.app.window import local_service
from kyuuri_env.match.base import Message

_MOST_AT_ONCE = 16  # A whole match between policies arrives at once, and must not cost a frame.


class Channel:
    """Neither sending nor receiving ever waits."""

    is_local = True

    def __init__(self, send: Callable[[Message], None]) -> None:
        self.send = send
        # Each message with the time at which it arrived.
        self.inbox: deque[tuple[Message, float]] = deque()

    def close(self) -> None:
        self.send({"type": "close"})

    def go_offline(self, code: str, text: str, now: float) -> None:
        self.inbox.append((error_message(code, text) | {"type": "offline"}, now))


class LocalProcess:
    """Starts the local service, and sorts its answers by ticket."""

    def __init__(self, load: local_service.Loader) -> None:
        self._load, self._tickets = load, itertools.count(1)
        self._channels = weakref.WeakValueDictionary[int, Channel]()
        self._process: Any = None
        self._connection: Any = None

    def start(self) -> None:
        if self._connection is None:
            context = multiprocessing.get_context("spawn")
            self._connection, theirs = context.Pipe()
            self._process = context.Process(target=local_service.run, args=(theirs, self._load))
            self._process.start()
            theirs.close()

    def ask(self, request: Message) -> Channel:
        self.start()
        ticket = next(self._tickets)

        def send(message: Message) -> None:
            with contextlib.suppress(OSError):  # `poll` reports that it has died.
                if self._connection:
                    self._connection.send((ticket, message))

        self._channels[ticket] = channel = Channel(send)
        send(request)
        return channel

    def poll(self, now: float, *, everything: bool = False) -> None:
        try:
            for _ in itertools.count() if everything else range(_MOST_AT_ONCE):
                if self._connection is None or not self._connection.poll():
                    break
                ticket, message = self._connection.recv()
                if channel := self._channels.get(ticket):
                    channel.inbox.append((message, now))
        except (EOFError, OSError):
            self.close()
            for channel in list(self._channels.values()):
                channel.inbox.append(
                    (error_message("failed", "the process of the policies has died"), now)
                )

    def close(self) -> None:
        if self._process:
            self._connection.close()
            self._process.kill()
            self._process.join()
        self._process = self._connection = None


class RemoteChannel(Channel):
    """A client on a thread of its own. When it gives up, its last message is an `offline`."""

    is_local = False

    def __init__(self, login: Callable[[], Login]) -> None:
        super().__init__(lambda message: self._call(self._outbox.put_nowait, message))
        self._loop = asyncio.new_event_loop()
        self._outbox: asyncio.Queue[Message | None] = asyncio.Queue()
        threading.Thread(target=self._run, args=(login,), daemon=True).start()

    def close(self) -> None:
        """After all that was sent has gone out."""
        self._call(self._outbox.put_nowait, None)

    def _call(self, function: Callable[[Any], None], argument: Any) -> None:
        with contextlib.suppress(RuntimeError):  # The thread has ended.
            self._loop.call_soon_threadsafe(function, argument)

    def _run(self, login: Callable[[], Login]) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            try:
                runner.run(self._talk(login()))
            except Exception as error:  # Whatever it was, the screen must stop waiting.
                self.go_offline(getattr(error, "code", "malformed"), str(error), now_ms())

    async def _talk(self, login: Login) -> None:
        client = Client(login)

        async def receive() -> None:
            async for message in client.messages():
                self.inbox.append((message, now_ms()))

        async def transmit() -> None:
            while message := await self._outbox.get():
                await client.send(message)

        tasks = [asyncio.create_task(each()) for each in (receive, transmit)]
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
