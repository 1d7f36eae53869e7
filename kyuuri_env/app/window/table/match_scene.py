"""What every match in the window has: its channel, its clock, its menu and its replay."""

import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Generic
from uuid import uuid4

import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Answer, Setup
from kyuuri_env.app.local.service import Stopwatch
from kyuuri_env.app.online.messages import Account, End, MatchMessage
from kyuuri_env.app.problems import Problem, refusal
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.channels import Channel
from kyuuri_env.app.window.review.gradings import Grading
from kyuuri_env.app.window.review.scene import ReviewScene
from kyuuri_env.app.window.table.result import (
    MatchResult,
    draw_result,
    grading_line,
)
from kyuuri_env.app.window.table.saving import Autosave, ReplaySaver
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.controls import Action
from kyuuri_env.app.window.ui.widgets import foot_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.errors import InputError
from kyuuri_env.match import stream
from kyuuri_env.match.replay import Replay, ReplayData
from kyuuri_env.match.types import Move, Resign
from kyuuri_env.render.kit import decor
from kyuuri_env.render.kit.characters import Avatar, avatars_of
from kyuuri_env.render.kit.drawing import GameView
from kyuuri_env.render.kit.labels import tag, top_bar
from kyuuri_env.render.kit.theme import INDIGO, MIDDLE, RED, WHITE
from kyuuri_env.render.outcome import headline
from kyuuri_env.render.screen import drawing_of
from kyuuri_env.render.words import title_of


def draw_menu(scene: Scene, game: Game, title: str, *ways_out: tuple[str, Action | None]) -> None:
    panel = scene.ui.dialog((420, 336 + 74 * len(ways_out)), scene.say(title))
    entries = [
        ("common.resume", lambda: scene.show(None)),
        ("common.how", lambda: page.show_rules(scene, game)),
        ("common.settings", lambda: page.show_settings(scene)),
        *ways_out,
    ]
    for row, (text, action) in enumerate(entries):
        rect = FRect(panel.left + 50, panel.top + 92 + 74 * row, 320, 56)
        style, keys = ("plain", []) if row else ("primary", [pygame.K_ESCAPE])
        scene.ui.button(text, rect, scene.say(text), action, style=style, keys=keys)


def confirm_resigning(scene: Scene, resign: Action) -> None:
    menu, say = scene.dialog, scene.say

    def dialog() -> None:
        panel = scene.ui.dialog((600, 240), say("common.resign_question"))
        scene.canvas.text(say("common.resign_note"), (MIDDLE, panel.top + 106), 20, width=540)
        (stay, go), keys = foot_of(panel, 2), [pygame.K_ESCAPE]
        cancel = say("common.cancel")
        scene.ui.button("stay", stay, cancel, lambda: scene.show(menu), keys=keys, default=True)
        scene.ui.button("resign", go, say("common.resign"), resign)

    scene.show(dialog)


_SLOW_START_MS = 4000
_BANNER = (MIDDLE, 392)  # Between the two sides of a table, so that it hides no card.


