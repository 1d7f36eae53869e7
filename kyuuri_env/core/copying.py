"""Copies and pickles of objects whose arrays compiled code writes into."""

from typing import Any

import numpy as np

from kyuuri_env.core.types import States


def copy_records(states: States) -> States:
    """As bytes, which is several times quicker than field by field, and keeps the padding."""
    return np.frombuffer(bytearray(states.tobytes()), states.dtype)


class OwnsItsArrays:
    """Unpickled arrays may be read-only, or share their memory with the original. These are not."""

    def __setstate__(self, saved: dict[str, Any]) -> None:
        for name, value in saved.items():
            vars(self)[name] = np.array(value) if isinstance(value, np.ndarray) else value
