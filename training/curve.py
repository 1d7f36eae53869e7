"""The picture of a run's learning curve."""

import io

from matplotlib.figure import Figure

from kyuuri_training.config import Config
from kyuuri_training.run_folder import Progress


def draw_curve(config: Config, progress: Progress) -> bytes:
    """A PNG of the win share at each evaluation."""
    columns = {name: [point[name] for point in progress.history] for name in progress.history[0]}
    millions = [steps / 1e6 for steps in columns["steps"]]
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(millions, columns["win_share"], color="#2e7d32", marker=".", label="win share")
    axes.fill_between(
        millions, columns["low"], columns["high"], color="#2e7d32", alpha=0.2, label="95% interval"
    )
    axes.axhline(columns["fair_share"][0], color="grey", linestyle="--", label="fair share")
    axes.set_title(f"{config.game} against {config.baseline}", parse_math=False)
    axes.set(xlabel="million decisions", ylabel="win share")
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()