class MatchScene(Scene, Generic[GameView]):
    """A local match is given by its setup, and an online one by its channel."""

    def __init__(
        self, app: App, game: Game, source: Setup | Channel, *, essential: bool = False
    ) -> None:
        """If an `essential` match cannot start, the program ends with the reason."""
        super().__init__(app)
        self.game, self._essential, self._opened = game, essential, app.now
        self.setup = source if isinstance(source, Setup) else None
        if isinstance(source, Setup):
            self.settings.note_seated(source.policies)
            source = app.local_process.ask({"type": "start", "setup": source})
        self.channel = source
        self.watching = bool(self.setup and self.setup.watching)
        self.watch = Stopwatch()
        self._latest: GameView | None = None
        self.on_account: Callable[[Account], object] = lambda account: None
        # Of an online match: asks for another with the same players.
        self.on_rematch: Action = lambda: None
        self._grading: Grading | None = None
        self.is_over = False  # once the result is shown
        self._about: MatchMessage | None = None
        self._saver: ReplaySaver | None = None
        self._absent: list[int] = []
        self._reconnecting = self._resigned = False
        self._autosave = Autosave(app, self.setup.continued if self.setup else None)

    def see(self, view: GameView, arrived: float, after_gap: bool) -> None:
        """With `after_gap`, views were missed while the connection was down."""
        raise NotImplementedError

    def draw_table(self) -> None:
        raise NotImplementedError

    def advance(self, now: float) -> None:
        """`now` is on the match's clock."""

    def refused(self) -> None:
        """A move crossed with something else, and was not made."""

    @property
    def has_caught_up(self) -> bool:
        """Whether all that has happened has also been shown."""
        raise NotImplementedError

    @property
    def has_begun(self) -> bool:
        """Until it has, there is neither `about` nor `latest`."""
        return self._latest is not None

    @property
    def about(self) -> MatchMessage:
        assert self._about
        return self._about

    @property
    def latest(self) -> GameView:
        assert self._latest
        return self._latest

    @property
    def now(self) -> float:
        return self.watch.read(self.app.now)

    @property
    def avatars(self) -> list[Avatar]:
        return avatars_of(self.about["players"], self.about["programs"], self.say)

    @property
    def is_ranked(self) -> bool:
        return self.about["mode"] == "ranked"

    @property
    def is_graded(self) -> bool:
        """Whether the coach goes through the person's moves when the match is over."""
        return False

    @property
    def may_be_continued(self) -> bool:
        """Whether it is saved as it goes."""
        return bool(self.setup and not self.setup.resumed and not self.setup.other_players)

    @property
    def replay_path(self) -> Path | None:
        return self._saver.path if self._saver else None

    def _keep(self, so_far: Replay) -> None:
        if self.may_be_continued:
            self._autosave.keep(so_far)

    def move(self, move: Move) -> None:
        self.channel.send({"type": "move", "move": move})

    def show(self, dialog: Callable[[], None] | None) -> None:
        super().show(dialog)
        self._pause_if_covered()

    def _pause_if_covered(self) -> None:
        """A local match stands still under a dialog."""
        paused = bool(self.dialog or self.app.notices) and not self.is_over
        if self.channel.is_local and paused != (self.watch.paused_at is not None):
            self.watch.set(paused, self.app.now)
            self.channel.send({"type": "pause", "paused": paused, "at": self.app.now})
            self.app.speaker.pause(paused)

    def close(self) -> None:
        self.app.speaker.hush()
        self.app.speaker.pause(False)
        if self.channel.is_local:
            self.channel.close()
            self.app.local_process.poll(self.app.now, everything=True)
            for message, _ in self.channel.inbox:
                if message["type"] == "end":
                    self.finish(message)
                elif message["type"] == "so_far":
                    self._keep(message["replay"])

    def update(self, now: float) -> None:
        self._pause_if_covered()
        # What follows an online match's end is for the lobby.
        while self.channel.inbox and self._saver is None and self in self.app.scenes:
            message, arrived = self.channel.inbox.popleft()
            self._receive(message, self.watch.read(arrived))
        if self.has_begun:
            self.advance(self.now)
        saver = self._saver
        if saver and saver.was_tried and (self._resigned or self.has_caught_up):
            self._show_result(saver)
        if saver and saver.path and self._grading is None and self.is_graded:
            self._grading = self.app.gradings.of(saver.path, self.about["seat"])

    def _receive(self, message: Answer, arrived: float) -> None:
        if message["type"] == "match":
            self._about = message
        elif message["type"] == "view":
            is_whole = "game" in message["changes"]
            after_gap = is_whole and self.has_begun
            self._latest = stream.merged(None if is_whole else self._latest, message["changes"])
            self._reconnecting = False
            self.see(self.latest, arrived, after_gap)
        elif message["type"] == "end":
            self.finish(message)
        elif message["type"] == "so_far":
            self._keep(message["replay"])
        elif message["type"] == "unfamiliar":
            notes = (self.say("common.unfamiliar", **each._asdict()) for each in message["notes"])
            self.app.notices.append("\n".join(notes))
        elif message["type"] == "absent":
            self._absent = message["seats"]
        elif message["type"] == "reconnecting":
            self._reconnecting = True
        elif message["type"] == "offline":
            self.channel.inbox.appendleft((message, arrived))
            self.app.pop()
        elif message["type"] == "failure":
            self._fail(message["problem"])
        elif message["type"] == "error" and message["code"] == "failed":
            self._fail(refusal(message["code"], message.get("reason"), message["message"]))
        elif message["type"] == "error":
            self._resigned = False
            self.refused()

    def _fail(self, problem: Problem) -> None:
        if self._essential and not self._about:
            self.app.failure = InputError(problem.detail)
            self.app.quit()
        else:
            self.app.report(problem)
            self.app.pop()

    def finish(self, ending: End) -> None:
        is_practice, continued = self.setup and self.setup.resumed, self._autosave.continued
        saver = ReplaySaver(
            self.app, self.channel, ending, wanted=not is_practice, continued=continued
        )
        # A server may also owe an earlier one.
        if self.channel.is_local or ending["replay"]["id"] == self.about["id"]:
            self._saver, self._reconnecting, self._absent = saver, False, []
        if "account" in ending:
            self.on_account(ending["account"])

    def draw(self) -> None:
        if not self.has_begun:
            self.draw_waiting()
            return
        self.draw_table()
        if self._reconnecting:
            tag(self.canvas, self.say("online.reconnecting"), _BANNER, 560, RED, WHITE)
        elif self._absent:
            away = self.say("online.absent", name=self.avatars[self._absent[0]].name)
            tag(self.canvas, away, _BANNER, 560, RED, WHITE)
        elif self.channel.is_local and self.app.local_process.is_stalled(self.app.now):
            tag(self.canvas, self.say("common.busy"), _BANNER, 560)

    def draw_waiting(self) -> None:
        self.canvas.background(decor.tatami)
        top_bar(self.canvas, title_of(self.game, self.say))
        self.canvas.picture(decor.CUCUMBER, (MIDDLE, 340), 170, angle=-self.app.now / 5 % 360)
        self.canvas.text(self.say("common.preparing"), (MIDDLE, 480), 28, INDIGO)
        if self.app.now > self._opened + _SLOW_START_MS:
            self.canvas.text(self.say("common.compiling"), (MIDDLE, 528), 20)
        if self.channel.is_local:
            page.bar_buttons(self, ("common.back", self.app.pop, pygame.K_ESCAPE))

    def menu_button(self, text: str = "common.menu") -> page.BarButton:
        def menu() -> None:
            title = "common.paused" if self.channel.is_local else "common.running"
            may_wait = self._autosave.is_saved and not self._saver
            later = [("common.save_and_leave", self.app.pop)] if may_wait else []
            draw_menu(self, self.game, title, *later, self.way_out())

        return text, lambda: self.show(menu), pygame.K_ESCAPE

    def way_out(self) -> tuple[str, Action | None]:
        """The last entry of the menu."""
        if self._reconnecting:
            return "common.leave", self._give_up
        if self.watching or self._saver or (self.setup and self.setup.resumed):
            return "common.leave", self.app.pop
        return "common.resign", lambda: confirm_resigning(self, self._resign)

    def _give_up(self) -> None:
        """Stops trying to reach the server, as if that had run out of time."""
        self.channel.close()
        self.channel.go_offline(Problem("refusal.dropped", ""), self.app.now)

    def _resign(self) -> None:
        self._resigned = True
        self.show(None)
        self.move(Resign(type="resign"))

    def outcome(self, replay: ReplayData) -> MatchResult:
        seat = None if self.watching else self.about["seat"]
        title, winners = headline(self.say, self.avatars, replay, seat), replay["winners"]
        is_final = self.has_begun and self.latest["to_act"] is None
        notes = drawing_of(self.game).standings(self.latest, self.say) if is_final else []
        return MatchResult(
            title, self.avatars, winners, notes, grading_line(self.say, self._grading)
        )

    def _show_result(self, saver: ReplaySaver) -> None:
        if self.is_over:
            return
        self.is_over, replay = True, saver.ending["replay"]
        is_glad = self.watching or self.about["seat"] in replay["winners"]
        self.app.speaker.effect("win" if is_glad else "lose")
        again = functools.partial(self.play_again, replay)
        actions = again, self._review, self._meet
        self.show(lambda: draw_result(self, self.outcome(replay), saver, *actions))

    def _meet(self, unlocked: str) -> None:
        """At a new table, in the place of the one who has just been beaten."""
        assert self.setup
        names, beaten = (
            list(self.setup.policies),
            self.game.ladder[self.game.ladder.index(unlocked) - 1],
        )
        names[names.index(beaten)] = unlocked
        self.settings.set_places(self.game, names)
        self.app.replace(self.rematch(replace(self.setup.again(), policies=names, table=uuid4())))

    def _review(self) -> None:
        if self._saver and self._saver.path:
            self.app.push(ReviewScene(self.app, self._saver.path, self.rematch))

    def play_again(self, replay: ReplayData) -> None:
        if self.setup:
            self.app.replace(self.rematch(self.setup.again()))
        else:
            self.on_rematch()
            self.app.pop()

    def rematch(self, setup: Setup) -> Scene:
        return type(self)(self.app, self.game, setup)
