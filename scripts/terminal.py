"""What commands print: progress to stderr, results to stdout, and commands to go on with."""

import contextlib
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal

import click

if TYPE_CHECKING:
    from kyuuri_env.app.profile.store import Profile

_SECONDS_BETWEEN_LINES = 10
_GAP = 2  # between columns
_NARROWEST_NAMES = 10


@contextlib.contextmanager
def progress_bar(title: str, *, hidden: bool = False) -> Iterator[Callable[[float, str], None]]:
    """Yields `show(fraction, note)`. A log file gets a line now and then in place of the bar."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, markup=False, highlight=False)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=None),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
    )
    printed_at = time.monotonic()
    bar = progress.Progress(
        *columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False
    )
    with bar if console.is_terminal and not hidden else contextlib.nullcontext():
        task = bar.add_task(title, total=1, note="starting (a first run compiles the game)")

        def show(fraction: float, note: str) -> None:
            nonlocal printed_at
            bar.update(task, completed=fraction, note=note)
            if not console.is_terminal and time.monotonic() > printed_at + _SECONDS_BETWEEN_LINES:
                console.print(f"{title} {fraction:4.0%} {note}", soft_wrap=True)
                printed_at = time.monotonic()

        yield show


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column is text and the others are figures. No cell is read as markup.

    No figure is ever split. A pipe gets whole rows, and in a terminal the columns that do not fit
    go on in a further table, which repeats the first.
    """
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table

    console, rows = Console(markup=False, highlight=False, emoji=False), list(rows)
    widths = [max(map(cell_len, column)) + _GAP for column in zip(headings, *rows, strict=True)]
    room = console.width - 1 if console.is_terminal else sum(widths)
    widths[0] = min(widths[0], max(room - max(widths[1:], default=0), _NARROWEST_NAMES))
    console.print(title, soft_wrap=not console.is_terminal)
    for columns in _fitting_columns(widths, room):
        table = Table(box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1), pad_edge=False)
        for index in columns:
            justify: Literal["left", "right"] = "right" if index else "left"
            table.add_column(
                headings[index], justify=justify, overflow="fold", width=widths[index] - _GAP
            )
        for row in rows:
            table.add_row(*(row[index] for index in columns))
        console.width = sum(widths[index] for index in columns) + _GAP
        console.print(table)


def _fitting_columns(widths: Sequence[int], room: int) -> list[list[int]]:
    """The columns of each table: the first, and at least one more."""
    tables = [[0]]
    for index in range(1, len(widths)):
        if tables[-1][1:] and sum(widths[each] for each in (*tables[-1], index)) > room:
            tables.append([0])
        tables[-1].append(index)
    return tables


def print_namesakes(game: str, names: Iterable[str]) -> None:
    from kyuuri_agents.loading import namesake_notes
    from kyuuri_env.core.contract.registry import get_game

    for note in namesake_notes(get_game(game), names):
        click.echo(note)


@contextlib.contextmanager
def games_bar(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the number of games that just ended."""
    played = 0
    with progress_bar(title) as show:

        def count(ended: int) -> None:
            nonlocal played
            played += ended
            show(min(played / total, 1), f"{played:,} games")

        yield count


def open_profile() -> "Profile":
    from kyuuri_env.app.profile.store import Profile
    from kyuuri_env.render.words import Words

    profile = Profile()
    for path in profile.set_aside:
        click.echo(Words("en")("common.damaged", path=path), err=True)
    if profile.before_upgrade:
        click.echo(Words("en")("common.upgraded", path=profile.before_upgrade), err=True)
    return profile


def command_line(*words: str) -> str:
    return " ".join(map(_for_windows, words)) if sys.platform == "win32" else shlex.join(words)


def _for_windows(word: str) -> str:
    """cmd and PowerShell both take double quotes, which no file's name holds there.

    `subprocess.list2cmdline` is for no shell, and would leave `&` or `(` bare.
    """
    return word if re.fullmatch(r"[\w./\\:-]+", word) else f'"{word}"'
