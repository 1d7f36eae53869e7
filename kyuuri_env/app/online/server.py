"""Listens for connections, signs players in, and refuses what is malformed or too much."""

import asyncio
import contextlib
import ipaddress
import re
import ssl
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from socket import AI_PASSIVE, SOCK_STREAM

import filelock
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

from kyuuri_env.app.online import protocol
from kyuuri_env.app.online.config import ServerConfig
from kyuuri_env.app.online.database import ServerDatabase
from kyuuri_env.app.online.peer import MESSAGES_PER_SECOND, Peer, TokenBucket
from kyuuri_env.app.online.protocol import Refusal
from kyuuri_env.app.online.service import Policies, Service, log_failure
from kyuuri_env.core.errors import BadFile, IllegalAction, InputError, flag, short_repr, whole
from kyuuri_env.core.files import output_folder
from kyuuri_env.match.types import Unchecked

HELLO_SECONDS = 10
TRIES_RETURN_SECONDS = 180
_POLICY_VIOLATION = 1008
_MOST_ADDRESSES = 10_000


class ConnectionHandler:
    def __init__(self, service: Service, config: ServerConfig) -> None:
        self._service, self._config = service, config
        self._connections = 0
        self._tries: dict[str, TokenBucket] = {}

    async def admit(self, socket: ServerConnection) -> None:
        peer = Peer(socket, self._address(socket))
        pinging = asyncio.create_task(peer.measure_round_trips())
        self._connections += 1
        code = ""
        try:
            await self._greet(peer)
            await self._listen(peer)
        except ConnectionClosed:
            pass
        except Exception as error:
            code = _refuse(peer, error)
        finally:
            self._connections -= 1
            pinging.cancel()
            self._service.depart(peer)
        if code:
            await socket.close(_POLICY_VIOLATION, code)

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
        async for frame in peer.socket:
            arrived = protocol.now_ms()
            if not peer.allowance.take():
                raise Refusal("too_fast", f"more than {MESSAGES_PER_SECOND} messages a second")
            try:
                await self._handle(peer, protocol.decode(frame), arrived)
            except InputError as error:
                _refuse(peer, error)

    async def _handle(self, peer: Peer, message: Unchecked, arrived: float) -> None:
        if message["type"] == "private":
            self._spend_try(peer)
        await self._service.handle(peer, message, arrived)

    def _spend_try(self, peer: Peer) -> None:
        """Every password and every unknown token costs one, since any of them may be a guess."""
        if len(self._tries) > _MOST_ADDRESSES:
            self._tries = {
                address: left for address, left in self._tries.items() if not left.is_full
            }
        most = self._config.tries
        left = self._tries.setdefault(peer.address, TokenBucket(most, most / TRIES_RETURN_SECONDS))
        if not left.take():
            raise Refusal("too_many_tries", "too many passwords or names were tried; wait a minute")

    def _address(self, socket: ServerConnection) -> str:
        address = str((socket.remote_address or ["unknown"])[0])
        if self._config.behind_proxy and socket.request:
            forwarded = ",".join(socket.request.headers.get_all("X-Forwarded-For"))
            address = forwarded.rpartition(",")[2].strip() or address
        with contextlib.suppress(ValueError):  # One household has a whole /64.
            parsed = ipaddress.IPv6Address(address)
            return str(parsed.ipv4_mapped or ipaddress.IPv6Network((parsed, 64), strict=False))
        return address


def _refuse(peer: Peer, error: Exception) -> str:
    """Returns the code. A fault of the server's own is logged, and not described to the client."""
    if isinstance(error, BadFile) or not isinstance(error, InputError):
        log_failure(f"a request of {peer.name!r}", error)
        error = Refusal("server", "the server could not do that; its log says why")
    code = getattr(error, "code", "illegal" if isinstance(error, IllegalAction) else "malformed")
    peer.refuse(code, str(error), error.reason if isinstance(error, Refusal) else None)
    return code


def allow_open_files(connections: int) -> None:
    """The usual limit is below a full house, and the database needs files too."""
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = max(4 * connections + 256, soft)
        most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def tls_context(certificate: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key)
    except OSError as error:
        fault = (
            f"{certificate} and {key} are not a PEM certificate and its key"
            if key
            else f"{certificate} is not a PEM certificate with a key; give a separate key as --key"
        )
        raise InputError(f"{fault} ({error})") from error
    return context


@contextlib.contextmanager
def _listening_on(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host} port {port}: {error}") from error


async def _check_loopback(host: str, port: int) -> None:
    """By the addresses that the host resolves to, since each has many spellings and names."""
    resolve = asyncio.get_running_loop().getaddrinfo
    with _listening_on(host, port):
        found = await resolve(host or None, port, type=SOCK_STREAM, flags=AI_PASSIVE)
    if not all(ipaddress.ip_address(address[0]).is_loopback for *_, address in found):
        raise InputError(
            f"other machines can reach the host {short_repr(host)}, and plain ws:// would show"
            " tokens and passwords to the network; give --cert to serve wss://, or --no-tls if"
            " you trust the network"
        )


@contextlib.asynccontextmanager
async def serving(
    host: str,
    port: int,
    database: Path,
    config: ServerConfig,
    policies: Policies,
    tls: ssl.SSLContext | None = None,
    *,
    no_tls: bool = False,
) -> AsyncIterator[str]:
    """Yields the server's URL. Port 0 takes any free one.

    A host beyond loopback needs either `tls` or `no_tls`.
    """
    if tls is None and not no_tls:
        await _check_loopback(host, port)
    async with contextlib.AsyncExitStack() as stack:
        output_folder(database.parent)
        try:
            stack.enter_context(filelock.FileLock(f"{database}.lock", timeout=0))
        except filelock.Timeout:
            raise InputError(f"another server is using {database}") from None
        service = Service(ServerDatabase(database, config), config, policies)
        listener = serve(
            ConnectionHandler(service, config).admit,
            host,
            port,
            ssl=tls,
            origins=[None],  # No web page that a host happens to visit may reach the server.
            compression=None,
            max_size=protocol.MAX_MESSAGE_BYTES,
            ping_interval=5,
            ping_timeout=10,
            close_timeout=2,
            backlog=1024,
        )
        try:
            with _listening_on(host, port):
                server = await stack.enter_async_context(listener)
            bound = next(iter(server.sockets)).getsockname()[1]
            yield f"{'wss' if tls else 'ws'}://{f'[{host}]' if ':' in host else host}:{bound}"
        finally:
            service.close()
