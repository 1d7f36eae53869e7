"""Makes a game's environments, one function for each interface."""

from typing import TYPE_CHECKING, Any, Literal, overload

from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike

from kyuuri_env.adapters import rendering
from kyuuri_env.adapters.gymnasium_envs import SeatEnv, SeatVectorEnv
from kyuuri_env.adapters.opponents import Opponents
from kyuuri_env.adapters.pettingzoo_envs import RoundEnv, TurnEnv
from kyuuri_env.adapters.single_seat import SingleSeats
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.engine.batch import Batch
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.errors import InputError, suggesting_arguments
from kyuuri_env.core.types import View

if TYPE_CHECKING:
    import torch

    from kyuuri_env.core.engine.cuda.batch import CudaBatch


@suggesting_arguments
def env(
    game: GameOrName,
    *,
    on_illegal: str = "raise",
    render_mode: str | None = None,
    nonempty_masks: bool = False,
    **options: object,
) -> TurnEnv:
    """A PettingZoo AEC environment, in which the agents act one at a time.

    Args:
        game: A registered name, such as `"kyuuri"`.
        on_illegal: `"raise"` refuses a masked action, and `"forfeit"` ends the episode against it.
        render_mode: `"ansi"` for text, `"rgb_array"` for a picture, or `"human"` for a window.
        nonempty_masks: A mask that would be all zero allows action 0, which is then ignored.
        **options: The game's own, such as `num_players=5` or `reward="dense"`.
    """
    game = get_game(game)
    return TurnEnv(
        Episode(game, game.options.parse(options), on_illegal), render_mode, nonempty_masks
    )


@suggesting_arguments
def parallel_env(
    game: GameOrName,
    *,
    on_illegal: str = "raise",
    render_mode: str | None = None,
    nonempty_masks: bool = False,
    **options: object,
) -> RoundEnv:
    """A PettingZoo Parallel environment, in which every agent is asked on every step.

    Args:
        game: A registered name, such as `"kyuuri"`.
        on_illegal: `"raise"` refuses a masked action, and `"forfeit"` ends the episode against it.
        render_mode: `"ansi"` for text, `"rgb_array"` for a picture, or `"human"` for a window.
        nonempty_masks: A mask that would be all zero allows action 0, which is then ignored.
        **options: The game's own, such as `num_players=5` or `reward="dense"`.
    """
    game = get_game(game)
    return RoundEnv(
        Episode(game, game.options.parse(options), on_illegal), render_mode, nonempty_masks
    )


@suggesting_arguments
def gym_env(
    game: GameOrName,
    opponents: Opponents = None,
    *,
    series: int = 1,
    on_illegal: str = "forfeit",
    render_mode: str | None = None,
    nonempty_masks: bool = False,
    **options: object,
) -> SeatEnv:
    """One seat as a Gymnasium environment, with the opponents played inside it.

    Args:
        game: A registered name, such as `"kyuuri"`.
        opponents: A policy, its name, or a list of those. For every series, one is drawn for
            each other seat. By default they play at random.
        series: How many episodes the same players stay in the same seats.
        on_illegal: `"raise"` refuses a masked action, and `"forfeit"` ends the episode against it.
        render_mode: `"ansi"` for text, `"rgb_array"` for a picture, or `"human"` for a window.
        nonempty_masks: A mask that would be all zero allows action 0, which is then ignored.
        **options: The game's own, such as `num_players=5` or `reward="dense"`.
    """
    seats = SingleSeats(get_game(game), 1, opponents, on_illegal, options, series)
    return SeatEnv(seats, render_mode, nonempty_masks)


# gymnasium.make reads the render modes from the entry point.
vars(gym_env)["metadata"] = {"render_modes": list(rendering.RENDER_MODES)}


