"""The port: where it listens, under which certificate, and who is at the other end."""

import asyncio
import contextlib
import errno
import ipaddress
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from pathlib import Path
from socket import AI_PASSIVE, SOCK_STREAM

from websockets.asyncio.server import ServerConnection, serve
from websockets.extensions.permessage_deflate import ServerPerMessageDeflateFactory
from websockets.http11 import Request, Response

from kyuuri_env.app.online.protocol import MAX_MESSAGE_BYTES
from kyuuri_env.core.errors import InputError

# For browsers that are fetching the page, and for players who are coming back to a full house.
SPARE_SOCKETS = 200
# Screens are much alike, so a little effort shrinks them a lot. Our own client does without.
_QUICK_COMPRESSION = ServerPerMessageDeflateFactory(
    server_max_window_bits=14, compress_settings={"level": 1, "memLevel": 5}
)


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
        is_taken = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "another program has it; give another --port" if is_taken else error
        raise InputError(f"cannot listen on {host} port {port}: {cause}") from error


async def is_loopback(host: str, port: int) -> bool:
    """By the addresses that the host resolves to, since each has many spellings and names."""
    resolve = asyncio.get_running_loop().getaddrinfo
    with _listening_on(host, port):
        found = await resolve(host or None, port, type=SOCK_STREAM, flags=AI_PASSIVE)
    return all(ipaddress.ip_address(address[0]).is_loopback for *_, address in found)


def address_of(socket: ServerConnection, behind_proxy: bool) -> str:
    address = str((socket.remote_address or ["unknown"])[0])
    if behind_proxy and socket.request:
        forwarded = ",".join(socket.request.headers.get_all("X-Forwarded-For"))
        address = forwarded.rpartition(",")[2].strip() or address
    with contextlib.suppress(ValueError):  # One household has a whole /64.
        parsed = ipaddress.IPv6Address(address)
        return str(parsed.ipv4_mapped or ipaddress.IPv6Network((parsed, 64), strict=False))
    return address


def _at_most(sockets: int) -> type[ServerConnection]:
    """Connections that count from their first byte, whether or not they ever ask for anything."""
    open_now: set[ServerConnection] = set()

    class Counted(ServerConnection):
        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            super().connection_made(transport)
            open_now.add(self)
            if len(open_now) > sockets:
                self.transport.abort()

        def connection_lost(self, exc: Exception | None) -> None:
            open_now.discard(self)
            super().connection_lost(exc)

    return Counted


@contextlib.asynccontextmanager
async def listening(
    host: str,
    port: int,
    admit: Callable[[ServerConnection], Awaitable[None]],
    answer: Callable[[ServerConnection, Request], Response | None],
    connections: int,
    tls: ssl.SSLContext | None = None,
) -> AsyncIterator[str]:
    """Yields `HOST:PORT`. Each request that `answer` leaves alone becomes a WebSocket."""
    listener = serve(
        admit,
        host,
        port,
        ssl=tls,
        process_request=answer,
        create_connection=_at_most(connections + SPARE_SOCKETS),
        server_header=None,
        extensions=[_QUICK_COMPRESSION],
        max_size=MAX_MESSAGE_BYTES,
        ping_interval=5,
        ping_timeout=10,
        close_timeout=2,
        backlog=1024,
    )
    async with contextlib.AsyncExitStack() as stack:
        with _listening_on(host, port):
            server = await stack.enter_async_context(listener)
        bound = next(iter(server.sockets)).getsockname()[1]
        yield f"{f'[{host}]' if ':' in host else host}:{bound}"
