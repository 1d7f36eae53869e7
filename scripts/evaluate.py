"""`kyuuri evaluate`."""

import json
from typing import TYPE_CHECKING

import click

from kyuuri_scripts.arguments import (
    WHOLE,
    WholeRange,
    as_json,
    deals_seed,
    game_options,
    load_policy,
    luck_adjusted,
    parse_options,
    split,
    table_size,
)
from kyuuri_scripts.terminal import games_bar, print_namesakes, print_table

if TYPE_CHECKING:
    from kyuuri_agents import Result
    from kyuuri_env.core.contract.game import Game

_REPLAYS = 3


@click.command()
@click.argument("game")
@click.argument("policy")
@click.option(
    "--against",
    metavar="P[,P...]",
    help="A row for each, which fills all the other seats. [random and every scripted player]",
)
@click.option("--lineup", metavar="P,P,P", help="One mixed table: a policy for each other seat.")
@click.option("--games", type=WHOLE, help="Games in each row. [10000; karuta: 1000]")
@deals_seed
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
    replay_folder: str | None,
    replays: int | None,
    on_illegal: str,
    luck_adjusted: bool,
    pairs: tuple[str, ...],
    as_json: bool,
) -> None:
    """Measure how often a policy wins.

    POLICY and each P is random, a heuristic such as scripted:owl, search[:SAMPLES], a shipped
    network such as champion or owl, a checkpoint, a run folder, an SB3 model, or
    package.module:object. POLICY+search[:SAMPLES] adds search. In karuta, POLICY@club names its
    body.
    """
    import kyuuri_agents
    from kyuuri_agents.evaluation.replays import save_replays
    from kyuuri_agents.loading import OneOrEach, baselines, load_lineup
    from kyuuri_env.core.contract.registry import get_game
    from kyuuri_env.core.files import output_folder

    if replays and replay_folder is None:
        raise click.UsageError("--replays needs --save-replays")
    options = parse_options(pairs, players, game)
    definition = get_game(game)
    games = definition.evaluation_games if games is None else games
    player = load_policy(policy, game)
    rows: list[OneOrEach] = []
    if against is not None:
        rows += [load_policy(name, game) for name in split(against)]
    if lineup is not None:
        rows.append([load_policy(name, game) for name in split(lineup)])
        options.setdefault("num_players", len(split(lineup)) + 1)
    rows = rows or [*baselines(definition)]
    played = definition.options.for_lineup(options, [player]).as_dict()
    folder = None if replay_folder is None else output_folder(replay_folder)

    with games_bar("Evaluating", games * len(rows)) as on_progress:
        results = [
            kyuuri_agents.evaluate(
                game,
                player,
                row,
                games=games,
                seed=seed,
                on_progress=on_progress,
                on_illegal=on_illegal,
                luck_adjusted=luck_adjusted,
                **options,
            )
            for row in rows
        ]
    if as_json:
        report = {"game": definition.id, "policy": policy, "options": played, "seed": seed}
        click.echo(json.dumps({**report, "results": [each.row() for each in results]}, indent=2))
    else:
        settings = ", ".join(f"{name}={value}" for name, value in played.items())
        title = (
            f"{policy} at {definition.id} ({settings}){', luck-adjusted' if luck_adjusted else ''}"
        )
        _print_results(title, definition, results, on_illegal)
        print_namesakes(game, [policy, *(name for row in results for name in split(row.against))])
    if folder:
        for row in rows:
            seated = load_lineup(definition, options, row, first=[player])
            save_replays(folder, seated, replays or _REPLAYS, seed, on_illegal)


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
