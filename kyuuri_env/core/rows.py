"""Lets a result go straight into a DataFrame."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any


class Rows(Sequence[dict[str, object]]):
    """A sequence of flat dicts, so `pandas.DataFrame(result)` works."""

    @abstractmethod
    def __iter__(self) -> Iterator[dict[str, object]]: ...

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]

    def __len__(self) -> int:
        return sum(1 for _ in self)


def flat(result: Any, nested: str) -> dict[str, object]:
    """A dataclass as a dict, with the keys of its field `nested` at the top."""
    row = asdict(result)
    inner = row.pop(nested)
    return {**row, **inner}
