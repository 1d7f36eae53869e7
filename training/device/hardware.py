"""Chooses the device, the precision and the threads."""

import contextlib
import itertools
import math
import os
from collections.abc import Iterator

import torch
from llvmlite.binding import get_host_cpu_features

from kyuuri_agents.networks.models import MLP
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.engine.cuda.launcher import Launcher
from kyuuri_env.core.errors import InputError
from kyuuri_training.config import Config
from kyuuri_training.device import ranks

# The networks are too small to keep more busy.
# In a smaller network the threads mostly wait for each other, and on a busy machine for very long.
_FEWEST_WEIGHTS_SHARED = 16_000
_MOST_DEFAULT_THREADS = 8


def checked_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        if name == "cuda" and ranks.local_rank():
            device = torch.device("cuda", ranks.local_rank())
        if device.type == "cuda":
            device = Launcher(device).device  # It says what the games lack there.
        torch.zeros(1, device=device).cpu()
    except (InputError, RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"device {name!r} cannot be used here ({cause}); try cpu") from error
    return device


def free_gpu_bytes(name: str) -> int:
    return Launcher(checked_device(name)).free_bytes()


def product_dtypes(config: Config, device: torch.device) -> tuple[torch.dtype, torch.dtype]:
    """For the actor and for the critics. A user's model gets bfloat16 only by asking for it."""
    dtype = _product_dtype(config, device)
    is_users = config.model != MLP and config.precision == "auto"
    return torch.float32 if is_users else dtype, dtype


def _product_dtype(config: Config, device: torch.device) -> torch.dtype:
    if config.precision != "auto":
        return torch.bfloat16 if config.precision == "bfloat16" else torch.float32
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and _cpu_has_bfloat16()
    return torch.bfloat16 if native else torch.float32


def _cpu_has_bfloat16() -> bool:
    """torch tells this in public only in its newest versions."""
    try:
        return bool(get_host_cpu_features().get("avx512bf16"))
    except RuntimeError:  # LLVM cannot list the features of every CPU.
        return False


@contextlib.contextmanager
def in_use(config: Config) -> Iterator[None]:
    """Sets torch's threads for a while, and reports its lack of memory as NumPy does."""
    # Asking also fixes this thread's count, which would otherwise follow other threads' settings.
    before = torch.get_num_threads()
    set_threads(config)
    try:
        yield
    except RuntimeError as error:
        # On the CPU, torch has no class for this error.
        if isinstance(error, torch.OutOfMemoryError) or "DefaultCPUAllocator" in str(error):
            raise MemoryError(str(error).splitlines()[0]) from error
        raise
    finally:
        torch.set_num_threads(before)


def set_threads(config: Config) -> None:
    torch.set_num_threads(config.threads or _default_threads(config))


def _default_threads(config: Config) -> int:
    layers = itertools.pairwise([get_game(config.game).observation.size, *config.hidden])
    if config.model == MLP and sum(map(math.prod, layers)) < _FEWEST_WEIGHTS_SHARED:
        return 1
    # torchrun sets this variable to 1 unasked.
    asked = os.environ.get("OMP_NUM_THREADS", "") if ranks.local_count() == 1 else ""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    own = int(asked) if asked.isdecimal() else (cores or 1) // ranks.local_count()
    return min(max(own, 1), _MOST_DEFAULT_THREADS)
