"""Card games as reinforcement-learning environments. Imports neither torch nor pygame."""

from typing import Any

from kyuuri_env.adapters import zoo
from kyuuri_env.adapters.aec import TurnEnv
from kyuuri_env.adapters.parallel import RoundEnv
from kyuuri_env.core.batch import Batch
from kyuuri_env.core.errors import GameNotRunning, IllegalAction
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.step import Step
from kyuuri_env.core.table import Table
from kyuuri_env.core.types import View
from kyuuri_env.games import GAMES, get_game

__all__ = [
    "GAMES",
    "Batch",
    "GameNotRunning",
    "IllegalAction",
    "Policy",
    "Step",
    "batch",
    "env",
    "from_view",
    "parallel_env",
]


def env(
    game: str, *, on_illegal: str = "raise", render_mode: str | None = None, **options: Any
) -> TurnEnv:
    """A PettingZoo AEC environment."""
    return TurnEnv(_table(game, options, on_illegal), render_mode)


def parallel_env(
    game: str, *, on_illegal: str = "raise", render_mode: str | None = None, **options: Any
) -> RoundEnv:
    """A PettingZoo Parallel environment."""
    return RoundEnv(_table(game, options, on_illegal), render_mode)


def from_view(
    game: str,
    view: View,
    seed: int | None = None,
    *,
    on_illegal: str = "raise",
    render_mode: str | None = None,
) -> TurnEnv:
    """An environment in mid-game that agrees with `view`, with all else drawn from `seed`."""
    return TurnEnv(Table.from_view(get_game(game), view, seed, on_illegal), render_mode)


def batch(
    game: str,
    num_envs: int,
    seed: Any = None,
    *,
    on_illegal: str = "raise",
    threads: int = 1,
    skip_forced: bool = False,
    **options: Any,
) -> Batch:
    """Every seat of `num_envs` games.

    `seed` is one number or one for each game. `num_players` may be a list, which the games take in
    turn. With `skip_forced`, a step also plays the moves after it that leave no choice.
    """
    rules = get_game(game)
    variants = rules.options.parse_variants(options)
    return Batch(
        rules,
        num_envs,
        variants,
        seed,
        on_illegal=on_illegal,
        threads=threads,
        skip_forced=skip_forced,
    )


def _table(game: str, options: dict[str, Any], on_illegal: str) -> Table:
    rules = get_game(game)
    return Table(rules, rules.options.parse(options), on_illegal)


for _game in GAMES:
    zoo.register("aec", f"kyuuri/{_game}-v0", "kyuuri_env:env", kwargs={"game": _game})
    zoo.register(
        "parallel", f"kyuuri/{_game}-v0", "kyuuri_env:parallel_env", kwargs={"game": _game}
    )
