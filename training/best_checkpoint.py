"""A run's best checkpoint: how it did, and what to do when it is lost."""

import warnings
from pathlib import Path

from kyuuri_agents.checkpoint import BEST, LATEST
from kyuuri_agents.policy_files import load_file
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.files import damaged_name, replace_patiently, write_atomically
from kyuuri_training.progress import Progress


def merit(point: dict[str, float]) -> float:
    """NashConv decides where it is known, since a weak baseline rewards exploitable play."""
    return -point["nash_conv"] if "nash_conv" in point else point["win_share"]


def evaluation(folder: Path, progress: Progress) -> dict[str, float] | None:
    """The file's own point in the history, which after a repair is not the best one."""
    if not progress.history or not (folder / BEST).exists():
        return None
    steps = load_file(folder / BEST, BEST, None).training.get("steps")
    # A kill can leave the file ahead of the history.
    points = [each for each in progress.history if each["steps"] == steps] or progress.history
    return max(points, key=merit)


def repair(folder: Path) -> None:
    """Sets a damaged one aside. The latest checkpoint takes its place, until a better one comes."""
    for suffix in (".safetensors", ".zip"):
        best, latest = ((folder / name).with_suffix(suffix) for name in (BEST, LATEST))
        if _is_whole(best) or not (best.exists() or latest.exists()):
            continue
        fault = "is missing"
        if best.exists():
            replace_patiently(best, aside := damaged_name(best))
            fault = f"is damaged, and was moved to {aside.name}"
        if _is_whole(latest):
            write_atomically(best, latest.read_bytes())
            fault += f"; {latest.name} takes its place"
        warnings.warn(f"{best} {fault}", stacklevel=5)


def _is_whole(path: Path) -> bool:
    try:
        load_file(path, path.name, None)
    except InputError:
        return False
    return True
