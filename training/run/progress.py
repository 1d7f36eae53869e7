"""How far a run has come."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field

from kyuuri_env.core.errors import InputError, listed, real, short_repr, whole
from kyuuri_training.config import Config

POINT_KEYS = ("steps", "seconds", "win_share", "low", "high", "fair_share")


@dataclass
class Progress:
    """How far a run has come.

    Attributes:
        steps: The decisions that the learner has made.
        updates: The rollouts that it has learned from.
        seconds: The time spent on both.
        history: For each evaluation its `steps`, `seconds`, `win_share`, `low`, `high`,
            `fair_share`, `games` and `truncated`, and in a small game its `nash_conv`.
        metrics: The latest update's row of `metrics.csv`. It has `eval/win_share` and the like
            only if that update was evaluated.
    """

    steps: int = 0
    updates: int = 0
    seconds: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.metrics: dict[str, float] = {}  # No field, since a run does not store it.

    def fraction(self, config: Config) -> float:
        done = self.steps / config.steps if config.steps else self.seconds / (60 * config.minutes)
        return min(done, 1.0)

    def __repr__(self) -> str:
        latest = f", win share {self.history[-1]['win_share']:.3f}" if self.history else ""
        return (
            f"<Progress: {self.steps:,} steps, {self.updates:,} updates,"
            f" {self.seconds:.0f} s{latest}>"
        )


def stored_progress(header: Mapping[str, object]) -> Progress:
    """Checks every value, since a file may hold anything."""
    steps, updates = (whole(key, header.get(key), 0, sys.maxsize) for key in ("steps", "updates"))
    history = listed("history", header.get("history"), 1 if steps or updates else 0, sys.maxsize)
    for point in history:
        if not isinstance(point, dict):
            raise InputError(f"its history holds {short_repr(point)}")
        for key in (*POINT_KEYS, *{"games", "truncated", "nash_conv"} & point.keys()):
            real(f"{key} in its history", point.get(key), 0, sys.maxsize)
    return Progress(steps, updates, real("seconds", header.get("seconds"), 0, sys.maxsize), history)