@suggesting_arguments
def vector_env(
    game: GameOrName,
    num_envs: int,
    opponents: Opponents = None,
    *,
    series: int = 1,
    on_illegal: str = "forfeit",
    autoreset_mode: AutoresetMode | str = "NextStep",
    render_mode: str | None = None,
    nonempty_masks: bool = False,
    **options: object,
) -> SeatVectorEnv:
    """One seat in each of many games, as a Gymnasium vector environment.

    Args:
        game: A registered name, such as `"kyuuri"`.
        num_envs: How many games run side by side.
        opponents: A policy, its name, or a list of those. For every series, one is drawn for
            each other seat. By default they play at random.
        series: How many episodes the same players stay in the same seats.
        on_illegal: `"raise"` refuses a masked action, and `"forfeit"` ends the episode against it.
        autoreset_mode: `"NextStep"` starts a new episode on the step after an end, and ignores
            that step's action. `"SameStep"` starts it at once, and `"Disabled"` waits for `reset`.
        render_mode: `"ansi"` for text, `"rgb_array"` for a picture, or `"human"` for a window.
        nonempty_masks: A mask that would be all zero allows action 0, which is then ignored.
        **options: The game's own, such as `num_players=5` or `reward="dense"`.
    """
    if "max_episode_steps" in options:
        raise InputError(
            "max_episode_steps needs Gymnasium's TimeLimit around each game: give make_vec"
            " vectorization_mode='sync'"
        )
    seats = SingleSeats(get_game(game), num_envs, opponents, on_illegal, options, series)
    return SeatVectorEnv(seats, autoreset_mode, render_mode, nonempty_masks)


def from_view(
    game: GameOrName,
    view: View,
    seed: int | None = None,
    *,
    on_illegal: str = "raise",
    render_mode: str | None = None,
    nonempty_masks: bool = False,
) -> TurnEnv:
    """An AEC environment in the middle of an episode that agrees with one seat's view.

    Args:
        game: A registered name, such as `"kyuuri"`.
        view: From `env.view(agent)`, or from a match.
        seed: Draws all that the view does not show, such as the other hands.
        on_illegal: `"raise"` refuses a masked action, and `"forfeit"` ends the episode against it.
        render_mode: `"ansi"` for text, `"rgb_array"` for a picture, or `"human"` for a window.
        nonempty_masks: A mask that would be all zero allows action 0, which is then ignored.
    """
    return TurnEnv(
        Episode.from_view(get_game(game), view, seed, on_illegal), render_mode, nonempty_masks
    )


@overload
def batch(
    game: GameOrName,
    num_envs: int,
    seed: ArrayLike | None = None,
    *,
    device: Literal["cpu"] = "cpu",
    **options: Any,
) -> Batch: ...


@overload
def batch(
    game: GameOrName,
    num_envs: int,
    seed: ArrayLike | None = None,
    *,
    device: "str | torch.device",
    **options: Any,
) -> "Batch | CudaBatch": ...


@suggesting_arguments
def batch(
    game: GameOrName,
    num_envs: int,
    seed: ArrayLike | None = None,
    *,
    on_illegal: str = "raise",
    threads: int = 1,
    skip_forced: bool = False,
    device: "str | torch.device" = "cpu",
    **options: object,
) -> "Batch | CudaBatch":
    """Every seat of many games, stepped by one call. This is the quickest interface.

    Args:
        game: A registered name, such as `"kyuuri"`.
        num_envs: How many games run side by side.
        seed: One number, or one for each game. None draws a fresh one.
        on_illegal: `"raise"` refuses a masked action, and `"forfeit"` ends the episode against it.
        threads: How many threads share each call. It changes no result.
        skip_forced: A step also plays the moves after it that leave no choice.
        device: With `"cuda"` or `"cuda:N"` the games run on that GPU, and its arrays are torch
            tensors. That needs the extra `cuda`.
        **options: The game's own. `num_players` may be a list, which the games take in turn.
    """
    game = get_game(game)
    games = game, num_envs, game.options.parse_variants(options), seed
    if str(device) == "cpu":
        return Batch(*games, on_illegal=on_illegal, threads=threads, skip_forced=skip_forced)
    from kyuuri_env.core.engine.cuda.batch import CudaBatch
    from kyuuri_env.core.engine.cuda.launcher import Launcher

    launcher = Launcher(device)
    return CudaBatch(*games, launcher=launcher, on_illegal=on_illegal, skip_forced=skip_forced)
