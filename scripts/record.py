"""`kyuuri record`."""

from pathlib import Path

import click

from kyuuri_scripts.arguments import game_options, lineup_of, load_policy, parse_options, table_size
from kyuuri_scripts.terminal import games_bar


@click.command()
@click.argument("game_id", metavar="GAME")
@click.argument("policy")
@click.option("--games", default=1000, show_default=True, help="How many to play.")
@click.option(
    "--out",
    required=True,
    metavar="FILE.npz",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A new file, which numpy.load reads.",
)
@click.option("--seed", default=0, show_default=True, help="Seeds the deals and the policies.")
@table_size
@game_options
def record(
    game_id: str,
    policy: str,
    games: int,
    out: Path,
    seed: int,
    players: int | None,
    pairs: tuple[str, ...],
) -> None:
    """Write a policy's decisions as arrays.

    POLICY is as for `kyuuri evaluate`, and fills all seats. With commas, it names one for each.
    """
    from kyuuri_agents.data.npz import write_decisions
    from kyuuri_agents.data.recording import recorded_parts, seating_of
    from kyuuri_env.core.registry import get_game

    if out.suffix.lower() != ".npz":
        raise click.UsageError(f"--out must end in .npz, as {out.with_suffix('.npz').name} does")
    if out.exists():
        raise click.UsageError(f"{out} exists already; remove it, or give another name")
    game, options = get_game(game_id), parse_options(pairs, players)
    names = lineup_of(game, policy, options)
    loaded = {name: load_policy(name, game.id) for name in dict.fromkeys(names)}
    seating = seating_of(game, [loaded[name] for name in names], options)
    out.parent.mkdir(parents=True, exist_ok=True)
    with games_bar("Recording", games) as on_progress:
        rows = write_decisions(out, game, recorded_parts(seating, games, seed, on_progress))
    click.echo(f"Wrote {rows:,} decisions from {games:,} games to {out}")
