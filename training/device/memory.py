"""How much memory and disk a run will take, so that one that is too large is refused at once."""

import itertools

from kyuuri_agents.networks.mlp import summary_size
from kyuuri_agents.networks.tensor_file import MAX_FILE_BYTES
from kyuuri_env.core.contract.game import summary_of
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.engine.base_batch import bytes_a_game
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.memory import check_memory
from kyuuri_training.config import PAST, PPO, Config
from kyuuri_training.device import ranks
from kyuuri_training.settings import critic_size, variants_of


def check_size(config: Config) -> None:
    if state_bytes(config) > MAX_FILE_BYTES:
        raise InputError("these networks and snapshots would not fit in a file of 1 GiB")
    cure = "lower num_envs, rollout_steps or the layers' widths, or raise minibatches"
    if config.device.startswith("cuda"):
        from kyuuri_training.device.hardware import free_gpu_bytes

        check_memory(needed_bytes(config), cure, free_gpu_bytes(config.device))
    else:
        check_memory(needed_bytes(config) * ranks.local_count(), cure)


def needed_bytes(config: Config) -> int:
    """In float32. A registered model counts as the perceptron with the same `hidden`."""
    game = get_game(config.game)
    seats, actions = max(each.num_players for each in variants_of(config)), len(game.actions)
    inputs = summary_size(game, config.summary) + game.observation.size + critic_size(config)
    inputs += game.secrets.size * (config.loss != PPO)
    rollout = (config.rollout_steps + 1) * config.num_envs * (4 * inputs + actions + 64 * seats)
    rows = max(config.num_envs * config.rollout_steps // config.minibatches, config.num_envs)
    widths = (*config.hidden, *config.critic_hidden)
    minibatch = rows * 4 * (inputs + sum(widths) + 4 * max(widths) + 8 * actions)
    tallies = 4 * seats**2 * summary_of(game).tally.size if config.summary else 0
    return (
        config.num_envs * (bytes_a_game(game) + tallies)
        + rollout
        + minibatch
        + 3 * state_bytes(config)
    )


def state_bytes(config: Config) -> int:
    """A little more than the trainer's state takes: weights, Adam's moments, past versions."""
    game = get_game(config.game)

    def weights(hidden: tuple[int, ...]) -> int:
        sizes = [game.state_size, *hidden, 2 * len(game.actions)]
        return sum((inputs + 1) * outputs for inputs, outputs in itertools.pairwise(sizes))

    critics = 3 * (1 + config.win_critic)
    copies = (
        3
        + bool(config.anchor)
        + bool(config.teacher)
        + config.snapshots * (PAST in config.opponents)
    )
    return 4 * (copies * weights(config.hidden) + critics * weights(config.critic_hidden)) + 2**26
