"""Walks a small game's whole tree with its own compiled rules, and keeps only the ends."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kyuuri_agents.evaluation.exact.information_sets import InformationSets
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.recall import archive_due_at, archived
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.tree.explicit_chance import every_deal
from kyuuri_env.core.tree.history import History, mask_of, player_of, started
from kyuuri_env.core.types import Bools, Doubles, Floats, Ints, Mask, States

# A history is a node of the tree: a decision, a deal or an end. A whole deal is one chance outcome.


DEFAULT_MAX_HISTORIES = 10_000_000
# A few paths show a hopeless game at once. Otherwise many look closer.
_FEW_PATHS, _MANY_PATHS, _DEEPEST = 8, 400, 3000
_HOPELESS = 1000  # times the limit
_DOUBTFUL = 1.25  # Up to this many times the limit, the walk itself decides.


@functools.lru_cache(16)
def checked_estimate(game: Game, options: Options, max_histories: int) -> float:
    """Refuses a game that is clearly too large."""
    hopeless = math.log10(_HOPELESS * max_histories)
    exponent, is_whole = log10_histories(game, options, _FEW_PATHS)
    if exponent < hopeless:
        exponent, is_whole = log10_histories(game, options, _MANY_PATHS, stop_above=hopeless)
    if exponent > math.log10(_DOUBTFUL * max_histories):
        size = f"{'about' if is_whole else 'over'} {_rounded(exponent)}"
        raise too_large(game, size, max_histories)
    return float(10**exponent)


def too_large(game: Game, size: str, max_histories: int) -> InputError:
    small = ", ".join(f"{name}={value!r}" for name, value in game.form.small.items())
    advice = f"Shrink it with options such as {small}, or raise" if small else "Raise"
    return InputError(
        f"{game.id} is too large to solve with these options: it has {size} histories, and the"
        f" limit is {max_histories:,}. {advice} max_histories (--max-histories)"
    )


def log10_histories(
    game: Game, options: Options, paths: int = _MANY_PATHS, stop_above: float = math.inf
) -> tuple[float, bool]:
    """Knuth's estimate, and whether it reached every end.

    A node on a random path counts as 1 / the chance of reaching it. Most of a tree may lie down
    lines that random play seldom takes, so a path that ends is replaced by a copy of another.
    """
    rng, nodes = np.random.default_rng(0), [History.root(game, options)] * paths
    weights, total = np.full(paths, -math.log(paths)), 0.0  # as natural logarithms
    for _ in range(_DEEPEST):
        for path, node in enumerate(nodes):
            steps, outcomes = node.legal_steps, node.next_card.outcomes if node.next_card else ()
            chances = [chance for _, chance in outcomes] or [1 / len(steps)] * len(steps)
            index = int(np.searchsorted(np.cumsum(chances)[:-1], rng.random()))
            nodes[path] = node.child(steps[index])
            weights[path] -= math.log(chances[index])
        total = np.logaddexp.reduce([total, *weights[[not node.drawn for node in nodes]]])
        going_on = [path for path, node in enumerate(nodes) if node.legal_steps]
        if not going_on or total / math.log(10) > stop_above:
            break
        if len(going_on) < paths:
            left = np.logaddexp.reduce(weights[going_on])
            chosen = rng.choice(going_on, paths, p=np.exp(weights[going_on] - left))
            nodes, weights = (
                [nodes[each] for each in chosen],
                np.full(paths, left - math.log(paths)),
            )
    return float(total / math.log(10)), not going_on


def _rounded(exponent: float) -> str:
    if exponent >= 12:
        return f"10^{exponent:.0f}"
    return f"{round(10**exponent, 1 - int(exponent)):,.0f}"


_NODES_AT_ONCE = 8192

# Called with the part of the work that is done, from 0 to 1.
OnFraction = Callable[[float], object]


@dataclass(frozen=True, eq=False)
class Tree:
    """The game in sequence form. The arrays have a row for each end."""

    sets: InformationSets
    histories: int
    chances: Doubles  # that chance plays its part in reaching it
    sequences: NDArray[np.int32]  # each seat's last
    returns: Floats

    @classmethod
    def of(
        cls,
        game: Game,
        options: Options,
        max_histories: int = DEFAULT_MAX_HISTORIES,
        on_progress: OnFraction | None = None,
    ) -> Self:
        estimate = checked_estimate(game, options, max_histories)
        walk, histories = _Walk(game, options), 0
        for count in walk.run():
            histories += count
            if histories > max_histories:
                raise too_large(game, f"over {max_histories:,}", max_histories)
            if on_progress:
                on_progress(min(histories / estimate, 0.99))
        walk.sets.close()
        chances, sequences, returns = map(np.concatenate, zip(*walk.ends, strict=True))
        return cls(walk.sets, histories, chances, sequences, returns)


class _Nodes(NamedTuple):
    records: NDArray[np.uint8]  # as bytes, which NumPy copies far quicker
    masks: Mask
    at_chance: Bools
    chances: Doubles
    sequences: NDArray[np.int32]
    archives: NDArray[np.object_]

    def rows(self, chosen: Ints) -> "_Nodes":
        return _Nodes._make(each.take(chosen, axis=0) for each in self)


class _Walk:
    """Depth first, with some thousands of nodes at a time, so that few records are in memory."""

    def __init__(self, game: Game, options: Options) -> None:
        self._game, self._options = game, options
        self.sets = InformationSets(game, options)
        self.ends: list[tuple[Doubles, NDArray[np.int32], Floats]] = []

    def run(self) -> Iterator[int]:
        """Yields the number of histories in each part that it visits."""
        stack = [iter([self._root()])]
        while stack:
            if (nodes := next(stack[-1], None)) is None:
                stack.pop()
                continue
            yield len(nodes.chances)
            states = self._states(nodes)
            is_over = states["to_act"] == NOBODY
            returns = states["earned"][is_over, : self._options.num_players]
            self.ends.append((nodes.chances[is_over], nodes.sequences[is_over], returns))
            deciding = nodes.rows(np.flatnonzero(~is_over & ~nodes.at_chance))
            dealing = nodes.rows(np.flatnonzero(nodes.at_chance))
            stack.append(itertools.chain(self._moves(deciding), self._deals(dealing)))

    def _root(self) -> _Nodes:
        states, is_chance = started(self._game, self._options)
        return _Nodes(
            states.view(np.uint8)[None],
            mask_of(self._game, states)[None],
            np.array([is_chance]),
            np.ones(1),
            np.zeros((1, self._options.num_players), np.int32),
            np.array([b""], object),
        )

    def _states(self, nodes: _Nodes) -> States:
        return nodes.records.view(self._game.record)[:, 0]

    def _moves(self, nodes: _Nodes) -> Iterator[_Nodes]:
        seats, firsts = self._states(nodes)["to_act"], np.zeros(len(nodes.chances), np.int64)
        has_choice = nodes.masks.sum(axis=1) > 1
        for seat in np.unique(seats[has_choice]).tolist():
            own = np.flatnonzero(has_choice & (seats == seat))
            firsts[own] = self.sets.first_sequences_of(
                seat, nodes.records[own], nodes.sequences[own, seat], nodes.archives[own].tolist()
            )
        parents, actions = np.nonzero(nodes.masks)
        sequences = firsts[parents] + np.arange(len(parents)) - np.searchsorted(parents, parents)
        for start in range(0, len(parents), _NODES_AT_ONCE):
            part = slice(start, start + _NODES_AT_ONCE)
            children = nodes.rows(parents[part])
            chose = np.flatnonzero(has_choice[parents[part]])
            children.sequences[chose, seats[parents[part]][chose]] = sequences[part][chose]
            states = self._states(children)
            player_of(self._game)(states, actions[part].copy(), children.masks, children.at_chance)
            is_long = states["event_count"] >= archive_due_at(b"", states.dtype)
            for row in np.flatnonzero(is_long & (states["to_act"] != NOBODY)).tolist():
                children.archives[row] = archived(children.archives[row], states[row : row + 1])
            yield children

    def _deals(self, nodes: _Nodes) -> Iterator[_Nodes]:
        game = self._game
        deals = (
            (parent, chance, dealt.view(np.uint8), mask_of(game, dealt))
            for parent, states in enumerate(self._states(nodes)[:, None])
            for dealt, chance in every_deal(game.form, states)
        )
        while part := list(itertools.islice(deals, _NODES_AT_ONCE)):
            parents, chances, records, masks = map(np.array, zip(*part, strict=True))
            yield nodes.rows(parents)._replace(
                records=records,
                masks=masks,
                at_chance=np.zeros(len(part), bool),
                chances=nodes.chances[parents] * chances,
            )
