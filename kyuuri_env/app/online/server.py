"""Signs players in, and refuses what is malformed or too much."""

import asyncio
import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import filelock
from websockets.exceptions import ConnectionClosed

from kyuuri_env.app.online import protocol
from kyuuri_env.app.online.config import ServerConfig
from kyuuri_env.app.online.database import ServerDatabase
from kyuuri_env.app.online.offers import Offers
from kyuuri_env.app.online.peer import Peer
from kyuuri_env.app.online.protocol import Refusal
from kyuuri_env.app.online.rates import BucketsByAddress
from kyuuri_env.app.online.service import Service, log_failure
from kyuuri_env.core.errors import BadFile, IllegalAction, InputError, flag, short_repr, whole
from kyuuri_env.core.files import output_folder

HELLO_SECONDS = 10
TRIES_RETURN_SECONDS = 180
_POLICY_VIOLATION = 1008


class ConnectionHandler:
    def __init__(self, service: Service, config: ServerConfig) -> None:
        self._service, self._config = service, config
        self._connections = 0
        self._tries = BucketsByAddress(config.tries, config.tries / TRIES_RETURN_SECONDS)

    async def admit(self, peer: Peer) -> None:
        pinging = asyncio.create_task(peer.measure_round_trips())
        self._connections += 1
        code = ""
        try:
            await self._greet(peer)
            await self._listen(peer)
        except ConnectionClosed:
            pass
        except Exception as error:
            code = refuse(peer, error)
        finally:
            self._connections -= 1
            pinging.cancel()
            self._service.depart(peer)
        if code:
            await peer.socket.close(_POLICY_VIOLATION, code)

    async def _greet(self, peer: Peer) -> None:
        is_full = self._connections > self._config.max_connections
        try:
            hello = protocol.decode(await asyncio.wait_for(peer.socket.recv(), HELLO_SECONDS))
        except TimeoutError:
            raise Refusal("malformed", f"no hello came within {HELLO_SECONDS} seconds") from None
        if hello["type"] != "hello":
            raise Refusal("malformed", "the first message must be hello")
        if type(hello.get("protocol")) is not int or hello["protocol"] != protocol.VERSION:
            speaks = f"protocol {protocol.VERSION}, not {short_repr(hello.get('protocol'))}"
            raise Refusal("version", f"this server speaks {speaks}; upgrade the older side")
        key, token = protocol.name_key(hello.get("name")), hello.get("token")
        if not isinstance(token, str) or not re.fullmatch(r"[\w-]{32,128}", token, re.ASCII):
            raise Refusal("malformed", "a token is 32 to 128 random letters, digits, - or _")
        program = flag("program", hello.get("program", False))
        peer.audio_delay_ms = whole("audio_delay_ms", hello.get("audio_delay_ms", 0), 0, 10_000)
        service = self._service
        if is_full and not service.keeps_a_place_for(key):
            raise Refusal("full", "the server is full; try again later")
        if not await service.on_disk(service.database.knows, key, token):
            self._spend_try(peer)
            await service.on_disk(
                service.database.register, key, protocol.display_name(hello["name"]), token
            )
        if program:
            await service.on_disk(service.database.mark_program, key)
        peer.key = key
        await service.arrive(peer)

    async def _listen(self, peer: Peer) -> None:
        async for frame, arrived in peer.frames():
            try:
                for request in peer.requests_in(protocol.decode(frame)):
                    if request["type"] == "private":
                        self._spend_try(peer)
                    await self._service.handle(peer, request, arrived)
            except InputError as error:
                refuse(peer, error)

    def _spend_try(self, peer: Peer) -> None:
        """Every password and every unknown token costs one, since any of them may be a guess."""
        if not self._tries.take(peer.address):
            raise Refusal("too_many_tries", "too many passwords or names were tried; wait a minute")


def refuse(peer: Peer, error: Exception) -> str:
    """Returns the code. A fault of the server's own is logged, and not described to the client."""
    if isinstance(error, BadFile) or not isinstance(error, InputError):
        log_failure(f"a request of {peer.name!r}", error)
        error = Refusal("server", "the server could not do that; its log says why")
    code = getattr(error, "code", "illegal" if isinstance(error, IllegalAction) else "malformed")
    peer.refuse(code, str(error), error.reason if isinstance(error, Refusal) else None)
    return code


@contextlib.contextmanager
def opened_service(database: Path, config: ServerConfig, offers: Offers) -> Iterator[Service]:
    output_folder(database.parent)
    try:
        lock = filelock.FileLock(f"{database}.lock").acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"another server is using {database}") from None
    with lock, contextlib.closing(Service(ServerDatabase(database, config), config, offers)) as it:
        yield it
