"""The Online screen: signing in, the ranked queue, private rooms and the leaderboard."""

import functools
from collections.abc import Sequence

import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Answer
from kyuuri_env.app.online.client import login_for
from kyuuri_env.app.online.messages import (
    Account,
    ClientMessage,
    Decline,
    Fill,
    Leave,
    MatchMessage,
    Preparing,
    PrivateRequest,
    PublicAccount,
    Queued,
    RankedRequest,
    RematchRequest,
    RematchSeats,
    RoomMessage,
    SeatRequest,
)
from kyuuri_env.app.online.protocol import MAX_NAME, MAX_PASSWORD, RANKED_GAME
from kyuuri_env.app.problems import Problem, problem_of, refusal
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.channels import RemoteChannel
from kyuuri_env.app.window.presentation import presentation_of
from kyuuri_env.app.window.scenes import match_scene_for
from kyuuri_env.app.window.table.saving import ReplaySaver
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.controls import Action
from kyuuri_env.app.window.ui.widgets import foot_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.versions import stored_id
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.types import OptionValues
from kyuuri_env.match.factory import offered_games
from kyuuri_env.render.kit import decor
from kyuuri_env.render.kit.canvas import rect_at
from kyuuri_env.render.kit.characters import avatar_of
from kyuuri_env.render.kit.labels import tag
from kyuuri_env.render.kit.theme import (
    INDIGO,
    INK,
    MIDDLE,
    MIST,
    RED,
    SHADED_PAPER,
    SOFT_INK,
    Colour,
)
from kyuuri_env.render.words import title_of, versioned_title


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


_LEADERS_SHOWN, _USUAL_PLAYERS = 13, 4
_LONGEST = {"url": 300, "name": MAX_NAME, "password": MAX_PASSWORD}


