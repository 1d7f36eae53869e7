"""Writing files so that a kill leaves either the old one or the new one."""

import contextlib
import os
import secrets
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

_PAUSES_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 1)
_NAME_KEPT = 48  # characters, so that the partial file's name fits wherever the target's does


def write_atomically(path: Path, content: bytes) -> None:
    with opened_atomically(path) as file:
        file.write(content)


@contextlib.contextmanager
def opened_atomically(path: Path) -> Iterator[BinaryIO]:
    """Any number of writers may race, and one wins whole. An OSError names `path`."""
    partial = path.with_name(f".{path.name[:_NAME_KEPT]}.{secrets.token_hex(8)}.partial")
    try:
        try:
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            replace_patiently(partial, path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def damaged_name(path: Path) -> Path:
    """Where to set a damaged file aside."""
    mark = f"damaged-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    return path.with_stem(f"{path.stem}.{mark}")


def replace_patiently(source: Path, target: Path) -> None:
    """Windows refuses to rename while another process has either file open, so this waits."""
    for pause in _PAUSES_SECONDS:
        try:
            source.replace(target)
        except PermissionError:
            time.sleep(pause)
        else:
            return
    source.replace(target)
