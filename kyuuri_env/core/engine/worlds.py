"""Positions that can be copied and played on, for search and for measuring luck."""

import functools
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kyuuri_env.core.contract.chance import draw
from kyuuri_env.core.contract.game import Game, Rules
from kyuuri_env.core.contract.parts import Rewind
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.cpu.compiled_policies import UNIFORM, Script, run_script
from kyuuri_env.core.engine.cpu.loops import loops_of
from kyuuri_env.core.engine.masks import only_action, random_legal
from kyuuri_env.core.engine.transition import build_transition
from kyuuri_env.core.jit.compiled import kernel, wide
from kyuuri_env.core.types import Bools, Floats, Ints, Mask, Seeds, States

_MOST_REWOUND, _AT_ONCE = 64, 1024
_TO_ACT = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Worlds:
    """Whole records of one game. Unlike a batch's, they stay as they are when they end.

    Nothing collects their rewards, so `earned` adds up. No method checks its arguments.
    """

    game: Game
    states: States
    masks: Mask  # of the seat to act

    @classmethod
    def of(cls, game: Game, states: States) -> Self:
        worlds = cls(game, states, np.empty((len(states), len(game.actions)), np.int8))
        _kernels(game.rules).legal(states, worlds.masks)
        return worlds

    @classmethod
    def of_parts(cls, game: Game, parts: Sequence[States]) -> Self:
        joined = np.concatenate([each.view(np.int8) for each in parts])
        return cls.of(game, joined.view(game.record))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        game, joined = parts[0].game, np.concatenate([each._bytes() for each in parts])
        return cls(
            game, joined.view(game.record)[:, 0], np.concatenate([each.masks for each in parts])
        )

    def __len__(self) -> int:
        return len(self.states)

    @property
    def to_act(self) -> Ints:
        return self.states["to_act"].astype(np.int64)

    @property
    def over(self) -> Bools:
        return np.asarray(self.states["to_act"] == NOBODY)

    def copies(self, rows: Ints | Bools) -> Self:
        return type(self)(
            self.game, self._bytes()[rows].view(self.game.record)[:, 0], self.masks[rows]
        )

    def differ_from(self, others: Self) -> Bools:
        """In anything but their seeds."""
        others = others.copies(np.arange(len(others)))
        others.states["seed"] = self.states["seed"]
        return np.asarray((self._bytes() != others._bytes()).any(axis=1))

    def play(self, actions: Ints, *, skip_forced: bool = False) -> None:
        """A world whose action is NOBODY stays as it is."""
        _kernels(self.game.rules).play(self.states, self.masks, np.array(actions), skip_forced)

    def play_script(self, script: Script, moving: Bools, keys: Seeds, *, to_the_end: bool) -> None:
        """A compiled policy makes one move, or all of them, in the worlds that are `moving`."""
        rows, moves = np.flatnonzero(moving), sys.maxsize if to_the_end else 1
        seen, play = (
            np.empty(self.game.observation.size, np.float32),
            _script_player(self.game.rules),
        )
        play(self.states, self.masks, np.array(script), rows, keys, moves, seen)

    def redrawn(self, samples: int, rng: np.random.Generator) -> tuple[Self, Ints]:
        """Copies of each with new hidden cards, and the row that each copy came from."""
        rows = np.arange(len(self)).repeat(samples)
        worlds = self.copies(rows)
        worlds.resample(rng.integers(2**64, size=len(worlds), dtype=np.uint64))
        return worlds, rows

    def resample(self, seeds: Seeds) -> None:
        """Draws afresh all that the seat to act cannot know."""
        _kernels(self.game.rules).resample(self.states, self.masks, seeds)

    def rewind(self, rewind: Rewind) -> Ints:
        """Returns the moves that each took back, in the order of play, and then NOBODY."""
        moves = np.full((len(self), _MOST_REWOUND), NOBODY)
        _rewinder(rewind)(self.states, moves)
        _kernels(self.game.rules).legal(self.states, self.masks)
        return moves

    def observations(self, rows: Ints) -> Floats:
        """Of the seats to act."""
        out = np.empty((len(rows), self.game.observation.size), np.float32)
        seats = self.states["to_act"][rows].astype(np.int64)
        loops_of(self.game.rules).observe(self.states, rows, seats, out)
        return out

    def secrets(self, rows: Ints) -> Floats:
        out = np.empty((len(rows), self.game.secrets.size), np.float32)
        loops_of(self.game.rules).secrets(self.states, rows, _TO_ACT, out)
        return out

    def _bytes(self) -> Mask:
        """NumPy copies these many times faster than it does records."""
        return self.states.view(np.int8).reshape(len(self), self.game.record.itemsize)


def in_parts(chosen: Bools) -> list[Ints]:
    """Those rows, few enough at a time for a network's layers to stay in the CPU's cache."""
    rows = np.flatnonzero(chosen)
    return [rows[first : first + _AT_ONCE] for first in range(0, len(rows), _AT_ONCE)]


class _Kernels(NamedTuple):
    legal: Callable[[States, Mask], None]
    play: Callable[[States, Mask, Ints, bool], None]
    resample: Callable[[States, Mask, Seeds], None]


@functools.cache
def _kernels(rules: Rules) -> _Kernels:
    _, play, _, _, _, legal, determinize = build_transition(rules)

    def legal_in_worlds(states: States, masks: Mask) -> None:
        for row in range(len(states)):
            legal(states[row], wide(states[row].to_act), masks[row])

    def play_in_worlds(states: States, masks: Mask, actions: Ints, skip_forced: bool) -> None:
        for row in range(len(states)):
            state, mask, action = states[row], masks[row], actions[row]
            while action != NOBODY and state.to_act != NOBODY:
                play(state, action, mask)
                action = only_action(mask) if skip_forced else NOBODY

    def resample_worlds(states: States, masks: Mask, seeds: Seeds) -> None:
        for row in range(len(states)):
            determinize(states[row], wide(states[row].to_act), seeds[row], masks[row])

    return _Kernels(kernel(legal_in_worlds), kernel(play_in_worlds), kernel(resample_worlds))


@functools.cache
def _script_player(rules: Rules) -> Callable[[States, Mask, Ints, Ints, Seeds, int, Floats], None]:
    _, play, _, observe, _, _, _ = build_transition(rules)

    def play_script(
        states: States, masks: Mask, script: Ints, rows: Ints, keys: Seeds, moves: int, seen: Floats
    ) -> None:
        for row in rows:
            state, mask = states[row], masks[row]
            for move in range(moves):
                if state.to_act == NOBODY:
                    break
                action = only_action(mask)
                if action == NOBODY and script[0] == UNIFORM:
                    action = random_legal(keys[row], move, mask)
                elif action == NOBODY:
                    observe(state, wide(state.to_act), seen)
                    key = draw(keys[row], move)
                    action = run_script((script[0], script[1], script[2]), seen, mask, key)
                play(state, action, mask)

    return kernel(play_script)


@functools.cache
def _rewinder(rewind: Rewind) -> Callable[[States, Ints], None]:
    def rewind_worlds(states: States, moves: Ints) -> None:
        for row in range(len(states)):
            rewind(states[row], moves[row])

    return kernel(rewind_worlds)
