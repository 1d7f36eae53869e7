"""Lets a result go straight into a DataFrame."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any


class Rows(ABC):
    """Iterating over it gives flat dicts, so `pandas.DataFrame(result)` works."""

    @abstractmethod
    def __iter__(self) -> Iterator[dict[str, object]]: ...

    def __len__(self) -> int:
        return sum(1 for _ in self)


def flat(result: Any, nested: str) -> dict[str, object]:
    """A dataclass as a dict, with the keys of its field `nested` at the top."""
    row = asdict(result)
    inner = row.pop(nested)
    return {**row, **inner}
