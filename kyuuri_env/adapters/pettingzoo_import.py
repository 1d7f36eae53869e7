"""Imports PettingZoo without letting it break the user's sound.

On Linux it sets SDL_AUDIODRIVER to "dsp", after which pygame's mixer fails to start.
"""

import os
import sys
from pathlib import Path

_NAME = "SDL_AUDIODRIVER"


def _users_driver() -> str | None:
    current = os.environ.get(_NAME)
    if "pettingzoo" not in sys.modules or current != "dsp":
        return current
    # PettingZoo came first. Linux still has the environment that the process started with.
    try:
        entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    except OSError:
        return None
    return next((each.partition("=")[2] for each in entries if each.startswith(f"{_NAME}=")), None)


_driver = _users_driver()

from pettingzoo import AECEnv, ParallelEnv, register  # noqa: E402

if _driver is None:
    os.environ.pop(_NAME, None)
else:
    os.environ[_NAME] = _driver

__all__ = ["AECEnv", "ParallelEnv", "register"]
