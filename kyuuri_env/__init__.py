"""Card games as reinforcement-learning environments. Imports neither torch nor pygame."""

from typing import Any

import gymnasium

from kyuuri_env.adapters import rendering, zoo
from kyuuri_env.adapters.aec import TurnEnv
from kyuuri_env.adapters.gym import SeatEnv, SeatVectorEnv
from kyuuri_env.adapters.parallel import RoundEnv
from kyuuri_env.adapters.single_seat import SingleSeats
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
    "gym_env",
    "parallel_env",
    "vector_env",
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


def gym_env(
    game: str,
    opponents: Any = None,
    *,
    on_illegal: str = "forfeit",
    render_mode: str | None = None,
    **options: Any,
) -> SeatEnv:
    """One seat as a Gymnasium environment, against a pool of policies or names."""
    return SeatEnv(SingleSeats(get_game(game), 1, opponents, on_illegal, options), render_mode)


# gymnasium.make reads the render modes from the entry point.
vars(gym_env)["metadata"] = rendering.metadata()


def vector_env(
    game: str,
    num_envs: int,
    opponents: Any = None,
    *,
    on_illegal: str = "forfeit",
    autoreset_mode: Any = "NextStep",
    render_mode: str | None = None,
    **options: Any,
) -> SeatVectorEnv:
    """One seat in each of `num_envs` games, as a Gymnasium vector environment."""
    seats = SingleSeats(get_game(game), num_envs, opponents, on_illegal, options)
    return SeatVectorEnv(seats, autoreset_mode, render_mode)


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


def _register(game: str) -> None:
    name, given = f"kyuuri/{game}-v0", {"game": game}
    zoo.register("aec", name, "kyuuri_env:env", kwargs=given)
    zoo.register("parallel", name, "kyuuri_env:parallel_env", kwargs=given)
    # Wrappers would hide action_masks(), and the environment makes their checks itself.
    gymnasium.register(
        name,
        "kyuuri_env:gym_env",
        vector_entry_point="kyuuri_env:vector_env",
        order_enforce=False,
        disable_env_checker=True,
        kwargs=given,
    )


for _game in GAMES:
    _register(_game)
