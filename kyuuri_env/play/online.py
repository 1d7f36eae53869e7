"""The Online screen: signing in, the ranked queue, private rooms and the leaderboard."""

import functools
from collections.abc import Sequence

import pygame
from pygame import FRect

from kyuuri_env.games import GAMES, get_game
from kyuuri_env.match.base import Message
from kyuuri_env.online.client import Login, login_for
from kyuuri_env.online.protocol import MAX_NAME, MAX_PASSWORD
from kyuuri_env.play import page
from kyuuri_env.play.app import App, Scene
from kyuuri_env.play.controls import Action
from kyuuri_env.play.karuta.menu import karuta_options
from kyuuri_env.play.links import RemoteLink
from kyuuri_env.play.result import Keeping
from kyuuri_env.play.tables import table_for
from kyuuri_env.play.widgets import foot_of
from kyuuri_env.render.canvas import rect_at
from kyuuri_env.render.stage import actor, tag
from kyuuri_env.render.theme import INDIGO, INK, MIDDLE, MIST, RED, SHADED_PAPER, SOFT_INK
from kyuuri_env.render.words import catalogue

_LEADERS_SHOWN, _LONGEST_URL = 13, 300


class Online(Scene):
    def __init__(
        self, app: App, url: str = "", name: str = "", request: Message | None = None
    ) -> None:
        """With a `url` and a name it signs in at once, and then makes the `request`."""
        super().__init__(app)
        self.url, self.name = url or self.settings["server"], name or self.settings["name"]
        self._request = request
        self._link: RemoteLink | None = None
        self.account: Message | None = None
        self._leaders: Sequence[Message] = []
        self._room: Message = {}
        self._problem: Message | None = None
        self.password, self._game, self._players, self._fill = "", "karuta", 4, "champion"
        if url and self.name:
            self._connect()

    def close(self) -> None:
        if self._link:
            self._link.close()
        self._link = self.account = None

    def _connect(self) -> None:
        url, name, delay = self.url.strip(), self.name, self.settings["audio_delay_ms"]

        def login() -> Login:
            return login_for(self.app.profile, url, name, False, delay)

        self.close()
        self._problem, self._link = None, RemoteLink(login)

    def _send(self, message: Message) -> None:
        self._problem = None
        if self._link:
            self._link.send(message)

    def enter(self) -> None:
        if self.account:
            self._send({"type": "leaderboard"})

    def update(self, now: float) -> None:
        while self._link and self._link.inbox and self.app.scene is self:
            self._receive(self._link, self._link.inbox[0][0])

    def _receive(self, link: RemoteLink, message: Message) -> None:
        kind = message["type"]
        if kind == "match":  # The table reads this one again, and all that follow.
            self.show(None)
            table = table_for(self.app, message["game"], link)
            table.on_account = functools.partial(setattr, self, "account")
            self.app.push(table)
            return
        link.inbox.popleft()
        self.account = message.get("account", self.account)
        if kind == "welcome":
            self.settings["server"], self.settings["name"] = self.url.strip(), self.name
            request, self._request = self._request, None
            self.enter()
            if request and not message["match"]:
                self._send(request)
        elif kind == "leaderboard":
            self._leaders = message["rows"]
        elif kind == "room":
            self._room = message
            self.show(self._waiting_room)
        elif kind in ("queued", "preparing"):
            self.show(functools.partial(self._waiting, kind))
        elif kind == "end":
            Keeping(self.app, link, message)
        elif kind in ("error", "offline") and message["code"] != "no_match":
            self._problem = message
            self.show(None)
            if kind == "offline":
                self.close()

    def draw(self) -> None:
        page.page(self, self.say("online.title"), note=self.url if self.account else "")
        if self.account is None:
            self._draw_sign_in()
            return
        self._draw_ranked(self.account)
        self._draw_private()
        self._draw_leaders()
        self._draw_problem(FRect(40, 730, 1200, 60), INK)

    def _draw_problem(self, rect: FRect, colour: tuple[int, int, int]) -> None:
        if problem := self._problem:
            key = f"refusal.{problem['code']}"
            text = (
                self.say(key, detail=problem["message"])
                if key in catalogue()
                else problem["message"]
            )
            self.canvas.paragraph(text, rect, 19, colour)

    def _text_field(self, name: str, rect: FRect, submit: Action | None, longest: int) -> None:
        self.canvas.text(
            self.say(f"online.{name}"), (rect.left, rect.top - 16), 18, SOFT_INK, align="left"
        )
        change = functools.partial(setattr, self, name)
        self.ui.field(name, rect, getattr(self, name), change, submit or (lambda: None), longest)

    def _draw_sign_in(self) -> None:
        panel = rect_at((MIDDLE, 420), (760, 580))
        self.ui.panel(panel, self.say("online.sign_in"))
        connect = (
            self._connect if self.name.strip() and self.url.strip() and not self._link else None
        )
        self._text_field(
            "url", FRect(panel.left + 50, panel.top + 116, 660, 50), connect, _LONGEST_URL
        )
        self._text_field(
            "name", FRect(panel.left + 50, panel.top + 216, 660, 50), connect, MAX_NAME
        )
        below = FRect(panel.left + 50, panel.top + 290, 660, 190)
        if not self._problem:
            note = self.say("online.connecting" if self._link else "online.sign_in_note")
            self.canvas.paragraph(note, below, 19, SOFT_INK)
        self._draw_problem(below, RED)
        self.ui.button(
            "connect", foot_of(panel, 1)[0], self.say("online.connect"), connect, style="primary"
        )

    def _rank(self, account: Message) -> str:
        return (
            self.say("online.meijin")
            if account["rank"] == "Meijin"
            else self.say("online.rank", rank=account["rank"])
        )

    def _draw_ranked(self, account: Message) -> None:
        say, panel = self.say, FRect(30, 78, 590, 270)
        self.ui.panel(panel, say("online.ranked"))
        self.canvas.text(account["name"], (panel.centerx, 164), 24, width=540)
        standing = say(
            "online.standing",
            rank=self._rank(account),
            rating=account["rating"],
            points=account["points"],
        )
        self.canvas.text(standing, (panel.centerx, 200), 20, INDIGO, width=540)
        cost = (
            say("online.cost", points=account["next_cost"])
            if account["next_cost"]
            else say("online.free")
        )
        self.canvas.text(cost, (panel.centerx, 234), 19, SOFT_INK, width=540)
        ranked = functools.partial(self._send, {"type": "ranked"})
        self.ui.button("ranked", foot_of(panel, 1)[0], say("online.find"), ranked, style="primary")

    def _draw_private(self) -> None:
        say, panel = self.say, FRect(30, 364, 590, 356)
        self.ui.panel(panel, say("online.private"))
        games = {game: say(f"game.{game}") for game in GAMES}
        self.ui.tabs(
            "game",
            FRect(54, 444, 542, 46),
            games,
            self._game,
            functools.partial(setattr, self, "_game"),
        )
        options = karuta_options(self.settings)
        if self._game == "karuta":
            self.canvas.text(
                say("online.karuta_note"), (panel.centerx, 521), 17, SOFT_INK, width=540
            )
        else:
            counts = {
                each: say("online.players", count=each)
                for each in get_game(self._game).options.PLAYERS
            }
            options = {"num_players": min(self._players, max(counts))}
            choose = functools.partial(setattr, self, "_players")
            self.ui.stepper(
                "players", FRect(185, 500, 280, 42), counts, options["num_players"], choose
            )
        request = {
            "type": "private",
            "game": self._game,
            "password": self.password,
            "options": options,
        }
        enter = functools.partial(self._send, request) if self.password.strip() else None
        self._text_field("password", FRect(54, 578, 542, 48), enter, MAX_PASSWORD)
        self.ui.button("enter", foot_of(panel, 1)[0], say("online.enter"), enter)

    def _draw_leaders(self) -> None:
        say, canvas, panel = self.say, self.canvas, FRect(640, 78, 610, 642)
        self.ui.panel(panel, say("online.leaders"))
        if not self._leaders:
            canvas.text(say("online.no_leaders"), panel.center, 20, SOFT_INK, width=560)
        for index, leader in enumerate(self._leaders[:_LEADERS_SHOWN]):
            y = 178 + 41 * index
            if index % 2 == 0:
                canvas.box(rect_at((panel.centerx, y), (574, 39)), SHADED_PAPER, 8)
            canvas.text(f"{index + 1}", (696, y), 19, SOFT_INK, align="right")
            canvas.text(leader["name"], (712, y), 20, align="left", width=220)
            if leader["program"]:
                tag(canvas, say("online.program"), (994, y), 104, MIST)
            canvas.text(self._rank(leader), (1100, y), 19, INDIGO, width=90)
            canvas.text(f"{leader['rating']}", (1218, y), 20, align="right")

    def _cancel_button(self, rect: FRect) -> None:
        def leave() -> None:
            self._send({"type": "leave"})
            self.show(None)

        self.ui.button("cancel", rect, self.say("common.cancel"), leave, keys=[pygame.K_ESCAPE])

    def _waiting(self, state: str) -> None:
        panel = self.ui.dialog((640, 250), self.say(f"online.{state}"))
        self.canvas.text("・" * int(self.app.now / 400 % 4), (MIDDLE, panel.top + 112), 30, INDIGO)
        if state == "queued":
            self._cancel_button(foot_of(panel, 1)[0])

    def _waiting_room(self) -> None:
        say, room = self.say, self._room
        seats, names = room["options"]["num_players"], room["players"]
        panel = self.ui.dialog(
            (720, 290 + 40 * seats), say("online.room", game=say(f"game.{room['game']}"))
        )
        for seat in range(seats):
            text, colour = (
                (names[seat], INK) if seat < len(names) else (say("online.empty_seat"), SOFT_INK)
            )
            self.canvas.text(text, (MIDDLE, panel.top + 106 + 40 * seat), 22, colour, width=620)
        cancel, fill = foot_of(panel, 2)
        self._cancel_button(cancel)
        below = rect_at((MIDDLE, panel.bottom - 134), (420, 46))
        if not room["host"]:
            self.canvas.text(say("online.guest"), below.center, 19, SOFT_INK, width=640)
            return
        policies = {name: actor(name, say).name for name in room["policies"]}
        self.ui.stepper(
            "policy", below, policies, self._fill, functools.partial(setattr, self, "_fill")
        )
        chosen = self._fill if self._fill in policies else room["policies"][0]
        start = functools.partial(self._send, {"type": "fill", "policies": [chosen]})
        self.ui.button("fill", fill, say("online.fill"), start, style="primary")
