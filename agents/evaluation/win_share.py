"""How often a policy wins, and how sure that figure is."""

from dataclasses import dataclass, field

from kyuuri_agents.evaluation.duplicate_deals import (
    Method,
    Outcomes,
    mean_figures,
    play_duplicate_deals,
)
from kyuuri_agents.evaluation.interval import (
    IMAGINED_VARIANCE,
    as_share,
    mean_interval,
    share_interval,
)
from kyuuri_agents.evaluation.threads import OnProgress
from kyuuri_agents.loading import OneOrEach, PolicyOrName, load_each, load_lineup
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.policy import Policy, name_of
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.errors import suggesting_arguments, whole
from kyuuri_env.core.rows import flat

MAX_GAMES = 10_000_000


@dataclass(frozen=True)
class Result:
    """How one policy did against some others.

    Attributes:
        against: The names of the others.
        games: How many games were played.
        truncated: How many of them were stopped for their length, and so count as the fair share.
            In a game for one, they count as lost.
        win_share: The part of the games that it won. A shared win counts as its share.
        low: The lower end of the 95% interval of `win_share`.
        high: Its upper end.
        fair_share: What each of equal players would win.
        figures: Its means of what the game counts, such as fouls. None where nothing was counted.
        forfeits: How many games ended in an illegal action, by any of the policies.
        luck_adjusted: Whether a critic's estimate of the luck has been subtracted.
        by_game: Its win share in each episode of a series, from the first to the last.
    """

    against: str
    games: int
    truncated: int
    win_share: float
    low: float
    high: float
    fair_share: float
    figures: dict[str, float | None]
    forfeits: int = 0
    luck_adjusted: bool = False
    by_game: list[float] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Result: {self._summary()}>"

    def row(self) -> dict[str, object]:
        """All of it in one flat dict, as a DataFrame takes it."""
        return flat(self, "figures")

    def _summary(self) -> str:
        unusual = {"truncated": self.truncated, "forfeited": self.forfeits}
        return (
            f"win share {self.win_share:.3f} ({self.low:.3f} to {self.high:.3f}, fair"
            f" {self.fair_share:.3f}) against {self.against} in {self.games:,} games"
        ) + "".join(f", {count:,} {word}" for word, count in unusual.items() if count)


@suggesting_arguments
def evaluate(
    game: GameOrName,
    policy: PolicyOrName,
    against: OneOrEach = "random",
    *,
    games: int | None = None,
    seed: int | None = 0,
    on_progress: OnProgress | None = None,
    on_illegal: str = "raise",
    luck_adjusted: bool = False,
    series: int = 1,
    keep_order: bool = False,
    threads: int | None = None,
    **options: object,
) -> Result:
    """Measures how often a policy wins, on duplicate deals that it plays from every seat in turn.

    Args:
        game: A registered name, such as `"kyuuri"`.
        policy: The policy to measure, or its name or file.
        against: The policy for all the other seats, or a list with one for each.
        games: How many to play, rounded up to whole series in every seat. By default 10,000,
            unless the game names another number.
        seed: Seeds the deals and the policies. None draws a fresh one.
        on_progress: Is called now and then with the number of games that have just ended.
        on_illegal: `"raise"` stops at a masked action, and `"forfeit"` ends that game against the
            seat that chose it. An answer that is no action at all always raises.
        luck_adjusted: Subtract a critic's estimate of the luck, which narrows the interval.
        series: How many episodes the same players stay in their seats. An interval takes a whole
            series as one sample.
        keep_order: Seat a list of others in its order. By default each deal draws an order.
        threads: How many share the games, which changes no result. By default as many as NumPy has.
        **options: The game's own, such as `num_players=5`.
    """
    game = get_game(game)
    others = load_each(against, game)
    lineup = load_lineup(game, options, others, first=[policy])
    method = Method(seed, series, keep_order, on_illegal, luck_adjusted, threads)
    deals = deals_for(game, games, len(lineup.policies) * method.series)
    outcomes = play_duplicate_deals(lineup, deals, method, on_progress)
    return summarize(game, joined_names(others), outcomes)


def deals_for(game: Game, games: int | None, games_a_deal: int) -> int:
    games = game.evaluation_games if games is None else games
    return -(-whole("games", games, 1, MAX_GAMES) // games_a_deal)


def joined_names(policies: Policy | list[Policy]) -> str:
    return ",".join(map(name_of, policies if isinstance(policies, list) else [policies]))


def summarize(game: Game, against: str, outcomes: Outcomes) -> Result:
    """For the first policy of the lineup."""
    _, players, series = outcomes.shares.shape
    means, is_adjusted = outcomes.deal_means, outcomes.luck is not None
    # Adjusted shares do not lie between 0 and 1, as Wilson's interval needs.
    low, high = (
        mean_interval(means[None], None, IMAGINED_VARIANCE / series)
        if is_adjusted
        else share_interval(means, series)
    )
    return Result(
        against,
        outcomes.shares.size,
        int(outcomes.truncated.sum()),
        as_share(means.mean()),
        as_share(low),
        as_share(high),
        fair_share=1 / players,
        figures=mean_figures(game, outcomes.figures),
        forfeits=outcomes.forfeits,
        luck_adjusted=is_adjusted,
        by_game=[*map(as_share, outcomes.by_episode.mean(axis=0))],
    )


def truncation_text(truncated: int, games: int) -> str:
    return f"{truncated:,} of {games:,} games were truncated"
