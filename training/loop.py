"""Starts, continues and stops a training run."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from kyuuri_agents import load
from kyuuri_env.core.errors import InputError
from kyuuri_training import run_folder
from kyuuri_training.config import Config
from kyuuri_training.run_folder import Progress
from kyuuri_training.settings import make_config

OnUpdate = Callable[[Config, Progress], Any]

# Changing these would make the saved networks or the best checkpoint meaningless.
_FIXED_ON_RESUME = (
    "options",
    "seed",
    "hidden",
    "critic_hidden",
    "critic_sees_all",
    "greedy",
    "baseline",
)


def train(
    game: str,
    out: str | os.PathLike[str],
    *,
    options: Mapping[str, Any] | None = None,
    on_update: OnUpdate | None = None,
    **settings: Any,
) -> Progress:
    """Trains a policy in the new folder `out`. `settings` are the fields of `Config`."""
    folder = Path(out)
    config = make_config(game, options or {}, settings)
    run_folder.check_unused(folder)
    _check_usable(config)
    with run_folder.locked(folder):
        run_folder.check_unused(folder)
        return _run(folder, config, on_update)


def resume(
    out: str | os.PathLike[str],
    *,
    game: str | None = None,
    options: Mapping[str, Any] | None = None,
    on_update: OnUpdate | None = None,
    **settings: Any,
) -> Progress:
    """Continues a run from its last save. `minutes` or `steps` sets a new total budget."""
    folder = Path(out)
    stored = run_folder.read_config(folder)
    if game not in (None, stored.game):
        raise InputError(f"{folder} is a run of {stored.game}, not of {game}")
    kept = asdict(stored)
    if "minutes" in settings or "steps" in settings:
        del kept["minutes"], kept["steps"]
    game, options = kept.pop("game"), {**kept.pop("options"), **(options or {})}
    config = make_config(game, options, {**kept, **settings})
    for name in _FIXED_ON_RESUME:
        if getattr(config, name) != getattr(stored, name):
            raise InputError(
                f"{name} cannot change on resume: this run has {getattr(stored, name)}"
            )
    _check_usable(config)
    with run_folder.locked(folder):
        return _run(folder, config, on_update)


def _check_usable(config: Config) -> None:
    """Finds what would fail later, while nothing has been written."""
    load(config.baseline, config.game)
    if config.device != "cpu":
        from kyuuri_training.hardware import checked_device

        checked_device(config.device)


def _run(folder: Path, config: Config, on_update: OnUpdate | None) -> Progress:
    progress, tensors = run_folder.read_state(folder)
    if progress.fraction(config) >= 1:
        return progress
    # Written before the seconds that importing torch takes, so that an early kill can be resumed.
    run_folder.write_config(folder, config)
    from kyuuri_training import hardware
    from kyuuri_training.ppo import SelfPlayPPO
    from kyuuri_training.recorder import Recorder

    hardware.set_threads(config)
    learner = SelfPlayPPO(config, np.random.default_rng([config.seed, progress.updates]))
    if tensors:
        learner.restore(tensors)

    with contextlib.closing(Recorder(folder, config, progress)) as recorder, _stop_asked() as stop:
        if not progress.history:
            recorder.save(learner)
        started = time.monotonic() - progress.seconds
        finished = False
        while not finished:
            before = time.monotonic()
            decisions, metrics = learner.improve(progress.fraction(config))
            now = time.monotonic()
            progress.steps += decisions
            progress.updates += 1
            progress.seconds = now - started
            recorder.log({**metrics, "train/decisions_per_second": decisions / (now - before)})
            finished = progress.fraction(config) >= 1 or stop.is_set()
            if finished or progress.updates % config.eval_every == 0:
                recorder.save(learner)
            if on_update:
                on_update(config, progress)
    if stop.is_set():
        raise KeyboardInterrupt
    return progress


@contextlib.contextmanager
def _stop_asked() -> Iterator[threading.Event]:
    """Turns the first Ctrl-C or SIGTERM into a request to save and stop. A second acts at once."""
    stop = threading.Event()
    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    before = {number: signal.getsignal(number) for number in numbers}

    def put_back() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def ask(*_: Any) -> None:
        stop.set()
        put_back()

    for number in numbers:
        signal.signal(number, ask)
    try:
        yield stop
    finally:
        put_back()
