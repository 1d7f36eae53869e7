"""Gradient steps for one network: Muon for its hidden matrices, and Adam for the rest.

`torch.optim.Muon` always works in bfloat16, which is many times slower on a CPU that lacks it.
"""

import torch
from torch import Tensor, nn

from kyuuri_training.config import Config
from kyuuri_training.device import ranks

_MOMENTUM, _NEGLIGIBLE = 0.9, 1e-8
# Muon's published iteration, which brings all singular values near 1 in five steps.
_NEWTON_SCHULZ_STEPS, _COEFFICIENTS = 5, (3.4445, -4.7750, 2.0315)


class GradientNotFinite(FloatingPointError):
    """Names the parameter. No step was taken, so the weights still show what went wrong."""


class Optimizer:
    def __init__(
        self, network: nn.Module, outputs: int, config: Config, dtype: torch.dtype
    ) -> None:
        self._config, self._dtype = config, dtype
        named = {name: each for name, each in network.named_parameters() if each.requires_grad}
        self._named, self._parameters = named, list(named.values())
        device = self._parameters[0].device
        # A tensor, so that a CUDA graph sees it change.
        self.learning_rate = torch.zeros((), dtype=torch.float32, device=device)
        self._matrices = _hidden_matrices(network, outputs) if config.muon else []
        others = [each for each in self._parameters if each not in set(self._matrices)]
        self._adam = torch.optim.Adam(
            [{"params": others}], self.learning_rate, eps=1e-5, fused=True
        )
        self._moments = {each: _first_moments(each) for each in self._parameters}
        self._adam.state.update({each: self._moments[each] for each in others})
        # The tensors that a resumed run overwrites.
        self.state = {
            f"{name}/{kind}": tensor
            for name, each in named.items()
            for kind, tensor in self._moments[each].items()
        }

    def step(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        for parameter, gradient in zip(self._parameters, gradients, strict=True):
            # Autograd may give two parameters one tensor, or a view of a single number.
            parameter.grad = torch.empty_like(parameter).copy_(gradient.to_dense())
        ranks.average_gradients(self._parameters)
        averaged = [each.grad for each in self._parameters if each.grad is not None]
        norm = nn.utils.get_total_norm(averaged, foreach=True)
        # Looking waits for a GPU, and the graphs of our own code must not.
        if self._config.runs_users_code and not norm.isfinite():
            raise GradientNotFinite(self._with_largest_gradient())
        nn.utils.clip_grads_with_norm_(self._parameters, self._config.max_grad_norm, norm, True)
        # Fused Adam does the same either way, but torch objects unless this is the truth.
        is_captured = loss.is_cuda and torch.cuda.is_current_stream_capturing()
        self._adam.param_groups[0]["capturable"] = is_captured
        self._adam.step()
        for matrix in self._matrices:
            self._muon_step(matrix)

    def _with_largest_gradient(self) -> str:
        sizes = {
            name: float(each.grad.norm().nan_to_num(torch.inf, torch.inf))
            for name, each in self._named.items()
            if each.grad is not None
        }
        return max(sizes, key=sizes.__getitem__)

    @torch.no_grad()
    def _muon_step(self, matrix: nn.Parameter) -> None:
        assert matrix.grad is not None
        momentum = self._moments[matrix]["exp_avg"].lerp_(matrix.grad, 1 - _MOMENTUM)
        nesterov = matrix.grad.lerp(momentum, _MOMENTUM)
        rows, columns = matrix.shape
        size = self._config.muon * max(rows / columns, 1) ** 0.5
        matrix.addcmul_(orthogonalized(nesterov.to(self._dtype)), self.learning_rate, value=-size)


def orthogonalized(matrix: Tensor) -> Tensor:
    """The matrix with the same singular vectors, and singular values near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalized(matrix.T).T
    a, b, c = _COEFFICIENTS
    # A dead unit's momentum fades into subnormal numbers, on which a CPU is many times slower.
    matrix = nn.functional.hardshrink(matrix / (matrix.norm() + 1e-7), _NEGLIGIBLE)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix


def _hidden_matrices(network: nn.Module, outputs: int) -> list[nn.Parameter]:
    """Muon suits neither a table of embeddings nor the layer that gives the outputs."""
    tables = {each.weight for each in network.modules() if isinstance(each, nn.Embedding)}
    return [
        each
        for each in network.parameters()
        if each.requires_grad and each.ndim == 2 and min(each.shape) > 1
        if len(each) != outputs and each not in tables
    ]


def _first_moments(parameter: Tensor) -> dict[str, Tensor]:
    return {
        "step": torch.zeros((), dtype=torch.float32, device=parameter.device),
        "exp_avg": torch.zeros_like(parameter),
        "exp_avg_sq": torch.zeros_like(parameter),
    }
