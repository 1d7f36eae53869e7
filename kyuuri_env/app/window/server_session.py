"""What the window knows of a server while it is signed in and not at a table."""

import functools
from collections.abc import Sequence

from kyuuri_env.app.online.client import login_for
from kyuuri_env.app.online.messages import (
    Account,
    ClientMessage,
    Decline,
    MatchMessage,
    Preparing,
    PublicAccount,
    Queued,
    RematchRequest,
    RoomMessage,
    SeatRequest,
)
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.channels import RemoteChannel
from kyuuri_env.app.window.local_messages import Answer
from kyuuri_env.app.window.match_scenes import match_scene_for
from kyuuri_env.app.window.problems import Problem, problem_of, refusal
from kyuuri_env.app.window.result import ReplaySaver
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.ids import stored_id


class ServerSession:
    def __init__(self, app: App, url: str, name: str, request: SeatRequest | None) -> None:
        """Signs in, and then makes the `request` unless a match is still waiting for it."""
        self._app, self._url, self._name = app, url, name
        # What to ask for at the next sign-in: that request, or a rematch that is still awaited.
        self.request = request
        delay = app.settings["audio_delay_ms"]
        self._channel = RemoteChannel(lambda: login_for(app.profile, url, name, False, delay))
        self.has_ended = False
        self.account: Account | None = None
        self.leaders: Sequence[PublicAccount] = []
        # The last `room`, `queued` or `preparing`, until the wait is over; and the last refusal.
        self.waiting: RoomMessage | Queued | Preparing | None = None
        self.problem: Problem | None = None
        self._last_match: str | None = None  # until its rematch is asked for or declined

    def send(self, message: ClientMessage) -> None:
        self.problem = self.waiting = self._last_match = None
        self.request = message if message["type"] == "rematch" else None
        self._channel.send(message)

    def resume(self) -> None:
        """To come back from a table without asking for a rematch is to decline it."""
        if self._last_match:
            self.send(Decline(type="decline", id=self._last_match))
        if self.account:
            self._channel.send({"type": "leaderboard"})

    def end(self) -> None:
        self.has_ended, self.account = True, None
        self._channel.close()

    def update(self) -> None:
        inbox = self._channel.inbox
        while inbox:
            message = inbox[0][0]
            if message["type"] == "match":
                self._sit_down(message)  # Its scene reads this message and all that follow.
                return
            self._receive(inbox.popleft()[0])

    def _sit_down(self, about: MatchMessage) -> None:
        self.waiting, self.request, game_id = None, None, about["game"]
        try:
            scene = match_scene_for(self._app, stored_id(game_id), self._channel)
        except InputError as error:  # The account is in a match of a game that is not registered.
            self._app.report(problem_of(error, "problem.unknown_game", game_id))
            self._channel.inbox.clear()
            self.end()
        else:
            scene.on_account = lambda account: setattr(self, "account", account)
            again = RematchRequest(type="rematch", id=about["id"])
            scene.on_rematch, self._last_match = functools.partial(self.send, again), about["id"]
            self._app.push(scene)

    def _receive(self, message: Answer) -> None:
        if message["type"] in ("welcome", "queued", "end"):
            self.account = message.get("account", self.account)
        if message["type"] == "welcome":
            self._app.settings["server"], self._app.settings["name"] = self._url, self._name
            self.resume()
            request, self.request = self.request, None
            if request and not message["match"]:
                self.send(request)
        elif message["type"] == "leaderboard":
            self.leaders = message["rows"]
        elif message["type"] in ("room", "queued", "preparing"):
            self.waiting = message
        elif message["type"] == "end":
            self.waiting = None
            ReplaySaver(self._app, self._channel, message)
        elif message["type"] == "error" and message["code"] != "no_match":
            self.problem = refusal(message["code"], message.get("reason"), message["message"])
            self.waiting = self.request = None
        elif message["type"] == "offline":
            self.problem, self.waiting = message["problem"], None
            self.end()
