"""Plays duplicate deals: the same cards once for each rotation of a lineup round the table."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kyuuri_agents.evaluation.luck import LuckMeter, critic_for, without_luck
from kyuuri_agents.networks.critic import WinCritic
from kyuuri_env.core.contract.chance import as_seed, game_seeds
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_env.core.errors import flag
from kyuuri_env.core.seats.lineup import Lineup, Playout
from kyuuri_env.core.types import Bools, Doubles, Floats

_DEALS_AT_ONCE = 1024

# Called with the number of games that just ended.
OnProgress = Callable[[int], object]


@dataclass(frozen=True)
class Outcomes:
    """Here a deal is all the cards of one seed."""

    shares: Floats  # [deal, rotation, place in the lineup]
    truncated: Bools  # [deal, rotation]
    forfeits: int  # games that an illegal action ended
    figures: Doubles  # [place in the lineup, the game's figure, total and count], summed
    luck: Floats | None  # as the shares, if it was measured

    @property
    def deal_means(self) -> Doubles:
        """Of the first policy in the lineup, less any luck that was measured."""
        shares = self.shares[:, :, 0].mean(axis=1, dtype=np.float64)
        return (
            shares if self.luck is None else without_luck(shares, self.luck[:, :, 0].mean(axis=1))
        )


def play_duplicate_deals(
    lineup: Lineup,
    deals: int,
    seed: int | None,
    on_progress: OnProgress | None = None,
    on_illegal: str = "raise",
    luck_adjusted: bool = False,
) -> Outcomes:
    seed, players = as_seed(seed), len(lineup.policies)
    critic = critic_for(lineup) if flag("luck_adjusted", luck_adjusted) else None
    seeds, rng = game_seeds(seed, deals), np.random.default_rng(seed)
    playouts = (
        lineup.playout(some, rng, rotations=players, on_illegal=on_illegal)
        for some in np.split(seeds, range(_DEALS_AT_ONCE, deals, _DEALS_AT_ONCE))
    )
    parts = [_outcomes(each, critic, on_progress) for each in playouts]
    return Outcomes(
        np.concatenate([part.shares for part in parts]),
        np.concatenate([part.truncated for part in parts]),
        sum(part.forfeits for part in parts),
        np.sum([part.figures for part in parts], axis=0),
        np.concatenate([part.luck for part in parts if part.luck is not None]) if critic else None,
    )


def _outcomes(
    playout: Playout, critic: WinCritic | None, on_progress: OnProgress | None
) -> Outcomes:
    batch, (count, players), reported = playout.batch, playout.who.shape, 0
    meter = critic and LuckMeter(playout, critic)
    if not meter:  # It must see every move.
        batch.automate(playout.policies, playout.who)
    for rows, step, actions in playout.turns(unasked=meter.moves_for if meter else None):
        if meter:
            meter.follow(Worlds(batch.game, batch.records(rows), step.action_mask), rows, actions)
        if on_progress and playout.ended > reported:
            on_progress(playout.ended - reported)
            reported = playout.ended
    if on_progress:
        on_progress(count - reported)

    games = np.arange(count)
    by_place = games[:, None], (games[:, None] + np.arange(players)) % players
    return Outcomes(
        playout.shares[by_place].reshape(-1, players, players),
        playout.truncated.reshape(-1, players),
        playout.forfeits,
        batch.final_figures(games)[by_place].sum(axis=0, dtype=np.float64),
        meter.luck[by_place].reshape(-1, players, players) if meter else None,
    )


def mean_figures(game: Game, sums: Doubles) -> dict[str, float | None]:
    """From one policy's row of `Outcomes.figures`."""
    return {
        figure.name: float(total / count) if count else None
        for figure, (total, count) in zip(game.figures, sums, strict=True)
    }


def figure_text(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}" if abs(value) >= 100 else f"{value:.2f}"
