"""`kyuuri serve`."""

from pathlib import Path
from typing import Any

import click

from kyuuri_scripts.arguments import REAL, WHOLE, UserPath, WholeRange, parse_options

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
@click.option("--max-connections", type=WHOLE, help="At once. [1000]")
@click.option(
    "--tries", type=WHOLE, help="Passwords and new names from one address in 3 minutes. [60]"
)
@click.option("--behind-proxy", is_flag=True, help="Take addresses from X-Forwarded-For.")
def serve(
    host: str,
    port: int | None,
    db: Path | None,
    cert: Path | None,
    key: Path | None,
    no_tls: bool,
    pairs: tuple[str, ...],
    **settings: Any,
) -> None:
    """Host private and ranked matches."""
    import asyncio
    import contextlib
    import gc
    import logging
    import signal

    import kyuuri_agents
    from kyuuri_env.app.online import protocol, server
    from kyuuri_env.app.online.config import ServerConfig
    from kyuuri_env.app.online.service import Policies
    from kyuuri_env.app.profile.store import home

    if key and not cert:
        raise click.UsageError("--key needs --cert")
    if cert and no_tls:
        raise click.UsageError("give --cert or --no-tls, not both")
    given = {name: value for name, value in settings.items() if value is not None}
    config = ServerConfig(ranked=parse_options(pairs), **given)
    tls = server.tls_context(cert, key) if cert else None
    database, port = db or home() / "server.sqlite3", protocol.PORT if port is None else port
    server.allow_open_files(config.max_connections)

    def offered(game_id: str) -> list[str]:
        """Not `search`, whose thinking would delay every other match."""
        return [name for name in kyuuri_agents.names(game_id) if name != "search"]

    policies = Policies(offered, kyuuri_agents.load)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("kyuuri_env").setLevel(logging.INFO)
    # Every port scan and dropped line would otherwise print a traceback.
    logging.getLogger("websockets").setLevel(logging.CRITICAL)

    async def run() -> None:
        stop = asyncio.Event()
        with contextlib.suppress(NotImplementedError):
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with server.serving(
            host, port, database, config, policies, tls, no_tls=no_tls
        ) as url:
            click.echo(f"Serving {url} from {database}")
            gc.freeze()  # Or a full collection would walk all of Numba, and delay every match.
            await stop.wait()

    asyncio.run(run())
