"""A process that gives way to the others."""

import signal
import sys

import psutil
from threadpoolctl import threadpool_limits


def work_in_the_background(*, is_awaited: bool) -> None:
    """Work that a person awaits gives way only a little, or a busy machine would never do it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Its parent ends it.
    threadpool_limits(1)
    process = psutil.Process()
    if sys.platform == "win32":
        process.nice(
            psutil.BELOW_NORMAL_PRIORITY_CLASS if is_awaited else psutil.IDLE_PRIORITY_CLASS
        )
    else:
        process.nice(min(process.nice() + (5 if is_awaited else 19), 19))
