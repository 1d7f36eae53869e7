"""Each seat's value, and the most that it could get, from a tree in sequence form."""

import numpy as np

from kyuuri_agents.exact.tree import Tree
from kyuuri_env.core.compiled import kernel
from kyuuri_env.core.types import Doubles, Ints


def values_and_best(tree: Tree, behaviour: Doubles) -> tuple[list[float], list[float]]:
    """`behaviour` holds the chance of each sequence's action."""
    sets = tree.sets
    parents = np.array(sets.parents, np.int64)
    bounds = np.array([*sets.first_sequences, sets.sequences], np.int64)
    reach = behaviour.copy()
    _multiply_down(parents, bounds, reach)
    values, best = [], []
    for seat in range(sets.options.num_players):
        weights = tree.chances * tree.returns[:, seat]
        for other in set(range(sets.options.num_players)) - {seat}:
            weights *= reach[tree.sequences[:, other]]
        worth = np.bincount(tree.sequences[:, seat], weights, sets.sequences).astype(np.float64)
        values.append(float(worth @ reach))
        _maximize_up(parents, bounds, worth)
        best.append(float(worth[0]))
    return values, best


# A set is numbered after the one before it in play, so a single pass serves in each direction.


@kernel
def _multiply_down(parents: Ints, bounds: Ints, reach: Doubles) -> None:
    reach[0] = 1
    for index, parent in enumerate(parents):
        for sequence in range(bounds[index], bounds[index + 1]):
            reach[sequence] *= reach[parent]


@kernel
def _maximize_up(parents: Ints, bounds: Ints, worth: Doubles) -> None:
    for index in range(len(parents) - 1, -1, -1):
        best = -np.inf
        for sequence in range(bounds[index], bounds[index + 1]):
            best = max(best, worth[sequence])
        worth[parents[index]] += best
