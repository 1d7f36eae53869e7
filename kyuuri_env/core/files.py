"""Writing files so that a kill leaves either the old one or the new one."""

import contextlib
import os
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

_PAUSES_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 1)
_NAME_KEPT = 48  # characters, so that the partial file's name fits wherever the target's does
_PARTIAL = re.compile(r"(\..+)\.[0-9a-f]{16}\.partial", re.DOTALL)
_ABANDONED_SECONDS = 3600


def write_atomically(path: Path, content: bytes) -> None:
    with opened_atomically(path) as file:
        file.write(content)


@contextlib.contextmanager
def opened_atomically(path: Path) -> Iterator[BinaryIO]:
    """Any number of writers may race, and one wins whole. An OSError names `path`."""
    partial = partial_name(path)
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


def hidden_stem(path: Path) -> str:
    """How the names of the hidden files that go with `path` begin."""
    is_cut = len(path.name) > _NAME_KEPT
    return f".{path.name[:_NAME_KEPT]}{zlib.crc32(os.fsencode(path.name)) if is_cut else ''}"


def partial_name(path: Path) -> Path:
    """Where to make a file or a folder until it is whole."""
    return path.with_name(f"{hidden_stem(path)}.{secrets.token_hex(8)}.partial")


def is_partial(path: Path) -> bool:
    return bool(_PARTIAL.fullmatch(path.name))


def remove_partial_files(folder: Path, of: Path | None = None) -> None:
    """What killed writers left: of a path that the caller holds, and all that are long idle."""
    for each in filter(is_partial, folder.glob(".*.partial")):
        with contextlib.suppress(OSError):  # Its writer may have just finished.
            is_held = of and each.name.rsplit(".", 2)[0] == hidden_stem(of)
            if is_held or time.time() > each.stat().st_mtime + _ABANDONED_SECONDS:
                shutil.rmtree(each) if each.is_dir() else each.unlink()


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
