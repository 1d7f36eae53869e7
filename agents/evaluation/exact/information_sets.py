"""Sorts the decisions of a tree into information sets, and numbers their actions.

A *sequence* is an action in one information set. With perfect recall it stands for all of that
seat's choices up to there. Sequence 0 is the empty one. Forced moves get none.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.engine.cpu.loops import loops_of
from kyuuri_env.core.engine.recall import imagined_history, recalled
from kyuuri_env.core.errors import RuleError
from kyuuri_env.core.tree.history import History, summary_after
from kyuuri_env.core.types import Floats, Ints, Mask, States, View


class InformationSets:
    """Each keeps one record, in which all that its seat cannot know has been drawn afresh."""

    def __init__(self, game: Game, options: Options) -> None:
        self.game, self.options = game, options
        self.seats: list[int] = []
        self.parents: list[int] = []  # the seat's sequence so far
        self.first_sequences: list[int] = []
        self.sequences = 1
        self._records: list[bytes] = []
        self._masks: list[bytes] = []
        self._archives: list[bytes | None] = []
        self._by_state: dict[tuple[int, str], int] = {}
        self._by_hash: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.seats)

    def first_sequences_of(
        self, seat: int, records: NDArray[np.uint8], parents: Ints, archives: Sequence[bytes | None]
    ) -> list[int]:
        """For some decisions of one seat, whose records it overwrites.

        Resampled from one seed, most records of a set become equal. So the game's own function,
        which is slow, is asked about few of them.
        """
        masks = np.empty((len(records), len(self.game.actions)), np.int8)
        states, seeds = records.view(self.game.record)[:, 0], np.zeros(len(records), np.uint64)
        loops_of(self.game.rules).determinize(states, seat, seeds, masks)
        stored = records.view(f"V{records.shape[1]}")[:, 0].tolist()
        found = []
        for row, key in enumerate(zip(stored, parents.tolist(), archives, strict=True)):
            if (first := self._by_hash.get(hashed := hash(key))) is None:
                index = self._index(seat, states[row : row + 1], masks[row], *key)
                first = self._by_hash[hashed] = self.first_sequences[index]
            found.append(first)
        return found

    def close(self) -> None:
        """Frees what only the sorting needs."""
        self._by_state, self._by_hash = {}, {}

    def records(self, sets: Ints) -> States:
        joined = bytearray().join(self._records[each] for each in sets.tolist())
        return np.frombuffer(joined, self.game.record)

    def masks(self, sets: Ints) -> Mask:
        joined = bytearray().join(self._masks[each] for each in sets.tolist())
        return np.frombuffer(joined, np.int8).reshape(-1, len(self.game.actions))

    def observations(self, states: States) -> Floats:
        seen = np.empty((len(states), self.game.observation.size), np.float32)
        seats = states["to_act"].astype(np.int64)
        loops_of(self.game.rules).observe(states, np.arange(len(states)), seats, seen)
        return seen

    def views(self, sets: Ints) -> list[View]:
        found = zip(self.records(sets), self.masks(sets), strict=True)
        return [self.game.view(each, int(each.to_act), self.options, mask) for each, mask in found]

    def recalled_views(self, sets: Ints) -> list[View]:
        found = zip(sets.tolist(), self.records(sets)[:, None], self.masks(sets), strict=True)
        return [
            self._recalled(self.seats[index], states, mask, self._archives[index])
            for index, states, mask in found
        ]

    def summaries(self, sets: Ints) -> Floats:
        """Any history in a set gives the same, since a summary holds only what its seat saw."""
        root = History.root(self.game, self.options)
        found = zip(self.records(sets)[:, None], self.recalled_views(sets), strict=True)
        histories = (imagined_history(self.game, states, view, 0) for states, view in found)
        return np.concatenate([summary_after(root, steps) for steps in histories])

    def _recalled(self, seat: int, states: States, mask: Mask, archive: bytes | None) -> View:
        view = self.game.view(states[0], seat, self.options, mask)
        return recalled(self.game, view, states, archive)

    def _index(
        self,
        seat: int,
        states: States,
        mask: Mask,
        record: bytes,
        parent: int,
        archive: bytes | None,
    ) -> int:
        text = self.game.form.information_state(self._recalled(seat, states, mask, archive))
        index = self._by_state.setdefault((seat, text), len(self))
        if index == len(self):
            self.seats.append(seat)
            self.parents.append(parent)
            self.first_sequences.append(self.sequences)
            self.sequences += int(np.count_nonzero(mask))
            self._records.append(record)
            self._masks.append(mask.tobytes())
            self._archives.append(archive)
            return index
        if parent != self.parents[index]:
            raise self._fault(text, "forgets one of its seat's earlier decisions")
        both = np.frombuffer(bytearray(record + self._records[index]), self.game.record)
        if mask.tobytes() != self._masks[index] or not np.array_equal(*self.observations(both)):
            raise self._fault(text, "leaves out something that its observation or mask shows")
        return index

    def _fault(self, text: str, cause: str) -> RuleError:
        return RuleError(f"{self.game.id}: the information state {text!r} {cause}")
