"""What the window knows of a server while it is signed in and not at a table."""

from collections.abc import Sequence

from kyuuri_env.app.online.client import login_for
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.channels import RemoteChannel
from kyuuri_env.app.window.match_scenes import match_scene_for
from kyuuri_env.app.window.result import ReplaySaver
from kyuuri_env.match.base import Message


class ServerSession:
    def __init__(self, app: App, url: str, name: str, request: Message | None) -> None:
        """Signs in, and then makes the `request` unless a match is still waiting for it."""
        self._app, self._url, self._name, self._request = app, url, name, request
        delay = app.settings["audio_delay_ms"]
        self._channel = RemoteChannel(lambda: login_for(app.profile, url, name, False, delay))
        self.has_ended = False
        self.account: Message | None = None
        self.leaders: Sequence[Message] = []
        # The last `room`, `queued` or `preparing`, until the wait is over; and the last refusal.
        self.waiting: Message | None = None
        self.problem: Message | None = None

    def send(self, message: Message) -> None:
        self.problem = self.waiting = None
        self._channel.send(message)

    def refresh(self) -> None:
        if self.account:
            self._channel.send({"type": "leaderboard"})

    def end(self) -> None:
        self.has_ended, self.account = True, None
        self._channel.close()

    def update(self) -> None:
        inbox = self._channel.inbox
        while inbox and inbox[0][0]["type"] != "match":
            self._receive(inbox.popleft()[0])
        if inbox:  # The table reads the `match` itself, and all that follows it.
            table, self.waiting = (
                match_scene_for(self._app, inbox[0][0]["game"], self._channel),
                None,
            )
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
            ReplaySaver(self._app, self._channel, message)
        elif kind in ("error", "offline") and message["code"] != "no_match":
            self.problem, self.waiting = message, None
            if kind == "offline":
                self.end()
