"""Refuses work that the memory cannot hold, before the system would kill the process for it."""

import contextlib
from pathlib import Path

import psutil

from kyuuri_env.core.errors import InputError

# Where Linux states a container's limit, in the two versions of cgroups.
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_GIB = 2**30


def check_memory(needed: int, cure: str, free_on_gpu: int | None = None) -> None:
    """Of this machine, unless a GPU's free bytes are given."""
    place, free = (
        ("this machine", free_bytes()) if free_on_gpu is None else ("the GPU", free_on_gpu)
    )
    if needed > free:
        raise InputError(
            f"these settings need about {needed / _GIB:,.1f} GiB of memory, and {place} has"
            f" {free / _GIB:.1f} GiB free: {cure}"
        )


def free_bytes() -> int:
    free = [int(psutil.virtual_memory().available)]
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # There is none, or it says "max".
            free.append(int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return min(free)
