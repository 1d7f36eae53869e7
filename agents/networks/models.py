"""The models that can be named: our MLP, and those that users register. Imports no torch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, TypeVar

from kyuuri_env.core.contract.layout import Layout
from kyuuri_env.core.contract.named_code import NamedCode
from kyuuri_env.core.contract.plugins import send_to_workers
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.errors import InputError

if TYPE_CHECKING:
    from torch import nn

MLP = "mlp"
USUAL_HIDDEN = (128, 128)


@dataclass(frozen=True)
class ModelSpec:
    """What a model's factory is told.

    Attributes:
        observation_size: The length D of an observation.
        num_actions: The number A of logits that the model must give.
        game: The game's name.
        layout: Where each feature lies in an observation: `layout["hand"]` is a slice.
        hidden: The run's setting `hidden`, which the model may use or ignore.
        secrets: The layout of the hidden cards, for a head that learns to predict them.
    """

    observation_size: int
    num_actions: int
    game: str
    layout: Layout
    hidden: tuple[int, ...]
    secrets: Layout

    @classmethod
    def of(cls, game: GameOrName, hidden: tuple[int, ...] = USUAL_HIDDEN) -> Self:
        """With which to make a model for a training loop of your own."""
        game = get_game(game)
        layout = game.observation
        return cls(layout.size, len(game.actions), game.id, layout, hidden, game.secrets)


Factory = Callable[[ModelSpec], "nn.Module"]
AnyFactory = TypeVar("AnyFactory", bound=Factory)

_MODELS = NamedCode[Factory]("model", MLP)


def register_model(name: str) -> Callable[[AnyFactory], AnyFactory]:
    """Decorates a function or a class that makes a `torch.nn.Module` from a `ModelSpec`.

    The model maps observations `[B, D]` to logits `[B, A]`. If it has `initial_state(batch_size)`,
    it is recurrent, and maps `(observation, state)` to `(logits, state)`.

    Args:
        name: For `--model`, and for checkpoints to store. Running a notebook's cell again, or
            reloading a module, replaces the model that it registered before.
    """
    _MODELS.check_name(name)

    def register(factory: AnyFactory) -> AnyFactory:
        if not callable(factory) or hasattr(factory, "_parameters"):
            raise InputError(f"register a function or a class that makes the model {name}")
        _MODELS.add(name, factory)
        return factory

    return register


def factory_of(name: str) -> Factory:
    return _MODELS[name]


def _registered() -> dict[str, Factory]:
    return _MODELS.entries


send_to_workers(_MODELS.kind, _registered)
