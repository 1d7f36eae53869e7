"""The files that commands write where the user says."""

import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterator

import click

_TERMINATED = 143


def report_options(command: Callable[..., None]) -> Callable[..., None]:
    report = click.option("--report", metavar="DIR", help="Write DIR/report.html.")
    overwrite = click.option("--overwrite", is_flag=True, help="Replace a report that is there.")
    return report(overwrite(command))


def claim_report(folder: str | None, overwrite: bool) -> Callable[[str], None] | None:
    """Holds it until the command ends, and gives the function that writes it."""
    from kyuuri_env.core.files import check_absent, claimed_file, output_path, write_atomically

    if folder is None:
        if overwrite:
            raise click.UsageError("--overwrite needs --report")
        return None
    context, cure = click.get_current_context(), "add --overwrite"
    context.with_resource(tidy_when_terminated())
    path = output_path(folder) / "report.html"
    context.with_resource(claimed_file(path, overwrite=overwrite, cure=cure))

    def write(html: str) -> None:
        if not overwrite:
            check_absent(path, cure)  # Another program may have made it meanwhile.
        write_atomically(path, html.encode(errors="replace"))
        click.echo(f"Wrote {path}", err=True)

    return write


@contextlib.contextmanager
def tidy_when_terminated() -> Iterator[None]:
    """Lets SIGTERM unwind the stack as Ctrl-C does, so that no lock or partial file stays."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda *_: sys.exit(_TERMINATED))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before or signal.SIG_DFL)
