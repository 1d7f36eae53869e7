"""A run on disk, and what may change when it is resumed. docs/formats.md lists its files."""

import contextlib
import json
import re
import shutil
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from kyuuri_agents import load
from kyuuri_agents.networks.checkpoint import BEST, LATEST, STATE
from kyuuri_agents.networks.tensor_file import (
    Tensors,
    check_size,
    check_version,
    read_tensors,
    write_tensors,
)
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.files import (
    FOLDER_LOCK,
    claimed_folder,
    is_partial,
    output_path,
    partial_name,
    remove_partial_files,
    replace_patiently,
    write_atomically,
)
from kyuuri_env.core.types import OptionValues, PathLike
from kyuuri_training.config import PAST, Config
from kyuuri_training.run.migration import upgraded_config
from kyuuri_training.run.progress import Progress, stored_progress
from kyuuri_training.settings import make_config

FORMAT_VERSION = 3
CONFIG, METRICS, CURVE, LOGS = "config.json", "metrics.csv", "curve.png", "tensorboard"
EARLIER = "earlier"
LOG_PREFIX = "events.out.tfevents."
_EARLIER_FORMAT = "format-"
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
        if {each.name for each in folder.glob("*")} <= {FOLDER_LOCK}:
            shutil.rmtree(folder, ignore_errors=True)


def check_unused(folder: Path) -> None:
    """A run that stopped before it had saved any training does not count as a use."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} exists and is not an empty folder: choose another --out")
    present = {
        each
        for each in (*folder.glob("*"), *folder.glob(f"{LOGS}/*"))
        if not is_partial(each) and each.name not in (FOLDER_LOCK, *_FILE_MANAGERS_OWN)
    }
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


def _untrained(folder: Path) -> bool:
    try:
        return (folder / STATE).exists() and not read_state(folder)[0].updates
    except InputError:
        return False


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps a second trainer out, and clears what a kill in the middle of a write has left."""
    with claimed_folder(folder):
        for name in (*_FILES, _EARLIER_FORMAT):
            remove_partial_files(folder, of=folder / name)
        yield


@contextlib.contextmanager
def claimed_new(given: PathLike) -> Iterator[Path]:
    """An empty folder, for this caller alone."""
    folder = output_path(given)
    check_unused(folder)
    with locked(folder):
        check_unused(folder)  # Another run may have taken the folder before the lock.
        clear(folder)
        yield folder


def copy_before_upgrade(folder: Path, progress: Progress) -> None:
    """Keeps a run of an earlier format in a subfolder, which its own release can still resume."""
    version = _stored_config(folder / CONFIG)["format_version"]
    copy = folder / f"{_EARLIER_FORMAT}{version}-at-{progress.steps}-steps"
    if version == FORMAT_VERSION or copy.exists():
        return
    partial = partial_name(folder / _EARLIER_FORMAT)
    partial.mkdir()
    try:
        for name in _FILES:
            if (folder / name).is_file():
                write_atomically(partial / name, (folder / name).read_bytes())
        replace_patiently(partial, copy)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    warnings.warn(
        f"this run's format is being upgraded; it is kept as it was in {copy}", stacklevel=1
    )


def stored_config(config: Config) -> dict[str, object]:
    return {**asdict(config), "game": get_game(config.game).full_id}


def training_header(config: Config, progress: Progress) -> dict[str, object]:
    """What a checkpoint says of how it was trained."""
    return {"config": stored_config(config), "steps": progress.steps, "seconds": progress.seconds}


def write_config(folder: Path, config: Config) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **stored_config(config)}, indent=2)
    write_atomically(folder / CONFIG, f"{text}\n".encode())


def read_config(folder: Path) -> Config:
    if not (folder / CONFIG).exists():
        raise InputError(f"there is no run to resume in {folder}; name its folder with --out")
    return config_in(folder / CONFIG)


def config_in(path: Path) -> Config:
    stored = _stored_config(path)
    try:
        stored = upgraded_config(stored)
        aliases = {str(name): str(meant) for name, meant in dict(stored.pop("aliases", {})).items()}
        config = make_config(stored.pop("game", None), stored.pop("options", {}), stored)
        return replace(config, aliases=aliases)
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: {error}") from error


def _stored_config(path: Path) -> dict[str, Any]:
    check_size(path)
    try:
        stored = dict(json.loads(path.read_bytes()))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a JSON object: {error}") from error
    check_version(path, stored, FORMAT_VERSION)
    return stored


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
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}") from error
    return progress, tensors


# Changing these would make the saved networks or the best checkpoint meaningless.
_FIXED_ON_RESUME = (
    *("options", "also", "algo", "seed", "hidden", "critic_hidden", "critic_sees_all", "greedy"),
    *("opponents", "snapshots", "baseline", "eval_games", "start_from", "series"),
    *("model", "loss", "win_critic", "critic_only", "symmetric", "muon", "averaging", "nash_conv"),
    *("summary", "anchor", "teacher", "critic_from"),
)


def changed_config(
    folder: Path, game: GameOrName | None, options: OptionValues, settings: Mapping[str, object]
) -> Config:
    stored = read_config(folder)
    if game is not None:
        check_game(folder, stored.game, game)
    kept = asdict(stored)
    if "minutes" in settings or "steps" in settings:
        del kept["minutes"], kept["steps"]
    del kept["game"], kept["aliases"]
    options = {**kept.pop("options"), **options}
    config = make_config(stored.game, options, {**kept, **settings})
    stored = _with_moved_policies(stored, config)
    for name in _FIXED_ON_RESUME:
        if getattr(config, name) != getattr(stored, name):
            raise InputError(
                f"{name} cannot change on resume: this run has {getattr(stored, name)}"
            )
    return replace(config, aliases=stored.aliases)


def check_game(source: Path, stored: str, named: GameOrName) -> None:
    """A name without a version goes on in the stored one."""
    played = get_game(stored)
    if named != played.name and get_game(named).full_id != played.full_id:
        raise InputError(f"{source} is a run of {stored}, not of {get_game(named).id}")


def _with_moved_policies(stored: Config, config: Config) -> Config:
    """A policy that its stored name no longer finds, such as a moved file, may be named anew."""

    def renamed(old: str, new: str) -> str:
        try:
            if PAST not in (old, new) and old != new:
                load(old, stored.game)
        except InputError:
            return new
        return old

    opponents = (
        *map(renamed, stored.opponents, config.opponents),
        *stored.opponents[len(config.opponents) :],
    )
    return replace(stored, opponents=opponents, baseline=renamed(stored.baseline, config.baseline))
