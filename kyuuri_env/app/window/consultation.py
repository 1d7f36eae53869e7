"""One question to the coach, whose answer comes some frames later."""

from kyuuri_env.app.window.app import App
from kyuuri_env.core.types import View
from kyuuri_env.match.coach import Analysis


class Consultation:
    def __init__(self, app: App, view: View) -> None:
        self._app, self.view = app, view
        self._channel = app.local_process.ask({"type": "analyze", "view": view})
        self.analysis: Analysis | None = None
        self.has_failed = False

    def update(self) -> None:
        if self._channel.inbox and self.analysis is None:
            answer = self._channel.inbox.popleft()[0]
            if answer["type"] == "analysis":
                self.analysis = answer["analysis"]
            elif answer["type"] == "failure":
                self.has_failed = True
                self._app.report(answer["problem"])
