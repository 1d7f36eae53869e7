"""A run's metrics: its TensorBoard log and its metrics.csv."""

import csv
import io
import os
import time
import warnings
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from kyuuri_env.core.files import damaged_name, replace_patiently, write_atomically
from kyuuri_training.run.progress import Progress
from kyuuri_training.run.run_folder import LOG_PREFIX

# torch's `SummaryWriter` writes from a thread of its own, where a full disk cannot be caught.


class MetricsLog:
    def __init__(self, folder: Path, first_step: int) -> None:
        # TensorBoard reads a folder's files in the order of their names.
        self._path = folder / f"{LOG_PREFIX}{time.time():.6f}"
        self._opening = [
            Event(wall_time=time.time(), file_version="brain.Event:2"),
            # After a kill, the log runs ahead of the last save. This drops that part.
            Event(
                wall_time=time.time(),
                step=first_step,
                session_log=SessionLog(status=SessionLog.START),
            ),
        ]

    def write(self, metrics: Mapping[str, float], step: int) -> None:
        values = [
            # A tag may hold a file's name, which need not be valid Unicode.
            Summary.Value(tag=name.encode(errors="replace"), simple_value=value)
            for name, value in metrics.items()
        ]
        event = Event(wall_time=time.time(), step=step, summary=Summary(value=values))
        self._path.parent.mkdir(exist_ok=True)
        try:
            with self._path.open("ab") as file:
                for each in (*self._opening, event):
                    RecordWriter(file).write(each.SerializeToString())
        except OSError as error:
            error.filename = os.fspath(self._path)
            raise
        self._opening = []


Row = dict[str, str]


def read_rows(path: Path) -> list[Row]:
    text = path.read_text(encoding="utf-8-sig")
    # A spreadsheet may leave out the empty cells at the end of a row.
    rows = [row for row in csv.DictReader(io.StringIO(text), restval="") if any(row.values())]
    if any(None in row for row in rows):
        raise ValueError("a row is longer than the heading")
    if rows and not text.endswith("\n") and not rows[-1]["steps"]:
        rows.pop()  # It was cut off inside its number, which would seem an earlier one.
    return rows


class MetricsTable:
    """Holds only the rows since the last save, so that a long run takes no more memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._columns: list[str] = []
        self._rows: dict[int, Row] = {}
        self._written: tuple[int, int] | None = None

    def add(self, metrics: Mapping[str, float], progress: Progress) -> None:
        clocks = {"updates": str(progress.updates), "steps": str(progress.steps)}
        row = self._rows.setdefault(progress.updates, clocks)
        row |= {
            name: f"{value:.7g}" for name, value in {"seconds": progress.seconds, **metrics}.items()
        }

    def write(self) -> None:
        rows = list(self._rows.values())
        fits = {name for row in rows for name in row} <= {*self._columns}
        if fits and self._path.exists() and self._stamp() == self._written:
            with self._path.open("ab") as file:
                file.write(self._lines(rows))
        else:
            rows = self._earlier_rows(before=min(self._rows)) + rows
            self._columns = list({name: None for row in rows for name in row})
            write_atomically(
                self._path, self._lines([{each: each for each in self._columns}, *rows])
            )
        self._rows, self._written = {}, self._stamp()

    def _stamp(self) -> tuple[int, int]:
        """Tells whether another program has saved the file, perhaps with other columns."""
        status = self._path.stat()
        return status.st_size, status.st_mtime_ns

    def _earlier_rows(self, before: int) -> list[Row]:
        """After a kill, the file may run ahead of the last save, or end in half a row."""
        if not self._path.exists():
            return []
        try:
            rows = read_rows(self._path)
            return [row for row in rows if int(row["updates"]) < before]
        except (csv.Error, KeyError, ValueError):
            replace_patiently(self._path, aside := damaged_name(self._path))
            warnings.warn(
                f"{self._path} is not as it was written, and was moved to {aside.name}",
                stacklevel=2,
            )
            return []

    def _lines(self, rows: list[Row]) -> bytes:
        text = io.StringIO()
        csv.DictWriter(text, self._columns).writerows(rows)
        return text.getvalue().encode(errors="replace")
