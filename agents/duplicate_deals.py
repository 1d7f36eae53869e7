"""Plays duplicate deals: the same cards once for each rotation of a lineup round the table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from kyuuri_agents.critic import WinCritic
from kyuuri_agents.luck import LuckMeter, critic_for, without_luck
from kyuuri_env.core.batch import Batch
from kyuuri_env.core.chance import as_seed, game_seeds
from kyuuri_env.core.errors import flag
from kyuuri_env.core.game import Game
from kyuuri_env.core.lineup import Lineup
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import Policy, needs_recall
from kyuuri_env.core.record import NOBODY
from kyuuri_env.core.types import Bools, Doubles, Floats, Seeds
from kyuuri_env.core.worlds import Worlds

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
    game: Game,
    options: Options,
    lineup: Sequence[Policy],
    deals: int,
    seed: int | None,
    on_progress: OnProgress | None = None,
    on_illegal: str = "raise",
    luck_adjusted: bool = False,
) -> Outcomes:
    seed = as_seed(seed)
    critic = critic_for(game, options, lineup) if flag("luck_adjusted", luck_adjusted) else None
    seeds, rng = game_seeds(seed, deals), np.random.default_rng(seed)
    parts = [
        _play(game, options, lineup, some, rng, on_progress, on_illegal, critic)
        for some in np.split(seeds, range(_DEALS_AT_ONCE, deals, _DEALS_AT_ONCE))
    ]
    return Outcomes(
        np.concatenate([part.shares for part in parts]),
        np.concatenate([part.truncated for part in parts]),
        sum(part.forfeits for part in parts),
        np.sum([part.figures for part in parts], axis=0),
        np.concatenate([part.luck for part in parts if part.luck is not None]) if critic else None,
    )


def _play(
    game: Game,
    options: Options,
    lineup: Sequence[Policy],
    seeds: Seeds,
    rng: np.random.Generator,
    on_progress: OnProgress | None,
    on_illegal: str,
    critic: WinCritic | None,
) -> Outcomes:
    players = len(lineup)
    count = len(seeds) * players
    variants = [options.rotated(steps) for steps in range(players)]
    deals, skips = np.repeat(seeds, players), not any(map(needs_recall, lineup))
    batch = Batch(game, count, variants, deals, on_illegal=on_illegal, skip_forced=skips)
    # In rotation r, place p of the lineup sits in seat p + r.
    rotation = np.arange(count) % players
    seat_of = (np.arange(players) + rotation[:, None]) % players
    # A policy that fills several places is asked once for them all.
    first_place = np.array([[each is policy for each in lineup].index(True) for policy in lineup])

    who = first_place[(np.arange(players) - rotation[:, None]) % players]
    meter = critic and LuckMeter(game, critic, lineup, who, skips)
    if not meter:  # It must see every move.
        batch.automate(lineup, who)
    seated = Lineup(batch, lineup)

    shares, truncated = np.zeros((count, players), np.float32), np.zeros(count, bool)
    figures = np.zeros((players, len(game.figures), 2))
    live, step, forfeits = np.arange(count), batch.reset(), 0
    # Every game is played to its end: taking the first ones to finish would favour short games.
    while len(live):
        to_act = who[live, step.seat]
        asked = np.where(meter.moves_for[to_act], NOBODY, to_act) if meter else to_act
        actions = seated.choose(asked, live, step, rng, forfeits=on_illegal == "forfeit")
        if meter:
            meter.follow(Worlds(game, batch.records(live), step.action_mask), live, actions)
        forfeits += int((step.action_mask[np.arange(len(live)), actions] == 0).sum())
        step = batch.step(actions, step, live)
        if step.done.any():
            ended = live[step.done]
            seated.end_episodes(ended)
            shares[ended], truncated[ended] = step.shares[step.done], step.truncated[step.done]
            by_seat = batch.final_figures(ended)
            figures += by_seat[np.arange(len(ended))[:, None], seat_of[ended]].sum(axis=0)
            live, step = live[~step.done], step.rows(~step.done)
            if on_progress:
                on_progress(len(ended))

    def by_place(by_seat: Floats) -> Floats:
        return np.take_along_axis(by_seat, seat_of, axis=1).reshape(-1, players, players)

    luck = by_place(meter.luck) if meter else None
    return Outcomes(by_place(shares), truncated.reshape(-1, players), forfeits, figures, luck)


def mean_figures(game: Game, sums: Doubles) -> dict[str, float | None]:
    """From one policy's row of `Outcomes.figures`."""
    return {
        figure.name: float(total / count) if count else None
        for figure, (total, count) in zip(game.figures, sums, strict=True)
    }


def figure_text(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}" if abs(value) >= 100 else f"{value:.2f}"
