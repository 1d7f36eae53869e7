"""Learning curves: a run's own picture, and the comparison of experiments across their seeds."""

import csv
import io
import itertools
import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kyuuri_agents.evaluation.win_share import truncation_text
from kyuuri_env.core.errors import InputError, one_of
from kyuuri_env.core.files import claimed_file, input_path, output_path, write_atomically
from kyuuri_env.core.types import Doubles, PathLike
from kyuuri_training.config import Config
from kyuuri_training.run.metrics import Row, read_rows
from kyuuri_training.run.progress import POINT_KEYS, Progress
from kyuuri_training.run.run_folder import CONFIG, METRICS, read_config
from kyuuri_training.run.selection import nash_conv_unit

_WIN_SHARE, _NASH_CONV = "eval/win_share", "eval/nash_conv"
_FORMATS = ("png", "svg", "pdf")
# For each clock: its label, and how many of the column make one of that.
_CLOCKS = {
    "steps": ("million decisions", 1e6),
    "seconds": ("seconds", 1),
    "updates": ("updates", 1),
}
# Okabe and Ito's, which colour-blind readers can tell apart. The dashes do that in grey print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", "-.", ":")


class _Run(NamedTuple):
    folder: Path
    config: Config
    rows: list[Row]

    @property
    def metrics(self) -> list[str]:
        return [*self.rows[0]] if self.rows else []


def plot(
    experiments: Sequence[PathLike | Sequence[PathLike]],
    out: PathLike | None = None,
    *,
    metric: str | None = None,
    by: str = "steps",
    labels: Sequence[str] | None = None,
    overwrite: bool = False,
) -> Figure:
    """Draws each experiment's mean over its seeds, in a band from the lowest to the highest.

    Args:
        experiments: For each, its run folder, or a list of those that differ only in their seeds.
        out: A file to write, which ends in `.png`, `.svg` or `.pdf`.
        metric: A column of `metrics.csv`. By default NashConv, or without that the win share.
        by: What the horizontal axis counts: `"steps"`, `"seconds"` or `"updates"`.
        labels: For the legend. By default, what the names of an experiment's folders share.
        overwrite: Replace the file if it exists.
    """
    by = one_of("by", by, _CLOCKS)
    groups = [[_read(each) for each in _as_list(seeds)] for seeds in _as_list(experiments)]
    if not groups or not all(groups):
        raise InputError("name at least one run folder for each experiment")
    labels = [_label(each) for each in groups] if labels is None else labels
    if len(labels) != len(groups):
        raise InputError(f"give a label for each of {len(groups)} experiments, not {len(labels)}")
    runs = [run for group in groups for run in group]
    metric = _chosen_metric(metric, runs)

    figure = Figure((5.5, 3.5), layout="constrained")
    axes, lines, lowest = figure.subplots(), [], np.inf
    for group, colour, dashes in zip(groups, itertools.cycle(_COLOURS), itertools.cycle(_DASHES)):
        times, values = _on_one_grid(group, by, metric)
        marker = "." if len(times) == 1 else ""
        lines += axes.plot(times, values.mean(axis=0), color=colour, ls=dashes, marker=marker)
        axes.fill_between(
            times, *np.quantile(values, [0, 1], axis=0), color=colour, alpha=0.2, lw=0
        )
        lowest = min(lowest, values.min())
    axes.set_yscale("log" if metric == _NASH_CONV and lowest > 0 else "linear")
    axes.set_xlabel(_CLOCKS[by][0])
    axes.set_ylabel(_meaning(metric, runs), parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25, which="both")
    counted = [
        f"{label} (mean and range of {len(group)} seeds)" if group[1:] else label
        for label, group in zip(labels, groups, strict=True)
    ]
    for text in axes.legend(lines, counted, frameon=False, fontsize="small").get_texts():
        text.set_parse_math(False)
    if out is not None:
        _save(figure, output_path(out), overwrite)
    return figure


def _as_list(given: PathLike | Sequence[Any]) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def _read(given: PathLike) -> _Run:
    folder = input_path(given)
    if missing := [name for name in (CONFIG, METRICS) if not (folder / name).is_file()]:
        raise InputError(f"{folder} is no run folder with metrics, since it lacks {missing[0]}")
    try:
        return _Run(folder, read_config(folder), read_rows(folder / METRICS))
    except InputError:
        raise
    except (csv.Error, KeyError, ValueError) as error:
        raise InputError(f"{folder / METRICS} is not as it was written: {error}") from error


def _label(group: list[_Run]) -> str:
    names = [run.folder.resolve().name for run in group]
    if not names[1:]:
        return names[0]
    shared = re.sub(r"(?i)[-_ .=]*(seed)?[-_ .=]*\d*$", "", os.path.commonprefix(names))  # noqa: RUF071
    return shared or group[0].folder.resolve().parent.name


