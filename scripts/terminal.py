"""Progress goes to stderr and results to stdout."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from kyuuri_env.app.profile.store import Profile

_SECONDS_BETWEEN_LINES = 10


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
    with progress.Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=hidden or not console.is_terminal,
    ) as bar:
        task = bar.add_task(title, total=1, note="starting (a first run compiles the game)")

        def show(fraction: float, note: str) -> None:
            nonlocal printed_at
            bar.update(task, completed=fraction, note=note)
            if not console.is_terminal and time.monotonic() > printed_at + _SECONDS_BETWEEN_LINES:
                console.print(f"{title} {fraction:4.0%} {note}", soft_wrap=True)
                printed_at = time.monotonic()

        yield show


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column is text and the others are figures. No cell is read as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    console.print(title, soft_wrap=True)
    console.print(table)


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
    return profile
