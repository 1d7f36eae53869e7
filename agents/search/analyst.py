"""The coach's search: each move's figures in one position, and how play may go on from there."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from kyuuri_agents.search.imagining import ByProbabilities
from kyuuri_agents.search.lines import Lines
from kyuuri_agents.search.move_values import MoveValues, checked_samples, move_values
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.policy import WithProbabilities, is_greedy
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.cpu.sampling import sample_at
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.seats.asking import Positions, ask_probabilities
from kyuuri_env.core.types import Bools, Floats, View
from kyuuri_env.match.coach import Analysis, MoveEstimate, Opponents, TypicalLines
from kyuuri_env.match.grading import is_unsure

# Draws times moves times players, so that every position takes about as long.
_USUAL_WORK, _MORE_IF_UNSURE = 4000, 2
_FEWEST_SAMPLES, _PLAYING_TO_THE_END = 32, 8
_LINES_TRIED = 200
# Of the chance that is left. Two lines that end nearer than this have come out alike.
_ALIKE = 0.03


@dataclass(frozen=True)
class Analyst:
    """`policy` plays on in the seat that is advised. Without `samples`, it draws as it needs."""

    policy: WithProbabilities
    game: Game
    samples: object = None
    seed: int = 0

    def analyze(self, view: View, opponents: Opponents, played: int | None = None) -> Analysis:
        episode, rng = self.checked(view), np.random.default_rng(self.seed)
        seen, mask = episode.observe(episode.to_act), episode.mask(episode.to_act)
        [chances] = ask_probabilities(
            self.policy, self.game, Positions.plain(seen[None], mask[None])
        )
        legal = np.flatnonzero(mask).tolist()
        imagination = ByProbabilities.of(self.policy, self.game, [view], [opponents], rng)
        work = _USUAL_WORK // (1 if imagination.critic else _PLAYING_TO_THE_END)
        usual = max(work // (max(len(legal), 3) * episode.options.num_players), _FEWEST_SAMPLES)
        samples = checked_samples(usual if self.samples is None else self.samples)
        [values] = move_values(imagination, samples, rng)
        analysis = self._analysis(values, samples, legal, chances)
        graded = legal if played is None else [played]
        if self.samples is None and any(is_unsure(analysis, each) for each in graded):
            counts = samples, _MORE_IF_UNSURE * samples
            values = MoveValues.joined([values, *move_values(imagination, counts[1], rng)], counts)
            return self._analysis(values, sum(counts), legal, chances)
        return analysis

    def checked(self, view: View) -> Episode:
        """A game that looks like the view, whose events may reach further back than a record's."""
        events, kept = view.get("events"), self.game.record["events"].shape[0]
        latest = (
            cast(View, {**view, "events": events[-kept:]}) if isinstance(events, list) else view
        )
        episode = Episode.from_view(self.game, latest, 0)
        if episode.to_act != view["seat"]:
            is_over = view["to_act"] is None
            fault = "the game is over" if is_over else f"player_{episode.to_act} is to act"
            raise InputError(f"player_{view['seat']} has no move to analyze, since {fault}")
        return episode

    def _analysis(
        self, values: MoveValues, samples: int, legal: list[int], chances: Floats
    ) -> Analysis:
        shares = values.win_shares
        best, *_ = ranked = sorted(legal, key=lambda each: (-shares[each], -chances[each]))
        columns = (
            *(chances, shares, values.errors()),
            *(shares[best] - shares, values.errors(best) * (np.arange(len(shares)) != best)),
            *(values.weights @ values.gains, values.weights @ values.losses),
        )
        moves = [
            MoveEstimate(
                each, self.game.actions[each], *(float(column[each]) for column in columns)
            )
            for each in ranked
        ]
        return Analysis(moves, samples, mixed=not is_greedy(self.policy))

    def lines(self, view: View, opponents: Opponents, played: int, better: int) -> TypicalLines:
        """Of the draws that favour the better move, it shows that in the middle of their gains."""
        rng, seat = np.random.default_rng(self.seed), view["seat"]
        imagination = ByProbabilities.of(self.policy, self.game, [view], [opponents], rng)
        draws = imagination.draw(_LINES_TRIED, rng)
        drawn = draws.lines.played_until(
            lambda each: each.worlds.to_act == seat, imagination.behaviour, rng
        )
        lines = drawn.copies(np.tile(np.argsort(drawn.draws), 2))
        lines.moves[:] = np.repeat([0, 1], len(drawn))
        steps = _played_out(imagination, lines, [played, better], rng)
        shares = np.zeros((len(drawn), 2))
        ended, by_seat = imagination.shares(lines, rng)
        ended.add_to(shares, np.full(len(drawn), seat), by_seat)

        gains, alike = shares[:, 1] - shares[:, 0], _ALIKE * draws.weights @ shares[:, 1]
        order = np.argsort(gains)
        gained = (draws.weights * gains.clip(0))[order].cumsum()
        typical = order[np.searchsorted(gained, gained[-1] / 2)] if gained[-1] else order[-1]
        shown = [
            [_views(imagination, worlds, row) for worlds, is_new in steps if is_new[row]]
            for row in (typical, typical + len(drawn))
        ]
        return TypicalLines(
            shown, *(float(draws.weights @ (way * gains > alike)) for way in (1, -1))
        )


def _played_out(
    imagination: ByProbabilities, lines: Lines, moves: list[int], rng: np.random.Generator
) -> list[tuple[Worlds, Bools]]:
    """Up to the horizon: the worlds at each step, and which of them have just changed."""
    worlds, horizon = lines.worlds, lines.worlds.game.search.horizon
    actions, everywhere = np.array(moves)[lines.moves], np.arange(len(lines))
    steps = [(worlds.copies(everywhere), actions != NOBODY)]
    while (moving := actions != NOBODY).any():
        worlds.play(actions)
        steps.append((worlds.copies(everywhere), moving))
        going_on = moving & ~worlds.over & (~horizon(worlds.states) if horizon else False)
        points = rng.random(len(lines))[lines.draws]
        actions = np.where(
            going_on, sample_at(imagination.behaviour(lines, going_on), points), NOBODY
        )
    return steps


def _views(imagination: ByProbabilities, worlds: Worlds, row: int) -> list[View]:
    state, options = worlds.states[row], imagination.options
    return [
        worlds.game.view(state, seat, options, worlds.masks[row] * (seat == state.to_act))
        for seat in range(options.num_players)
    ]
