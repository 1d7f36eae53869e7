"""Claims the paths that a user names for us to write, before any work is spent on them."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import filelock

from kyuuri_env.core.errors import InputError, flag, shown
from kyuuri_env.core.files import hidden_stem, remove_partial_files
from kyuuri_env.core.types import PathLike

FOLDER_LOCK = ".lock"


def output_path(given: PathLike) -> Path:
    """An empty name, as an unset shell variable gives, would mean the current folder."""
    text = os.fspath(given) if isinstance(given, str | os.PathLike) else None
    if not isinstance(text, str) or not text.strip() or "\0" in text:
        raise InputError(f"{shown(given)} is no name for a file or folder to write")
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
