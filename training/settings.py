"""Builds a checked `Config` from what a user gave, and loads the policies that it names."""

import warnings
from collections.abc import Mapping
from dataclasses import Field, fields, replace
from typing import Any, NamedTuple, Self, cast

from kyuuri_agents import load, names
from kyuuri_agents.loading import Embodied, without_suffixes
from kyuuri_agents.networks.checkpoint import CRITIC, AnyArchitecture, Trained
from kyuuri_agents.networks.critic import WinCritic, critic_inputs
from kyuuri_agents.networks.mlp import (
    FIRST_LAYER,
    MAX_LAYERS,
    Architecture,
    ignoring_summary,
    summary_size,
)
from kyuuri_agents.networks.models import MLP
from kyuuri_agents.networks.policy import ModelArchitecture, TrainedPolicy
from kyuuri_agents.networks.tensor_file import Tensors
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.parts import resolved
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.errors import (
    InputError,
    UnknownKeyword,
    flag,
    listed,
    one_of,
    real,
    short_repr,
    whole,
)
from kyuuri_env.core.seats.familiarity import warn_of_unfamiliar
from kyuuri_env.core.types import OptionValues
from kyuuri_training.config import (
    DEFAULT_MINUTES,
    NEEDS,
    NOT_FOR_SB3,
    PAST,
    SB3_DEFAULTS,
    SB3_PRESET,
    Config,
)

TEACHER = "teacher/"
_MOST_NAMES = 100
SETTINGS = {each.name: each for each in fields(Config) if each.metadata}


def make_config(game: GameOrName, options: OptionValues, given: Mapping[str, object]) -> Config:
    """The game's preset, overridden by `options` for the game and `given` settings."""
    game, given = get_game(game), dict(given)
    also = [dict(each) for each in listed("also", given.pop("also", []), 0, _MOST_NAMES)]
    preset = _preset(game, given)
    variants = game.options.parse_variants({**preset.pop("options", {}), **options})
    counts = [variant.num_players for variant in variants]
    full_options = {**variants[0].as_dict(), "num_players": counts if counts[1:] else counts[0]}

    for name in {**preset, **given}:
        if name not in SETTINGS:
            raise UnknownKeyword("setting", name, list(SETTINGS))
    values = {name: _checked(SETTINGS[name], value) for name, value in {**preset, **given}.items()}
    if values.get("minutes") and values.get("steps"):
        raise InputError("give minutes or steps, not both")
    if not values.get("minutes") and not values.get("steps"):
        if "minutes" in values or "steps" in values:
            raise InputError("the budget in minutes or steps must be more than 0")
        values["minutes"] = DEFAULT_MINUTES

    if values.get("start_from") and not {"model", "hidden", "summary"} <= given.keys():
        shape = shape_of(starting_policy(values["start_from"], game))
        values |= {name: value for name, value in shape.items() if name not in given}

    if values.get("critic_only"):
        if not values.get("start_from"):
            raise InputError("critic_only needs start_from, the policy to fit a critic to")
        values["win_critic"] = True
        if "greedy" not in given:
            values["greedy"] = starting_policy(values["start_from"], game).greedy

    config = Config(game.id, full_options, also, **values)
    if config.algo == "sb3":
        _check_for_sb3(config)
    if config.symmetric and not (game.symmetry and config.model == MLP):
        raise InputError("symmetric needs our perceptron, and a game such as black_janken")
    if summary_size(game, config.summary) and config.model != MLP:
        raise InputError("summary needs our perceptron, and not a registered model")
    counts = [each.num_players for each in variants_of(config)]
    if config.algo == "ppo" and config.opponents and min(counts) < 2:
        raise InputError("a game for one has no seat for opponents")
    return config


def _preset(game: Game, given: Mapping[str, object]) -> dict[str, Any]:
    preset: dict[str, Any] = dict(resolved(game.training))
    for_sb3 = preset.pop("sb3", {})
    if not may_tie_weights(given):
        preset.pop("symmetric", None)
    if given.get("algo") != "sb3":
        return preset
    shared = {name: value for name, value in preset.items() if name not in NOT_FOR_SB3}
    return SB3_DEFAULTS | shared | SB3_PRESET | dict(for_sb3)


def may_tie_weights(settings: Mapping[str, object]) -> bool:
    """Whether no opponent, earlier policy or model could favour one sign over another."""
    is_perceptron = settings.get("model", MLP) == MLP
    return is_perceptron and not (settings.get("opponents") or settings.get("start_from"))


def is_idle(name: str, config: Config) -> bool:
    """Whether that setting needs one of some others, and has none."""
    return name in NEEDS and not any(getattr(config, each) for each in NEEDS[name])


def warn_of_idle(config: Config, given: Mapping[str, object]) -> None:
    for name in given:
        if is_idle(name, config) and getattr(config, name):
            warnings.warn(f"{name} has no effect without {' or '.join(NEEDS[name])}", stacklevel=5)


def variants_of(config: Config) -> list[Options]:
    return get_game(config.game).options.parse_sets(config.options, config.also)


def critic_size(config: Config) -> int:
    game = get_game(config.game)
    return summary_size(game, config.summary) + critic_inputs(game, config.critic_sees_all)


def architecture_of(
    game: Game, model: str, hidden: tuple[int, ...], summary: bool
) -> AnyArchitecture:
    if model != MLP:
        return ModelArchitecture(model, hidden)
    return Architecture(hidden, pointer=game.places is not None, summary=summary)


def architecture_for(config: Config) -> AnyArchitecture:
    return architecture_of(get_game(config.game), config.model, config.hidden, config.summary)


