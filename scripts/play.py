"""`kyuuri play` and `kyuuri replay`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kyuuri_scripts.arguments import (
    WHOLE,
    UserPath,
    game_options,
    load_policy,
    parse_options,
    seat_names,
    table_size,
)
from kyuuri_scripts.terminal import open_profile

if TYPE_CHECKING:
    from kyuuri_env.core.contract.game import Game


@click.command()
@click.argument("game_id", metavar="[GAME]", required=False)
@click.option("--against", metavar="P[,P...]", help="Go straight to a table with these opponents.")
@click.option("--watch", metavar="P,P[,P...]", help="Watch these policies play each other.")
@click.option("--seed", type=WHOLE, help="Seeds the first match's deals.")
@click.option("--terminal", is_flag=True, help="Play a game in turns as text, with no window.")
@click.option("--series", type=WHOLE, help="In the terminal, games with the same opponents. [1]")
@table_size
@game_options
def play(
    game_id: str | None,
    against: str | None,
    watch: str | None,
    seed: int | None,
    terminal: bool,
    series: int | None,
    players: int | None,
    pairs: tuple[str, ...],
) -> None:
    """Play, in the window or in the terminal.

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
    if terminal and watch is not None:
        raise click.UsageError("--watch needs the window")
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


def _play_in_terminal(
    game: "Game", names: str | None, given: dict[str, Any], seed: int, series: int
) -> None:
    from kyuuri_agents.loading import baselines
    from kyuuri_env.app import terminal
    from kyuuri_env.core.contract.game import checkpoints_of
    from kyuuri_env.core.contract.parts import CHAMPION
    from kyuuri_env.core.seats.familiarity import warn_of_unfamiliar
    from kyuuri_env.core.seats.lineup import Lineup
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
    opponents = [
        load_policy(name, game.full_id) for name in seat_names(game, names, given, people=1)
    ]
    options = Lineup.of(game, given, opponents, people=1).options
    warn_of_unfamiliar(game, options, opponents)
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
