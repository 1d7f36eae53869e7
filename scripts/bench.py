"""`kyuuri bench`."""

import json

import click

from kyuuri_scripts.arguments import REAL, as_json, game_options, parse_options
from kyuuri_scripts.terminal import print_table, progress_bar


@click.command()
@click.argument("games", nargs=-1, metavar="[GAME]...")
@click.option("--seconds", type=REAL, default=1.0, show_default=True, help="For each figure.")
@game_options
@as_json
def bench(games: tuple[str, ...], seconds: float, pairs: tuple[str, ...], as_json: bool) -> None:
    """Measure how fast the games run here."""
    from kyuuri_env.core.contract.registry import get_game
    from kyuuri_env.core.errors import real
    from kyuuri_env.games import GAMES
    from kyuuri_scripts.speed import BATCH, MEASURES, rate

    real("seconds", seconds, 0.01, 3600)
    games = games or GAMES
    options = parse_options(pairs, game=games[0])
    for game in games:
        get_game(game).options.parse(options)
    rates: dict[str, dict[str, float]] = {game: {} for game in games}
    jobs = [(game, name) for name in MEASURES for game in rates]
    with progress_bar("Measuring") as show:
        for index, (game, name) in enumerate(jobs):
            show(index / len(jobs), f"{game}: {name}")
            rates[game][name] = rate(MEASURES[name](game, **options), seconds)

    sizes = {game: get_game(game).observation.size for game in rates}
    if as_json:
        rows = [{"game": game, "observation_size": sizes[game], **rates[game]} for game in rates]
        click.echo(json.dumps({"batch_size": BATCH, "results": rows}, indent=2))
        return
    print_table(
        f"Decisions a second, each with its observation and mask. Batches hold {BATCH:,} games.",
        ["game", "floats", *MEASURES],
        [
            [game, f"{sizes[game]}", *(f"{each:,.0f}" for each in rates[game].values())]
            for game in rates
        ],
    )
