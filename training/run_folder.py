"""A run on disk. docs/formats.md lists its files."""

import contextlib
import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from kyuuri_agents.checkpoint import BEST, LATEST
from kyuuri_agents.tensor_file import (
    Tensors,
    check_size,
    check_version,
    read_tensors,
    write_tensors,
)
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.files import write_atomically
from kyuuri_env.core.ids import stored_id
from kyuuri_env.core.registry import get_game
from kyuuri_training.config import Config
from kyuuri_training.migration import upgraded_config
from kyuuri_training.progress import Progress, stored_progress
from kyuuri_training.settings import make_config

FORMAT_VERSION = 2
CONFIG, STATE, CURVE, LOGS = "config.json", "trainer.safetensors", "curve.png", "tensorboard"
METRICS = "metrics.csv"
LOG_PREFIX = "events.out.tfevents."
_LOCK = ".lock"
_FILE_MANAGERS_OWN = (".DS_Store", "Thumbs.db", "desktop.ini")
# The state is last, so that a removal that is cut short still leaves a run that has not trained.
_FILES = (BEST, LATEST, "best.zip", "latest.zip", CURVE, METRICS, CONFIG, STATE)


def numbered_runs(game: str) -> tuple[Path | None, Path]:
    """Of runs/GAME, runs/GAME-2 and so on: the last that exists, and the one after it."""
    found = {}
    for path in Path("runs").glob("*"):
        # Windows and macOS take names that differ in case for the same.
        if named := re.fullmatch(rf"{re.escape(game)}(?:-([0-9]+))?", path.name, re.IGNORECASE):
            found[int(named[1] or 1)] = path
    if not found:
        return None, Path("runs", game)
    return found[max(found)], Path("runs", f"{game}-{max(found) + 1}")


@contextlib.contextmanager
def new_numbered_run(game: str) -> Iterator[Path]:
    """Makes the next numbered folder, and removes it again if no run is left in it."""
    while True:
        folder = numbered_runs(game)[1]
        folder.parent.mkdir(exist_ok=True)
        # Of runs that start together, only one can make it.
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    try:
        yield folder
    finally:
        if {each.name for each in folder.glob("*")} <= {_LOCK}:
            shutil.rmtree(folder, ignore_errors=True)


def check_unused(folder: Path) -> None:
    """A run that stopped before it had saved any training does not count as a use."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} exists and is not an empty folder: choose another --out")
    ignored = {*_partial_files(folder), *(folder / name for name in (_LOCK, *_FILE_MANAGERS_OWN))}
    present = {*folder.glob("*"), *folder.glob(f"{LOGS}/*")} - ignored
    if not present or (present <= {folder / LOGS, *_own_files(folder)} and _untrained(folder)):
        return
    if (folder / CONFIG).exists():
        raise InputError(
            f"{folder} holds a run: continue it with --resume, or choose another --out"
        )
    raise InputError(
        f"{folder} is not an empty folder, since it holds {min(present).name}: choose another --out"
    )


def clear(folder: Path) -> None:
    """Removes the files that a run writes, and no others."""
    for path in _own_files(folder):
        path.unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # It is missing, or holds something else.
        (folder / LOGS).rmdir()


def _own_files(folder: Path) -> list[Path]:
    return [*folder.glob(f"{LOGS}/{LOG_PREFIX}*"), *(folder / name for name in _FILES)]


def _partial_files(folder: Path) -> list[Path]:
    """What a kill in the middle of a write leaves."""
    return [path for name in _FILES for path in folder.glob(f".{name}.*.partial")]


def _untrained(folder: Path) -> bool:
    try:
        return (folder / STATE).exists() and not read_state(folder)[0].updates
    except InputError:
        return False


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps a second trainer out. The system lifts the lock however this process ends."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process or thread is training in {folder}") from None
    try:
        for partial in _partial_files(folder):
            partial.unlink()
        yield
    finally:
        lock.release()


def stored_config(config: Config) -> dict[str, object]:
    return {**asdict(config), "game": get_game(config.game).full_id}


def write_config(folder: Path, config: Config) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **stored_config(config)}, indent=2)
    write_atomically(folder / CONFIG, f"{text}\n".encode())


def read_config(folder: Path) -> Config:
    path = folder / CONFIG
    if not path.exists():
        raise InputError(f"there is no run to resume in {folder}; name its folder with --out")
    check_size(path)
    try:
        stored = dict(json.loads(path.read_bytes()))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a JSON object: {error}") from error
    check_version(path, stored, FORMAT_VERSION)
    if stored.pop("format_version") == 1:
        stored = upgraded_config(stored)
    try:
        aliases = {str(name): str(meant) for name, meant in dict(stored.pop("aliases", {})).items()}
        game = stored_id(str(stored.pop("game", None)))
        config = make_config(game, stored.pop("options", {}), stored)
        return replace(config, aliases=aliases)
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: {error}") from error


def write_state(folder: Path, progress: Progress, tensors: Tensors) -> None:
    write_tensors(folder / STATE, "trainer state", FORMAT_VERSION, asdict(progress), tensors)


def read_state(folder: Path) -> tuple[Progress, Tensors]:
    """Where the run stopped: at its very start, if it had saved nothing yet."""
    path = folder / STATE
    if not path.exists():
        if any(folder.glob("*.safetensors")):
            raise InputError(f"{path} is missing, so training would start over the checkpoints")
        return Progress(), {}
    header, tensors = read_tensors(path, "trainer state", FORMAT_VERSION)
    try:
        progress = stored_progress(header)
        if progress.history and not tensors:
            raise InputError("it holds no networks")
        if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
            raise InputError("its tensors are not all finite")
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}") from error
    return progress, tensors
