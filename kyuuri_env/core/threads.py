"""Splits a kernel's rows between threads."""

import functools
import os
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
    running = [pool.submit(function, *shared, *arrays) for arrays in others]
    try:
        function(*shared, *own)
    finally:
        for future in running:
            future.result()


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked child inherits no threads."""
    return ThreadPoolExecutor(MAX_THREADS, "kyuuri")
