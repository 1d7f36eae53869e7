"""Measures all that the report card says of one policy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kyuuri_agents.evaluation.diagnosis import USUAL_GAMES, Diagnosis, can_be_diagnosed, diagnose
from kyuuri_agents.evaluation.duplicate_deals import Method, Outcomes, play_duplicate_deals
from kyuuri_agents.evaluation.interval import as_share, mean_interval, share_interval
from kyuuri_agents.evaluation.style import measure_styles
from kyuuri_agents.evaluation.threads import OnProgress, run_jobs
from kyuuri_agents.evaluation.win_share import Result, deals_for, summarize
from kyuuri_agents.loading import baselines, load, load_lineup
from kyuuri_env.core.contract.game import Game, checkpoints_of, populations_of
from kyuuri_env.core.contract.parts import CHAMPION
from kyuuri_env.core.contract.policy import Policy, name_of
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.seats.lineup import Lineup
from kyuuri_env.core.types import OptionValues

USUAL_SERIES = 10
# The games in a cell are these parts of an evaluation's: at the usual table, and at the others.
_USUAL_TABLE_PART, _OTHER_TABLE_PART = 10, 25
_FEWEST_SERIES = 20
_SEARCH_WORK = 200


class Cell(NamedTuple):
    own: Result
    champions: Result | None  # on the same deals


class SeriesShares(NamedTuple):
    name: str
    against: str
    games: int
    by_game: list[tuple[float, float, float]]  # each share with its interval


@dataclass(frozen=True)
class ReportCard:
    game: Game
    policy: str
    options: OptionValues
    seed: int
    cells: dict[int, list[Cell]]  # by table size, with one for each opponent
    series: list[SeriesShares]
    styles: dict[str, dict[str, float | None]]
    diagnosis: Diagnosis | None
    # How much less than the champion it wins against champions, with the interval.
    measured_loss: tuple[float, float, float] | None

    @property
    def usual_cells(self) -> list[Cell]:
        return self.cells[self.options["num_players"]]


class _Match(NamedTuple):
    lineup: Lineup
    deals: int
    method: Method

    @property
    def games(self) -> int:
        return self.deals * len(self.lineup.policies) * self.method.series

    def play(self, on_progress: OnProgress) -> Outcomes:
        return play_duplicate_deals(self.lineup, self.deals, self.method, on_progress)


class CardPlan:
    """All is loaded and checked here, so that a mistake wastes no games."""

    def __init__(
        self,
        game: Game,
        policy: Policy,
        opponents: Sequence[Policy],
        options: OptionValues,
        games: int | None,
        method: Method,
    ) -> None:
        """Without `opponents`, it meets all that come with the game."""
        self._game, self._options, self._method = game, options, method
        has_champion = CHAMPION in checkpoints_of(game)
        self._players = [policy, *([load(CHAMPION, game)] if has_champion else [])]
        self._opponents = list(opponents) or [load(each, game) for each in _own_opponents(game)]
        self._usual = load_lineup(game, options, self._opponents[0], first=[policy]).options
        self._matches: dict[tuple[object, ...], _Match] = {}
        single = replace(method, series=1, threads=1)
        for size in self._sizes():
            part = _USUAL_TABLE_PART if size == self._usual.num_players else _OTHER_TABLE_PART
            deals = deals_for(game, games or max(game.evaluation_games // part, 1), size)
            for place, other in enumerate(self._opponents):
                self._add((size, place), {**options, "num_players": size}, other, deals, single)

        length, size = method.series if method.series > 1 else USUAL_SERIES, self._usual.num_players
        self._series_against = next(
            iter([*opponents, *populations_of(game).values(), self._opponents[-1]])
        )
        deals = deals_for(game, games or game.evaluation_games // 2 or 1, size * length)
        in_series = replace(single, series=length)
        self._add(("series",), options, self._series_against, max(deals, _FEWEST_SERIES), in_series)
        if has_champion and can_be_diagnosed(game):
            deals = deals_for(game, games or game.evaluation_games // 5 or 1, size)
            self._add(("loss",), options, self._players[1], deals, single)
        self._diagnosed = min(games or USUAL_GAMES, USUAL_GAMES) if can_be_diagnosed(game) else 0

    @property
    def work(self) -> int:
        """In games. Diagnosing one takes as long as playing many."""
        return sum(each.games for each in self._matches.values()) + _SEARCH_WORK * self._diagnosed

    def measure(self, on_progress: OnProgress) -> ReportCard:
        game, method, policy = self._game, self._method, self._players[0]
        policies = [*self._players, *self._opponents, self._series_against]
        jobs = [each.play for each in self._matches.values()]
        played = dict(
            zip(self._matches, run_jobs(jobs, policies, method.threads, on_progress), strict=True)
        )
        cells = {
            size: [self._cell(played, size, place) for place in range(len(self._opponents))]
            for size in self._sizes()
        }
        diagnosis, loss, seed = None, None, method.seed or 0
        if self._diagnosed:
            diagnosis = diagnose(
                game,
                policy,
                games=self._diagnosed,
                seed=seed,
                threads=method.threads,
                on_progress=lambda games: on_progress(_SEARCH_WORK * games),
                **self._options,
            )
        if ("loss", 0) in played:
            own, best = (played["loss", index].deal_means[None] for index in (0, 1))
            low, high = mean_interval(best, own)
            loss = float(best.mean() - own.mean()), max(low, -1.0), min(high, 1.0)
        names = [name_of(each) for each in self._players]
        styles = dict(
            zip(names, measure_styles(game, self._usual, self._players, seed), strict=True)
        )
        series = [self._series_of(name, played["series", n]) for n, name in enumerate(names)]
        options = self._usual.as_dict()
        return ReportCard(game, names[0], options, seed, cells, series, styles, diagnosis, loss)

    def _sizes(self) -> list[int]:
        usual = self._usual.num_players
        if "num_players" in self._options:
            return [usual]
        others = (each for each in self._game.options.offered_players() if self._admits(each))
        return sorted({usual, *others})

    def _admits(self, size: int) -> bool:
        try:
            return (
                self._game.options.parse({**self._options, "num_players": size}).num_players == size
            )
        except InputError:
            return False

    def _add(
        self,
        key: tuple[object, ...],
        options: OptionValues,
        other: Policy,
        deals: int,
        method: Method,
    ) -> None:
        for index, player in enumerate(self._players):
            lineup = load_lineup(self._game, options, other, first=[player])
            self._matches[*key, index] = _Match(lineup, deals, method)

    def _cell(self, played: dict[tuple[object, ...], Outcomes], size: int, place: int) -> Cell:
        against = name_of(self._opponents[place])
        own, *champions = (
            summarize(self._game, against, played[size, place, index])
            for index in range(len(self._players))
        )
        return Cell(own, next(iter(champions), None))

    def _series_of(self, name: str, outcomes: Outcomes) -> SeriesShares:
        shares = np.clip(outcomes.by_episode, 0, 1).T
        by_game = [(as_share(each.mean()), *share_interval(each)) for each in shares]
        return SeriesShares(name, name_of(self._series_against), outcomes.shares.size, by_game)


def _own_opponents(game: Game) -> list[str]:
    """Each network once, though it may have two names."""
    files = checkpoints_of(game)
    networks = {
        file: name for name, file in sorted(files.items(), key=lambda each: each[0] == CHAMPION)
    }
    return [*baselines(game), *networks.values(), *populations_of(game)]
