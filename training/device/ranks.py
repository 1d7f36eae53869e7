"""The processes that `torchrun` starts for one run. Alone, each of these functions does nothing."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from torch import Tensor

Value = TypeVar("Value")


def count() -> int:
    # Other launchers set WORLD_SIZE too, but give no address to meet at.
    return int(os.environ.get("WORLD_SIZE", "1")) if "MASTER_ADDR" in os.environ else 1


def rank() -> int:
    return int(os.environ.get("RANK", "0")) if count() > 1 else 0


def local_rank() -> int:
    return int(os.environ.get("LOCAL_RANK", "0"))


def local_count() -> int:
    return int(os.environ.get("LOCAL_WORLD_SIZE", "1"))


@contextlib.contextmanager
def joined() -> Iterator[None]:
    if count() == 1:
        yield
        return
    # Optimizers import this later, and its default arguments would then keep the group's threads
    # alive. One that still works when Python exits aborts the process.
    import torch.distributed.nn  # noqa: F401
    from torch import cuda, distributed

    # Gloo carries CPU tensors, and NCCL those on a GPU. A build may have NCCL and yet no GPU.
    has_nccl = distributed.is_nccl_available() and cuda.is_available()
    distributed.init_process_group("cpu:gloo,cuda:nccl" if has_nccl else "gloo")
    try:
        yield
    finally:
        distributed.destroy_process_group()


@contextlib.contextmanager
def _hearing_from_all() -> Iterator[None]:
    from torch.cuda import OutOfMemoryError

    try:
        yield
    except OutOfMemoryError:
        raise
    except RuntimeError as error:  # Gloo has no class for a lost connection.
        raise ConnectionError(
            "another process of this run has stopped, or cannot be reached. Start them all again"
            f" with --resume, to go on from the last save. The cause: {str(error).splitlines()[0]}"
        ) from error


def from_first(value: Value) -> Value:
    """Rank 0's value, on every rank."""
    if count() == 1:
        return value
    import torch

    box = [value]
    with _hearing_from_all():
        torch.distributed.broadcast_object_list(box, device=torch.device("cpu"))
    return box[0]


def summed(*numbers: float) -> list[float]:
    if count() == 1:
        return list(numbers)
    import torch

    totals = torch.tensor(numbers, dtype=torch.float64)
    with _hearing_from_all():
        torch.distributed.all_reduce(totals)
    return totals.tolist()


def share(tensors: Iterable["Tensor"]) -> None:
    """Overwrites them with rank 0's."""
    if count() > 1:
        import torch

        with _hearing_from_all():
            for each in tensors:
                torch.distributed.broadcast(each, src=0)


def average_gradients(parameters: Iterable["Tensor"]) -> None:
    """In one message. Every rank then takes the same step, so the weights stay equal."""
    if count() == 1:
        return
    import torch

    gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
    flat = torch.cat([each.flatten() for each in gradients]) / count()
    with _hearing_from_all():
        torch.distributed.all_reduce(flat)
    for gradient, part in zip(
        gradients, flat.split([each.numel() for each in gradients]), strict=True
    ):
        gradient.copy_(part.view_as(gradient))
