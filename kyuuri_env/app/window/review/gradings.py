"""Replays that the coach is grading. That goes on whichever screen is shown."""

from collections.abc import Callable
from pathlib import Path

from kyuuri_env.app.local.messages import Grade
from kyuuri_env.app.problems import Problem
from kyuuri_env.app.window.channels import Channel, LocalProcess
from kyuuri_env.app.window.settings import Settings
from kyuuri_env.match.grading import Decision, Review

_FINISHED_KEPT = 20


class Grading:
    """Of one seat, as far as it has come."""

    def __init__(self, channel: Channel) -> None:
        self.channel, self.progress = channel, 0.0
        self.decisions: dict[int, Decision] = {}  # by step
        self.review: Review | None = None
        self.problem: Problem | None = None

    def update(self) -> None:
        while self.channel.inbox:
            answer = self.channel.inbox.popleft()[0]
            if answer["type"] == "decision":
                self.decisions[answer["decision"].step] = answer["decision"]
                self.progress = answer["progress"]
            elif answer["type"] == "review":
                self.review = answer["review"]
            elif answer["type"] == "failure" and self.review is None:
                self.problem = answer["problem"]


class Gradings:
    def __init__(
        self, process: LocalProcess, settings: Settings, keep: Callable[[Path, int, Review], object]
    ) -> None:
        self._process, self._settings, self._keep = process, settings, keep
        self._running: dict[tuple[Path, int], Grading] = {}
        self._finished: dict[tuple[Path, int], Grading] = {}

    def of(self, path: Path, seat: int) -> Grading:
        """Starts it if need be, and puts it before the others."""
        key = path, seat
        if key in self._finished:
            return self._finished[key]
        if key in self._running:
            self._running[key].channel.send({"type": "hurry"})
        else:
            request = Grade(type="grade", path=path, seat=seat, seated=self._settings["seated"])
            self._running[key] = Grading(self._process.ask(request))
        return self._running[key]

    def update(self) -> None:
        for key, grading in list(self._running.items()):
            grading.update()
            if grading.review is not None:
                self._finished[key] = self._running.pop(key)
                self._keep(*key, grading.review)
            elif grading.problem:
                del self._running[key]
        if len(self._finished) > _FINISHED_KEPT:
            del self._finished[next(iter(self._finished))]
