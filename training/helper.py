"""Lets the critics work beside the actor, in a thread of their own.

torch's threads share each operation and then wait for each other, so one core that is busy with
something else stalls them all. These two threads meet only twice in an update.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import torch


class Helper:
    """Does jobs in the order given. With no threads, it does each at once, in the caller's."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._pool: ThreadPoolExecutor | None = None
        self._jobs: list[Future[None]] = []

    def __enter__(self) -> None:
        """Takes its threads from the caller's."""
        if self._threads:
            self._callers_threads = torch.get_num_threads()
            torch.set_num_threads(self._callers_threads - self._threads)
            self._pool = self._pool or ThreadPoolExecutor(1, "critic", _take, (self._threads,))

    def __exit__(self, *_: object) -> None:
        if self._threads:
            torch.set_num_threads(self._callers_threads)

    def start(self, job: Callable[..., None], *arguments: object) -> None:
        if self._pool:
            self._jobs.append(self._pool.submit(job, *arguments))
        else:
            job(*arguments)

    def wait(self) -> None:
        while self._jobs:
            self._jobs.pop(0).result()


def _take(threads: int) -> None:
    torch.get_num_threads()  # Or this thread's first operation would set the count again.
    torch.set_num_threads(threads)
