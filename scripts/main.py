"""Gathers the subcommands, and turns a user's mistake into a short message and exit status 2."""

import functools
import io
import sys
import warnings

import click

from kyuuri_scripts.analyze import analyze
from kyuuri_scripts.arguments import import_option
from kyuuri_scripts.bench import bench
from kyuuri_scripts.compare import compare
from kyuuri_scripts.evaluate import evaluate
from kyuuri_scripts.exploit import exploit
from kyuuri_scripts.join import join
from kyuuri_scripts.play import play, replay
from kyuuri_scripts.plot import plot
from kyuuri_scripts.record import record
from kyuuri_scripts.serve import serve
from kyuuri_scripts.stats import stats
from kyuuri_scripts.tournament import tournament
from kyuuri_scripts.train import train


class _Mistake(click.ClickException):
    exit_code = 2


def _show_warning(shown: set[str], message: Warning | str, *_: object, **__: object) -> None:
    if str(message) not in shown:
        shown.add(str(message))
        click.echo(f"Note: {message}", err=True)


class _Commands(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        typed = [word.partition("=")[0] for word in rest]
        for each in command.params if command else ():
            takes_one = isinstance(each, click.Option) and not (each.multiple or each.is_flag)
            if takes_one and sum(map(typed.count, each.opts)) > 1:
                warnings.warn(f"{each.opts[0]} is repeated, and only the last counts", stacklevel=1)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> object:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = functools.partial(_show_warning, set())
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise _Mistake(cause) from error
        except MemoryError as error:
            detail = f" ({error})" if str(error) else ""
            raise _Mistake(f"out of memory{detail}; try smaller settings") from error
        except ValueError as error:
            from kyuuri_env.core.errors import InputError

            if isinstance(error, InputError):
                raise _Mistake(str(error)) from error
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@import_option
@click.version_option(package_name="kyuuri")
def main() -> None:
    """Train, evaluate and play against card players.

    GAME is kyuuri, black_janken, karuta, or one of your own that --import registers. It means the
    game's newest version, unless it ends in a number, as karuta-v0 does.
    """
    # Names and kana may not exist in the encoding of a pipe, as on Windows.
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")
    # Half-erased kana are a slip of the keys, and must not end a game.
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")


_FOR_RESEARCH = (train, plot, evaluate, compare, tournament, exploit, record, bench)
_FOR_PLAY = (play, replay, analyze, stats, serve, join)
for _command in (*_FOR_RESEARCH, *_FOR_PLAY):
    main.add_command(import_option(_command))
