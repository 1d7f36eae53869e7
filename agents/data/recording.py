"""Lets policies play, and keeps their decisions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kyuuri_agents.data.decisions import Decisions, joined
from kyuuri_agents.duplicate_deals import OnProgress
from kyuuri_agents.evaluation import MAX_GAMES, seated
from kyuuri_agents.loading import PolicyOrName, load
from kyuuri_env.core.batch import Batch
from kyuuri_env.core.chance import as_seed, game_seeds
from kyuuri_env.core.errors import InputError, listed, whole
from kyuuri_env.core.game import Game
from kyuuri_env.core.lineup import Lineup
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import Policy, needs_recall
from kyuuri_env.core.registry import GameOrName, get_game
from kyuuri_env.core.suggestions import suggesting_arguments
from kyuuri_env.core.types import OptionValues, Seeds

# A game that is evaluated on fewer episodes has longer ones, of which fewer fit in memory.
_PARTS_OF_AN_EVALUATION = 40


class Seating(NamedTuple):
    game: Game
    options: Options
    lineup: list[Policy]  # by seat


@suggesting_arguments
def record(
    game: GameOrName,
    policy: PolicyOrName | Sequence[PolicyOrName],
    games: int = 1000,
    seed: int | None = 0,
    *,
    on_progress: OnProgress | None = None,
    **options: object,
) -> Decisions:
    """Plays games, and gives a dict of arrays with a row for each unforced decision of every seat.

    The arrays are `observation`, `action_mask`, `action`, `seat`, `episode`, `is_person`, and
    `win_share`, which is that seat's at the end. Rows are in the order of play, episode by episode.

    Args:
        game: A registered name, such as `"kyuuri"`.
        policy: The policy for all seats, or a list with one for each.
        games: How many to play.
        seed: Seeds the deals and the policies. None draws a fresh one.
        on_progress: Is called now and then with the number of games that have just ended.
        **options: The game's own, such as `num_players=5`.
    """
    seating = seating_of(get_game(game), policy, options)
    return joined(seating.game, recorded_parts(seating, games, seed, on_progress))


def seating_of(
    game: Game, policy: PolicyOrName | Sequence[PolicyOrName], options: OptionValues
) -> Seating:
    if isinstance(policy, list | tuple):
        first, *others = listed("a lineup", policy, 1, game.options.PLAYERS[-1])
        if (players := options.get("num_players", len(policy))) != len(policy):
            raise InputError(f"a table of {players} needs as many policies, not {len(policy)}")
        return Seating(game, *seated(game, first, others, options)[:2])
    only = load(policy, game)  # type: ignore[arg-type]
    return Seating(game, *seated(game, only, only, options)[:2])


def recorded_parts(
    seating: Seating,
    games: int,
    seed: int | None,
    on_progress: OnProgress | None,
    on_truncated: OnProgress | None = None,
) -> Iterator[Decisions]:
    """Some whole episodes at a time."""
    games, rng = whole("games", games, 1, MAX_GAMES), np.random.default_rng(as_seed(seed))
    at_once = -(-seating.game.evaluation_games // _PARTS_OF_AN_EVALUATION)
    for first in range(0, games, at_once):
        seeds = game_seeds(int(rng.integers(2**63)), min(at_once, games - first))
        part, truncated = _play(seating, seeds, rng)
        part["episode"] += first
        if on_progress:
            on_progress(len(seeds))
        if on_truncated:
            on_truncated(truncated)
        yield part


def _play(seating: Seating, seeds: Seeds, rng: np.random.Generator) -> tuple[Decisions, int]:
    """With the number of games that were truncated."""
    game, options, lineup = seating
    skips = not any(map(needs_recall, lineup))
    batch = Batch(game, len(seeds), [options], seeds, skip_forced=skips)
    # A policy that fills several seats is asked once for them all.
    who = np.array([[each is policy for each in lineup].index(True) for policy in lineup])
    seats, shares = Lineup(batch, lineup), np.zeros((len(seeds), len(lineup)), np.float32)
    live, step, steps, truncated = np.arange(len(seeds)), batch.reset(), [], 0
    while len(live):
        chooses = np.count_nonzero(step.action_mask, axis=1) > 1
        seen = step.rows(chooses)  # A copy, since a policy may write to what it is given.
        actions = seats.choose(who[step.seat], live, step, rng)
        steps.append(
            {
                "observation": seen.observation,
                "action_mask": seen.action_mask,
                "action": actions[chooses],
                "seat": seen.seat,
                "episode": live[chooses],
                "is_person": np.zeros(len(seen.seat), bool),
                "win_share": np.zeros(len(seen.seat), np.float32),
            }
        )
        step = batch.step(actions, games=live)
        shares[live[step.done]] = step.shares[step.done]
        truncated += int(step.truncated[step.done].sum())
        seats.end_episodes(live[step.done])
        live, step = live[~step.done], step.rows(~step.done)
    rows = joined(game, steps)
    rows["win_share"] = shares[rows["episode"], rows["seat"]]
    order = np.argsort(rows["episode"], kind="stable")
    return {name: array[order] for name, array in rows.items()}, truncated
