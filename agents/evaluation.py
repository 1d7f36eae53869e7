"""How often a policy wins, and how sure that figure is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kyuuri_agents.arena import OnProgress, Outcomes, mean_figures, play_blocks
from kyuuri_agents.interval import share_interval
from kyuuri_agents.loading import PolicyOrName, load
from kyuuri_env.core.errors import InputError, whole
from kyuuri_env.core.game import Game
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import Policy, name_of
from kyuuri_env.games import get_game

MAX_GAMES = 10_000_000
# A Karuta match has thirty times as many decisions as a card game.
_USUAL_GAMES = {"karuta": 1000}


def usual_games(game: str) -> int:
    return _USUAL_GAMES.get(game, 10_000)


@dataclass(frozen=True)
class Result:
    against: str
    games: int
    truncated: int
    win_share: float
    # The 95% interval of `win_share`.
    low: float
    high: float
    fair_share: float
    # The policy's means of what the game counts, such as fouls. None where nothing was counted.
    figures: dict[str, float | None]


def evaluate(
    game: str,
    policy: PolicyOrName,
    against: PolicyOrName | Sequence[PolicyOrName] = "random",
    *,
    games: int | None = None,
    seed: int | None = 0,
    on_progress: OnProgress | None = None,
    **options: Any,
) -> Result:
    """Plays `policy` in every seat in turn, on the same deals.

    `against` fills all the other seats, or is a list with a policy for each. `games` is rounded up
    to whole blocks of one game for each seat.
    """
    rules = get_game(game)
    table, lineup, label = seated(game, policy, against, options)
    games = usual_games(game) if games is None else games
    blocks = -(-whole("games", games, 1, MAX_GAMES) // len(lineup))
    return summarize(rules, label, play_blocks(rules, table, lineup, blocks, seed, on_progress))


def seated(
    game: str,
    policy: PolicyOrName,
    against: PolicyOrName | Sequence[PolicyOrName],
    options: Mapping[str, Any],
) -> tuple[Options, list[Policy], str]:
    """The table's options, its policies with `policy` first, and a name for the others."""
    rules = get_game(game)
    if isinstance(against, list | tuple):
        table = rules.options.parse({"num_players": len(against) + 1, **options})
        others = [load(each, game) for each in against]
        label = ",".join(map(name_of, others))
        if len(others) != table.num_players - 1:
            raise InputError(
                f"a table of {table.num_players} needs a lineup of {table.num_players - 1}"
                f" opponents, not {len(others)}"
            )
    else:
        table = rules.options.parse(options)
        opponent = load(against, game)  # type: ignore[arg-type]
        others, label = [opponent] * (table.num_players - 1), name_of(opponent)

    lineup = [load(policy, game), *others]
    return rules.options.for_lineup({**options, "num_players": len(lineup)}, lineup), lineup, label


def summarize(game: Game, against: str, outcomes: Outcomes) -> Result:
    """For the first policy of the lineup."""
    blocks, players = outcomes.truncated.shape
    block_means = outcomes.shares[:, :, 0].mean(axis=1, dtype=np.float64)
    return Result(
        against,
        blocks * players,
        int(outcomes.truncated.sum()),
        float(block_means.mean()),
        *share_interval(block_means),
        fair_share=1 / players,
        figures=mean_figures(game, outcomes.figures[0]),
    )
