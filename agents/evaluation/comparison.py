"""Several policies on the same deals, and the paired differences between them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from kyuuri_agents.evaluation.duplicate_deals import Method, Outcomes, play_duplicate_deals
from kyuuri_agents.evaluation.interval import IMAGINED_VARIANCE, as_share, mean_interval
from kyuuri_agents.evaluation.luck import critic_for
from kyuuri_agents.evaluation.threads import OnProgress
from kyuuri_agents.evaluation.win_share import (
    deals_for,
    joined_names,
    summarize,
    truncation_text,
)
from kyuuri_agents.loading import OneOrEach, PolicyOrName, load_each, load_lineup, split_names
from kyuuri_env.core.contract.chance import as_seed
from kyuuri_env.core.contract.game import Game, checkpoints_of
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.errors import listed, suggesting_arguments
from kyuuri_env.core.rows import Rows
from kyuuri_env.core.types import Doubles, OptionValues

MAX_ENTRIES, MAX_SEEDS = 64, 100
_FROZEN_BASELINE = "champion-0.1"


@dataclass(frozen=True)
class Entry:
    """One policy, or several training seeds of one experiment. Each interval is a 95% one.

    Attributes:
        policy: Its name, or their names joined by commas.
        seeds: How many policies it has.
        games: How many games each of them played.
        truncated: How many of all those games were stopped for their length.
        win_share: The mean over its policies.
        difference: Its win share less that of the first entry.
    """

    policy: str
    seeds: int
    games: int
    truncated: int
    win_share: float
    low: float
    high: float
    difference: float
    difference_low: float
    difference_high: float

    def cells(self) -> dict[str, str]:
        """As text for a table, by heading."""
        is_reference = self.difference_low == self.difference_high
        paired = f"{self.difference_low:+.4f} to {self.difference_high:+.4f}"
        return {
            "seeds": f"{self.seeds}",
            "truncated": f"{self.truncated:,}",
            "win share": f"{self.win_share:.4f}",
            "95% interval": f"{self.low:.4f} to {self.high:.4f}",
            "difference": "reference" if is_reference else f"{self.difference:+.4f}",
            "paired 95% interval": "" if is_reference else paired,
        }


@dataclass(frozen=True)
class Comparison(Rows):
    """What `compare` gives. It goes straight into a DataFrame, with a row for each entry.

    Attributes:
        results: An entry for each policy, with its `policy`, `win_share`, `low` and `high`, and its
            `difference` from the first with `difference_low` and `difference_high`.
        against: The names of the others at the table.
        fair_share: What each of equal players would win.
    """

    game: str
    against: str
    options: OptionValues
    seed: int
    luck_adjusted: bool
    fair_share: float
    results: list[Entry]

    def __iter__(self) -> Iterator[dict[str, object]]:
        return map(asdict, self.results)

    def __repr__(self) -> str:
        first, *others = self.results
        differences = [
            f"{each.policy} {each.difference:+.4f}"
            f" ({each.difference_low:+.4f} to {each.difference_high:+.4f})"
            for each in others
        ]
        truncated = sum(each.truncated for each in self.results)
        games = sum(each.games * each.seeds for each in self.results)
        cut = f"; {truncation_text(truncated, games)}" if truncated else ""
        reference = f"{first.policy} at {first.win_share:.4f}"
        return f"<Comparison with {reference}: {', '.join(differences)}{cut}>"


@suggesting_arguments
def compare(
    game: GameOrName,
    policies: Sequence[OneOrEach],
    against: OneOrEach | None = None,
    *,
    games: int | None = None,
    seed: int | None = 0,
    luck_adjusted: bool = False,
    on_progress: OnProgress | None = None,
    series: int = 1,
    keep_order: bool = False,
    threads: int | None = None,
    **options: object,
) -> Comparison:
    """Plays every entry on the same deals, and gives its difference from the first.

    Args:
        game: A registered name, such as `"kyuuri"`.
        policies: The entries. A list, or names joined by commas, holds the training seeds of one
            experiment, and its intervals then include the spread between them.
        against: The policy for all the other seats, or a list with one for each. By default
            `champion-0.1`, or `random` in a game that has none.
        games: How many each policy plays, as in `evaluate`.
        seed: Seeds the deals and the policies. None draws a fresh one.
        luck_adjusted: Subtract a critic's estimate of the luck, which narrows the intervals.
        on_progress: Is called now and then with the number of games that have just ended.
        series: As for `evaluate`.
        keep_order: As for `evaluate`.
        threads: As for `evaluate`.
        **options: The game's own, such as `num_players=5`.
    """
    game, seed = get_game(game), as_seed(seed)
    if against is None:
        against = _FROZEN_BASELINE if _FROZEN_BASELINE in checkpoints_of(game) else "random"
    # All is loaded and checked first, so that a mistake wastes no games.
    others = load_each(against, game)
    entries = [
        [load_lineup(game, options, others, first=[each]) for each in _seeds_of(entry)]
        for entry in listed("policies", policies, 2, MAX_ENTRIES)
    ]
    if luck_adjusted:
        for lineup in itertools.chain(*entries):
            critic_for(lineup)
    first = entries[0][0].options
    method = Method(seed, series, keep_order, luck_adjusted=luck_adjusted, threads=threads)
    deals = deals_for(game, games, first.num_players * method.series)

    results, reference = [], None
    for entry in entries:
        played = [play_duplicate_deals(lineup, deals, method, on_progress) for lineup in entry]
        name = joined_names([lineup.policies[0] for lineup in entry])
        results.append(_entry(game, name, played, reference))
        reference = _deal_means(played) if reference is None else reference
    label, fair_share = joined_names(others), 1 / first.num_players
    return Comparison(game.id, label, first.as_dict(), seed, luck_adjusted, fair_share, results)


def _seeds_of(entry: OneOrEach) -> Sequence[PolicyOrName]:
    if isinstance(entry, str):
        entry = split_names(entry)
    return listed("an entry", entry, 1, MAX_SEEDS) if isinstance(entry, Sequence) else [entry]


def _deal_means(played: list[Outcomes]) -> Doubles:
    return np.array([each.deal_means for each in played])


def _entry(game: Game, name: str, played: list[Outcomes], reference: Doubles | None) -> Entry:
    means, first = _deal_means(played), summarize(game, "", played[0])
    imagined = IMAGINED_VARIANCE / len(first.by_game)
    interval = mean_interval(means, None, imagined) if played[1:] else (first.low, first.high)
    difference = (0.0, 0.0, 0.0)
    if reference is not None:
        difference = (
            float(means.mean() - reference.mean()),
            *mean_interval(means, reference, imagined),
        )
    truncated = sum(int(each.truncated.sum()) for each in played)
    share, low, high = map(as_share, (means.mean(), *interval))
    return Entry(name, len(played), first.games, truncated, share, low, high, *difference)
