"""Claims the paths that we write, and writes them so that a kill leaves the old file or the new."""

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

import filelock

from kyuuri_env.core.errors import InputError, flag, short_repr
from kyuuri_env.core.types import PathLike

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


FOLDER_LOCK = ".lock"


def input_path(given: PathLike) -> Path:
    """With `~` as the home folder. Where no such home is known, it is left for `open` to miss."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def output_path(given: PathLike) -> Path:
    """An empty name, as an unset shell variable gives, would mean the current folder."""
    text = os.fspath(given) if isinstance(given, str | os.PathLike) else None
    if not isinstance(text, str) or not text.strip() or "\0" in text:
        raise InputError(f"{short_repr(given)} is no name for a file or folder to write")
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise InputError(f"cannot write {text}: no such home folder is known") from None


def output_folder(given: PathLike) -> Path:
    """Makes it. Several processes may share it, if each of their files has a name of its own."""
    folder = output_path(given)
    if blocking := [each for each in (folder, *folder.parents) if each.is_file()]:
        raise InputError(f"{blocking[0]} is a file, where a folder is needed: give another name")
    folder.mkdir(parents=True, exist_ok=True)
    remove_partial_files(folder)
    return folder


@contextlib.contextmanager
def claimed_folder(given: PathLike) -> Iterator[Path]:
    """For this caller alone."""
    folder = output_folder(given)
    with _held(folder / FOLDER_LOCK, folder):
        yield folder


@contextlib.contextmanager
def claimed_file(given: PathLike, *, overwrite: bool = False, cure: str = "") -> Iterator[Path]:
    """For this caller alone. `cure` says how the user can ask for `overwrite`."""
    path, overwrite = output_path(given), flag("overwrite", overwrite)
    if path.is_dir():
        raise InputError(f"{path} is a folder, where a file is to be written: give another name")
    with _held(output_folder(path.parent) / f"{hidden_stem(path)}.lock", path):
        if not overwrite:
            check_absent(path, cure)
        remove_partial_files(path.parent, of=path)
        yield path


def check_absent(path: Path, cure: str = "") -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists already: give another name, or {cure or 'remove it'}")


@contextlib.contextmanager
def _held(lock_file: Path, claimed: Path) -> Iterator[None]:
    """The system lifts the lock however this process ends."""
    lock = filelock.FileLock(lock_file)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"another process or thread is writing {claimed}") from None
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(claimed)) from error
    try:
        yield
    finally:
        # While it is held, or a rival's lock could go. On Windows, the release removes it.
        with contextlib.suppress(OSError):
            lock_file.unlink()
        lock.release()
