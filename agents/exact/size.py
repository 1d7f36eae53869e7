"""How many histories a game has, before walking them all.

A history is a node of the tree: a decision, a deal or an end. A whole deal is one chance outcome.
"""

import functools
import math

import numpy as np
from scipy.special import logsumexp

from kyuuri_env.core.errors import InputError
from kyuuri_env.core.game import Game
from kyuuri_env.core.history import History
from kyuuri_env.core.options import Options

DEFAULT_MAX_HISTORIES = 10_000_000
_PROBES, _PROBES_BETWEEN_LOOKS = 400, 10
# An estimate this many times over the limit needs no more probes. One under the second may be off.
_HOPELESS, _DOUBTFUL = 1000, 1.25


@functools.lru_cache(16)
def checked_estimate(game: Game, options: Options, max_histories: int) -> float:
    """Refuses a game that is clearly too large."""
    exponent = log10_histories(game, options, stop_above=math.log10(_HOPELESS * max_histories))
    if exponent > math.log10(_DOUBTFUL * max_histories):
        raise too_large(game, f"about {_rounded(exponent)}", max_histories)
    return float(10**exponent)


def too_large(game: Game, size: str, max_histories: int) -> InputError:
    small = ", ".join(f"{name}={value!r}" for name, value in game.form.small.items())
    advice = f"Shrink it with options such as {small}, or raise" if small else "Raise"
    return InputError(
        f"{game.id} is too large to solve with these options: it has {size} histories, and the"
        f" limit is {max_histories:,}. {advice} max_histories"
    )


def log10_histories(
    game: Game, options: Options, probes: int = _PROBES, stop_above: float = math.inf
) -> float:
    """Knuth's estimate: each node on a random path counts as 1 / the chance of reaching it."""
    rng, root = np.random.default_rng(0), History.root(game, options)
    logs: list[float] = []
    for count in range(1, probes + 1):
        logs.append(_probe(root, rng))
        if count % _PROBES_BETWEEN_LOOKS == 0 and _log10_mean(logs) > stop_above:
            break
    return _log10_mean(logs)


def _probe(node: History, rng: np.random.Generator) -> float:
    surprisal, surprisals = 0.0, [0.0]
    while steps := node.legal_steps:
        outcomes = node.next_card.outcomes if node.next_card else ()
        chances = [chance for _, chance in outcomes] or [1 / len(steps)] * len(steps)
        index = rng.choice(len(steps), p=chances)
        node, surprisal = node.child(steps[index]), surprisal - math.log(chances[index])
        if not node.drawn:
            surprisals.append(surprisal)
    return float(logsumexp(surprisals))


def _log10_mean(logs: list[float]) -> float:
    return float(logsumexp(logs) - math.log(len(logs))) / math.log(10)


def _rounded(exponent: float) -> str:
    if exponent >= 12:
        return f"10^{exponent:.0f}"
    return f"{round(10**exponent, 1 - int(exponent)):,.0f}"
