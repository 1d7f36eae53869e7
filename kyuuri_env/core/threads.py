"""Splits a kernel's rows between threads."""

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

MAX_THREADS = 256
# Waking a thread costs about as much as stepping this many games.
_MIN_ROWS = 256


def run_split(
    threads: int, function: Callable[..., Any], shared: Sequence[Any], by_row: Sequence[Any]
) -> None:
    """Calls `function(*shared, *by_row)`, giving each thread a slice of the `by_row` arrays."""
    count = len(by_row[0])
    parts = min(threads, count // _MIN_ROWS)
    if parts <= 1:
        function(*shared, *by_row)
        return
    own, *others = (
        [array[count * part // parts : count * (part + 1) // parts] for array in by_row]
        for part in range(parts)
    )
    pool = _pool(os.getpid())
    cores = _other_cores(parts - 1)
    running = [pool.submit(_run_on, cores, function, *shared, *arrays) for arrays in others]
    try:
        function(*shared, *own)
    finally:
        for future in running:
            future.result()


def _other_cores(needed: int) -> set[int] | None:
    """Where workers may run: not on the caller's core, if there are enough others.

    Linux in a virtual machine wakes a thread on the waker's core, and moves it only after
    milliseconds, by which time a step is over.
    """
    if sys.platform != "linux":
        return None
    allowed = os.sched_getaffinity(0)
    return allowed - {_libc().sched_getcpu()} if len(allowed) > needed else allowed


def _run_on(cores: set[int] | None, function: Callable[..., Any], *arguments: Any) -> None:
    if cores:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, cores)  # Of this thread only.
    function(*arguments)


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked child inherits no threads."""
    return ThreadPoolExecutor(MAX_THREADS, "kyuuri")
