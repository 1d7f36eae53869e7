"""Calls a registered loss, and holds it to the contract."""

from collections.abc import Mapping

import torch
from torch import Tensor

from kyuuri_agents.networks.own_random import OwnRandom
from kyuuri_agents.networks.user_model import described_error
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_training.losses import registered_loss
from kyuuri_training.ppo.loss import Minibatch

_TRAINERS_OWN = (
    *("value_loss", "win_loss", "explained_variance", "learning_rate", "decisions_per_second"),
)


class UserLoss:
    def __init__(self, name: str, seed: int) -> None:
        self._name, self._loss, self._random = name, registered_loss(name), OwnRandom(seed)

    def __call__(self, batch: Minibatch) -> dict[str, Tensor]:
        try:
            with self._random:
                terms = self._loss(batch)
        except Exception as error:
            raise self._refusal(f"fails, {described_error(error)}") from error
        if not isinstance(terms, Mapping):
            kind = type(terms).__name__
            raise self._refusal(f'must return named terms, as in {{"mine": term}}, not a {kind}')
        for name, term in terms.items():
            self._check(name, term, batch)
        if not any(each.requires_grad for each in terms.values()):
            raise self._refusal("gives no term with a gradient: compute one from batch.logits")
        return {name: term.float() for name, term in terms.items()}

    def _check(self, name: object, term: object, batch: Minibatch) -> None:
        if not isinstance(name, str) or name in _TRAINERS_OWN:
            raise self._refusal(f"cannot call a term {short_repr(name)}: give it another name")
        if not isinstance(term, Tensor) or term.shape != batch.action.shape:
            found = list(term.shape) if isinstance(term, Tensor) else f"a {type(term).__name__}"
            raise self._refusal(
                f"must give {name} as a tensor [{len(batch.action)}], with a value for each"
                f" decision, not {found}. The trainer takes the mean"
            )
        # Logits that are not finite are the network's fault, and are reported as that.
        if not term.isfinite().all() and torch.isfinite(batch.logits).all():
            raise self._refusal(f"gives {name} a value that is not finite")

    def _refusal(self, fault: str) -> InputError:
        return InputError(f"the loss {self._name} {fault}")
