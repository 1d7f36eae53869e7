"""Cross-play on shared deals, and ratings fitted to it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from kyuuri_agents.evaluation.duplicate_deals import Method, mean_figures, play_duplicate_deals
from kyuuri_agents.evaluation.style import measure_styles
from kyuuri_agents.evaluation.threads import OnProgress
from kyuuri_agents.evaluation.win_share import MAX_GAMES, Result, summarize, truncation_text
from kyuuri_agents.loading import PolicyOrName, load, load_lineup
from kyuuri_env.core.contract.chance import as_seed
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.policy import name_of
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.errors import InputError, listed, suggesting_arguments, whole
from kyuuri_env.core.rows import Rows
from kyuuri_env.core.types import Doubles, OptionValues

MAX_ENTRANTS = 64
_RATINGS_IN_REPR = 4
_BOOTSTRAPS = 400
_FEWEST_DEALS = 20  # Redrawing fewer would give intervals that are too narrow.
_POINTS_PER_LOG_ODDS = 400 / math.log(10)
_IMAGINED_WINS = 0.5  # For each side of each pairing, so that a clean sweep has a finite rating.


@dataclass(frozen=True)
class Pairing(Result):
    """`policy` in one seat, with `against` in all the others."""

    policy: str = field(kw_only=True)

    def __repr__(self) -> str:
        return f"<Pairing of {self.policy}: {self._summary()}>"


@dataclass(frozen=True)
class Entrant:
    policy: str
    # On the Elo scale, with a mean of 0, and its 95% interval.
    rating: float
    low: float
    high: float
    # Its habits on shared positions, then the game's own figures over its pairings.
    style: dict[str, float | None]

    def __repr__(self) -> str:
        return f"<Entrant {self.policy}: {self.rating:+.0f} ({self.low:+.0f} to {self.high:+.0f})>"


@dataclass(frozen=True)
class Tournament(Rows):
    """What `tournament` gives. In a DataFrame, a row is a pairing with the lone policy's rating.

    Attributes:
        ratings: Each `policy` with its `rating`, the best first.
        results: A `Result` for each pairing, with the lone `policy`.
    """

    game: str
    options: OptionValues
    seed: int
    fair_share: float
    ratings: list[Entrant]  # best first
    results: list[Pairing]

    def __iter__(self) -> Iterator[dict[str, object]]:
        ratings = {each.policy: each.rating for each in self.ratings}
        for each in self.results:
            yield {"policy": each.policy, **each.row(), "rating": ratings[each.policy]}

    def __repr__(self) -> str:
        best = [f"{each.policy} {each.rating:+.0f}" for each in self.ratings[:_RATINGS_IN_REPR]]
        rest = ", ..." if self.ratings[_RATINGS_IN_REPR:] else ""
        cut = f"; {self.truncation()}" if any(each.truncated for each in self.results) else ""
        return f"<Tournament of {len(self.ratings)} at {self.game}: {', '.join(best)}{rest}{cut}>"

    def truncation(self) -> str:
        truncated = sum(each.truncated for each in self.results)
        return truncation_text(truncated, sum(each.games for each in self.results))


def usual_pairing(game: Game) -> int:
    return max(game.evaluation_games // 5, 1)


@suggesting_arguments
def tournament(
    game: GameOrName,
    policies: Sequence[PolicyOrName],
    *,
    games: int | None = None,
    seed: int | None = 0,
    on_progress: OnProgress | None = None,
    series: int = 1,
    threads: int | None = None,
    **options: object,
) -> Tournament:
    """Rates policies by playing each against a table of every other, on the same deals.

    Args:
        game: A registered name, such as `"kyuuri"`.
        policies: At least two, or their names or files.
        games: How many to play in each pairing. By default 2,000, or 200 in Karuta.
        seed: Seeds the deals and the policies. None draws a fresh one.
        on_progress: Is called now and then with the number of games that have just ended.
        series: As for `evaluate`.
        threads: As for `evaluate`.
        **options: The game's own, such as `num_players=5`.
    """
    game, seed = get_game(game), as_seed(seed)
    checked = game.options.parse(options)
    entrants = [load(each, game) for each in listed("policies", policies, 2, MAX_ENTRANTS)]
    names, players = [name_of(each) for each in entrants], checked.num_players
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{name} is entered twice")
    if players < 2:
        raise InputError("a tournament needs a game with opponents")
    games = usual_pairing(game) if games is None else games
    method = Method(seed, series, threads=threads)
    deals = -(-whole("games", games, 1, MAX_GAMES // len(names) ** 2) // (players * method.series))
    deals = max(deals, _FEWEST_DEALS)

    shares = np.zeros((len(names), len(names), deals))
    figures, results = np.zeros((len(names), len(game.figures), 2)), []
    for one, other in itertools.permutations(range(len(names)), 2):
        lineup = load_lineup(game, options, entrants[other], first=[entrants[one]])
        played = play_duplicate_deals(lineup, deals, method, on_progress)
        shares[one, other] = played.deal_means
        figures[one] += played.figures
        results.append(Pairing(**vars(summarize(game, names[other], played)), policy=names[one]))

    ratings = _rate(shares, players)
    # Whole deals are redrawn, and the same ones for every pairing, since all play them.
    rng = np.random.default_rng(seed)
    redrawn = [
        _rate(shares[:, :, rng.integers(deals, size=deals)], players) for _ in range(_BOOTSTRAPS)
    ]
    low, high = np.percentile(redrawn, [2.5, 97.5], axis=0)
    styles = measure_styles(game, checked, entrants, seed)
    rated = [
        Entrant(
            names[each],
            float(ratings[each]),
            float(low[each]),
            float(high[each]),
            styles[each] | mean_figures(game, figures[each]),
        )
        for each in np.argsort(-ratings, kind="stable")
    ]
    return Tournament(game.id, checked.as_dict(), seed, 1 / players, rated, results)


def _rate(shares: Doubles, players: int) -> Doubles:
    """Bradley-Terry ratings, where a seat's chance to win is in proportion to its strength.

    The lone policy's wins then stand to those of any one seat of the other as their strengths do.
    """
    import choix  # It is slow to import, and nothing else needs it.

    won = shares.sum(axis=2) * players
    lost = (shares.shape[2] * players - won) / (players - 1)
    wins = won + lost.T + _IMAGINED_WINS
    np.fill_diagonal(wins, 0)
    return np.asarray(choix.ilsr_pairwise_dense(wins, max_iter=1000)) * _POINTS_PER_LOG_ODDS
