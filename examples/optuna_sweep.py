"""Searches for settings that lower NashConv in Kuhn poker, and prunes trials that fall behind.

pip install optuna
python examples/optuna_sweep.py [TRIALS [STEPS]]
"""

import sys
import tempfile

import kuhn_poker  # noqa: F401
import optuna

import kyuuri_training

TRIALS = int(sys.argv[1]) if sys.argv[1:] else 20
STEPS = int(sys.argv[2]) if sys.argv[2:] else 1_000_000


def objective(trial):
    def report(config, progress):
        if "eval/nash_conv" in progress.metrics:
            trial.report(progress.metrics["eval/nash_conv"], len(progress.history))
            if trial.should_prune():
                raise optuna.TrialPruned

    settings = {
        "learning_rate": trial.suggest_float("learning_rate", 1e-4, 3e-2, log=True),
        "magnet": trial.suggest_float("magnet", 0, 1),
    }
    with tempfile.TemporaryDirectory() as folder:
        run = kyuuri_training.train("kuhn", folder, steps=STEPS, on_update=report, **settings)
    return run.history[-1]["nash_conv"]


study = optuna.create_study(
    sampler=optuna.samplers.TPESampler(seed=0),
    pruner=optuna.pruners.MedianPruner(n_startup_trials=2),
)
study.optimize(objective, n_trials=TRIALS)
pruned = sum(each.state == optuna.trial.TrialState.PRUNED for each in study.trials)
print(f"NashConv {study.best_value:.4f} with {study.best_params}; {pruned} trials were pruned")