class Online(Scene):
    def __init__(
        self,
        app: App,
        url: str = "",
        name: str = "",
        request: SeatRequest | None = None,
        game_name: str = RANKED_GAME,
        players: int | None = None,
    ) -> None:
        """With a `url` and a name it signs in at once, and then makes the `request`.

        `game_name` and `players` are what a private room is offered for at first.
        """
        super().__init__(app)
        self.url, self.name = url or self.settings["server"], name or self.settings["name"]
        self._games = {game.name: game for game in offered_games()}
        self._game_name, self._players = game_name, players or _USUAL_PLAYERS
        self.password = request["password"] if request and request["type"] == "private" else ""
        self._fill = "champion"
        self._request = request
        self._session: ServerSession | None = None
        if url and self.name:
            self._connect()

    def _connect(self) -> None:
        self._session = ServerSession(self.app, self.url.strip(), self.name, self._request)

    def enter(self) -> None:
        if self._session:
            self._session.resume()

    def close(self) -> None:
        if self._session:
            self._session.end()

    def update(self, now: float) -> None:
        if self._session:
            self._session.update()
            self._request = self._session.request

    def draw(self) -> None:
        session = self._session
        page.page(
            self, self.say("online.title"), note=self.url if session and session.account else ""
        )
        if session is None or session.account is None:
            self._draw_sign_in(connecting=bool(session and not session.has_ended))
            return
        self._draw_ranked(session, session.account)
        self._draw_private(session)
        self._draw_leaders(session.leaders)
        self._draw_problem(FRect(40, 730, 1200, 60), INK)
        if (waiting := session.waiting) is None:
            return
        if waiting["type"] != "room":
            self._draw_waiting(session, waiting["type"])
        elif "rematch" in waiting:
            self._draw_rematch(session, waiting, waiting["rematch"])
        else:
            self._draw_room(session, waiting)

    def _draw_problem(self, rect: FRect, colour: Colour) -> bool:
        if problem := self._session and self._session.problem:
            self.canvas.paragraph(problem.told(self.say), rect, 19, colour)
        return bool(problem)

    def _text_field(self, name: str, rect: FRect, submit: Action | None) -> None:
        label, text = self.say(f"online.{name}"), getattr(self, name)
        self.canvas.text(label, (rect.left, rect.top - 16), 18, SOFT_INK, align="left")
        self.ui.field(name, rect, text, self.setter(name), submit or (lambda: None), _LONGEST[name])

    def _draw_sign_in(self, connecting: bool) -> None:
        say, panel = self.say, rect_at((MIDDLE, 420), (760, 580))
        self.ui.panel(panel, say("online.sign_in"))
        is_filled_in = self.name.strip() and self.url.strip()
        connect = self._connect if is_filled_in and not connecting else None
        for name, y in (("url", 116), ("name", 216)):
            self._text_field(name, FRect(panel.left + 50, panel.top + y, 660, 50), connect)
        below, [foot] = FRect(panel.left + 50, panel.top + 290, 660, 190), foot_of(panel, 1)
        if not self._draw_problem(below, RED):
            note = say("online.connecting" if connecting else "online.sign_in_note")
            self.canvas.paragraph(note, below, 19, SOFT_INK)
        self.ui.button("connect", foot, say("online.connect"), connect, style="primary")

    def _rank(self, account: PublicAccount) -> str:
        return self.say(
            "online.meijin" if account["rank"] == "Meijin" else "online.rank", **account
        )

    def _draw_ranked(self, session: ServerSession, account: Account) -> None:
        say, canvas, panel = self.say, self.canvas, FRect(30, 78, 590, 270)
        self.ui.panel(panel, say("online.ranked"))
        standing = say("online.standing", **{**account, "rank": self._rank(account)})
        cost = say("online.cost" if account["next_cost"] else "online.free", **account)
        canvas.text(account["name"], (panel.centerx, 164), 24, width=540)
        canvas.text(standing, (panel.centerx, 200), 20, INDIGO, width=540)
        canvas.text(cost, (panel.centerx, 234), 19, SOFT_INK, width=540)
        request = RankedRequest(type="ranked", game=self._games[RANKED_GAME].full_id)
        ranked = functools.partial(session.send, request)
        self.ui.button("ranked", foot_of(panel, 1)[0], say("online.find"), ranked, style="primary")

    def _draw_private(self, session: ServerSession) -> None:
        say, ui, panel = self.say, self.ui, FRect(30, 364, 590, 356)
        ui.panel(panel, say("online.private"))
        titles = {name: title_of(game, say) for name, game in self._games.items()}
        choose = self.setter("_game_name")
        ui.selector("game", FRect(54, 444, 542, 46), titles, self._game_name, choose)
        game, row = self._games[self._game_name], FRect(54, 500, 542, 42)
        own = presentation_of(game).room_options
        options = own(self, row) if own else self._choose_players(game, row.inflate(-262, 0))
        room = PrivateRequest(
            type="private", game=game.full_id, password=self.password, options=options
        )
        ask = functools.partial(session.send, room)
        enter = ask if self.password.strip() else None
        self._text_field("password", FRect(54, 578, 542, 48), enter)
        ui.button("enter", foot_of(panel, 1)[0], say("online.enter"), enter)

    def _choose_players(self, game: Game, rect: FRect) -> OptionValues:
        counts = game.options.offered_players()
        labels = {each: self.say("online.players", count=each) for each in counts}
        players = min(max(self._players, counts[0]), counts[-1])
        self.ui.stepper("players", rect, labels, players, self.setter("_players"))
        return {"num_players": players}

    def _draw_leaders(self, leaders: Sequence[PublicAccount]) -> None:
        say, canvas, panel = self.say, self.canvas, FRect(640, 78, 610, 642)
        self.ui.panel(panel, say("online.leaders"))
        if not leaders:
            canvas.text(say("online.no_leaders"), panel.center, 20, SOFT_INK, width=560)
        for index, leader in enumerate(leaders[:_LEADERS_SHOWN]):
            y = 178 + 41 * index
            if index % 2 == 0:
                canvas.box(rect_at((panel.centerx, y), (574, 39)), SHADED_PAPER, 8)
            canvas.text(f"{index + 1}", (696, y), 19, SOFT_INK, align="right")
            canvas.text(leader["name"], (712, y), 20, align="left", width=220)
            if leader["program"]:
                tag(canvas, say("online.program"), (994, y), 104, MIST)
            canvas.text(self._rank(leader), (1100, y), 19, INDIGO, width=90)
            canvas.text(f"{leader['rating']}", (1218, y), 20, align="right")

    def _cancel_button(self, session: ServerSession, rect: FRect, message: Leave | Decline) -> None:
        leave = functools.partial(session.send, message)
        self.ui.button("cancel", rect, self.say("common.cancel"), leave, keys=[pygame.K_ESCAPE])

    def _draw_waiting(self, session: ServerSession, state: str) -> None:
        panel = self.ui.dialog((640, 250), self.say(f"online.{state}"))
        note = self.say("online.searching" if state == "queued" else "common.compiling")
        self.canvas.text(note, (MIDDLE, panel.top + 92), 18, SOFT_INK, width=600)
        self.canvas.picture(decor.CUCUMBER, (MIDDLE, panel.top + 138), 64, angle=-self.app.now / 5)
        if state == "queued":
            self._cancel_button(session, foot_of(panel, 1)[0], Leave(type="leave"))

    def _draw_seats(self, title: str, room: RoomMessage, others: Sequence[str]) -> FRect:
        """The room's dialog, with those who are in it, and then what is said of the other seats."""
        names = [*room["players"], *others]
        pitch, game = min(40, 480 / len(names)), versioned_title(room["game"], self.say)
        panel = self.ui.dialog((720, 290 + pitch * len(names)), self.say(title, game=game))
        for row, name in enumerate(names):
            colour = INK if row < len(room["players"]) else SOFT_INK
            at = (MIDDLE, panel.top + 106 + pitch * row)
            self.canvas.text(name, at, min(22, 0.8 * pitch), colour, width=620)
        return panel

    def _draw_rematch(self, session: ServerSession, room: RoomMessage, seats: RematchSeats) -> None:
        say = self.say
        awaited = [
            say("online.offline" if name in seats["offline"] else "online.awaited", name=name)
            for name in seats["awaited"]
        ]
        policies = [avatar_of(name, say).name for name in seats["policies"]]
        panel = self._draw_seats("online.rematch_room", room, [*awaited, *policies])
        note = say("online.rematch_note")
        self.canvas.text(note, (MIDDLE, panel.bottom - 134), 19, SOFT_INK, width=640)
        self._cancel_button(session, foot_of(panel, 1)[0], Decline(type="decline", id=seats["id"]))

    def _draw_room(self, session: ServerSession, room: RoomMessage) -> None:
        say, empty = self.say, room["options"]["num_players"] - len(room["players"])
        panel = self._draw_seats("online.room", room, [say("online.empty_seat")] * empty)
        cancel, fill = foot_of(panel, 2)
        self._cancel_button(session, cancel, Leave(type="leave"))
        below = rect_at((MIDDLE, panel.bottom - 134), (420, 46))
        if not room["host"]:
            self.canvas.text(say("online.guest"), below.center, 19, SOFT_INK, width=640)
            return
        policies = {
            name: say("online.fill_with", name=avatar_of(name, say).name)
            for name in room["policies"]
        }
        chosen = self._fill if self._fill in policies else room["policies"][0]
        self.ui.stepper("policy", below, policies, chosen, self.setter("_fill"))
        start = functools.partial(session.send, Fill(type="fill", policies=[chosen]))
        self.ui.button("fill", fill, say("online.fill"), start, style="primary")
