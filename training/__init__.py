"""Trainers for kyuuri's games.

Names are imported on first use, since the command line reads `config` and must start quickly.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kyuuri_training.exploiter.attempts import exploit
    from kyuuri_training.loop import resume, train
    from kyuuri_training.sb3.vec_env import sb3_env

__all__ = ["exploit", "resume", "sb3_env", "train"]

_MODULES = {
    "exploit": "exploiter.attempts",
    "resume": "loop",
    "sb3_env": "sb3.vec_env",
    "train": "loop",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
