"""Runs a kernel on torch's tensors and in torch's stream. Only this module knows numba-cuda."""

import functools
import gc
import importlib.util
import warnings
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from kyuuri_env.core.engine.cuda.kernels import Work
from kyuuri_env.core.errors import InputError, short_repr

_THREADS_A_BLOCK = 128
_MOST_KEPT = 256


class Typed(NamedTuple):
    """Bytes that a kernel sees as an array of a dtype that torch lacks, such as a record."""

    data: Tensor
    dtype: np.dtype[Any]


class Launcher:
    def __init__(self, device: object) -> None:
        try:
            self.device = torch.device(str(device))
        except RuntimeError:
            self.device = torch.device("meta")
        if self.device.type != "cuda":
            raise InputError(f"device must be cpu, cuda or cuda:N, not {short_repr(device)}")
        if missing := _missing():
            raise InputError(f"games cannot run on {device} here: {', and '.join(missing)}")
        if (self.device.index or 0) >= (count := torch.cuda.device_count()):
            raise InputError(f"there is no {device}: torch finds {count} GPU, numbered from 0")
        if self.device.index is None:
            self.device = torch.device("cuda", torch.cuda.current_device())

    def free_bytes(self) -> int:
        """With what torch has cached, which the driver counts as used."""
        gc.collect()  # An earlier run's tensors sit in reference cycles.
        cached = torch.cuda.memory_reserved(self.device) - torch.cuda.memory_allocated(self.device)
        return torch.cuda.mem_get_info(self.device)[0] + cached

    def run(self, work: Work, rows: Tensor, *arguments: object) -> None:
        """Queues `work(index, rows, *arguments)` for each index of `rows`, and does not wait."""
        if not len(rows):
            return
        blocks = -(-len(rows) // _THREADS_A_BLOCK)
        stream = torch.cuda.current_stream(self.device).cuda_stream
        with numba_cuda().gpus[self.device.index]:
            launch = _configured(work, blocks, self.device.index, stream)
            launch(self.converted(rows), self.converted(arguments))

    def converted(self, value: Any) -> Any:
        """As a kernel takes it. Arrays share their tensors' memory."""
        if isinstance(value, Typed):
            return self._kept_array(*value)
        if isinstance(value, tuple):
            items = map(self.converted, value)
            return value._make(items) if hasattr(value, "_make") else tuple(items)
        return self._kept_array(value, None) if isinstance(value, Tensor) else value

    def array(self, tensor: Tensor) -> Any:
        """It only describes the memory, so keeping it does not keep the tensor."""
        return numba_cuda().from_cuda_array_interface(tensor.__cuda_array_interface__, sync=False)

    def _kept_array(self, tensor: Tensor, dtype: np.dtype[Any] | None) -> Any:
        """Making one calls the driver, and a batch passes the same memory again and again."""
        key = tensor.data_ptr(), tensor.shape, tensor.stride(), tensor.dtype, dtype
        if key not in self._arrays:
            if len(self._arrays) >= _MOST_KEPT:
                self._arrays.clear()
            self._arrays[key] = (
                self.array(tensor) if dtype is None else self.array(tensor.view(-1)).view(dtype)
            )
        return self._arrays[key]

    @functools.cached_property
    def _arrays(self) -> dict[object, Any]:
        return {}

    def __getstate__(self) -> dict[str, object]:
        """A copy of a batch has other memory."""
        return {name: value for name, value in vars(self).items() if name != "_arrays"}


def is_for_older_cuda() -> bool:
    """Such a torch brings its own linker, which cannot read what the extra's compiler writes."""
    return int((torch.version.cuda or "13").partition(".")[0]) < 13


def _missing() -> list[str]:
    missing = []
    if not torch.cuda.is_available():
        has_support = torch.backends.cuda.is_built()
        missing.append("torch finds no GPU" if has_support else "this torch is built without CUDA")
    if is_for_older_cuda():
        missing.append(
            f"this torch is built for CUDA {torch.version.cuda}, and the kernels need 13"
        )
    if not importlib.util.find_spec("numba_cuda"):
        missing.append('numba-cuda is missing (pip install ".[cuda]")')
    return missing


@functools.cache
def numba_cuda() -> Any:
    # numba-cuda 0.30 looks for this name, which NumPy 2.5 has dropped.
    vars(np).setdefault("row_stack", np.vstack)
    return importlib.import_module("numba.cuda")


def thread_of(work: Work) -> Work:
    cuda = numba_cuda()

    def thread(rows: Any, arguments: tuple[object, ...]) -> None:
        index = cuda.blockIdx.x * _THREADS_A_BLOCK + cuda.threadIdx.x
        if index < len(rows):
            work(index, rows, *arguments)

    return thread


@functools.cache
def kernel_of(work: Work) -> Any:
    return numba_cuda().jit(thread_of(work))


@functools.lru_cache(_MOST_KEPT)
def _configured(work: Work, blocks: int, _device: int, stream: int) -> Any:
    """torch never destroys a stream, but each GPU numbers its default stream 0."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Grid size")  # Few games leave a GPU idle.
        return kernel_of(work)[blocks, _THREADS_A_BLOCK, numba_cuda().external_stream(stream)]
