"""Questions to the local service, whose answers come some frames later."""

from kyuuri_env.app.local.messages import Answer, Known, Request
from kyuuri_env.app.window.app import App
from kyuuri_env.core.types import View
from kyuuri_env.match.coach import Analysis


class Question:
    """A failure is told to the person."""

    def __init__(self, app: App, request: Request) -> None:
        self._app, self._channel = app, app.local_process.ask(request)
        self._answer: Answer | None = None

    @property
    def answer(self) -> Answer | None:
        if self._answer is None and self._channel.inbox:
            self._answer = self._channel.inbox.popleft()[0]
            if self._answer["type"] == "failure":
                self._app.report(self._answer["problem"])
        return self._answer

    @property
    def has_failed(self) -> bool:
        return self.answer is not None and self.answer["type"] == "failure"


class Consultation(Question):
    def __init__(self, app: App, view: View, known: Known) -> None:
        super().__init__(app, {"type": "analyze", "view": view, "known": known})
        self.view = view

    @property
    def analysis(self) -> Analysis | None:
        answer = self.answer
        return answer["analysis"] if answer and answer["type"] == "analysis" else None
