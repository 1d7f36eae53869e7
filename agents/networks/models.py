"""The models that can be named: our MLP, and those that users register. Imports no torch."""

import pickle
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from kyuuri_env.core.contract.layout import Layout
from kyuuri_env.core.contract.plugins import inherited, load_plugins, send_to_workers
from kyuuri_env.core.errors import InputError, short_repr

if TYPE_CHECKING:
    from torch import nn

MLP = "mlp"


@dataclass(frozen=True)
class ModelSpec:
    """What a model's factory is told.

    Attributes:
        observation_size: The length D of an observation.
        num_actions: The number A of logits that the model must give.
        game: The game's name.
        layout: Where each feature lies in an observation: `layout["hand"]` is a slice.
        hidden: The run's setting `hidden`, which the model may use or ignore.
    """

    observation_size: int
    num_actions: int
    game: str
    layout: Layout
    hidden: tuple[int, ...]


Factory = Callable[[ModelSpec], "nn.Module"]
AnyFactory = TypeVar("AnyFactory", bound=Factory)

_factories: dict[str, Factory] = {}
_inherited = inherited["models"]


def register_model(name: str) -> Callable[[AnyFactory], AnyFactory]:
    """Decorates a function or a class that makes a `torch.nn.Module` from a `ModelSpec`.

    The model maps observations `[B, D]` to logits `[B, A]`. If it has `initial_state(batch_size)`,
    it is recurrent, and maps `(observation, state)` to `(logits, state)`.

    Args:
        name: For `--model`, and for checkpoints to store. Running a notebook's cell again, or
            reloading a module, replaces the model that it registered before.
    """
    if not isinstance(name, str) or not re.fullmatch(r"[\w.-]{1,64}", name) or name == MLP:
        raise InputError(
            f'write @register_model("NAME"), with a name of up to 64 letters, digits, _, . and -'
            f" that is not {MLP}; {short_repr(name)} is none"
        )

    def register(factory: AnyFactory) -> AnyFactory:
        if not callable(factory) or hasattr(factory, "_parameters"):
            raise InputError(f"register a function or a class that makes the model {name}")
        earlier, module = _factories.get(name), _module_of(factory)
        if earlier and _module_of(earlier) != module:
            raise InputError(f"the model {name} is already registered, by {_module_of(earlier)}")
        _factories[name] = factory
        return factory

    return register


def factory_of(name: str) -> Factory:
    if name not in _factories:
        load_plugins()
    if name not in _factories and name in _inherited:
        _factories.setdefault(name, pickle.loads(_inherited[name]))
    if name not in _factories:
        raise InputError(
            f"there is no model {short_repr(name)}, only {', '.join([MLP, *_factories])}: first"
            " import the module that registers it (--import MODULE)"
        )
    return _factories[name]


def _module_of(factory: Factory) -> str:
    return getattr(factory, "__module__", "")


def _registered() -> dict[str, Factory]:
    return _factories


send_to_workers("models", _registered)
