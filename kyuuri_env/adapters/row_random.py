"""Random numbers for each game apart, so that none depends on the games that run beside it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kyuuri_env.core.copying import OwnsItsArrays
from kyuuri_env.core.types import Ints, Seeds

_KEYS_AT_ONCE = 32


class RowRandom(OwnsItsArrays):
    """Each row has a generator, and a stream of keys for the policies inside a compiled step."""

    def __init__(self, count: int) -> None:
        self.generators: dict[int, np.random.Generator] = {}
        self._key_sources: dict[int, np.random.PCG64] = {}
        self._keys: Seeds = np.zeros((count, _KEYS_AT_ONCE), np.uint64)
        self._used: Ints = np.zeros(count, np.int64)

    def seed(self, row: int, seed: int) -> None:
        sequence = np.random.SeedSequence(seed)
        self.generators[row] = np.random.default_rng(sequence)
        self._key_sources[row], self._used[row] = np.random.PCG64(sequence), _KEYS_AT_ONCE

    def next_keys(self, rows: Ints) -> Seeds:
        for row in rows[self._used[rows] == _KEYS_AT_ONCE].tolist():
            self._keys[row] = self._key_sources[row].random_raw(_KEYS_AT_ONCE) >> np.uint64(1)
            self._used[row] = 0
        used = self._used[rows]
        self._used[rows] = used + 1
        return np.asarray(self._keys[rows, used])

    def generator_for(self, rows: Ints) -> np.random.Generator:
        """For a policy that is asked about these rows."""
        generators = [self.generators[row] for row in rows.tolist()]
        return _Interleaved(generators) if generators[1:] else generators[0]


class _Interleaved(np.random.Generator):
    """`random(N)`, by which our policies sample, takes each row's number from its own generator."""

    def __init__(self, generators: Sequence[np.random.Generator]) -> None:
        super().__init__(generators[0].bit_generator)
        self._generators = generators

    def random(self, size: Any = None, *more: Any, **keywords: Any) -> Any:
        if more or keywords or size != len(self._generators):
            return super().random(size, *more, **keywords)
        return np.array([each.random() for each in self._generators])
