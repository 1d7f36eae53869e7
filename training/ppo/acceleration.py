"""What makes PPO quicker and changes no result: a thread for the critics, or CUDA graphs."""

import gc
import itertools
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import torch

from kyuuri_agents.networks.mlp import Architecture
from kyuuri_agents.networks.models import MLP
from kyuuri_agents.networks.tensor_file import Tensors
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.contract.registry import get_game
from kyuuri_training.config import Config
from kyuuri_training.device import ranks
from kyuuri_training.ppo.ppo import SelfPlayPPO
from kyuuri_training.settings import architecture_for, critic_size

# Kernels are compiled, and libraries take their workspaces, in the first calls.
_PLAIN_CALLS = 3
# Beyond this ratio of their sizes, the actor's thread or the critics' would mostly wait.
_MOST_UNEVEN = 4


def quickest_ppo(
    config: Config,
    rng: np.random.Generator,
    first_weights: Tensors | None = None,
    opponents: Sequence[Policy] = (),
) -> SelfPlayPPO:
    kind: type[SelfPlayPPO] = SelfPlayPPO
    if config.model == MLP and ranks.count() == 1:
        device = torch.device(config.device).type
        # All of these may need the CPU in the middle of a step.
        needs_cpu = opponents or config.opponents or config.habit or config.summary
        needs_cpu = needs_cpu or config.runs_users_code
        if device == "cuda" and not needs_cpu:
            kind = GraphedPPO
        elif device == "cpu" and torch.get_num_threads() > 1 and _are_even(config):
            kind = ThreadedPPO
    return kind(config, rng, first_weights, opponents)


def _are_even(config: Config) -> bool:
    game = get_game(config.game)
    architecture = architecture_for(config)
    assert isinstance(architecture, Architecture)
    actor, critic = (
        sum(inputs * outputs for inputs, outputs in itertools.pairwise(sizes))
        for sizes in (architecture.sizes(game), [critic_size(config), *config.critic_hidden])
    )
    return 1 / _MOST_UNEVEN < actor / critic < _MOST_UNEVEN


class ThreadedPPO(SelfPlayPPO):
    """Gives the critics half of torch's threads, and lets them work beside the actor.

    torch's threads share each operation and then wait for each other, so one core that is busy with
    something else stalls them all. The actor and the critics meet only twice in an update.
    """

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._threads = torch.get_num_threads() // 2
        self._critic_thread = ThreadPoolExecutor(1, "critic", _set_threads, (self._threads,))
        self._jobs: list[Future[None]] = []

    def improve(self, fraction: float) -> tuple[int, dict[str, float]]:
        threads = torch.get_num_threads()
        torch.set_num_threads(threads - self._threads)
        try:
            return super().improve(fraction)
        finally:
            torch.set_num_threads(threads)

    def predict_values(self, t: int) -> None:
        self._jobs.append(self._critic_thread.submit(super().predict_values, t))

    def compute_returns(self) -> None:
        self._wait()
        super().compute_returns()

    def update_critics(self, learning_rate: float) -> None:
        self._jobs.append(self._critic_thread.submit(super().update_critics, learning_rate))

    def update_actor(self, learning_rate: float) -> None:
        super().update_actor(learning_rate)
        self._wait()

    def _wait(self) -> None:
        while self._jobs:
            self._jobs.pop(0).result()


def _set_threads(threads: int) -> None:
    torch.get_num_threads()  # Or this thread's first operation would set the count again.
    torch.set_num_threads(threads)


class GraphedPPO(SelfPlayPPO):
    """Replays many small GPU operations as one, since launching each takes longer than it runs."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._collect = Graphed(super().collect_rollout, self.device)
        self._compute = Graphed(super().compute_returns, self.device)
        for loop in (self.actor_loop, *self.critic_loops):
            loop.step = Graphed(loop.step, self.device)

    def collect_rollout(self) -> None:
        self._collect()

    def compute_returns(self) -> None:
        self._compute()


class Graphed:
    """`work` must read and write only tensors that outlive it, and never wait for the GPU."""

    def __init__(self, work: Callable[[], None], device: torch.device) -> None:
        self._work, self._calls = work, 0
        self._stream, self._graph = torch.cuda.Stream(device), torch.cuda.CUDAGraph()

    def __call__(self) -> None:
        self._calls += 1
        with torch.cuda.device(self._stream.device):
            if self._calls <= _PLAIN_CALLS:
                self._stream.wait_stream(torch.cuda.current_stream())
                with torch.cuda.stream(self._stream):
                    self._work()
                torch.cuda.current_stream().wait_stream(self._stream)
                return
            if self._calls == _PLAIN_CALLS + 1:
                # A dead graph that the collector destroyed during this capture would ruin it.
                gc.collect()
                with torch.cuda.graph(self._graph, stream=self._stream):
                    self._work()
            self._graph.replay()
