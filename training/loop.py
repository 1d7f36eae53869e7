"""Starts, continues and stops a training run."""

import contextlib
import functools
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from kyuuri_agents.networks.checkpoint import STATE, trained_policy
from kyuuri_agents.networks.models import MLP, factory_of
from kyuuri_agents.networks.tensor_file import Tensors
from kyuuri_env.core.contract.game import habits_of
from kyuuri_env.core.contract.parts import resolved
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.errors import InputError, one_of, suggesting_arguments
from kyuuri_env.core.files import output_path
from kyuuri_env.core.types import OptionValues
from kyuuri_training.config import PPO, Config
from kyuuri_training.device import ranks
from kyuuri_training.device.memory import check_size
from kyuuri_training.losses import registered_loss
from kyuuri_training.run import run_folder, selection
from kyuuri_training.run.progress import Progress
from kyuuri_training.run.run_folder import changed_config
from kyuuri_training.run.selection import check_solvable
from kyuuri_training.settings import (
    NamedPolicies,
    RunPolicies,
    architecture_for,
    check_shape,
    first_weights,
    make_config,
    warn_of_idle,
)

if TYPE_CHECKING:
    from kyuuri_training.learner import Learner

OnUpdate = Callable[[Config, Progress], object]


class _Start(NamedTuple):
    """What rank 0 reads from the run, and every rank begins with."""

    config: Config
    progress: Progress
    tensors: Tensors
    first_weights: Tensors | None


@suggesting_arguments
def train(
    game: GameOrName,
    out: str | os.PathLike[str],
    *,
    options: OptionValues | None = None,
    on_update: OnUpdate | None = None,
    policies: NamedPolicies | None = None,
    **settings: object,
) -> Progress:
    """Trains a policy by self-play, and returns the run's progress at its end.

    Args:
        game: A registered name, such as `"kyuuri"`.
        out: A new or empty folder, which receives the checkpoints and the logs.
        options: The game's own, such as `{"num_players": 5}`.
        on_update: Is called with the run's config and its progress after every update. If it
            returns `False` or raises, the run saves and stops.
        policies: Policies of your own, by the names that `opponents` and `baseline` give them.
        **settings: The flags of `kyuuri train`, such as `minutes=5` or `hidden=(256, 256)`.
    """
    configure = functools.partial(_new_config, game, options or {}, settings)
    return _run(output_path(out), configure, settings, policies or {}, on_update, fresh=True)


@suggesting_arguments
def resume(
    out: str | os.PathLike[str],
    *,
    game: GameOrName | None = None,
    options: OptionValues | None = None,
    on_update: OnUpdate | None = None,
    policies: NamedPolicies | None = None,
    **settings: object,
) -> Progress:
    """Continues a run from its last save, and returns its progress at the end.

    Args:
        out: The run's folder.
        game: If given, it must be the run's game.
        options: If given, they must be the run's options.
        on_update: Is called with the run's config and its progress after every update. If it
            returns `False` or raises, the run saves and stops.
        policies: Policies of your own, by the names that `opponents` and `baseline` give them.
        **settings: Those that are to change. `minutes` or `steps` sets a new total budget.
            The run keeps them from its next save on.
    """
    folder = output_path(out)
    configure = functools.partial(changed_config, folder, game, options or {}, settings)
    return _run(folder, configure, settings, policies or {}, on_update, fresh=False)


def _new_config(game: GameOrName, options: OptionValues, settings: Mapping[str, object]) -> Config:
    config = make_config(game, options, settings)
    is_decided = "nash_conv" in settings or "nash_conv" in resolved(get_game(game).training)
    return config if is_decided else replace(config, nash_conv=selection.is_small(config))


def _run(
    folder: Path,
    configure: Callable[[], Config],
    given: Mapping[str, object],
    named: NamedPolicies,
    on_update: OnUpdate | None,
    *,
    fresh: bool,
) -> Progress:
    with ranks.joined():
        if ranks.rank():
            return _follow(folder, named)
        config = configure()
        warn_of_idle(config, given)
        if fresh:
            run_folder.check_unused(folder)
        policies = checked_policies(config, named, fresh=fresh)
        if fresh:
            with run_folder.claimed_new(folder):
                return _lead_new(folder, config, policies, on_update)
        with run_folder.locked(folder):
            progress, tensors = run_folder.read_state(folder)
            if progress.fraction(config) < 1:
                run_folder.copy_before_upgrade(folder, progress)
            if progress.history:
                _check_model(folder, config, tensors)
                selection.repair(folder)
            return _lead(folder, config, progress, tensors, policies, on_update)


def checked_policies(config: Config, named: NamedPolicies, *, fresh: bool) -> RunPolicies:
    """Loads the run's policies and finds what would fail later, while nothing has been written."""
    if config.habit:
        one_of("habit", config.habit, habits_of(get_game(config.game)))
    if config.model != MLP:
        factory_of(config.model)
    if config.loss != PPO:
        registered_loss(config.loss)
    for name in filter(None, (config.start_from, config.teacher) if fresh else ()):
        check_shape(name, config)
    if config.algo == "sb3" and config.device.startswith("cuda"):
        raise InputError("algo sb3 cannot run its games on a GPU: use algo ppo, or device cpu")
    check_size(config)
    if config.nash_conv:
        check_solvable(config)
    if config.algo == "sb3" and ranks.count() > 1:
        raise InputError("only algo ppo runs under torchrun")
    if config.device != "cpu":
        from kyuuri_training.device.hardware import checked_device

        checked_device(config.device)
    return RunPolicies.of(config, named)


