"""A run's TensorBoard log.

torch's `SummaryWriter` writes from a thread of its own, where a full disk cannot be caught.
"""

import os
import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from kyuuri_training.run_folder import LOG_PREFIX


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
