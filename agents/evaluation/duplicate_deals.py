"""Plays duplicate deals: the same cards once for each rotation of a lineup round the table."""

import functools
from dataclasses import dataclass

import numpy as np

from kyuuri_agents.evaluation.luck import LuckMeter, critic_for, without_luck
from kyuuri_agents.evaluation.threads import OnProgress, run_jobs
from kyuuri_agents.networks.critic import WinCritic
from kyuuri_env.core.contract.chance import as_seed, game_seeds
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_env.core.errors import flag
from kyuuri_env.core.seats.lineup import Lineup
from kyuuri_env.core.seats.series import checked_series
from kyuuri_env.core.types import Bools, Doubles, Floats, Seeds

# A part is large enough to keep Python's share of the time small, and there are several of them.
_MOST_DEALS_IN_A_PART, _MOST_DEALS_UNSPLIT = 2048, 256


@dataclass(frozen=True)
class Method:
    """How to measure, apart from who plays and how long."""

    seed: int | None = 0
    series: int = 1
    keep_order: bool = False
    on_illegal: str = "raise"
    luck_adjusted: bool = False
    threads: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "seed", as_seed(self.seed))
        object.__setattr__(self, "series", checked_series(self.series))
        flag("keep_order", self.keep_order)
        flag("luck_adjusted", self.luck_adjusted)


@dataclass(frozen=True)
class Outcomes:
    """Of the first policy in a lineup. Here a deal is all the cards of one seed's series."""

    shares: Floats  # [deal, rotation, episode of the series]
    truncated: Bools  # the same
    forfeits: int  # games that an illegal action ended
    figures: Doubles  # [the game's figure, total and count], summed
    luck: Floats | None  # as the shares, if it was measured

    @property
    def by_episode(self) -> Doubles:
        """`[deal, episode]`, less any luck that was measured."""
        shares = self.shares.mean(axis=1, dtype=np.float64)
        if self.luck is None:
            return np.asarray(shares)
        return np.array([*map(without_luck, shares.T, self.luck.mean(axis=1).T)]).T

    @property
    def deal_means(self) -> Doubles:
        """These are independent of each other, which a deal's episodes are not."""
        return np.asarray(self.by_episode.mean(axis=1))


def play_duplicate_deals(
    lineup: Lineup, deals: int, method: Method, on_progress: OnProgress | None = None
) -> Outcomes:
    critic = critic_for(lineup) if method.luck_adjusted else None
    # An even number, for two cores. It must not depend on the threads, or the result would.
    count = 1 if deals * method.series <= _MOST_DEALS_UNSPLIT or deals == 1 else 2
    count *= -(-deals // (2 * _MOST_DEALS_IN_A_PART))
    rng = np.random.default_rng(method.seed)
    jobs = [
        functools.partial(_outcomes, lineup, seeds, own_rng, method, critic)
        for seeds, own_rng in zip(
            np.array_split(game_seeds(method.seed, deals), count),
            [rng, *rng.spawn(count - 1)],
            strict=True,
        )
    ]
    parts = run_jobs(jobs, lineup.policies, method.threads, on_progress)
    return Outcomes(
        np.concatenate([part.shares for part in parts]),
        np.concatenate([part.truncated for part in parts]),
        sum(part.forfeits for part in parts),
        np.sum([part.figures for part in parts], axis=0),
        np.concatenate([part.luck for part in parts if part.luck is not None]) if critic else None,
    )


def _outcomes(
    lineup: Lineup,
    seeds: Seeds,
    rng: np.random.Generator,
    method: Method,
    critic: WinCritic | None,
    on_progress: OnProgress,
) -> Outcomes:
    players, reported = len(lineup.policies), 0
    playout = lineup.playout(
        seeds,
        rng,
        rotations=players,
        shuffled=not method.keep_order,
        series=method.series,
        on_illegal=method.on_illegal,
    )
    batch, meter = playout.batch, critic and LuckMeter(playout, critic)
    if not meter:  # It must see every move.
        batch.automate(playout.policies, playout.who)
    for rows, step, actions in playout.turns(unasked=meter.moves_for if meter else None):
        if meter:
            meter.follow(Worlds(batch.game, batch.records(rows), step.action_mask), rows, actions)
        if playout.ended > reported:
            on_progress(playout.ended - reported)
            reported = playout.ended
    on_progress(playout.ended - reported)

    rows, shape = np.arange(batch.num_envs), (len(seeds), players, method.series)
    seats = rows % players
    return Outcomes(
        playout.shares[rows, :, seats].reshape(shape),
        playout.truncated.reshape(shape),
        playout.forfeits,
        playout.figures[rows, seats].sum(axis=0),
        meter.luck.reshape(len(rows), method.series, -1)[rows, :, seats].reshape(shape)
        if meter
        else None,
    )


def mean_figures(game: Game, sums: Doubles) -> dict[str, float | None]:
    """From `Outcomes.figures`."""
    return {
        figure.name: float(total / count) if count else None
        for figure, (total, count) in zip(game.figures, sums, strict=True)
    }


def figure_text(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}" if abs(value) >= 100 else f"{value:.2f}"