def _check_model(folder: Path, config: Config, tensors: Tensors) -> None:
    """If a registered model has changed, its sound checkpoints would seem damaged."""
    if config.model != MLP:
        game = get_game(config.game)
        weights = {
            name.removeprefix("actor/"): each
            for name, each in tensors.items()
            if name.startswith("actor/")
        }
        with _blaming_the_state(folder):
            trained_policy("actor", game, architecture_for(config), weights)


@contextlib.contextmanager
def _blaming_the_state(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{folder / STATE} cannot be used: {error}") from error


def _lead_new(
    folder: Path, config: Config, policies: RunPolicies, on_update: OnUpdate | None
) -> Progress:
    # Before the seconds that importing torch takes, so that an early kill can be resumed.
    run_folder.write_config(folder, config)
    progress = Progress()
    try:
        return _lead(folder, config, progress, {}, policies, on_update)
    except OSError:
        raise  # Once the disk has room, these settings can be resumed.
    except Exception:
        if not progress.updates:
            run_folder.clear(folder)
        raise


def _lead(
    folder: Path,
    config: Config,
    progress: Progress,
    tensors: Tensors,
    policies: RunPolicies,
    on_update: OnUpdate | None,
) -> Progress:
    """Rank 0, or the only process. No other reads or writes the run."""
    weights = None
    if not tensors:
        # Checkpoints without a trainer state would keep the run from resuming.
        run_folder.write_state(folder, progress, {})
        weights = first_weights(config)
    start = ranks.from_first(_Start(config, progress, tensors, weights))
    if progress.fraction(config) >= 1:
        return progress
    from kyuuri_training.run.recorder import Recorder

    with _learner(folder, start, policies) as learner, _stop_asked() as stop:
        recorder = Recorder(folder, config, progress, policies.baseline)
        if not progress.history:
            recorder.save(learner)
        watcher = _Watcher(on_update)
        for metrics in updates(learner, progress, lambda: stop.is_set() or watcher.stops):
            recorder.after_update(learner, metrics)
            watcher.tell(config, progress)
        recorder.finish(learner)
    if watcher.error:
        raise watcher.error
    if progress.fraction(config) < 1 and not watcher.stops:
        raise KeyboardInterrupt
    return progress


class _Watcher:
    """The user's `on_update`, whose exception waits until the ranks have stopped and saved."""

    def __init__(self, on_update: OnUpdate | None) -> None:
        self._on_update, self.stops = on_update, False
        self.error: BaseException | None = None

    def tell(self, config: Config, progress: Progress) -> None:
        try:
            answer = self._on_update(config, progress) if self._on_update else None
        except BaseException as error:
            self.error, answer = error, False
        is_flag = isinstance(answer, bool) or str(getattr(answer, "dtype", "")).endswith("bool")
        self.stops = is_flag and not answer


def _follow(folder: Path, named: NamedPolicies) -> Progress:
    start = cast(_Start, ranks.from_first(None))
    if start.progress.fraction(start.config) < 1:
        policies = RunPolicies.of(start.config, named)
        with _learner(folder, start, policies) as learner, _stop_asked() as stop:
            for _ in updates(learner, start.progress, stop.is_set):
                pass
    return start.progress


@contextlib.contextmanager
def _learner(folder: Path, start: _Start, policies: RunPolicies) -> Iterator["Learner"]:
    from kyuuri_training.device import hardware

    config = start.config
    rng = np.random.default_rng([config.seed, start.progress.updates, ranks.rank()])
    learner: Learner
    with hardware.in_use(config):
        if config.algo == "sb3":
            from kyuuri_training.sb3.learner import MaskableLearner

            learner = MaskableLearner(config, rng, policies.opponents)
        else:
            from kyuuri_training.ppo.acceleration import quickest_ppo

            learner = quickest_ppo(config, rng, start.first_weights, policies.opponents)
        if start.tensors:
            with _blaming_the_state(folder):
                learner.restore(start.tensors)
        yield learner


def updates(
    learner: "Learner", progress: Progress, stop_asked: Callable[[], bool]
) -> Iterator[dict[str, float]]:
    """Yields each update's metrics. All ranks agree on both clocks, and on when to stop."""
    # On Windows, `time.monotonic` may stand still for a whole update.
    started, is_last = time.perf_counter() - progress.seconds, False
    while not is_last:
        before = time.perf_counter()
        decisions, metrics = learner.improve(progress.fraction(learner.config))
        now = time.perf_counter()
        steps, seconds = ranks.summed(decisions, now - started)
        progress.steps += int(steps)
        progress.updates += 1
        progress.seconds = seconds / ranks.count()
        if learner.league.wants_snapshot(progress.updates):
            learner.league.add_snapshot(learner.policy())
        speed = {"train/decisions_per_second": steps / (now - before)}
        yield {**metrics, **learner.league.metrics(), **speed}
        [stops] = ranks.summed(stop_asked())
        is_last = progress.fraction(learner.config) >= 1 or stops > 0


@contextlib.contextmanager
def _stop_asked() -> Iterator[threading.Event]:
    """Turns the first Ctrl-C or SIGTERM into a request to save and stop. A second acts at once."""
    stop = threading.Event()
    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    # A handler that was set outside Python reads as None, which cannot be put back.
    before = {number: signal.getsignal(number) or signal.SIG_DFL for number in numbers}

    def put_back() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def ask(*_: object) -> None:
        stop.set()
        put_back()

    for number in numbers:
        signal.signal(number, ask)
    try:
        yield stop
    finally:
        put_back()