def _chosen_metric(given: str | None, runs: list[_Run]) -> str:
    """`eval/` or `train/` may be left out."""
    if given is None:
        given = _NASH_CONV if all(_NASH_CONV in run.metrics for run in runs) else _WIN_SHARE
    known = [name for run in runs for name in run.metrics]
    named = [
        each
        for each in known
        if given.casefold() in (each.casefold(), each.casefold().partition("/")[2])
    ]
    metric = given if given in known or not named else named[0]
    for run in runs:
        if metric not in run.metrics:
            listed = ", ".join(run.metrics)
            raise InputError(f"{run.folder / METRICS} has no column {metric}, only {listed}")
    return metric


def _on_one_grid(group: list[_Run], by: str, metric: str) -> tuple[Doubles, Doubles]:
    """The times that all seeds span, and `[seeds, times]`, interpolated between their points."""
    curves = [_points(run, by, metric) for run in group]
    first, last = max(each[0, 0] for each in curves), min(each[0, -1] for each in curves)
    times = np.unique(np.concatenate([each[0] for each in curves]))
    shared = times[(first <= times) & (times <= last)]
    if not len(shared):
        raise InputError(f"the seeds of {group[0].folder} have {metric} at no common time")
    if last < 0.9 * times[-1]:
        shortest = group[int(np.argmin([each[0, -1] for each in curves]))].folder
        warnings.warn(
            f"{shortest} is shorter than its other seeds, and ends their curve", stacklevel=3
        )
    return shared / _CLOCKS[by][1], np.array([np.interp(shared, *each) for each in curves])


def _points(run: _Run, by: str, metric: str) -> Doubles:
    try:
        points = [(float(row[by]), float(row[metric])) for row in run.rows if row[metric]]
    except (KeyError, ValueError) as error:
        raise InputError(f"{run.folder / METRICS} is not as it was written: {error}") from error
    if not points:
        raise InputError(f"{run.folder / METRICS} has no value of {metric}")
    return np.array(sorted(points)).T


def _meaning(metric: str, runs: list[_Run]) -> str:
    """An axis means one thing, so evaluations in other games or units cannot share it."""
    if metric not in (_WIN_SHARE, _NASH_CONV):
        return metric
    meanings = {
        (
            run.config.game,
            f"win share against {run.config.baseline}"
            if metric == _WIN_SHARE
            else f"NashConv ({nash_conv_unit(run.config)})",
        )
        for run in runs
    }
    if len(meanings) > 1:
        found = " and ".join(f"{meaning} in {game}" for game, meaning in sorted(meanings))
        raise InputError(f"these runs cannot share an axis, since they measure {found}")
    return meanings.pop()[1]


def _save(figure: Figure, path: Path, overwrite: bool) -> None:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _FORMATS:
        raise InputError(f"{path} must end in .png, .svg or .pdf")
    picture = io.BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # Many publishers refuse the default, Type 3.
        figure.savefig(picture, format=kind, dpi=300)
    with claimed_file(
        path, overwrite=overwrite, cure="add --overwrite (overwrite=True)"
    ) as claimed:
        write_atomically(claimed, picture.getvalue())


def draw_curve(config: Config, progress: Progress) -> bytes:
    """A PNG of the win share at each evaluation, and below it any NashConv."""
    columns = {name: [point[name] for point in progress.history] for name in POINT_KEYS}
    millions = [steps / 1e6 for steps in columns["steps"]]
    exact = [each for each in progress.history if "nash_conv" in each]
    figure = Figure((7, 7 if exact else 4), layout="constrained")
    axes, *below = figure.subplots(2 if exact else 1, squeeze=False)[:, 0]
    for each in below:
        _draw_nash_conv(each, exact, nash_conv_unit(config))
    axes.plot(millions, columns["win_share"], color="#2e7d32", marker=".", label="win share")
    axes.fill_between(
        millions, columns["low"], columns["high"], color="#2e7d32", alpha=0.2, label="95% interval"
    )
    axes.axhline(columns["fair_share"][0], color="grey", linestyle="--", label="fair share")
    # The baseline may be a file, with letters that the font lacks.
    title = f"{config.game} against {config.baseline}".encode("latin-1", "replace")
    axes.set_title(title.decode("latin-1") + _truncation(progress), parse_math=False)
    axes.set(xlabel="million decisions", ylabel="win share")
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()


def _truncation(progress: Progress) -> str:
    truncated, games = (
        sum(int(each.get(key, 0)) for each in progress.history) for key in ("truncated", "games")
    )
    return f"\n{truncation_text(truncated, games)}" if truncated else ""


def _draw_nash_conv(axes: Axes, points: list[dict[str, float]], unit: str) -> None:
    values = [point["nash_conv"] for point in points]
    axes.plot([point["steps"] / 1e6 for point in points], values, color="#c62828", marker=".")
    axes.set(xlabel="million decisions", ylabel=f"NashConv ({unit})", title="exact exploitability")
    axes.set_yscale("log" if min(values) > 0 else "linear")
    axes.grid(alpha=0.3, which="both")
