"""Where a policy loses: what the coach's search says that its decisions cost."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kyuuri_agents.evaluation.interval import mean_interval
from kyuuri_agents.evaluation.threads import OnProgress, run_jobs
from kyuuri_agents.loading import OneOrEach, PolicyOrName, baselines, load, load_lineup
from kyuuri_agents.search.policy import SearchingPolicy
from kyuuri_env.core.contract.chance import as_seed, game_seeds
from kyuuri_env.core.contract.game import Game, checkpoints_of
from kyuuri_env.core.contract.parts import CHAMPION
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.errors import InputError, short_repr, suggesting_arguments, whole
from kyuuri_env.core.rows import Rows
from kyuuri_env.core.seats.asking import as_played
from kyuuri_env.core.seats.lineup import Lineup
from kyuuri_env.core.types import Doubles, Floats, Mask, Seeds, View
from kyuuri_env.match.coach import Opponents

USUAL_GAMES, MAX_GAMES, MAX_GROUPS = 200, 20_000, 1000
EXAMPLES = 5
_DEALS_AT_ONCE = 10
# Draws of the hidden cards: to find the better move, to price it, and to confirm an example.
_FINDING, _PRICING, _CONFIRMING = 16, 16, 400
_CANDIDATES = 4 * EXAMPLES
_AGREEING = 0.99
_IMAGINED_VARIANCE = 1e-4  # Costs spread far less than wins do.

Group = Callable[[Any], Hashable]


class _Decision(NamedTuple):
    deal: int
    group: Hashable
    view: View
    action: int
    observation: Floats
    mask: Mask
    opponents: Opponents


@dataclass(frozen=True)
class Diagnosis(Rows):
    """What `diagnose` gives: a row for each group of decisions, with the costliest first.

    A row has the `group`, its number of `decisions`, and its `cost`, which is the win share that
    those decisions lose in a game. `low` and `high` bound the cost's 95% interval.

    Attributes:
        total: Such a row for all the decisions together.
        examples: The costliest decisions. Each has its `view`, its `group`, the `move` that was
            made, the `better` one, and the `cost` between them.
        games: How many games were played.
    """

    rows: list[dict[str, Any]]
    total: dict[str, Any]
    examples: list[dict[str, Any]]
    games: int

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(dict, self.rows)

    def __repr__(self) -> str:
        costs = ", ".join(f"{each['group']} {each['cost']:.3f}" for each in self.rows[:4])
        return (
            f"<Diagnosis: {self.total['cost']:.3f} lost in a game{costs and ', most in '}{costs}>"
        )


@suggesting_arguments
def diagnose(
    game: GameOrName,
    policy: PolicyOrName,
    against: OneOrEach | None = None,
    *,
    by: Group | None = None,
    games: int | None = None,
    seed: int | None = 0,
    threads: int | None = None,
    on_progress: OnProgress | None = None,
    **options: object,
) -> Diagnosis:
    """Plays games, and sums by group how much win share the policy's decisions lose.

    One search finds the move that the coach would make, and a second one prices the difference on
    fresh draws, so that noise does not count as cost. Both know who the others are, and assume
    that the champion plays on in the policy's seat.

    Args:
        game: A registered name, such as `"kyuuri"`. Search must be able to play it.
        policy: Any policy, or its name or file.
        against: The others, as for `evaluate`. By default the champion, or else the last baseline.
        by: Gives the group of a decision from its view. By default it is the game's own phase.
        games: How many to play. By default 200.
        seed: Seeds the deals, the policies and the search. None draws a fresh one.
        threads: As for `evaluate`.
        on_progress: Is called now and then with the number of games that have just been priced.
        **options: The game's own, such as `num_players=5`.
    """
    game, seed = get_game(game), as_seed(seed)
    if not can_be_diagnosed(game):
        raise InputError(
            f"{game.id} cannot be diagnosed, since search cannot rebuild it from a view: that needs"
            " a game with restore="
        )
    if by is not None and not callable(by):
        raise InputError(f"by must be a function of a view, not {short_repr(by)}")
    has_champion = CHAMPION in checkpoints_of(game)
    coach = (
        SearchingPolicy(load(CHAMPION, game), game, _FINDING)
        if has_champion
        else SearchingPolicy.on_baseline(game)
    )
    usual = CHAMPION if has_champion else baselines(game)[-1]
    lineup = load_lineup(game, options, usual if against is None else against, first=[policy])
    players = len(lineup.policies)
    deals = -(-whole("games", USUAL_GAMES if games is None else games, 1, MAX_GAMES) // players)

    rng, groups = np.random.default_rng(seed), dict[Hashable, int]()
    costs, counts, costliest = np.zeros((MAX_GROUPS, deals)), np.zeros(MAX_GROUPS, int), []
    # Some deals at a time, since views are large.
    for first in range(0, deals, 10 * _DEALS_AT_ONCE):
        some = range(first, min(first + 10 * _DEALS_AT_ONCE, deals))
        seeds = game_seeds(seed, deals)[first : some.stop]
        decisions = _decisions(lineup, seeds, first, by or game.phase or (lambda _: "all"), rng)
        for each in decisions:
            if groups.setdefault(each.group, len(groups)) == MAX_GROUPS:
                raise InputError(f"by gives over {MAX_GROUPS:,} groups")
        starts = some[::_DEALS_AT_ONCE]
        parts = [
            [each for each in decisions if 0 <= each.deal - n < _DEALS_AT_ONCE] for n in starts
        ]
        ended = [players * min(_DEALS_AT_ONCE, deals - each) for each in starts]
        jobs = [
            functools.partial(_costs, coach, *each)
            for each in zip(parts, rng.spawn(len(parts)), ended, strict=True)
        ]
        priced = run_jobs(jobs, [coach, *lineup.policies[1:]], threads, on_progress)
        for part, prices in zip(parts, priced, strict=True):
            for each, cost in zip(part, prices.tolist(), strict=True):
                costs[groups[each.group], each.deal] += cost / players
                counts[groups[each.group]] += 1
                costliest.append((cost, each))
        costliest = sorted(costliest, key=lambda each: -each[0])[:_CANDIDATES]

    rows = [_row(group, counts[index], costs[index]) for group, index in groups.items()]
    return Diagnosis(
        sorted(rows, key=lambda row: -row["cost"]),
        _row("all", counts.sum(), costs.sum(axis=0)),
        _examples(coach, [each for cost, each in costliest if cost > 0], rng),
        deals * players,
    )


def can_be_diagnosed(game: Game) -> bool:
    return game.restore is not None and game.policies_see_views


def _decisions(
    lineup: Lineup, seeds: Seeds, first_deal: int, by: Group, rng: np.random.Generator
) -> list[_Decision]:
    """Of the first policy, wherever it had a choice."""
    players, found = len(lineup.policies), []
    playout = lineup.playout(seeds, rng, rotations=players, shuffled=True)
    for rows, step, actions in playout.turns():
        own = np.flatnonzero((step.seat == rows % players) & (step.action_mask.sum(axis=1) > 1))
        for place, view in zip(own, playout.batch.views(rows[own]), strict=True):
            group = by(view)
            if not isinstance(group, Hashable):
                raise InputError(
                    f"by must give a number, a word or a tuple, not {short_repr(group)}"
                )
            seen = step.observation[place].copy(), step.action_mask[place].copy()
            deal = first_deal + rows[place] // players
            order = np.roll(playout.who[rows[place]], -view["seat"])[1:]
            others = [lineup.policies[each] for each in order]
            found.append(_Decision(deal, group, view, int(actions[place]), *seen, others))
    return found


def _costs(
    coach: SearchingPolicy,
    decisions: Sequence[_Decision],
    rng: np.random.Generator,
    games: int,
    on_progress: OnProgress,
) -> Doubles:
    costs = np.zeros(len(decisions))
    if decisions:
        _, _, views, actions, seen, masks, others = zip(*decisions, strict=True)
        chances = coach.improved(np.array(seen), np.array(masks), rng, views, opponents=others)
        advised = as_played(coach, chances)
        doubted = np.flatnonzero(advised[np.arange(len(views)), actions] < _AGREEING)
        values = _win_shares(coach, [decisions[each] for each in doubted.tolist()], _PRICING, rng)
        for index, shares in zip(doubted, values, strict=True):
            costs[index] = advised[index] @ shares - shares[actions[index]]
    on_progress(games)
    return costs


def _win_shares(
    coach: SearchingPolicy, decisions: Sequence[_Decision], samples: int, rng: np.random.Generator
) -> list[Doubles]:
    views, others = [each.view for each in decisions], [each.opponents for each in decisions]
    found = dict(coach.searched(views, others, samples, rng))
    return [found[index].win_shares for index in range(len(views))]


def _row(group: Hashable, decisions: int, by_deal: Doubles) -> dict[str, Any]:
    low, high = mean_interval(by_deal[None], imagined_variance=_IMAGINED_VARIANCE)
    cost = float(by_deal.mean())
    return {"group": group, "decisions": int(decisions), "cost": cost, "low": low, "high": high}


def _examples(
    coach: SearchingPolicy, candidates: Sequence[_Decision], rng: np.random.Generator
) -> list[dict[str, Any]]:
    """Priced again with many draws, since the largest of many noisy costs are too large."""
    names, examples = coach.game.actions, list[dict[str, Any]]()
    values = _win_shares(coach, candidates, _CONFIRMING, rng)
    for each, shares in zip(candidates, values, strict=True):
        better = int(np.where(each.mask, shares, -np.inf).argmax())
        cost = float(shares[better] - shares[each.action])
        moves = {"move": names[each.action], "better": names[better], "cost": cost}
        if cost > 0:
            examples.append({"view": each.view, "group": each.group, **moves})
    return sorted(examples, key=lambda each: -each["cost"])[:EXAMPLES]
