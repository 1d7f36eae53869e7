"""`kyuuri compare`."""

import json
from dataclasses import asdict

import click

from kyuuri_scripts.arguments import (
    WHOLE,
    as_json,
    deals_seed,
    game_options,
    keep_order,
    load_policy,
    luck_adjusted,
    parse_options,
    series,
    split,
    table_size,
    threads,
)
from kyuuri_scripts.outputs import claim_report, report_options
from kyuuri_scripts.terminal import games_bar, print_namesakes, print_table


@click.command()
@click.argument("game")
@click.argument("policies", nargs=-1, required=True, metavar="POLICY POLICY...")
@click.option("--against", metavar="P", help="For all the other seats. [champion-0.1, else random]")
@click.option("--games", type=WHOLE, help="Games for each policy. [10000; karuta: 1000]")
@deals_seed
@series
@keep_order
@threads
@luck_adjusted
@report_options
@table_size
@game_options
@as_json
def compare(
    game: str,
    policies: tuple[str, ...],
    against: str | None,
    games: int | None,
    seed: int,
    series: int,
    keep_order: bool,
    threads: int | None,
    luck_adjusted: bool,
    report: str | None,
    overwrite: bool,
    players: int | None,
    pairs: tuple[str, ...],
    as_json: bool,
) -> None:
    """Compare policies on the same deals, with paired intervals.

    The first POLICY is the reference. Names joined by commas, as in runs/a1,runs/a2,runs/a3, are
    the training seeds of one experiment, and count as one entry.
    """
    import kyuuri_agents
    from kyuuri_env.core.contract.registry import get_game

    options, usual = parse_options(pairs, players, game), get_game(game).evaluation_games
    if not policies[1:]:
        raise click.UsageError("name at least two policies, with a space between them")
    entries = [[load_policy(name, game) for name in split(each)] for each in policies]
    others = [] if against is None else [load_policy(name, game) for name in split(against)]
    write_report = claim_report(report, overwrite)
    with games_bar("Playing", (games or usual) * sum(map(len, entries))) as on_progress:
        result = kyuuri_agents.compare(
            game,
            entries,
            others if others[1:] else next(iter(others), None),
            games=games,
            seed=seed,
            series=series,
            keep_order=keep_order,
            threads=threads,
            luck_adjusted=luck_adjusted,
            on_progress=on_progress,
            **options,
        )
    if as_json:
        click.echo(json.dumps(asdict(result), indent=2))
    else:
        first = result.results[0]
        print_table(
            f"{first.games:,}{' luck-adjusted' if luck_adjusted else ''} games each against"
            f" {result.against} (fair is {result.fair_share:.3f})",
            ["policy", *first.cells()],
            [[each.policy, *each.cells().values()] for each in result.results],
        )
        if any(each.difference_low < 0 < each.difference_high for each in result.results):
            click.echo("Where a paired interval holds 0, these games show no difference.")
        print_namesakes(game, [*policies, result.against])
    if write_report:
        from kyuuri_agents.evaluation.reports import comparison_html

        write_report(comparison_html(result))
