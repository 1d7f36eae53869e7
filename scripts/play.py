"""`kyuuri play` and `kyuuri replay`."""

from pathlib import Path

import click

from kyuuri_scripts.arguments import game_options, load_policy, parse_options, split, table_size


@click.command()
@click.argument("game_id", metavar="[GAME]", required=False)
@click.option("--against", metavar="P[,P...]", help="Go straight to a table with these opponents.")
@click.option("--watch", metavar="P,P[,P...]", help="Watch these policies play each other.")
@click.option("--seed", type=int, help="Seeds the first match's deals.")
@table_size
@game_options
def play(
    game_id: str | None,
    against: str | None,
    watch: str | None,
    seed: int | None,
    players: int | None,
    pairs: tuple[str, ...],
) -> None:
    """Open the window and play.

    Each P is a policy, as for `kyuuri evaluate`. A single one fills all the other seats.
    """
    from kyuuri_env.core.chance import as_seed
    from kyuuri_env.core.registry import get_game

    if game_id is None and (against is not None or watch is not None or pairs or players):
        raise click.UsageError("name a GAME for these options")
    if against is not None and watch is not None:
        raise click.UsageError("give --against or --watch, not both")
    if seed is not None and against is None and watch is None:
        raise click.UsageError("--seed needs --against or --watch")
    options, names, person = parse_options(pairs, players), watch or against, watch is None
    game = None if game_id is None else get_game(game_id)

    from kyuuri_env.app.window import launch
    from kyuuri_env.app.window.match_setup import Setup
    from kyuuri_env.app.window.presentation import presentation_of

    checked = {**presentation_of(game).menu_options, **options} if game else {}
    lineup = [] if names is None else split(names)
    named = {"num_players": len(lineup) + person} if lineup[1:] else {}
    seats = game.options.parse({**named, **checked}).num_players if game else 0
    if len(lineup) == 1:
        lineup *= seats - person
    setup = None
    if game and names is not None:
        if "num_players" in options and seats != len(lineup) + person:
            raise click.UsageError(f"{seats} players need {seats - person} policies")
        game.options.parse({**checked, "num_players": len(lineup) + person})
        setup = Setup(game.id, lineup, options, not person, as_seed(seed))
    launch.play(load_policy, game, options, setup)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def replay(file: Path) -> None:
    """Step through a saved match."""
    from kyuuri_env.match.replay import read_replay

    read_replay(file)

    from kyuuri_env.app.window import launch

    launch.review(load_policy, file)
