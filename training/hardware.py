"""Chooses the device, the precision and the threads."""

import os

import torch

from kyuuri_env.core.errors import InputError
from kyuuri_training import ranks
from kyuuri_training.config import Config

# The networks are too small to keep more busy.
_MOST_DEFAULT_THREADS = 8


def checked_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        if name == "cuda" and ranks.local_rank():
            device = torch.device("cuda", ranks.local_rank())
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"device {name!r} cannot be used here ({cause}); try cpu") from error
    return device


def product_dtype(config: Config, device: torch.device) -> torch.dtype:
    if config.precision != "auto":
        return torch.bfloat16 if config.precision == "bfloat16" else torch.float32
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def set_threads(config: Config) -> None:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    torch.set_num_threads(
        config.threads or min(max((cores or 1) // ranks.local_count(), 1), _MOST_DEFAULT_THREADS)
    )
