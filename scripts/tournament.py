"""`kyuuri tournament`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from kyuuri_scripts.arguments import (
    WHOLE,
    as_json,
    deals_seed,
    game_options,
    load_policy,
    parse_options,
    series,
    table_size,
    threads,
)
from kyuuri_scripts.outputs import claim_report, report_options
from kyuuri_scripts.terminal import games_bar, print_namesakes, print_table

if TYPE_CHECKING:
    from kyuuri_agents.evaluation.tournament import Tournament


@click.command()
@click.argument("game")
@click.argument("policies", nargs=-1, required=True, metavar="POLICY POLICY...")
@click.option("--games", type=WHOLE, help="Games in each pairing. [2000; karuta: 200]")
@deals_seed
@series
@threads
@report_options
@table_size
@game_options
@as_json
def tournament(
    game: str,
    policies: tuple[str, ...],
    games: int | None,
    seed: int,
    series: int,
    threads: int | None,
    report: str | None,
    overwrite: bool,
    players: int | None,
    pairs: tuple[str, ...],
    as_json: bool,
) -> None:
    """Rate policies by playing each against every other."""
    from kyuuri_agents.evaluation.reports import tournament_html
    from kyuuri_agents.evaluation.tournament import tournament as play
    from kyuuri_agents.evaluation.tournament import usual_pairing
    from kyuuri_env.core.contract.registry import get_game

    options = parse_options(pairs, players, game)
    get_game(game).options.parse(options)
    games = usual_pairing(get_game(game)) if games is None else games
    entrants = [load_policy(name, game) for name in policies]
    write_report = claim_report(report, overwrite)
    with games_bar("Playing", games * len(entrants) * (len(entrants) - 1)) as on_progress:
        result = play(
            game,
            entrants,
            games=games,
            seed=seed,
            series=series,
            threads=threads,
            on_progress=on_progress,
            **options,
        )
    if as_json:
        click.echo(json.dumps(asdict(result), indent=2))
    else:
        _print(result)
    if write_report:
        write_report(tournament_html(result))


def _print(result: "Tournament") -> None:
    from kyuuri_agents.evaluation.duplicate_deals import figure_text

    names = {each.policy: f"{rank}. {each.policy}" for rank, each in enumerate(result.ratings, 1)}
    print_table(
        "Ratings and style",
        ["policy", "rating", "95% interval", *result.ratings[0].style],
        [
            [
                names[each.policy],
                f"{each.rating:+.0f}",
                f"{each.low:+.0f} to {each.high:+.0f}",
                *map(figure_text, each.style.values()),
            ]
            for each in result.ratings
        ],
    )
    shares = {(each.policy, each.against): f"{each.win_share:.3f}" for each in result.results}
    print_table(
        f"Win share against a table of each, in {result.results[0].games:,} games"
        f" (fair is {result.fair_share:.3f})",
        ["policy", *(f"{rank}." for rank in range(1, len(names) + 1))],
        [[names[row], *(shares.get((row, column), "") for column in names)] for row in names],
    )
    click.echo(f"{result.truncation()}.")
    print_namesakes(result.game, names)
