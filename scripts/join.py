"""`kyuuri join`."""

import json
from typing import TYPE_CHECKING

import click

from kyuuri_scripts.arguments import (
    RealRange,
    as_json,
    game_options,
    load_policy,
    parse_options,
    split,
    table_size,
)
from kyuuri_scripts.terminal import open_profile

if TYPE_CHECKING:
    from kyuuri_env.app.online.bot_client import Filling, MatchResult
    from kyuuri_env.app.online.messages import (
        PrivateRequest,
        RankedRequest,
        Reconnecting,
        ServerMessage,
    )
    from kyuuri_env.core.contract.game import Game


@click.command()
@click.argument("url")
@click.argument("game_id", metavar="GAME")
@click.option("--password", help="Meet those who give the same game and password.")
@click.option("--ranked", is_flag=True, help="Queue for a ranked match of karuta.")
@click.option("--name", help="Your account on that server. [the last one; with --as, a new one]")
@click.option(
    "--moved-from", metavar="URL", help="The server's former URL. Brings the account --name along."
)
@click.option("--as", "policy", metavar="POLICY", help="Seat this policy, and open no window.")
@click.option(
    "--fill",
    metavar="P[,P...]",
    help="With --as, as the host: fill the empty seats with the server's policies.",
)
@click.option(
    "--wait",
    type=RealRange(0, 86_400),
    default=0,
    help="Seconds to wait for others before --fill.",
)
@table_size
@game_options
@as_json
def join(
    url: str,
    game_id: str,
    password: str | None,
    ranked: bool,
    name: str | None,
    moved_from: str | None,
    policy: str | None,
    fill: str | None,
    wait: float,
    players: int | None,
    pairs: tuple[str, ...],
    as_json: bool,
) -> None:
    """Play on a server, yourself or as a policy. URL begins with ws:// or wss://."""
    import asyncio

    from kyuuri_env.app.online import protocol
    from kyuuri_env.app.online.bot_client import Filling
    from kyuuri_env.app.online.client import move_account, server_key
    from kyuuri_env.match.factory import offered_game

    game, options = offered_game(game_id), parse_options(pairs, players, game_id)
    game.options.parse(options)
    server_key(url)
    if name is not None:
        protocol.display_name(name)
    if ranked and (password is not None or game.name != protocol.RANKED_GAME or fill):
        raise click.UsageError(
            f"--ranked is for {protocol.RANKED_GAME}, and takes neither --password nor --fill"
        )
    if ranked and set(options) - {"num_players"}:
        raise click.UsageError("the server sets a ranked match's options; POLICY@club names a body")
    if password is None and set(options) - {"num_players"}:
        raise click.UsageError("--option needs --password")
    if policy is None and (as_json or fill):
        raise click.UsageError("--json and --fill need --as")
    if wait and not fill:
        raise click.UsageError("--wait needs --fill")
    if policy is not None and password is None and not ranked:
        raise click.UsageError("--as needs --password or --ranked")
    request: PrivateRequest | RankedRequest | None = None
    if ranked:
        request = {"type": "ranked", "game": game.full_id}
    elif password is not None:
        protocol.password_key(password)
        request = {
            "type": "private",
            "game": game.full_id,
            "password": password,
            "options": options,
        }
    if moved_from is not None:
        if name is None:
            raise click.UsageError("--moved-from needs --name")
        asyncio.run(move_account(open_profile(), name, moved_from, url, policy is not None))
    if policy is None or request is None:
        from kyuuri_env.app.window import launch

        launch.join(load_policy, url, name or "", request, game, options.get("num_players"))
        return
    outcome = _play_as(
        policy, game, url, name, request, Filling(split(fill), wait) if fill else None
    )
    click.echo(json.dumps(outcome.view, indent=2) if as_json else _summary(outcome))


def _play_as(
    name_of_policy: str,
    game: "Game",
    url: str,
    name: str | None,
    request: "PrivateRequest | RankedRequest",
    filling: "Filling | None",
) -> "MatchResult":
    import asyncio
    import secrets
    from pathlib import PurePath

    import numpy as np

    from kyuuri_env.app.online.bot_client import BotClient
    from kyuuri_env.app.online.client import login_for
    from kyuuri_env.core.seats.familiarity import warn_of_unfamiliar
    from kyuuri_env.match import factory
    from kyuuri_env.match.format import format_of

    policy, profile = load_policy(name_of_policy, game.full_id), open_profile()
    given = request["options"] if request["type"] == "private" else {}
    name = name or f"{PurePath(name_of_policy).name[-24:]}-{secrets.token_hex(3)}"
    login = login_for(profile, url, name, program=True)
    factory.warm_up(game, policy if format_of(game).REAL_TIME else None)
    seated = game.options.for_lineup(given, [policy])
    body = game.bodies.of_seat(seated, 0) if game.bodies else None
    bot = BotClient(
        login,
        request,
        lambda: factory.new_player(game, policy, np.random.default_rng(), body),
        profile.keep_for_program,
        filling,
        _report,
    )
    outcome = asyncio.run(bot.play())
    asked, played = game.options.parse(given).as_dict(), outcome.view["options"]
    warn_of_unfamiliar(game, game.options.parse(played), [policy])
    if overruled := [key for key in given if asked[key] != played[key]]:
        held = ", ".join(f"{key}={played[key]}" for key in overruled)
        click.echo(f"The host's options held: {held}", err=True)
    return outcome


def _report(message: "ServerMessage | Reconnecting") -> None:
    from kyuuri_env.render.words import Words, kinds_note

    if message["type"] == "room" and "rematch" in message:
        click.echo(f"In a rematch, waiting for {_names(message['rematch']['awaited'])}", err=True)
    elif message["type"] == "room":
        seats = f"{len(message['players'])} of {message['options']['num_players']}"
        click.echo(f"Waiting in the room for {message['game']}: {seats} seats are taken", err=True)
    elif message["type"] == "match":
        click.echo(
            f"Playing in seat {message['seat']} among {_names(message['players'])}", err=True
        )
        programs = (message["players"][seat] for seat in message["programs"])
        if note := kinds_note(programs, Words("en")):
            click.echo(note, err=True)
    elif message["type"] in ("queued", "reconnecting"):
        click.echo(
            "Waiting for a rival" if message["type"] == "queued" else "Reconnecting", err=True
        )


def _names(names: list[str]) -> str:
    return ", ".join("".join(filter(str.isprintable, name)) for name in names)


def _summary(outcome: "MatchResult") -> str:
    replay, ending = outcome.replay, outcome.ending
    winners = _names([replay.players[seat] for seat in replay.winners])
    text = f"Won by {winners}" if winners else "Stopped with no winner"
    if replay.mode == "ranked" and (account := ending.get("account")):
        change, points = ending["rating_change"], account["points"]
        text += f"\nRating {account['rating']} ({change:+}), {points} points"
    return text
