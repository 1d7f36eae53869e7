"""Shares parts of an evaluation between threads, which changes no result.

NumPy's own threads would split each product and then wait for each other, which gains little on an
idle machine and loses much on a busy one. So it gets one thread for each part.
"""

import concurrent.futures
import contextlib
import functools
import os
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from kyuuri_agents.casual.families import Family, LooseNetwork
from kyuuri_agents.loading import Embodied, Mixture
from kyuuri_agents.networks.policy import NetworkPolicy
from kyuuri_agents.scripted.policy import ScriptedPolicy
from kyuuri_agents.search.policy import SearchingPolicy
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.engine.cpu.compiled_policies import script_of
from kyuuri_env.core.engine.cpu.threads import MAX_THREADS
from kyuuri_env.core.errors import whole
from kyuuri_env.core.seats.random_policy import RandomPolicy

Result = TypeVar("Result")
# Called with the number of games that just ended.
OnProgress = Callable[[int], object]
Job = Callable[[OnProgress], Result]

_STATELESS = (NetworkPolicy, ScriptedPolicy, RandomPolicy, Family, LooseNetwork)
_POLL_SECONDS = 0.1


class _Stopped(Exception):
    pass


def run_jobs(
    jobs: Sequence[Job[Result]],
    policies: Sequence[Policy],
    threads: int | None,
    on_progress: OnProgress | None,
) -> list[Result]:
    """Jobs that ask these policies. A user's own is never asked from another thread."""
    wanted = _numpys_threads() if threads is None else whole("threads", threads, 1, MAX_THREADS)
    if not all(map(_is_stateless, policies)):
        return [job(on_progress or _ignore) for job in jobs]
    with _one_numpy_thread():
        if min(wanted, len(jobs)) == 1:
            return [job(on_progress or _ignore) for job in jobs]
        for policy in policies:
            script_of(policy)  # Compiled here, so that no two threads do it.
        return _in_threads(jobs, wanted, on_progress or _ignore)


def _in_threads(jobs: Sequence[Job[Result]], threads: int, on_progress: OnProgress) -> list[Result]:
    counts, stop = queue.SimpleQueue[int](), threading.Event()

    def report(count: int) -> None:
        if stop.is_set():
            raise _Stopped
        counts.put(count)

    pool = concurrent.futures.ThreadPoolExecutor(threads, "evaluation")
    try:
        futures = [pool.submit(job, report) for job in jobs]
        running = set(futures)
        while running:
            done, running = concurrent.futures.wait(running, _POLL_SECONDS, "FIRST_EXCEPTION")
            for each in done:
                each.result()
            if ended := sum(counts.get() for _ in range(counts.qsize())):
                on_progress(ended)
        return [each.result() for each in futures]
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _ignore(_count: int) -> None:
    pass


def _is_stateless(policy: Policy) -> bool:
    if type(policy) is Embodied:
        return _is_stateless(policy.policy)
    if type(policy) is SearchingPolicy:
        return _is_stateless(policy.unaided)
    if type(policy) is Mixture:
        return all(map(_is_stateless, policy.members))
    return type(policy) in _STATELESS


@functools.cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _numpys_threads() -> int:
    """That follows the cores which this process may use, and OMP_NUM_THREADS."""
    with _lock:
        counts = [each["num_threads"] for each in _blas().info()]
    return int(min(counts, default=os.cpu_count() or 1))


_lock = threading.Lock()
_users = 0
_limit = contextlib.ExitStack()


@contextlib.contextmanager
def _one_numpy_thread() -> Iterator[None]:
    """The limit holds for the whole process, so the last evaluation to end lifts it."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_blas().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
