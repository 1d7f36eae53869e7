"""What the window knows of a server while it is signed in and not at a table."""

from collections.abc import Sequence

from kyuuri_env.match.base import Message
from kyuuri_env.online.client import login_for
from kyuuri_env.play.app import App
from kyuuri_env.play.links import RemoteLink
from kyuuri_env.play.result import Keeping
from kyuuri_env.play.tables import table_for


class Visit:
    def __init__(self, app: App, url: str, name: str, request: Message | None) -> None:
        """Signs in, and then makes the `request` unless a match is still waiting for it."""
        self._app, self._url, self._name, self._request = app, url, name, request
        delay = app.settings["audio_delay_ms"]
        self._link = RemoteLink(lambda: login_for(app.profile, url, name, False, delay))
        self.has_ended = False
        self.account: Message | None = None
        self.leaders: Sequence[Message] = []
        # The last `room`, `queued` or `preparing`, until the wait is over; and the last refusal.
        self.waiting: Message | None = None
        self.problem: Message | None = None

    def send(self, message: Message) -> None:
        self.problem = self.waiting = None
        self._link.send(message)

    def refresh(self) -> None:
        if self.account:
            self._link.send({"type": "leaderboard"})

    def end(self) -> None:
        self.has_ended, self.account = True, None
        self._link.close()

    def update(self) -> None:
        inbox = self._link.inbox
        while inbox and inbox[0][0]["type"] != "match":
            self._receive(inbox.popleft()[0])
        if inbox:  # The table reads the `match` itself, and all that follows it.
            table, self.waiting = table_for(self._app, inbox[0][0]["game"], self._link), None
            table.on_account = lambda account: setattr(self, "account", account)
            self._app.push(table)

    def _receive(self, message: Message) -> None:
        kind, self.account = message["type"], message.get("account", self.account)
        if kind == "welcome":
            self._app.settings["server"], self._app.settings["name"] = self._url, self._name
            self.refresh()
            request, self._request = self._request, None
            if request and not message["match"]:
                self.send(request)
        elif kind == "leaderboard":
            self.leaders = message["rows"]
        elif kind in ("room", "queued", "preparing"):
            self.waiting = message
        elif kind == "end":
            self.waiting = None
            Keeping(self._app, self._link, message)
        elif kind in ("error", "offline") and message["code"] != "no_match":
            self.problem, self.waiting = message, None
            if kind == "offline":
                self.end()
