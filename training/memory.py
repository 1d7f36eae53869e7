"""Refuses a run that the machine cannot hold, before the system would kill it for that."""

import contextlib
from pathlib import Path

import psutil

from kyuuri_env.core.base_batch import bytes_a_game
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.registry import get_game
from kyuuri_training import ranks
from kyuuri_training.config import Config
from kyuuri_training.settings import critic_size, state_bytes, variants_of

# Where Linux states a container's limit, in the two versions of cgroups.
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_GIB = 2**30


def check_memory(config: Config) -> None:
    needed = needed_bytes(config)
    if config.device.startswith("cuda"):
        from kyuuri_training.hardware import free_gpu_bytes

        place, free = "the GPU", free_gpu_bytes(config.device)
    else:
        place, free, needed = "this machine", free_bytes(), needed * ranks.local_count()
    if needed > free:
        raise InputError(
            f"these settings need about {needed / _GIB:.1f} GiB of memory, and {place} has"
            f" {free / _GIB:.1f} GiB free: lower num_envs, rollout_steps or the layers' widths, or"
            " raise minibatches"
        )


def needed_bytes(config: Config) -> int:
    """In float32. A registered model counts as the perceptron with the same `hidden`."""
    game = get_game(config.game)
    seats, actions = max(each.num_players for each in variants_of(config)), len(game.actions)
    inputs = game.observation.size + critic_size(config)
    rollout = (config.rollout_steps + 1) * config.num_envs * (4 * inputs + actions + 64 * seats)
    rows = max(config.num_envs * config.rollout_steps // config.minibatches, config.num_envs)
    widths = (*config.hidden, *config.critic_hidden)
    minibatch = rows * 4 * (inputs + sum(widths) + 4 * max(widths) + 8 * actions)
    return config.num_envs * bytes_a_game(game) + rollout + minibatch + 3 * state_bytes(config)


def free_bytes() -> int:
    free = [int(psutil.virtual_memory().available)]
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # There is none, or it says "max".
            free.append(int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return min(free)