def shape_of(policy: Trained) -> dict[str, Any]:
    """The settings that give a network like this one."""
    architecture = policy.architecture
    model = architecture.model if isinstance(architecture, ModelArchitecture) else MLP
    return {"model": model, "hidden": architecture.hidden, "summary": policy.needs_summary}


def network_to_start_from(policy: Policy) -> Trained | None:
    """The policy's network, if it is of the kind that our PPO trains."""
    inner = policy.policy if isinstance(policy, Embodied) else policy
    if not isinstance(inner, TrainedPolicy) or not inner.architecture.hidden:
        return None
    return inner if inner.architecture == architecture_of(inner.game, **shape_of(inner)) else None


def meaning_of(name: str, config: Config) -> str:
    """The name by which to load a policy that the run names."""
    policy, built_in = without_suffixes(name), names(config.game)
    alias = config.aliases.get(policy)
    # The game may lack that frozen name, or have a policy that hides the folder.
    holds = alias and (policy in built_in) == (alias in built_in)
    return f"{alias}{name.removeprefix(policy)}" if holds else name


def starting_policy(name: str, game: GameOrName) -> Trained:
    network = network_to_start_from(load(name, game))
    if network is None:
        raise InputError(
            f"a run takes weights only from a network like those that algo ppo trains, not {name}"
        )
    return network


def first_weights(config: Config) -> Tensors | None:
    """Of all the networks that a new run takes from checkpoints, each under its prefix."""
    weights: Tensors = {}
    if config.start_from:
        network = starting_policy(meaning_of(config.start_from, config), config.game)
        if config.critic_from:
            network = replace(network, critic=_critic_of(config.critic_from, config))
        weights = first_weights_from(network, config)
    if config.teacher:
        teacher = replace(starting_policy(config.teacher, config.game), critic=None)
        weights |= {
            TEACHER + name: each for name, each in first_weights_from(teacher, config).items()
        }
    return weights or None


def _critic_of(name: str, config: Config) -> WinCritic:
    critic = starting_policy(name, config.game).critic
    if critic is None or not _has_the_runs_layers(critic, config):
        raise InputError(
            f"critic_from needs a critic with the layers of critic_hidden, and {name} has none"
        )
    return critic


def _has_the_runs_layers(critic: WinCritic, config: Config) -> bool:
    return (critic.hidden, critic.sees_all) == (config.critic_hidden, config.critic_sees_all)


def check_shape(name: str, config: Config) -> None:
    """Raises unless the run's network can take that checkpoint's weights."""
    shape = shape_of(starting_policy(name, config.game))
    if shape.pop("summary") and not config.summary:
        raise InputError(f"{name} reads a summary, so summary must be on")
    for setting, value in shape.items():
        if value != getattr(config, setting):
            other = "other layers" if setting == "hidden" else "another model"
            raise InputError(f"{name} has {other} than {setting} says")


def first_weights_from(network: Trained, config: Config) -> Tensors:
    """The actor's, and under `critic/` those of a carried critic that has the run's layers."""
    weights, critic = dict(network.weights), network.critic
    if added := summary_size(network.game, config.summary and not network.needs_summary):
        weights[FIRST_LAYER] = ignoring_summary(weights[FIRST_LAYER], added)
    if critic and _has_the_runs_layers(critic, config):
        weights |= {CRITIC + name: each for name, each in critic.weights.items()}
    return weights


def _check_for_sb3(config: Config) -> None:
    usual = vars(Config(config.game)) | SB3_DEFAULTS
    for name in ("also", *NOT_FOR_SB3):
        if getattr(config, name) != usual[name]:
            raise InputError(f"{name} works only with algo ppo")
    if not config.opponents or config.num_envs * config.rollout_steps < 2:
        raise InputError("algo sb3 needs opponents, and at least 2 decisions in a rollout")


def _checked(setting: "Field[Any]", value: object) -> Any:
    name, allowed = setting.name, setting.metadata["allowed"]
    if setting.type is bool:
        return flag(name, value)
    if setting.type is int:
        is_whole = type(value) is float and value.is_integer()  # as 2e7 is
        return whole(name, int(cast(float, value)) if is_whole else value, *allowed)
    if setting.type is float:
        return real(name, value, *allowed)
    if setting.type is str:
        return one_of(name, value, allowed) if allowed else _text(name, value)
    if setting.type == tuple[str, ...]:
        return tuple(_text(name, each) for each in listed(name, value, 0, _MOST_NAMES))
    return tuple(whole(name, each, *allowed) for each in listed(name, value, 1, MAX_LAYERS))


def _text(name: str, value: object) -> str:
    """A path or a `torch.device` counts as its text."""
    if value is None or isinstance(value, int | float | list | dict):
        raise InputError(f"{name} must be given as text, not {short_repr(value)}")
    if isinstance(value, Policy):
        raise InputError(
            f"{name} takes names: give your policy one, with policies={{name: policy}}"
        )
    return str(value)


# Policies by the names that settings give them. So a run's config can name a user's own code,
# although reading a config never imports anything.
NamedPolicies = Mapping[str, Policy]


class RunPolicies(NamedTuple):
    baseline: Policy
    opponents: list[Policy]

    @classmethod
    def of(cls, config: Config, given: NamedPolicies) -> Self:
        names = [config.baseline, *(each for each in config.opponents if each != PAST)]
        loaded = {
            name: load(given[name] if name in given else meaning_of(name, config), config.game)
            for name in dict.fromkeys(names)
        }
        game = get_game(config.game)
        for variant in variants_of(config):
            warn_of_unfamiliar(game, variant, loaded.values())
        return cls(loaded[config.baseline], [loaded[name] for name in names[1:]])
