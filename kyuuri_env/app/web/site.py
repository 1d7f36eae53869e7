"""Answers a browser's requests: the page, its assets, and whether it may open its connection.

Every link is relative and every route is read from the end of the path, so that a proxy may put
all this under any path.
"""

import email.utils
import functools
import gzip
import logging
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from urllib.parse import parse_qs

from markupsafe import Markup
from websockets.asyncio.server import ServerConnection
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from kyuuri_env.app.online.listener import address_of
from kyuuri_env.app.online.rates import MESSAGE_BURST, MESSAGES_PER_SECOND, BucketsByAddress
from kyuuri_env.app.web.lobby import Lobby, is_for_the_page
from kyuuri_env.app.web.markup import pictures_in, render
from kyuuri_env.app.web.origins import Origins
from kyuuri_env.core.contract.game import Game
from kyuuri_env.match.factory import offered_games
from kyuuri_env.render.kit import decor, theme
from kyuuri_env.render.kit.svg import hex_of, shapes_of
from kyuuri_env.render.words import LANGUAGES, Words

_SOCKET = "kyuuri-page"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self';"
    " img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none';"
    " frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
    "Vary": "Accept-Encoding, Accept-Language",
    "Connection": "close",
}
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_CURE = "A host who serves it through a proxy or a tunnel needs --behind-proxy or --public-url."
_words = functools.cache(Words)  # One for each language, by which parts of screens are remembered.
_log = logging.getLogger(__name__)


@functools.cache
def _assets() -> dict[str, str]:
    """By name. A request only ever picks one of these, and opens no file."""
    folder = Path(__file__).with_name("assets")
    files = {
        path.name: path.read_text("utf-8") for path in folder.iterdir() if path.suffix in _TYPES
    }
    colours = (
        f"--{name.lower().replace('_', '-')}:{hex_of(value)};"
        for name, value in vars(theme).items()
        if name.isupper() and isinstance(value, tuple)
    )
    width, height = decor.CUCUMBER.units
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
    return files | {
        "theme.css": f":root{{{''.join(colours)}}}",
        "icon.svg": f"{svg}{shapes_of(decor.CUCUMBER)}</svg>",
    }


def _query(request: Request, key: str) -> str:
    return parse_qs(request.path.partition("?")[2]).get(key, [""])[0]


def words_for(request: Request) -> Words:
    """In the language that the address names, or else in the browser's."""
    accepted = ",".join(request.headers.get_all("Accept-Language")).lower().split(",")
    wanted = [_query(request, "lang"), *(each.strip()[:2] for each in accepted)]
    return _words(next((each for each in wanted if each in LANGUAGES), LANGUAGES[0]))


def is_a_page(request: Request) -> bool:
    """Of a WebSocket. Any other speaks the protocol."""
    return request.path.partition("?")[0].endswith(f"/{_SOCKET}")


def _response(
    request: Request, status: HTTPStatus, text: str, kind: str = "text/plain"
) -> Response:
    body, headers = text.encode(errors="replace"), Headers(_HEADERS)
    if "gzip" in ",".join(request.headers.get_all("Accept-Encoding")):
        body, headers["Content-Encoding"] = gzip.compress(body, 4), "gzip"
    headers["Date"] = email.utils.formatdate(usegmt=True)
    headers["Content-Type"], headers["Content-Length"] = f"{kind}; charset=utf-8", f"{len(body)}"
    return Response(status.value, status.phrase, headers, b"" if request.method == "HEAD" else body)


class Site:
    def __init__(self, origins: Origins, lobby: Callable[[Game], Lobby], first: Game) -> None:
        """`first` is the game of a visitor who names none."""
        self._origins, self._lobby, self._first = origins, lobby, first
        self._requests = BucketsByAddress(MESSAGE_BURST, MESSAGES_PER_SECOND)
        self._has_refused = False

    def game_for(self, request: Request) -> Game:
        return {each.name: each for each in offered_games()}.get(
            _query(request, "game"), self._first
        )

    def answer(self, socket: ServerConnection, request: Request) -> Response | None:
        """None lets it become a WebSocket."""
        headers = request.headers
        is_socket = "websocket" in ",".join(headers.get_all("Upgrade")).lower()
        if is_socket and "Origin" not in headers and not is_a_page(request):
            return None  # No browser leaves that out.
        if not self._requests.take(address_of(socket, self._origins.behind_proxy)):
            return _response(request, HTTPStatus.TOO_MANY_REQUESTS, "Too many requests.\n")
        # Behind a proxy that is set up wrongly, the script must still load, to tell of the fault.
        is_asset = not is_socket and "/assets/" in request.path.partition("?")[0]
        if fault := self._origins.fault_in(headers, any_origin=is_asset):
            if not self._has_refused:  # A stranger could fill the log.
                self._has_refused = True
                _log.warning("A browser was refused: %s. %s", fault, _CURE)
            return _response(request, HTTPStatus.FORBIDDEN, f"Refused: {fault}.\n{_CURE}\n")
        return None if is_socket else self._get(request)

    def _get(self, request: Request) -> Response:
        folder, _, name = request.path.partition("?")[0].rpartition("/")
        if request.method not in ("GET", "HEAD"):
            refused = _response(request, HTTPStatus.METHOD_NOT_ALLOWED, "Only GET and HEAD.\n")
            refused.headers["Allow"] = "GET, HEAD"
            return refused
        if not name:
            return _response(request, HTTPStatus.OK, self._page(request), "text/html")
        if folder.endswith("/assets") and name in _assets():
            return _response(request, HTTPStatus.OK, _assets()[name], _TYPES[Path(name).suffix])
        return _response(
            request, HTTPStatus.NOT_FOUND, "Not found. The page's address ends in /.\n"
        )

    def _page(self, request: Request) -> str:
        say, lobby = words_for(request), self._lobby(self.game_for(request))
        screen = lobby.html(say)
        return render(
            "page.html",
            say,
            lobby=lobby,
            screen=Markup(screen),
            pictures=Markup("".join(pictures_in(screen).values())),
            games=list(filter(is_for_the_page, offered_games())),
        )
