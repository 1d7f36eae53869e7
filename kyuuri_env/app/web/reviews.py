"""The coach's reviews. They queue for a process of their own, so that no table waits for one."""

import asyncio
import contextlib
import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import NamedTuple

from kyuuri_env.app.background import work_in_the_background
from kyuuri_env.app.local.coach import LocalCoach
from kyuuri_env.app.local.policies import Loader, Policies
from kyuuri_env.core.types import View
from kyuuri_env.match.grading import Review
from kyuuri_env.match.replay import Replay

_KEPT = 200  # so that a reload need not queue again


class Reviewed(NamedTuple):
    review: Review
    # What the seat saw at each of its costliest mistakes.
    views: list[View]


def _work(connection: Connection, load: Loader) -> None:
    """Until the server closes its end, or dies."""
    work_in_the_background(is_awaited=True)
    coach = LocalCoach(Policies(load))
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            replay, seated = connection.recv()
            steps = replay.views(replay.seat)
            *_, last = coach.review(replay, steps, seated)
            assert last["type"] == "review"
            views = [steps[each.step][0] for each in last["review"].costliest]
            connection.send(Reviewed(last["review"], views))


class Reviews:
    def __init__(self, load: Loader) -> None:
        self._load, self._queue = load, ThreadPoolExecutor(1)
        self._worker: tuple[BaseProcess, Connection] | None = None
        self._done: dict[tuple[str, int | None], Reviewed] = {}

    async def of(self, replay: Replay, seated: Sequence[str] = ()) -> Reviewed:
        """Of the replay's own seat. To cancel it is to leave the queue.

        `seated` are the names in it that may open a file.
        """
        if (found := self._done.get((replay.id, replay.seat))) is not None:
            return found
        return await asyncio.wrap_future(self._queue.submit(self._review, replay, seated))

    def _review(self, replay: Replay, seated: Sequence[str]) -> Reviewed:
        if (done := self._done.get((replay.id, replay.seat))) is not None:  # during the wait
            return done
        _, connection = self._worker = self._worker or self._start()
        try:
            connection.send((replay, seated))
            found: Reviewed = connection.recv()
        except (EOFError, OSError) as error:
            self._stop()
            raise RuntimeError("the coach's process has ended") from error
        self._done[replay.id, replay.seat] = found
        if len(self._done) > _KEPT:
            del self._done[next(iter(self._done))]
        return found

    def _start(self) -> tuple[BaseProcess, Connection]:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        with theirs:
            process = context.Process(target=_work, args=(theirs, self._load), daemon=True)
            process.start()
        return process, ours

    def _stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker[0].kill()
            worker[0].join()

    def close(self) -> None:
        self._queue.shutdown(wait=False, cancel_futures=True)
        self._stop()
