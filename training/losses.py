"""The losses that can be named: PPO's, and those that users register. Imports no torch."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeVar

from kyuuri_env.core.contract.named_code import NamedCode
from kyuuri_env.core.contract.plugins import send_to_workers
from kyuuri_env.core.errors import InputError
from kyuuri_training.config import PPO

if TYPE_CHECKING:
    from torch import Tensor

    from kyuuri_training.ppo.loss import Minibatch

Loss = Callable[["Minibatch"], Mapping[str, "Tensor"]]
AnyLoss = TypeVar("AnyLoss", bound=Loss)

_LOSSES = NamedCode[Loss]("loss", PPO)


def register_loss(name: str) -> Callable[[AnyLoss], AnyLoss]:
    """Decorates a function from a `Minibatch` to named terms, each a tensor `[B]`.

    The trainer minimizes the sum of the terms' means, and logs each as `train/NAME`.

    Args:
        name: For `--loss`, and for runs to store. Running a notebook's cell again, or reloading a
            module, replaces the loss that it registered before.
    """
    _LOSSES.check_name(name)

    def register(loss: AnyLoss) -> AnyLoss:
        if not callable(loss) or isinstance(loss, type):
            raise InputError(f"register a function that takes a minibatch as the loss {name}")
        _LOSSES.add(name, loss)
        return loss

    return register


def registered_loss(name: str) -> Loss:
    return _LOSSES[name]


def _registered() -> dict[str, Loss]:
    return _LOSSES.entries


send_to_workers(_LOSSES.kind, _registered)
