"""A connection to a server that signs in, and comes back by itself when it drops in a match."""

import asyncio
import contextlib
import ipaddress
import os
import ssl
from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import (
    ConnectionClosed,
    InvalidMessage,
    InvalidProxy,
    InvalidURI,
    WebSocketException,
)
from websockets.proxy import get_proxy, parse_proxy
from websockets.uri import parse_uri

from kyuuri_env.app.online import protocol
from kyuuri_env.app.online.messages import ClientMessage, Hello, Reconnecting, ServerMessage
from kyuuri_env.app.online.protocol import Refusal, name_key
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.match.replay import MAX_BYTES

_OPEN_SECONDS, _RETRY_SECONDS, _KEEP_TRYING_SECONDS = 8, 1, 60
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# After these the server closes the connection, and trying again would not help.
_FINAL_CODES = ("replaced", "too_fast")
_WITHOUT_PROXY = "to go without it, name the server's host in no_proxy"
_IF_MOVED = "; if it is yours and the server's URL has changed, join with --moved-from OLD_URL"


@dataclass(frozen=True)
class Login:
    url: str
    name: str
    token: str
    program: bool = False
    audio_delay_ms: int = 0


def server_key(url: str) -> str:
    """Under which a server's tokens are kept. Each server has its own, so none learns another's."""
    try:
        parsed = parse_uri(url)
    except ValueError as error:
        raise Refusal("url", f"{short_repr(url)} has no valid host and port: {error}") from error
    except InvalidURI as error:
        wanted = f"a ws:// or wss:// URL, such as ws://127.0.0.1:{protocol.PORT}"
        raise Refusal("url", f"{short_repr(url)} is not {wanted}") from error
    host = "localhost" if parsed.host in _LOOPBACK else parsed.host
    return f"{'wss' if parsed.secure else 'ws'}://{host}:{parsed.port}{parsed.path.rstrip('/')}"


def login_for(profile: Profile, url: str, name: str, program: bool, delay_ms: int = 0) -> Login:
    token = profile.token(server_key(url), protocol.name_key(name))
    return Login(url, protocol.display_name(name), token, program, delay_ms)


def _proxy_for(url: str) -> str | None:
    """The one that the environment or the system names, unless the server is on this machine."""
    parsed = parse_uri(url)
    if _is_this_machine(parsed.host) or (proxy := get_proxy(parsed)) is None:
        return None
    try:
        parse_proxy(proxy)
    except (InvalidProxy, ValueError) as error:
        # The message of InvalidProxy would show the proxy's password.
        cause = error.msg if isinstance(error, InvalidProxy) else "its host or port is not valid"
        fault = f"the proxy that is set is not a URL such as http://HOST:PORT ({cause})"
        raise Refusal("proxy", f"{fault}; {_WITHOUT_PROXY}") from None
    return proxy


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


