"""A feature vector: its one declaration, and the writing of runs of counts into it."""

from dataclasses import dataclass, field

import numpy as np

from kyuuri_env.core.jit.compiled import jitable
from kyuuri_env.core.types import Floats, Int8s


@dataclass(frozen=True)
class Feature:
    name: str
    start: int
    size: int
    meaning: str

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.size)


@dataclass
class Layout:
    """Named spans of a vector of numbers from 0 to 1. `layout["hand"]` is that span's slice."""

    features: list[Feature] = field(default_factory=list)
    size: int = 0
    _head_size: int | None = None

    def add(self, name: str, size: int, meaning: str) -> int:
        """Appends a feature, and returns its offset for the rules to use as a constant.

        Args:
            name: What the feature is called.
            size: How many numbers it has.
            meaning: One line that explains it.
        """
        start = self.size
        self.features.append(Feature(name, start, size, meaning))
        self.size += size
        return start

    def end_head(self) -> None:
        """Marks the features after this as long tables, which a dense layer can do without."""
        self._head_size = self.size

    @property
    def head_size(self) -> int:
        return self.size if self._head_size is None else self._head_size

    def __getitem__(self, name: str) -> slice:
        for feature in self.features:
            if feature.name == name:
                return feature.span
        raise KeyError(f"no feature {name!r}; there are {[each.name for each in self.features]}")


@jitable
def write_scaled(out: Floats, offset: int, counts: Int8s, size: int, scale: np.float32) -> None:
    """Writes the first `size` counts, each times `scale`, from `offset` on."""
    for index in range(size):
        out[offset + index] = np.float32(counts[index]) * scale


@jitable
def add_scaled(out: Floats, offset: int, counts: Int8s, size: int, scale: np.float32) -> None:
    """As `write_scaled`, but adds to what is there."""
    for index in range(size):
        out[offset + index] += np.float32(counts[index]) * scale
