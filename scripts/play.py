"""`kyuuri play` and `kyuuri replay`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kyuuri_scripts.arguments import (
    WHOLE,
    UserPath,
    WholeRange,
    game_options,
    load_policy,
    parse_options,
    public_url,
    seat_names,
    table_size,
)
from kyuuri_scripts.hosting import run_until_stopped
from kyuuri_scripts.terminal import open_profile

if TYPE_CHECKING:
    from kyuuri_env.core.contract.game import Game
    from kyuuri_env.core.seats.lineup import Lineup

_WEB_PORT = 8766


@click.command()
@click.argument("game_id", metavar="[GAME]", required=False)
@click.option("--against", metavar="P[,P...]", help="Go straight to a table with these opponents.")
@click.option("--watch", metavar="P,P[,P...]", help="Watch these policies play each other.")
@click.option("--seed", type=WHOLE, help="Seeds the first match's deals.")
@click.option("--terminal", is_flag=True, help="Play a game in turns as text, with no window.")
@click.option("--web", is_flag=True, help="Play a game in turns in a browser, with no window.")
@click.option("--port", type=WholeRange(0, 65535), help="For --web. 0 takes any free one. [8766]")
@public_url
@click.option("--series", type=WHOLE, help="In the terminal, games with the same opponents. [1]")
@table_size
@game_options
def play(
    game_id: str | None,
    against: str | None,
    watch: str | None,
    seed: int | None,
    terminal: bool,
    web: bool,
    port: int | None,
    public_url: str | None,
    series: int | None,
    players: int | None,
    pairs: tuple[str, ...],
) -> None:
    """Play, in the window, in a browser or in the terminal.

    Each P is a policy, as for `kyuuri evaluate`. A single one fills all the other seats.
    """
    from kyuuri_env.core.contract.chance import as_seed
    from kyuuri_env.match.factory import offered_game

    if game_id is None and (
        against is not None or watch is not None or pairs or players or terminal
    ):
        raise click.UsageError("name a GAME for these options")
    if against is not None and watch is not None:
        raise click.UsageError("give --against or --watch, not both")
    if (terminal or web) and watch is not None:
        raise click.UsageError("--watch needs the window")
    if terminal and web:
        raise click.UsageError("give --terminal or --web, not both")
    if (port is not None or public_url is not None) and not web:
        raise click.UsageError("--port and --public-url need --web")
    if series is not None and not terminal:
        raise click.UsageError("--series needs --terminal")
    if seed is not None and against is None and watch is None and not terminal:
        raise click.UsageError("--seed needs --against, --watch or --terminal")
    options = parse_options(pairs, players, game_id)
    names, person = watch or against, watch is None
    game = None if game_id is None else offered_game(game_id)
    if game and terminal:
        _play_in_terminal(game, names, options, as_seed(seed), 1 if series is None else series)
        return
    if web:
        _play_in_browser(
            game, names, options, seed, _WEB_PORT if port is None else port, public_url
        )
        return

    from kyuuri_env.app.local.messages import Setup
    from kyuuri_env.app.window import launch
    from kyuuri_env.app.window.presentation import presentation_of

    checked = {**presentation_of(game).menu_options, **options} if game else {}
    setup = None
    if game and names is not None:
        lineup = seat_names(game, names, checked, people=person)
        setup = Setup(game.full_id, lineup, options, not person, as_seed(seed))
    elif game:
        game.options.parse(checked)
    launch.play(load_policy, game, options, setup)


def _play_in_browser(
    game: "Game | None",
    names: str | None,
    given: dict[str, Any],
    seed: int | None,
    port: int,
    public_url: str | None,
) -> None:
    from kyuuri_env.app.local.messages import Setup
    from kyuuri_env.app.web import hosting
    from kyuuri_env.app.web.lobby import check_for_the_page
    from kyuuri_env.app.web.origins import checked_public_url
    from kyuuri_env.core.contract.chance import as_seed

    game, first = check_for_the_page(game or hosting.first_game()), None
    public_url = checked_public_url(public_url)
    if names is None:
        game.options.parse(given)
    else:
        lineup = seat_names(game, names, given, people=1)
        _checked_lineup(game, lineup, given)  # Here, where a mistake can be mended.
        first = Setup(game.full_id, lineup, given, seed=None if seed is None else as_seed(seed))

    def announce(url: str) -> None:
        bound = url.rstrip("/").rpartition(":")[2]
        click.echo(f"Play at {public_url or url}")
        click.echo(
            f"From another machine, first run there: ssh -L {bound}:127.0.0.1:{bound} THIS_ONE"
        )
        click.echo("Ctrl-C stops. A game that you leave is saved.")

    profile = open_profile()
    run_until_stopped(
        hosting.playing(port, load_policy, profile, game, given, first, public_url), announce
    )


def _checked_lineup(game: "Game", names: list[str], given: dict[str, Any]) -> "Lineup":
    from kyuuri_env.core.seats.familiarity import warn_of_unfamiliar
    from kyuuri_env.core.seats.lineup import Lineup

    opponents = [load_policy(name, game.full_id) for name in names]
    lineup = Lineup.of(game, given, opponents, people=1)
    warn_of_unfamiliar(game, lineup.options, opponents)
    return lineup


def _play_in_terminal(
    game: "Game", names: str | None, given: dict[str, Any], seed: int, series: int
) -> None:
    from kyuuri_agents.loading import baselines
    from kyuuri_env.app import terminal
    from kyuuri_env.core.contract.game import checkpoints_of
    from kyuuri_env.core.contract.parts import CHAMPION
    from kyuuri_env.core.seats.series import checked_series

    def ask(prompt: str) -> str:
        try:
            return input(prompt)
        except EOFError:
            return "quit"

    terminal.check_playable(game)
    series = checked_series(series)
    if names is None:
        names = CHAMPION if CHAMPION in checkpoints_of(game) else baselines(game)[-1]
    lineup = _checked_lineup(game, seat_names(game, names, given, people=1), given)
    options, opponents = lineup.options, lineup.policies
    profile = open_profile()
    match, won, played = terminal.TerminalMatch(ask, click.echo), 0.0, 0
    for played, replay in enumerate(match.play(game, options, opponents, seed, series), 1):
        path, unlocked = profile.record(replay)
        if unlocked:
            click.echo(f"In the window, you can now play against {unlocked}.")
        click.echo(f"The replay is in {path}")
        won += 1 / len(replay.winners) if replay.seat in replay.winners else 0
        if series > 1:
            click.echo(f"You have won {won:.3g} of {played}.")
    if played < series:
        click.echo("\nYou left the game, and it is not kept.")


@click.command()
@click.argument("file", type=UserPath())
def replay(file: Path) -> None:
    """Step through a saved match."""
    from kyuuri_env.match.replay import read_replay

    read_replay(file)

    from kyuuri_env.app.window import launch

    launch.review(load_policy, file)