class Client:
    def __init__(self, login: Login) -> None:
        self._login, self._proxy = login, _proxy_for(login.url)
        self._socket: ClientConnection | None = None
        # The id of the match in progress.
        self._match: str | None = None
        self._signed_in = False

    async def send(self, message: ClientMessage) -> None:
        """What is sent while the connection is down is lost. The next view asks again."""
        if self._socket:
            with contextlib.suppress(ConnectionClosed):
                await self._socket.send(protocol.encode(message))

    async def messages(self) -> AsyncGenerator[ServerMessage | Reconnecting]:
        """The server's, and `reconnecting` after a drop. Raises Refusal when it is over."""
        give_up_at = 0.0
        while True:
            try:
                async with (
                    self._connect() as socket,
                    contextlib.aclosing(self._read(socket)) as read,
                ):
                    async for message in read:
                        yield message
            except (OSError, WebSocketException, UnicodeError) as error:
                if self._signed_in:
                    give_up_at = protocol.now_ms() + 1000 * _KEEP_TRYING_SECONDS
                if self._match is None or protocol.now_ms() > give_up_at:
                    raise self._unreachable(error) from error
            finally:
                self._socket = None
            if self._signed_in:
                self._signed_in = False
                yield {"type": "reconnecting"}
            await asyncio.sleep(_RETRY_SECONDS)

    def _connect(self) -> connect:
        return connect(
            self._login.url,
            open_timeout=_OPEN_SECONDS,
            close_timeout=1,
            ping_interval=5,
            ping_timeout=10,
            max_size=2 * MAX_BYTES,
            compression=None,
            proxy=self._proxy,
        )

    async def _read(self, socket: ClientConnection) -> AsyncGenerator[ServerMessage]:
        self._socket, login = socket, self._login
        await self.send(
            Hello(
                type="hello",
                protocol=protocol.VERSION,
                name=login.name,
                token=login.token,
                program=login.program,
                audio_delay_ms=login.audio_delay_ms,
            )
        )
        while True:
            patience = None if self._signed_in else 4 * _OPEN_SECONDS
            frame = await asyncio.wait_for(socket.recv(), patience)
            # The server is taken to keep to the protocol. Only its replays are checked.
            message = cast(ServerMessage, protocol.decode(frame))
            self._note(message)
            yield message

    def _note(self, message: ServerMessage) -> None:
        if message["type"] == "error" and (not self._signed_in or message["code"] in _FINAL_CODES):
            advice = _IF_MOVED if message["code"] == "name_taken" else ""
            raise Refusal(message["code"], f"{message['message']}{advice}", message.get("reason"))
        if message["type"] == "welcome":
            self._signed_in = True
            if self._match is not None and not message["match"]:
                raise Refusal("gone", "the server has lost the match; nobody has paid for it")
            self._match = message["match"]
        elif message["type"] in ("preparing", "match"):
            self._match = message["id"]
        elif (message["type"] == "end" and message["replay"]["id"] == self._match) or (
            message["type"] == "error" and message["code"] == "failed"
        ):
            self._match = None

    def _unreachable(self, error: Exception) -> Refusal:
        url = self._login.url
        if isinstance(error, ssl.SSLCertVerificationError):
            advice = "to trust a private one, name its file in SSL_CERT_FILE"
            if (named := os.environ.get("SSL_CERT_FILE")) and not Path(named).is_file():
                advice = f"SSL_CERT_FILE names {named}, which is not a file"
            fault = f"{url} has no trusted certificate ({error.verify_message})"
            return Refusal("untrusted", f"{fault}; {advice}")
        if self._signed_in or self._match is not None:
            return Refusal("dropped", f"the connection to {url} was lost")
        cause = "nothing is listening there" if isinstance(error, ConnectionRefusedError) else error
        cause = str(cause) or "it does not answer"
        if isinstance(error, ssl.SSLError | ConnectionResetError | InvalidMessage):
            other = "ws" if parse_uri(url).secure else "wss"
            cause = f"the handshake failed; perhaps its URL begins with {other}://"
        elif self._proxy:
            proxy = parse_proxy(self._proxy)
            fault = f"cannot reach {url} through the proxy {proxy.host}:{proxy.port}"
            return Refusal("proxy", f"{fault}: {cause}; {_WITHOUT_PROXY}")
        return Refusal("unreachable", f"cannot reach {url}: {cause}")


async def move_account(profile: Profile, name: str, old_url: str, url: str, program: bool) -> None:
    """The profile changes only once the server at `url` has accepted the old token."""
    known = profile.servers_of(name_key(name))
    if server_key(old_url) not in known:
        others = f", but one for {', '.join(known)}" if known else ""
        raise InputError(f"this profile has no token of {name} for {old_url}{others}")
    login = replace(login_for(profile, old_url, name, program), url=url)
    async with contextlib.aclosing(Client(login).messages()) as messages:
        async for message in messages:
            if message["type"] == "welcome":
                profile.keep_token(server_key(url), name_key(name), login.token)
                return
