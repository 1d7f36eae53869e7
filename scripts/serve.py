"""`kyuuri serve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kyuuri_scripts.arguments import (
    REAL,
    WHOLE,
    UserPath,
    WholeRange,
    load_policy,
    parse_options,
    public_url,
)
from kyuuri_scripts.hosting import run_until_stopped

if TYPE_CHECKING:
    from kyuuri_env.app.online.offers import Offers

_FILE = UserPath(exists=True, dir_okay=False)


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    help="0.0.0.0 admits other machines, with --cert or --no-tls. [127.0.0.1]",
)
@click.option("--port", type=WholeRange(0, 65535), help="0 takes any free one. [8765]")
@click.option(
    "--db",
    type=UserPath(dir_okay=False),
    help="Accounts and finished matches. [server.sqlite3 in the data folder]",
)
@click.option(
    "--offer",
    "offered",
    multiple=True,
    metavar="NAME=POLICY",
    help="Let visitors play a policy of your own, under that name. May be repeated.",
)
@click.option("--cert", type=_FILE, help="A PEM certificate chain, to serve wss://.")
@click.option("--key", type=_FILE, help="Its private key, if that is a file of its own.")
@click.option(
    "--no-tls", is_flag=True, help="Serve plain ws:// beyond loopback, on a trusted network."
)
@click.option("--starting-points", type=WHOLE, help="Of a new account. [30]")
@click.option("--match-cost", type=WHOLE, help="Of each ranked match after the day's first. [10]")
@click.option("--win-points", type=WHOLE, help="For a ranked win. [15]")
@click.option("--time-zone", help="In which a day begins, such as Asia/Tokyo. [UTC]")
@click.option(
    "--ranked-option",
    "pairs",
    multiple=True,
    metavar="KEY=VALUE",
    help="Of ranked Karuta. [cards_per_side=8, memorize_seconds=30]",
)
@click.option("--cadence", help="The lower verse between poems: full, short or bare. [short]")
@click.option("--grace-seconds", type=REAL, help="For a dropped player to come back. [60]")
@click.option("--idle-seconds", type=REAL, help="For a player to decide. [180]")
@click.option(
    "--away-seconds", type=REAL, help="For a browser that plays only policies to come back. [1800]"
)
@click.option("--max-connections", type=WHOLE, help="At once. [1000]")
@click.option("--max-tables", type=WHOLE, help="Matches at once. [500]")
@click.option(
    "--tries", type=WHOLE, help="Passwords and new names from one address in 3 minutes. [60]"
)
@click.option("--behind-proxy", is_flag=True, help="Trust X-Forwarded-For and X-Forwarded-Host.")
@public_url
def serve(
    host: str,
    port: int | None,
    db: Path | None,
    cert: Path | None,
    key: Path | None,
    no_tls: bool,
    pairs: tuple[str, ...],
    offered: tuple[str, ...],
    public_url: str | None,
    **settings: Any,
) -> None:
    """Host matches for browsers, windows and programs."""
    from kyuuri_env.app.online import listener, protocol
    from kyuuri_env.app.online.config import ServerConfig
    from kyuuri_env.app.profile.store import home
    from kyuuri_env.app.web.hosting import serving
    from kyuuri_env.app.web.origins import checked_public_url

    if key and not cert:
        raise click.UsageError("--key needs --cert")
    if cert and no_tls:
        raise click.UsageError("give --cert or --no-tls, not both")
    given = {name: value for name, value in settings.items() if value is not None}
    config = ServerConfig(ranked=parse_options(pairs), **given)
    tls = listener.tls_context(cert, key) if cert else None
    public_url = checked_public_url(public_url)
    database, port = db or home() / "server.sqlite3", protocol.PORT if port is None else port
    listener.allow_open_files(config.max_connections)
    offers, lines = _offers(offered)

    def announce(url: str) -> None:
        click.echo(f"Serving {url} from {database}")
        click.echo("\n".join([*lines, *_where_to_play(url, public_url, config.behind_proxy)]))

    run_until_stopped(
        serving(host, port, database, config, offers, tls, no_tls=no_tls, public_url=public_url),
        announce,
    )


def _offers(pairs: tuple[str, ...]) -> tuple["Offers", list[str]]:
    """With a line for each."""
    import kyuuri_agents
    from kyuuri_env.app.online.offers import Offers

    def shipped(game_id: str) -> list[str]:
        """Not `search`, whose thinking would delay every other match."""
        return [name for name in kyuuri_agents.names(game_id) if name != "search"]

    offers, lines = Offers(shipped, load_policy), []
    for pair in pairs:
        name, _, policy = (each.strip() for each in pair.partition("="))
        if not policy:
            example = "such as mine=runs/first"
            raise click.BadParameter(
                f"{pair!r} is not NAME=POLICY, {example}", param_hint="--offer"
            )
        games = ", ".join(game.id for game in offers.add(name, policy))
        lines.append(f"Offering {policy} as {name} in {games}")
    return offers, lines


def _where_to_play(url: str, public_url: str | None, behind_proxy: bool) -> list[str]:
    import socket
    from urllib.parse import urlsplit

    import psutil

    page = urlsplit(f"http{url.removeprefix('ws')}/")
    if public_url:
        return [f"Play at {public_url}"]
    if page.hostname in ("0.0.0.0", None):
        # A phone seldom knows this machine's name, and a certificate is for nothing else.
        found = (each for card in psutil.net_if_addrs().values() for each in card)
        hosts = [each.address for each in found if each.family == socket.AF_INET]
        hosts = [each for each in hosts if not each.startswith("127.")] or hosts
        names = [socket.gethostname()] if page.scheme == "https" else hosts
        return [f"Play at {page.scheme}://{name}:{page.port}/" for name in names]
    lines = [f"Play at {page.geturl()}"]
    if page.hostname in ("127.0.0.1", "localhost", "::1") and not behind_proxy:
        lines.append("Only this machine can open that. For others, see --host and --behind-proxy.")
    return lines
