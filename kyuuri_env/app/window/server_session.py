"""What the window knows of a server while it is signed in and not at a table."""

import functools
from collections.abc import Sequence

from kyuuri_env.app.online.client import login_for
from kyuuri_env.app.online.messages import (
    Account,
    ClientMessage,
    MatchMessage,
    Preparing,
    PublicAccount,
    Queued,
    RoomMessage,
    SeatRequest,
)
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.channels import RemoteChannel
from kyuuri_env.app.window.local_messages import Answer
from kyuuri_env.app.window.match_scenes import match_scene_for
from kyuuri_env.app.window.problems import Problem, problem_of, refusal
from kyuuri_env.app.window.rematch import Rematch
from kyuuri_env.app.window.result import ReplaySaver
from kyuuri_env.core.errors import InputError
from kyuuri_env.match.replay import ReplayData


class ServerSession:
    def __init__(self, app: App, url: str, name: str, request: SeatRequest | None) -> None:
        """Signs in, and then makes the `request` unless a match is still waiting for it."""
        self._app, self._url, self._name, self._request = app, url, name, request
        delay = app.settings["audio_delay_ms"]
        self._channel = RemoteChannel(lambda: login_for(app.profile, url, name, False, delay))
        self.has_ended = False
        self.account: Account | None = None
        self.leaders: Sequence[PublicAccount] = []
        # The last `room`, `queued` or `preparing`, until the wait is over; and the last refusal.
        self.waiting: RoomMessage | Queued | Preparing | None = None
        self.problem: Problem | None = None
        self.rematch: Rematch | None = None
        self._password = ""  # of the last room

    def send(self, message: ClientMessage) -> None:
        self.problem = self.waiting = self.rematch = None
        if message["type"] == "private":
            self._password = message["password"]
        self._channel.send(message)

    def _ask_for_rematch(self, game_id: str, password: str, replay: ReplayData) -> None:
        rematch = Rematch(replay, game_id, password)
        self.send(rematch.request)
        self.rematch = rematch

    def refresh(self) -> None:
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
        self.waiting, game_id = None, about["game"]
        try:
            scene = match_scene_for(self._app, game_id, self._channel)
        except InputError as error:  # The account is in a match of a game that is not registered.
            self._app.report(problem_of(error, "problem.unknown_game", game_id))
            self._channel.inbox.clear()
            self.end()
        else:
            scene.on_account = lambda account: setattr(self, "account", account)
            # Ranked rivals share no password, but both know the match.
            password = f"after {about['id']}" if about["mode"] == "ranked" else self._password
            if password:
                scene.on_rematch = functools.partial(self._ask_for_rematch, game_id, password)
            self._app.push(scene)

    def _receive(self, message: Answer) -> None:
        if message["type"] in ("welcome", "queued", "end"):
            self.account = message.get("account", self.account)
        if message["type"] == "welcome":
            self._app.settings["server"], self._app.settings["name"] = self._url, self._name
            self.refresh()
            request, self._request = self._request, None
            if request and not message["match"]:
                self.send(request)
        elif message["type"] == "leaderboard":
            self.leaders = message["rows"]
        elif message["type"] in ("room", "queued", "preparing"):
            self.waiting = message
            if message["type"] == "room" and self.rematch and (fill := self.rematch.fill(message)):
                self.send(fill)
        elif message["type"] == "end":
            self.waiting = None
            ReplaySaver(self._app, self._channel, message)
        elif message["type"] == "error" and message["code"] != "no_match":
            self.problem = refusal(message["code"], message.get("reason"), message["message"])
            self.waiting = None
        elif message["type"] == "offline":
            self.problem, self.waiting = message["problem"], None
            self.end()
