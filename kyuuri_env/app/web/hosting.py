"""Puts the page on a port: beside the protocol for a server, or alone for one person."""

import contextlib
import functools
import ssl
from collections.abc import AsyncIterator
from pathlib import Path

from websockets.asyncio.server import ServerConnection

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.local.policies import Loader
from kyuuri_env.app.online.config import ServerConfig
from kyuuri_env.app.online.listener import address_of, is_loopback, listening
from kyuuri_env.app.online.offers import Offers
from kyuuri_env.app.online.peer import Peer
from kyuuri_env.app.online.server import ConnectionHandler, opened_service
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.web.lobby import is_for_the_page
from kyuuri_env.app.web.origins import Origins
from kyuuri_env.app.web.own_table import OwnTable
from kyuuri_env.app.web.reviews import Reviews
from kyuuri_env.app.web.site import Site, is_a_page, words_for
from kyuuri_env.app.web.visitor import Visitor, lobby_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.core.types import OptionValues
from kyuuri_env.match.factory import offered_games

_LOOPBACK = "127.0.0.1"


def first_game(offers: Offers | None = None) -> Game:
    """The page opens on one in which the host offers a policy."""
    games = list(filter(is_for_the_page, offered_games()))
    return next((each for each in games if offers and offers.own(each)), games[0])


@contextlib.asynccontextmanager
async def serving(
    host: str,
    port: int,
    database: Path,
    config: ServerConfig,
    offers: Offers,
    tls: ssl.SSLContext | None = None,
    *,
    no_tls: bool = False,
    public_url: str | None = None,
) -> AsyncIterator[str]:
    """Yields the protocol's URL. Port 0 takes any free one.

    A host beyond loopback needs either `tls` or `no_tls`.
    """
    origins = Origins(
        host=host,
        is_loopback=await is_loopback(host, port),
        has_tls=bool(tls),
        behind_proxy=config.behind_proxy,
        public_url=public_url,
    )
    if not (origins.is_loopback or tls or no_tls):
        raise InputError(
            f"other machines can reach the host {short_repr(host)}, and plain ws:// would show"
            " tokens and passwords to the network; give --cert to serve wss://, or --no-tls if"
            " you trust the network"
        )
    site = Site(origins, functools.partial(lobby_of, offers), first_game(offers))

    async def admit(socket: ServerConnection) -> None:
        address, request = address_of(socket, config.behind_proxy), socket.request
        if request and is_a_page(request):
            asked = words_for(request), site.game_for(request)
            visitor = Visitor(socket, address, *asked, service, reviews)
            with contextlib.closing(visitor.screens):
                await handler.admit(visitor)
        else:
            await handler.admit(Peer(socket, address))

    with (
        opened_service(database, config, offers) as service,
        contextlib.closing(Reviews(offers.load)) as reviews,
    ):
        handler = ConnectionHandler(service, config)
        async with listening(host, port, admit, site.answer, config.max_connections, tls) as at:
            yield f"{'wss' if tls else 'ws'}://{at}"


@contextlib.asynccontextmanager
async def playing(
    port: int,
    load: Loader,
    profile: Profile,
    game: Game,
    options: OptionValues,
    first: Setup | None,
    public_url: str | None = None,
) -> AsyncIterator[str]:
    """Yields the page's URL. It opens only on this machine, or through a forwarded port."""

    async def admit(socket: ServerConnection) -> None:
        if (request := socket.request) and is_a_page(request):
            await table.admit(socket, words_for(request), site.game_for(request))

    with contextlib.closing(OwnTable(load, profile, game, options, first)) as table:
        origins = Origins(host=_LOOPBACK, is_loopback=True, public_url=public_url)
        site = Site(origins, table.lobby, game)
        async with listening(_LOOPBACK, port, admit, site.answer, 1) as at:
            table.begin()
            yield f"http://{at}/"
