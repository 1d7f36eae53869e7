"""The window's channels to the local service and to a server. A match is the same on both."""

import asyncio
import contextlib
import ctypes
import itertools
import multiprocessing
import threading
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import cast

from kyuuri_env.app.local import precompiling, service
from kyuuri_env.app.local.messages import Answer, Failure, Offline, Request
from kyuuri_env.app.local.policies import Loader
from kyuuri_env.app.online.client import Client, Login
from kyuuri_env.app.online.messages import ClientMessage
from kyuuri_env.app.online.protocol import now_ms
from kyuuri_env.app.problems import Problem, problem_of
from kyuuri_env.match.base import NEVER

_MOST_AT_ONCE = 16  # A whole match between policies arrives at once, and must not cost a frame.
_STALLED_MS = 1500
_DIED = Problem("problem.died", "the process of the policies has died")


class Channel:
    """Neither sending nor receiving ever waits."""

    is_local = True

    def __init__(self, send: Callable[[Request], None]) -> None:
        self.send = send
        # Each message with the time at which it arrived.
        self.inbox: deque[tuple[Answer, float]] = deque()

    def close(self) -> None:
        self.send({"type": "close"})

    def go_offline(self, problem: Problem, now: float) -> None:
        self.inbox.append((Offline(type="offline", problem=problem), now))


class LocalProcess:
    """Starts the local service, and sorts its answers by ticket."""

    def __init__(self, load: Loader) -> None:
        self._load, self._tickets = load, itertools.count(1)
        self._channels = weakref.WeakValueDictionary[int, Channel]()
        self._context = multiprocessing.get_context("spawn")
        self._processes: list[BaseProcess] = []
        # When the service began what it is doing now.
        self._busy_since = self._context.RawValue(ctypes.c_double, NEVER)
        self._connection: Connection | None = None

    def start(self) -> None:
        if self._connection is None:
            self._connection, theirs = self._context.Pipe()
            self._busy_since.value = NEVER
            self._spawn(service.run, theirs, self._load, self._busy_since)
            theirs.close()

    def precompile(self, games: Sequence[str]) -> None:
        self._spawn(precompiling.precompile, self._load, games)

    def _spawn(self, work: Callable[..., None], *arguments: object) -> None:
        self._processes.append(self._context.Process(target=work, args=arguments))
        self._processes[-1].start()

    def is_stalled(self, now: float) -> bool:
        """Whether one piece of work, such as compiling a policy, has kept it for a while."""
        return bool(now > self._busy_since.value + _STALLED_MS)

    def ask(self, request: Request) -> Channel:
        self.start()
        ticket = next(self._tickets)

        def send(message: Request) -> None:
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
                channel.inbox.append((Failure(type="failure", problem=_DIED), now))

    def close(self) -> None:
        if self._processes and self._connection:
            self._connection.close()
        for process in self._processes:
            process.kill()
            process.join()
        self._processes, self._connection = [], None


class RemoteChannel(Channel):
    """A client on a thread of its own. When it gives up, its last message is an `offline`."""

    is_local = False

    def __init__(self, login: Callable[[], Login]) -> None:
        super().__init__(self._post)
        self._loop = asyncio.new_event_loop()
        self._outbox: asyncio.Queue[Request | None] = asyncio.Queue()
        threading.Thread(target=self._run, args=(login,), daemon=True).start()

    def close(self) -> None:
        """After all that was sent has gone out."""
        self._post(None)

    def _post(self, message: Request | None) -> None:
        with contextlib.suppress(RuntimeError):  # The thread has ended.
            self._loop.call_soon_threadsafe(self._outbox.put_nowait, message)

    def _run(self, login: Callable[[], Login]) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            try:
                runner.run(self._talk(login()))
            except Exception as error:  # Whatever it was, the screen must stop waiting.
                self.go_offline(problem_of(error), now_ms())

    async def _talk(self, login: Login) -> None:
        client = Client(login)

        async def receive() -> None:
            async for message in client.messages():
                self.inbox.append((message, now_ms()))

        async def transmit() -> None:
            while message := await self._outbox.get():
                await client.send(cast(ClientMessage, message))  # The rest are for local channels.

        tasks = [asyncio.create_task(each()) for each in (receive, transmit)]
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
