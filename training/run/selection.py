"""How a run's best checkpoint is chosen, and what to do when it is lost."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from kyuuri_agents.evaluation.exact.exploitability import solve, tree_of, unit_of
from kyuuri_agents.evaluation.exact.tree import DEFAULT_MAX_HISTORIES, checked_estimate
from kyuuri_agents.loading import load_file
from kyuuri_agents.networks.checkpoint import BEST, LATEST
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.files import damaged_name, replace_patiently, write_atomically
from kyuuri_training.config import Config
from kyuuri_training.run.progress import Progress
from kyuuri_training.settings import variants_of

_SMALL_DEPTH, _SMALL_HISTORIES = 100, 300_000


def check_solvable(config: Config) -> None:
    for variant in variants_of(config):
        checked_estimate(get_game(config.game), variant, DEFAULT_MAX_HISTORIES)


def is_small(config: Config) -> bool:
    """Whether its trees are walked in moments, and solved in less time than an evaluation takes."""
    game, variants = get_game(config.game), variants_of(config)
    form = game.extensive_form
    if form is None or any(form.limits(each).steps > _SMALL_DEPTH for each in variants):
        return False
    try:
        for each in variants:
            tree_of(game, each, _SMALL_HISTORIES // len(variants))
    except InputError:
        return False
    return True


def nash_conv_unit(config: Config) -> str:
    return unit_of(variants_of(config)[0])


class ExactMeasure:
    """Walks each tree once."""

    def __init__(self, config: Config) -> None:
        game, variants = get_game(config.game), variants_of(config)
        # In one unit, or their mean would have none.
        self._trees = [tree_of(game, replace(each, reward=variants[0].reward)) for each in variants]

    def __call__(self, policy: Policy) -> float:
        """The mean over the run's sets of options."""
        found = [solve(each, [policy] * each.sets.options.num_players) for each in self._trees]
        return float(np.mean(found))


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
