"""The picture of a run's learning curve."""

import io

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kyuuri_agents.evaluation import truncation_text
from kyuuri_training.config import Config
from kyuuri_training.exact_measure import nash_conv_unit
from kyuuri_training.progress import POINT_KEYS, Progress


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
