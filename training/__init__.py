"""Trainers for kyuuri's games.

Names are imported on first use, since the command line reads `config` and must start quickly.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kyuuri_training.exploiter.attempts import exploit
    from kyuuri_training.loop import resume, train
    from kyuuri_training.losses import register_loss
    from kyuuri_training.ppo.loss import Minibatch, ppo_loss
    from kyuuri_training.run.curves import plot
    from kyuuri_training.sb3.vec_env import sb3_env

__all__ = [
    "Minibatch",
    "exploit",
    "plot",
    "ppo_loss",
    "register_loss",
    "resume",
    "sb3_env",
    "train",
]

_MODULES = {
    "Minibatch": "ppo.loss",
    "exploit": "exploiter.attempts",
    "plot": "run.curves",
    "ppo_loss": "ppo.loss",
    "register_loss": "losses",
    "resume": "loop",
    "sb3_env": "sb3.vec_env",
    "train": "loop",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
