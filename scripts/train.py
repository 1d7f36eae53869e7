"""`kyuuri train`."""

import os
from collections.abc import Callable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kyuuri_scripts.arguments import Names, Numbers, game_options, load_policy, parse_options
from kyuuri_scripts.imports import imports_as_typed
from kyuuri_scripts.quoting import command_line
from kyuuri_scripts.terminal import progress_bar
from kyuuri_training.config import PAST, Config
from kyuuri_training.presets import LISTED

if TYPE_CHECKING:
    from kyuuri_training.progress import Progress

_INTERRUPTED = 130


def _setting_flags(command: Callable[..., None]) -> Callable[..., None]:
    """A flag for each setting. Those not given arrive as None."""
    for setting in reversed([each for each in fields(Config) if each.metadata]):
        name, allowed = setting.name.replace("_", "-"), setting.metadata["allowed"]
        kind: Any = setting.type if setting.type in (bool, int, float, str) else Numbers()
        kind = Names() if setting.type == tuple[str, ...] else kind
        if kind is str and allowed:
            kind = click.Choice(allowed, case_sensitive=False)
        defaults = [_as_typed(setting.default)] if setting.default or kind is bool else []
        defaults += [
            f"{game}: {_as_typed(preset[setting.name])}"
            for game, preset in LISTED.items()
            if setting.name in preset
        ]
        note = f" [{'; '.join(defaults)}]" if defaults else ""
        flag = f"--{name}/--no-{name}" if kind is bool else f"--{name}"
        help_text = f"{setting.metadata['meaning']}.{note}"
        command = click.option(flag, type=kind, default=None, help=help_text)(command)
    return command


def _as_typed(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()


@click.command()
@click.argument("game")
@click.option(
    "--out", type=Path, metavar="DIR", help="The run folder. [runs/GAME, then runs/GAME-2, ...]"
)
@click.option(
    "--resume",
    is_flag=True,
    help="Continue the run in --out. [the last of runs/GAME, runs/GAME-2, ...]",
)
@click.option("--players", type=Numbers(), help="Seats at the table. Several, like 3-7, are mixed.")
@game_options
@click.option(
    "--also",
    multiple=True,
    metavar="'KEY=VALUE ...'",
    help="Train at once on a further set of options, given as its differences. May be repeated.",
)
@_setting_flags
def train(
    game: str,
    out: Path | None,
    resume: bool,
    players: list[int] | None,
    pairs: tuple[str, ...],
    also: tuple[str, ...],
    **flags: Any,
) -> None:
    """Train a policy by self-play."""
    from kyuuri_training import best_checkpoint, loop, ranks, run_folder
    from kyuuri_training.settings import make_config

    settings = {name: value for name, value in flags.items() if value is not None}
    options = parse_options(pairs, players[0] if players and not players[1:] else players)
    if also:
        settings["also"] = [parse_options(tuple(each.split())) for each in also]
    named = [settings.get("baseline"), *settings.get("opponents", ())]
    policies = {name: load_policy(name, game) for name in named if name not in (None, PAST)}
    if out is None and not resume and not ranks.rank():
        # First, so that a mistake makes no folder.
        loop.checked_policies(make_config(game, options, settings), policies, fresh=True)
        out = click.get_current_context().with_resource(run_folder.new_numbered_run(game))
    out = out or run_folder.numbered_runs(game)[0] or Path("runs", game)
    folder, imports = _as_argument(out, game), imports_as_typed()
    updates = []
    try:
        with progress_bar("Training", hidden=ranks.rank() > 0) as show:

            def on_update(config: Config, progress: "Progress") -> None:
                updates.append(progress.updates)
                show(progress.fraction(config), _status(config, progress))

            start = loop.resume if resume else loop.train
            done = start(
                game=game,
                out=out,
                options=options,
                on_update=on_update,
                policies=policies,
                **settings,
            )
    except KeyboardInterrupt:
        if (out / run_folder.CONFIG).exists():
            again = ("train", game, "--out", folder, "--resume", *imports, *_policy_flags(flags))
            click.echo(f"Stopped. Continue with: {command_line('kyuuri', *again)}", err=True)
        raise SystemExit(_INTERRUPTED) from None

    if ranks.rank():
        return
    if not updates:
        click.echo("This run has used its budget. Give a larger total to go on.", err=True)
    config = run_folder.read_config(out)
    baseline, again = config.baseline, ("evaluate", game, folder, *_table_flags(config), *imports)
    best = best_checkpoint.evaluation(out, done)
    click.echo(f"Trained {done.steps:,} decisions in {done.seconds:.0f} s.", nl=not best)
    if not best:
        return
    exact = f", and has a NashConv of {best['nash_conv']:.4f}" if "nash_conv" in best else ""
    click.echo(
        f" The best checkpoint won {best['win_share']:.3f} against {baseline}{exact}.\n"
        f"Measure it on fresh deals: {command_line('kyuuri', *again)}"
    )


def _as_argument(folder: Path, game: str) -> str:
    """With `./` where a command would take it for a flag, a home folder or a built-in policy."""
    from kyuuri_agents import names

    text = str(folder)
    is_ambiguous = text.startswith(("-", "~", "search:")) or text in names(game)
    return f"{os.curdir}{os.sep}{text}" if is_ambiguous else text


def _table_flags(config: Config) -> Iterator[str]:
    """The options in which the run's first table differs from the usual one."""
    from kyuuri_training.settings import variants_of

    played = variants_of(config)[0]
    usual = type(played).parse({"reward": played.reward})
    for name, value in vars(played).items():
        if value != getattr(usual, name) and isinstance(value, int | float | str):
            yield from ("--option", f"{name}={value}")


def _policy_flags(flags: dict[str, Any]) -> Iterator[str]:
    """A user's own code must be named again, since a run imports nothing by itself."""
    if flags["baseline"]:
        yield from ("--baseline", flags["baseline"])
    if flags["opponents"]:
        yield from ("--opponents", ",".join(flags["opponents"]))


def _status(config: Config, progress: "Progress") -> str:
    latest = progress.history[-1]
    if "nash_conv" in latest:
        return (
            f"{progress.steps / 1e6:.1f}M steps; at {latest['steps'] / 1e6:.1f}M its NashConv was"
            f" {latest['nash_conv']:.4f}"
        )
    return (
        f"{progress.steps / 1e6:.1f}M steps; at {latest['steps'] / 1e6:.1f}M it won"
        f" {latest['win_share']:.3f} vs {config.baseline} (fair {latest['fair_share']:.2f})"
    )
