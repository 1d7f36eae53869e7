"""`kyuuri evaluate`."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from kyuuri_scripts.arguments import (
    WHOLE,
    WholeRange,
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
from kyuuri_scripts.terminal import games_bar, print_namesakes, print_table, progress_bar

if TYPE_CHECKING:
    from kyuuri_agents import Result
    from kyuuri_agents.evaluation.duplicate_deals import Method
    from kyuuri_env import Policy
    from kyuuri_env.core.contract.game import Game

_REPLAYS = 3


@click.command()
@click.argument("game")
@click.argument("policy")
@click.option(
    "--against",
    metavar="P[,P...]",
    help="A row for each, which fills all the other seats. [random, each scripted player, crowd]",
)
@click.option("--lineup", metavar="P,P,P", help="One mixed table: a policy for each other seat.")
@click.option("--games", type=WHOLE, help="Games in each row. [10000; karuta: 1000]")
@deals_seed
@series
@keep_order
@threads
@click.option(
    "--save-replays",
    "replay_folder",
    metavar="DIR",
    help="Also save replays of each row's first deals in this folder.",
)
@click.option("--replays", type=WholeRange(1, 1000), help=f"How many for each row. [{_REPLAYS}]")
@click.option(
    "--on-illegal",
    type=click.Choice(["raise", "forfeit"], case_sensitive=False),
    default="raise",
    show_default=True,
    help="Whether an illegal move stops the evaluation, or only loses that game.",
)
@luck_adjusted
@report_options
@table_size
@game_options
@as_json
def evaluate(
    game: str,
    policy: str,
    against: str | None,
    lineup: str | None,
    players: int | None,
    games: int | None,
    seed: int,
    series: int,
    keep_order: bool,
    threads: int | None,
    replay_folder: str | None,
    replays: int | None,
    on_illegal: str,
    luck_adjusted: bool,
    report: str | None,
    overwrite: bool,
    pairs: tuple[str, ...],
    as_json: bool,
) -> None:
    """Measure how often a policy wins.

    POLICY and each P is random, a heuristic such as scripted:owl, search[:SAMPLES], a shipped
    network such as champion or owl, a checkpoint, a run folder, an SB3 model, or
    package.module:object. crowd and strangers are casual players, and a .toml file is a mixture.
    POLICY+search[:SAMPLES] adds search. In karuta, POLICY@club names its body.

    With --report it writes a report card, and --games then counts the games in each of its cells.
    """
    import kyuuri_agents
    from kyuuri_agents.evaluation.duplicate_deals import Method
    from kyuuri_agents.evaluation.replays import save_replays
    from kyuuri_agents.loading import OneOrEach, baselines, load_lineup
    from kyuuri_env.core.contract.game import populations_of
    from kyuuri_env.core.contract.parts import CROWD
    from kyuuri_env.core.contract.registry import get_game
    from kyuuri_env.core.files import output_folder

    if replays and replay_folder is None:
        raise click.UsageError("--replays needs --save-replays")
    options = parse_options(pairs, players, game)
    definition = get_game(game)
    if report is not None and (lineup is not None or replay_folder is not None):
        raise click.UsageError("--report goes with neither --lineup nor --save-replays")
    method = Method(seed, series, keep_order, on_illegal, luck_adjusted, threads)
    player = load_policy(policy, game)
    rows: list[OneOrEach] = []
    if against is not None:
        rows += [load_policy(name, game) for name in split(against)]
    if lineup is not None:
        rows.append([load_policy(name, game) for name in split(lineup)])
        options.setdefault("num_players", len(split(lineup)) + 1)
    played = definition.options.for_lineup(options, [player]).as_dict()
    folder = None if replay_folder is None else output_folder(replay_folder)

    if write_report := claim_report(report, overwrite):
        results = _report_card(definition, player, rows, options, games, method, write_report)
    else:
        rows = rows or [*baselines(definition), *populations_of(definition).keys() & {CROWD}]
        games = definition.evaluation_games if games is None else games
        with games_bar("Evaluating", games * len(rows)) as on_progress:
            given = {"games": games, "on_progress": on_progress, **vars(method), **options}
            results = [kyuuri_agents.evaluate(game, player, row, **given) for row in rows]
    if as_json:
        about = {"game": definition.id, "policy": policy, "options": played, "seed": seed}
        click.echo(json.dumps({**about, "results": [each.row() for each in results]}, indent=2))
    else:
        settings = ", ".join(f"{name}={value}" for name, value in played.items())
        title = (
            f"{policy} at {definition.id} ({settings}){', luck-adjusted' if luck_adjusted else ''}"
        )
        _print_results(title, definition, results, on_illegal)
        for result in results if len(results[0].by_game) > 1 else ():
            shares = " ".join(f"{each:.3f}" for each in result.by_game)
            click.echo(f"Game by game against {result.against}: {shares}")
        print_namesakes(game, [policy, *(name for row in results for name in split(row.against))])
    if folder:
        for row in rows:
            seated = load_lineup(definition, options, row, first=[player])
            save_replays(folder, seated, replays or _REPLAYS, seed, on_illegal)


def _report_card(
    game: "Game",
    policy: "Policy",
    opponents: list[Any],
    options: dict[str, Any],
    games: int | None,
    method: "Method",
    write: Callable[[str], None],
) -> list["Result"]:
    """Returns the results at the usual table."""
    from kyuuri_agents.evaluation.report_card import CardPlan
    from kyuuri_agents.evaluation.report_card_page import report_card_html
    from kyuuri_agents.evaluation.win_share import deals_for

    deals_for(game, games, 1)  # It checks them.
    plan, done = CardPlan(game, policy, opponents, options, games, method), 0
    with progress_bar("Measuring") as show:

        def count(work: int) -> None:
            nonlocal done
            done += work
            show(min(done / plan.work, 1), "")

        card = plan.measure(count)
    write(report_card_html(card))
    return [each.own for each in card.usual_cells]


def _print_results(title: str, game: "Game", results: list["Result"], on_illegal: str) -> None:
    from kyuuri_agents.evaluation.duplicate_deals import figure_text

    rows = [
        {
            "against": result.against,
            "games": f"{result.games:,}",
            "truncated": f"{result.truncated:,}",
            **({"forfeits": f"{result.forfeits:,}"} if on_illegal == "forfeit" else {}),
            "win share": f"{result.win_share:.3f}",
            "95% interval": f"{result.low:.3f} - {result.high:.3f}",
            "fair share": f"{result.fair_share:.3f}",
            **{figure.label: figure_text(result.figures[figure.name]) for figure in game.figures},
        }
        for result in results
    ]
    print_table(title, list(rows[0]), [list(row.values()) for row in rows])
