"""How many histories a game has, before walking them all.

A history is a node of the tree: a decision, a deal or an end. A whole deal is one chance outcome.
"""

import functools
import math

import numpy as np

from kyuuri_env.core.errors import InputError
from kyuuri_env.core.game import Game
from kyuuri_env.core.history import History
from kyuuri_env.core.options import Options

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
