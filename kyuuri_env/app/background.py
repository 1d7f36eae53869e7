"""A process that takes only the time that the others leave."""

import signal
import sys

import psutil


def work_in_the_background() -> None:
    """Ctrl-C is for its parent, which then ends it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else 19)
