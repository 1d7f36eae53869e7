"""A run on disk. docs/formats.md lists its files."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from kyuuri_agents.tensor_file import check_size, check_version, read_tensors, write_tensors
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.files import write_atomically
from kyuuri_training.config import Config
from kyuuri_training.settings import make_config

FORMAT_VERSION = 1
CONFIG, STATE, CURVE, LOGS = "config.json", "trainer.safetensors", "curve.png", "tensorboard"
_LOCK = ".lock"


@dataclass
class Progress:
    """How far a run has come.

    Attributes:
        steps: The decisions that the learner has made.
        updates: The rollouts that it has learned from.
        seconds: The time spent on both.
        history: For each evaluation its `steps`, `seconds`, `win_share`, `low`, `high` and
            `fair_share`.
    """

    steps: int = 0
    updates: int = 0
    seconds: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)

    def fraction(self, config: Config) -> float:
        done = self.steps / config.steps if config.steps else self.seconds / (60 * config.minutes)
        return min(done, 1.0)


def numbered_runs(game: str) -> tuple[Path | None, Path]:
    """Of runs/GAME, runs/GAME-2 and so on: the last that exists, and the one after it."""
    found = {}
    for path in Path("runs").glob("*"):
        if named := re.fullmatch(rf"{re.escape(game)}(?:-([0-9]+))?", path.name):
            found[int(named[1] or 1)] = path
    if not found:
        return None, Path("runs", game)
    return found[max(found)], Path("runs", f"{game}-{max(found) + 1}")


def check_unused(folder: Path) -> None:
    if (folder / CONFIG).exists():
        raise InputError(
            f"{folder} holds a run: continue it with --resume, or choose another --out"
        )
    # A kill before the config was written leaves only these, and nothing worth keeping.
    leftovers = (_LOCK, f".{CONFIG}.")
    if folder.exists() and (
        not folder.is_dir() or any(not each.name.startswith(leftovers) for each in folder.iterdir())
    ):
        raise InputError(f"{folder} exists and is not an empty folder: choose another --out")


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps a second trainer out. The system lifts the lock however this process ends."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is training in {folder}") from None
    try:
        for partial in folder.glob(".*.partial"):
            partial.unlink()
        yield
    finally:
        lock.release()


def write_config(folder: Path, config: Config) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **asdict(config)}, indent=2)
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
    del stored["format_version"]
    try:
        return make_config(stored.pop("game", None), stored.pop("options", {}), stored)
    except (InputError, TypeError) as error:
        raise InputError(f"{path}: {error}") from error


def write_state(folder: Path, progress: Progress, tensors: Mapping[str, Any]) -> None:
    write_tensors(folder / STATE, "trainer state", FORMAT_VERSION, asdict(progress), tensors)


def read_state(folder: Path) -> tuple[Progress, dict[str, Any]]:
    """Where the run stopped: at its very start, if it had saved nothing yet."""
    path = folder / STATE
    if not path.exists():
        if any(folder.glob("*.safetensors")):
            raise InputError(f"{path} is missing, so training would start over the checkpoints")
        return Progress(), {}
    header, tensors = read_tensors(path, "trainer state", FORMAT_VERSION)
    try:
        return Progress(*(header[name] for name in asdict(Progress()))), tensors
    except KeyError as error:
        raise InputError(f"{path} is damaged: its header lacks {error}") from error
