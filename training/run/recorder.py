"""Evaluates a learner and writes all that its run keeps."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from kyuuri_agents import evaluate
from kyuuri_agents.networks.checkpoint import BEST, LATEST, Trained, save_checkpoint
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.files import output_folder, write_atomically
from kyuuri_training.config import Config
from kyuuri_training.learner import Learner
from kyuuri_training.run import selection
from kyuuri_training.run.curves import draw_curve
from kyuuri_training.run.metrics import MetricsLog, MetricsTable
from kyuuri_training.run.progress import Progress
from kyuuri_training.run.run_folder import (
    CURVE,
    EARLIER,
    LOGS,
    METRICS,
    training_header,
    write_config,
    write_state,
)
from kyuuri_training.run.selection import ExactMeasure, merit
from kyuuri_training.settings import variants_of

# Not a seed that anyone gives `kyuuri evaluate`, so a checkpoint is never reported on the deals
# that chose it.
_SELECTION_SEED = 0x5E1EC7_0000_0000
_SECONDS_BETWEEN_CURVES = 30
# Unless `eval_every` says otherwise: enough for a curve, and a kill loses little of a long run.
_EVALUATIONS, _MOST_UPDATES_UNSAVED = 8, 100
# The first save past each of these parts of the budget is kept.
_KEPT_AT = (1 / 8, 1 / 4, 1 / 2, 3 / 4)
_LOGGED = ("win_share", "truncated", "nash_conv")


class Recorder:
    def __init__(self, folder: Path, config: Config, progress: Progress, baseline: Policy) -> None:
        self._folder, self._config, self._progress = folder, config, progress
        self._variants = variants_of(config)
        self._baseline = baseline
        self._nash_conv = ExactMeasure(config) if config.nash_conv else None
        self._best = selection.evaluation(folder, progress)
        self._log = MetricsLog(folder / LOGS, first_step=progress.steps + 1)
        self._table = MetricsTable(folder / METRICS)
        self._curve_drawn_at = progress.seconds
        self._saved_updates, self._saved_fraction = progress.updates, progress.fraction(config)

    def after_update(self, learner: Learner, metrics: dict[str, float]) -> None:
        progress = self._progress
        progress.metrics = {key: getattr(progress, key) for key in ("updates", "steps", "seconds")}
        self._note(metrics)
        if self._is_due():
            self.save(learner)

    def finish(self, learner: Learner) -> None:
        if self._saved_updates != self._progress.updates:
            self.save(learner)
        self._draw_curve()

    def _is_due(self) -> bool:
        updates, fraction = self._progress.updates, self._progress.fraction(self._config)
        if self._config.eval_every:
            return fraction >= 1 or updates % self._config.eval_every == 0
        is_next_part = int(fraction * _EVALUATIONS) > int(self._saved_fraction * _EVALUATIONS)
        return is_next_part or updates >= self._saved_updates + _MOST_UPDATES_UNSAVED

    def _note(self, metrics: dict[str, float]) -> None:
        self._progress.metrics |= metrics
        self._log.write(metrics, self._progress.steps)
        self._table.add(metrics, self._progress)

    def save(self, learner: Learner) -> None:
        progress = self._progress
        policy = replace(learner.policy(), training=training_header(self._config, progress))
        point = self._evaluate(policy)
        if self._nash_conv:
            point["nash_conv"] = self._nash_conv(policy)
        is_best = not self._best or merit(point) >= merit(self._best)
        self._best = point if is_best else self._best
        progress.history.append({"steps": progress.steps, "seconds": progress.seconds, **point})
        self._note({f"eval/{name}": point[name] for name in _LOGGED if name in point})

        for file in (BEST, LATEST) if is_best else (LATEST,):
            learner.save(policy, self._folder / file)
        self._table.write()
        write_state(self._folder, progress, learner.snapshot())
        if progress.updates:
            # Last, so that a resume's new settings are kept only once they have worked.
            write_config(self._folder, self._config)
        fraction = progress.fraction(self._config)
        if any(self._saved_fraction < each <= fraction < 1 for each in _KEPT_AT):
            kept = output_folder(self._folder / EARLIER) / f"{progress.steps}.safetensors"
            save_checkpoint(policy, kept)
        self._saved_updates, self._saved_fraction = progress.updates, fraction
        if progress.seconds > self._curve_drawn_at + _SECONDS_BETWEEN_CURVES:
            self._draw_curve()

    def _evaluate(self, policy: Trained) -> dict[str, float]:
        """Averaged over the sets of options. So are the bounds, which widens them a little."""
        results = [
            evaluate(
                self._config.game,
                policy,
                self._baseline,
                games=max(self._config.eval_games // len(self._variants), 1),
                seed=_SELECTION_SEED,
                series=self._config.series,
                threads=self._config.threads or None,
                **variant.as_dict(),
            )
            for variant in self._variants
        ]
        means = {
            name: float(np.mean([getattr(result, name) for result in results]))
            for name in ("win_share", "low", "high", "fair_share")
        }
        return means | {
            name: sum(getattr(result, name) for result in results)
            for name in ("games", "truncated")
        }

    def _draw_curve(self) -> None:
        write_atomically(self._folder / CURVE, draw_curve(self._config, self._progress))
        self._curve_drawn_at = self._progress.seconds
