"""`kyuuri train`."""

import os
from collections.abc import Callable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kyuuri_scripts.arguments import (
    REAL,
    WHOLE,
    Names,
    Numbers,
    game_options,
    imports_as_typed,
    load_policy,
    parse_options,
)
from kyuuri_scripts.terminal import command_line, progress_bar
from kyuuri_training.config import LISTED, PAST, Config

if TYPE_CHECKING:
    from kyuuri_training.run.progress import Progress

_INTERRUPTED = 130


def _setting_flags(command: Callable[..., None]) -> Callable[..., None]:
    """A flag for each setting. Those not given arrive as None."""
    for setting in reversed([each for each in fields(Config) if each.metadata]):
        name, allowed = setting.name.replace("_", "-"), setting.metadata["allowed"]
        kinds: dict[object, Any] = {bool: bool, int: WHOLE, float: REAL, str: str}
        kind = kinds.get(setting.type, Numbers())
        kind = Names() if setting.type == tuple[str, ...] else kind
        if kind is str and allowed:
            kind = click.Choice(allowed, case_sensitive=False)
        defaults = [_default_text(setting.default)] if setting.default or kind is bool else []
        defaults += [
            f"{game}: {_default_text(preset[setting.name])}"
            for game, preset in LISTED.items()
            if setting.name in preset
        ]
        note = f" [{'; '.join(defaults)}]" if defaults else ""
        flag = f"--{name}/--no-{name}" if kind is bool else f"--{name}"
        help_text = f"{setting.metadata['meaning']}.{note}"
        command = click.option(flag, type=kind, default=None, help=help_text)(command)
    return command


def _default_text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()


@click.command()
@click.argument("game")
@click.option(
    "--out", "named_out", metavar="DIR", help="The run folder. [runs/GAME, then runs/GAME-2, ...]"
)
@click.option(
    "--resume",
    is_flag=True,
    help="Continue the run in --out. [the last of runs/GAME, runs/GAME-2, ...]",
)
@click.option(
    "--config",
    "config_file",
    metavar="FILE",
    help="Take settings from a TOML file, or from a run's config.json. Flags win.",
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
    named_out: str | None,
    resume: bool,
    config_file: str | None,
    players: list[int] | None,
    pairs: tuple[str, ...],
    also: tuple[str, ...],
    **flags: Any,
) -> None:
    """Train a policy by self-play."""
    from kyuuri_agents.networks.checkpoint import BEST
    from kyuuri_env.core.contract.registry import get_game
    from kyuuri_env.core.files import output_path
    from kyuuri_training import loop
    from kyuuri_training.device import ranks
    from kyuuri_training.run import run_folder, selection
    from kyuuri_training.run.config_file import over_file
    from kyuuri_training.settings import make_config

    out = None if named_out is None else output_path(named_out)
    settings = {name: value for name, value in flags.items() if value is not None}
    options = parse_options(pairs, players[0] if players and not players[1:] else players, game)
    if also:
        settings["also"] = [parse_options(tuple(each.split()), game=game) for each in also]
    named = [settings.get("baseline"), *settings.get("opponents", ())]
    policies = {name: load_policy(name, game) for name in named if name not in (None, PAST)}
    if config_file is not None:  # After those, since a name in a file must cause no import.
        game, options, settings = over_file(config_file, game, options, settings)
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
    click.echo(f"Trained {done.steps:,} decisions in {done.seconds:.0f} s.")
    if not done.history:
        return
    last, best = done.history[-1], selection.evaluation(out, done)
    if best and best["steps"] != last["steps"]:
        click.echo(f"An earlier checkpoint, {out / BEST}, {_outcome(config, best)}.")
    click.echo(f"The last checkpoint {_outcome(config, last)}.")
    played = get_game(config.game)
    named_game = played.name if played.is_newest else played.id
    again = ("evaluate", named_game, folder, *_table_flags(config), *imports)
    click.echo(f"Measure it on fresh deals: {command_line('kyuuri', *again)}")


def _outcome(config: Config, point: dict[str, float]) -> str:
    from kyuuri_agents.evaluation.win_share import truncation_text
    from kyuuri_training.run.selection import nash_conv_unit

    text = f"won {point['win_share']:.3f} against {config.baseline}"
    if "games" in point:
        text += f" ({truncation_text(int(point.get('truncated', 0)), int(point['games']))})"
    if "nash_conv" in point:
        unit = nash_conv_unit(config)
        text += f", and has a NashConv of {point['nash_conv']:.4f} in units of {unit}"
    return text


def _as_argument(folder: Path, game: str) -> str:
    """With `./` where a command would take it for a flag, a home folder or a built-in policy."""
    from kyuuri_agents import names

    text = str(folder)
    is_ambiguous = text.startswith(("-", "~", "search:")) or text in names(game)
    return f"{os.curdir}{os.sep}{text}" if is_ambiguous else text


def _table_flags(config: Config) -> Iterator[str]:
    """The options in which the run's first table differs from the usual one."""
    from kyuuri_env.core.typed import as_typed
    from kyuuri_training.settings import variants_of

    played = variants_of(config)[0]
    usual = type(played).parse({"reward": played.reward})
    for name, value in played.as_dict().items():
        if value != usual.as_dict()[name]:
            yield from ("--option", f"{name}={as_typed(value)}")


def _policy_flags(flags: dict[str, Any]) -> Iterator[str]:
    """A user's own code must be named again, since a run imports nothing by itself."""
    if flags["baseline"]:
        yield from ("--baseline", flags["baseline"])
    if flags["opponents"]:
        yield from ("--opponents", ",".join(flags["opponents"]))


def _status(config: Config, progress: "Progress") -> str:
    from kyuuri_training.run.selection import nash_conv_unit

    latest = progress.history[-1]
    if "nash_conv" in latest:
        return (
            f"{progress.steps / 1e6:.1f}M steps; at {latest['steps'] / 1e6:.1f}M its NashConv was"
            f" {latest['nash_conv']:.4f} ({nash_conv_unit(config)})"
        )
    return (
        f"{progress.steps / 1e6:.1f}M steps; at {latest['steps'] / 1e6:.1f}M it won"
        f" {latest['win_share']:.3f} vs {config.baseline} (fair {latest['fair_share']:.2f})"
    )
