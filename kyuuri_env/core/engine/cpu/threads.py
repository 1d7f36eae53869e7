"""Splits a kernel's rows between threads."""

import contextlib
import ctypes
import functools
import itertools
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

MAX_THREADS = 256
# Waking a thread costs about as much as stepping this many games.
_MIN_ROWS = 256


def run_split(threads: int, count: int, function: Callable[..., None], *arguments: object) -> None:
    """Calls `function(*arguments, first, last)`, giving each thread a part of `range(count)`."""
    parts = min(threads, count // _MIN_ROWS)
    if parts <= 1:
        function(*arguments, 0, count)
        return
    own, *others = itertools.pairwise(count * part // parts for part in range(parts + 1))
    pool = _pool(os.getpid())
    cores = _other_cores(parts - 1)
    running = [pool.submit(_run_on, cores, function, *arguments, *span) for span in others]
    try:
        function(*arguments, *own)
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


def _run_on(cores: set[int] | None, function: Callable[..., None], *arguments: object) -> None:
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
