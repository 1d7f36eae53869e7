"""Finds out why an update's numbers are no longer finite."""

from torch import nn

from kyuuri_agents.networks.models import MLP
from kyuuri_agents.networks.user_model import not_finite
from kyuuri_env.core.errors import InputError
from kyuuri_training.config import PPO, Config
from kyuuri_training.ppo.rollout import Rollout


def divergence(
    config: Config, rollout: Rollout, actor: nn.Module, parameter: str = "its weights"
) -> InputError:
    """`parameter` is one whose gradient is not finite."""
    given = {
        "an observation": rollout.observations,
        "a secret": rollout.critic_inputs,
        "a reward": rollout.rewards,
    }
    for name, values in given.items():
        if not values.isfinite().all():
            return InputError(f"the game {config.game} gave {name} that is not finite")
    played = rollout.log_probs[:-1].isfinite().all()
    if config.loss != PPO and played:
        suspects = "it" if config.model == MLP else f"it and in the model {config.model}"
        return InputError(
            f"the loss {config.loss} gives a gradient for {parameter} that is not finite. Look in"
            f" {suspects} for a sqrt, log or division at 0, or lower the learning rate"
        )
    if config.model == MLP:
        return InputError("training diverged: start again with a lower learning rate")
    fault = f"a gradient for {parameter} that is" if played else "logits that are"
    return not_finite(config.model, actor, fault)
