"""`kyuuri record`."""

import click

from kyuuri_scripts.arguments import (
    WHOLE,
    deals_seed,
    game_options,
    load_policy,
    parse_options,
    seat_names,
    table_size,
)
from kyuuri_scripts.outputs import tidy_when_terminated
from kyuuri_scripts.terminal import games_bar


@click.command()
@click.argument("game_id", metavar="GAME")
@click.argument("policy")
@click.option("--games", type=WHOLE, default=1000, show_default=True, help="How many to play.")
@click.option(
    "--out", required=True, metavar="FILE.npz", help="A new file, which numpy.load reads."
)
@click.option("--overwrite", is_flag=True, help="Replace a file that is there.")
@deals_seed
@table_size
@game_options
def record(
    game_id: str,
    policy: str,
    games: int,
    out: str,
    overwrite: bool,
    seed: int,
    players: int | None,
    pairs: tuple[str, ...],
) -> None:
    """Write a policy's decisions as arrays.

    POLICY is as for `kyuuri evaluate`, and fills all seats. With commas, it names one for each.
    """
    from kyuuri_agents.dataset import recorded_parts, write_decisions
    from kyuuri_agents.evaluation.win_share import truncation_text
    from kyuuri_agents.loading import load_lineup
    from kyuuri_env.core.contract.registry import get_game
    from kyuuri_env.core.files import claimed_file, output_path

    if (path := output_path(out)).suffix.lower() != ".npz":
        raise click.UsageError(f"--out must end in .npz, as {path.stem or 'data'}.npz does")
    game, options = get_game(game_id), parse_options(pairs, players, game_id)
    names = seat_names(game, policy, options)
    loaded = {name: load_policy(name, game.id) for name in dict.fromkeys(names)}
    lineup = load_lineup(game, options, [loaded[name] for name in names])
    truncated = 0

    def count(cut_short: int) -> None:
        nonlocal truncated
        truncated += cut_short

    claim = claimed_file(path, overwrite=overwrite, cure="add --overwrite")
    with tidy_when_terminated(), claim, games_bar("Recording", games) as on_progress:
        parts = recorded_parts(lineup, games, seed, on_progress, count)
        rows = write_decisions(path, game, parts, overwrite=overwrite)
    click.echo(f"Wrote {rows:,} decisions from {games:,} games to {path}")
    if truncated:
        click.echo(f"{truncation_text(truncated, games)}.")
