"""Activations in NumPy. Each is the class of that name in torch.nn, with its default settings."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, ndtr

from kyuuri_env.core.types import Floats


def _elu(values: Floats, scale: float = 1.0) -> Floats:
    return np.where(values > 0, values, scale * np.expm1(np.minimum(values, 0)))


def _hardswish(values: Floats) -> Floats:
    return np.asarray(values * np.clip(values + 3, 0, 6) / 6, np.float32)


ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "relu": lambda values: np.maximum(values, 0, out=values),
    "tanh": np.tanh,
    "celu": _elu,
    "elu": _elu,
    "gelu": lambda values: values * ndtr(values).astype(np.float32),
    "hardswish": _hardswish,
    "hardtanh": lambda values: np.clip(values, -1, 1),
    "identity": lambda values: values,
    "leakyrelu": lambda values: np.maximum(values, 0.01 * values),
    "mish": lambda values: values * np.tanh(np.logaddexp(values, 0)),
    "relu6": lambda values: np.clip(values, 0, 6),
    "selu": lambda values: 1.0507009873554805 * _elu(values, 1.6732632423543772),
    "sigmoid": expit,
    "silu": lambda values: values * expit(values),
    "softplus": lambda values: np.logaddexp(values, 0),
    "softsign": lambda values: values / (1 + np.abs(values)),
}
