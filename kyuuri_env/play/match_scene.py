"""What every match in the window has: its link, its menu, and its result."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pygame
from pygame import FRect

from kyuuri_env.core.errors import InputError
from kyuuri_env.core.types import View
from kyuuri_env.match import stream
from kyuuri_env.match.base import Message
from kyuuri_env.match.replay import Replay
from kyuuri_env.play import page
from kyuuri_env.play.app import App, Scene
from kyuuri_env.play.links import Link
from kyuuri_env.play.local import Setup, Stopwatch
from kyuuri_env.play.review import Review
from kyuuri_env.play.widgets import foot_of
from kyuuri_env.render import faces, props
from kyuuri_env.render.stage import Actor, cast_of, spread, tag, top_bar
from kyuuri_env.render.theme import INDIGO, MIDDLE, RED, SOFT_INK, WHITE

_SLOW_START_MS = 4000


class MatchScene(Scene):
    """A local match is given by its setup, and an online one by its link."""

    def __init__(
        self, app: App, game: str, source: Setup | Link, *, essential: bool = False
    ) -> None:
        """If an `essential` match cannot start, the program ends with the reason."""
        super().__init__(app)
        self.game, self._essential, self._opened = game, essential, app.now
        self.setup = source if isinstance(source, Setup) else None
        start = {"type": "start", "setup": source}
        self.link = source if isinstance(source, Link) else app.backstage.ask(start)
        self.watching = bool(self.setup and self.setup.watching)
        self.watch = Stopwatch()
        self.latest: View = {}
        self._about: Message = {}
        self._ending: Message | None = None
        # Once it is safe on disk: the replay's file, and the animal that was unlocked.
        self._saved: tuple[Path | None, str | None] | None = None
        self._absent: list[int] = []
        self._reconnecting = self._resigned = self.is_over = False
        self.on_account: Callable[[Message], object] = lambda account: None

    def see(self, view: View, arrived: float) -> None:
        raise NotImplementedError

    def draw_table(self) -> None:
        raise NotImplementedError

    def advance(self, now: float) -> None:
        """`now` is on the match's clock."""

    @property
    def has_caught_up(self) -> bool:
        """Whether all that has happened has also been shown."""
        return True

    @property
    def can_resign(self) -> bool:
        return not self.watching and self._ending is None

    def result_notes(self) -> list[str]:
        """What the result says under each seat."""
        return ["" for _ in self.cast]

    def result_line(self) -> str:
        return ""

    @property
    def now(self) -> float:
        return self.watch.read(self.app.now)

    @property
    def cast(self) -> list[Actor]:
        return cast_of(self._about["players"], self._about["programs"], self.say)

    def move(self, kind: str, **values: object) -> None:
        self.link.send({"type": "move", "move": {"type": kind, **values}})

    def show(self, dialog: Callable[[], None] | None) -> None:
        """A local match stands still under a dialog."""
        super().show(dialog)
        paused = dialog is not None and not self.is_over
        if self.link.is_local and paused != (self.watch.paused_at is not None):
            self.watch.set(paused, self.app.now)
            self.link.send({"type": "pause", "paused": paused, "at": self.app.now})
            self.app.speaker.pause(paused)

    def close(self) -> None:
        self.app.speaker.hush()
        self.app.speaker.pause(False)
        if self.link.is_local:
            self.link.send({"type": "close"})
            self._keep_unread_ending()

    def _keep_unread_ending(self) -> None:
        for message, _ in self.link.inbox:
            if message["type"] == "end":
                self.finish(message)

    def update(self, now: float) -> None:
        # What follows an online match's end is for the lobby.
        while self.link.inbox and self._ending is None and self in self.app.scenes:
            message, arrived = self.link.inbox.popleft()
            self._receive(message, self.watch.read(arrived))
        if self.latest:
            self.advance(self.now)
        if self._saved and not self.is_over and (self.has_caught_up or self._resigned):
            self.is_over = True
            won = self._about["seat"] in self._winners
            self.app.speaker.effect("win" if won or self.watching else "lose")
            self.show(self._result)

    def _receive(self, message: Message, arrived: float) -> None:
        kind = message["type"]
        if kind == "match":
            self._about, self.latest, self._reconnecting = message, {}, False
        elif kind == "view":
            self.latest = stream.merged(self.latest, message["changes"])
            self.see(self.latest, arrived)
        elif kind == "end":
            self.finish(message)
        elif kind == "absent":
            self._absent = message["seats"]
        elif kind == "reconnecting":
            self._reconnecting = True
        elif kind == "offline":
            self.link.inbox.appendleft((message, arrived))
            self.app.pop()
        elif kind == "error" and message["code"] == "failed":
            self._fail(message["message"])
        elif kind == "error":
            self.refused()

    def refused(self) -> None:
        """A move crossed with something else, and was not made."""
        self._resigned = False

    def _fail(self, text: str) -> None:
        if self._essential and not self._about:
            self.app.failure = InputError(text)
            self.app.quit()
        else:
            self.app.notices.append(text)
            self.app.pop()

    def finish(self, ending: Message) -> None:
        is_this = ending["replay"]["id"] == self._about.get("id", ending["replay"]["id"])

        def saved(result: tuple[Path | None, str | None]) -> None:
            self._saved = result if is_this else self._saved

        if is_this:
            self._ending, self._reconnecting = ending, False
        if "account" in ending:
            self.on_account(ending["account"])
        keep_replay(self.app, self.link, ending, saved)

    @property
    def _winners(self) -> list[int]:
        return list(self._ending["replay"]["winners"]) if self._ending else []

    def draw(self) -> None:
        if not self.latest:
            self._draw_waiting()
            return
        self.draw_table()
        away = [self.cast[seat].name for seat in self._absent if self._ending is None]
        if self._reconnecting:
            tag(self.canvas, self.say("online.reconnecting"), (MIDDLE, 76), 560, RED, WHITE)
        elif away:
            tag(self.canvas, self.say("online.absent", name=away[0]), (MIDDLE, 76), 560, RED, WHITE)

    def _draw_waiting(self) -> None:
        self.canvas.backdrop(props.tatami)
        top_bar(self.canvas, self.say(f"game.{self.game}"))
        self.canvas.picture(props.CUCUMBER, (MIDDLE, 340), 170, angle=-self.app.now / 5 % 360)
        self.canvas.text(self.say("common.preparing"), (MIDDLE, 480), 28, INDIGO)
        if self.app.now > self._opened + _SLOW_START_MS:
            self.canvas.text(self.say("common.compiling"), (MIDDLE, 528), 20)
        if self.link.is_local:
            page.bar_buttons(self, ("common.back", self.app.pop, pygame.K_ESCAPE))

    def menu_button(self, text: str = "common.menu") -> page.BarButton:
        return (
            text,
            lambda: self.show(self._result if self.is_over else self._menu),
            pygame.K_ESCAPE,
        )

    def _menu(self) -> None:
        panel = self.ui.dialog(
            (420, 410), self.say("common.paused" if self.link.is_local else "common.running")
        )
        last = (
            ("common.resign", self._confirm) if self.can_resign else ("common.leave", self.app.pop)
        )
        may_leave = self.link.is_local or self.can_resign or self._ending
        entries = [
            ("common.resume", lambda: self.show(None)),
            ("common.how", lambda: page.show_rules(self, self.game)),
            ("common.settings", lambda: page.show_settings(self)),
            (last[0], last[1] if may_leave else None),
        ]
        for row, (text, action) in enumerate(entries):
            rect = FRect(panel.left + 50, panel.top + 92 + 74 * row, 320, 56)
            style, keys = ("plain", []) if row else ("primary", [pygame.K_ESCAPE])
            self.ui.button(text, rect, self.say(text), action, style=style, keys=keys)

    def _confirm(self) -> None:
        def resign() -> None:
            self._resigned = True
            self.show(None)
            self.move("resign")

        def dialog() -> None:
            panel = self.ui.dialog((600, 240), self.say("common.resign_question"))
            self.canvas.text(
                self.say("common.resign_note"), (MIDDLE, panel.top + 106), 20, width=540
            )
            stay, go = foot_of(panel, 2)
            back, keys = (lambda: self.show(self._menu)), [pygame.K_ESCAPE]
            self.ui.button("stay", stay, self.say("common.cancel"), back, keys=keys, default=True)
            self.ui.button("resign", go, self.say("common.resign"), resign)

        self.show(dialog)

    def headline(self) -> str:
        winners, cast = self._winners, self.cast
        if self._about["seat"] in winners and not self.watching:
            return self.say("common.you_win" if len(winners) == 1 else "common.you_share")
        names = self.say("common.comma").join(cast[seat].name for seat in winners)
        return self.say("common.won_by", names=names) if winners else self.say("common.no_winner")

    def _result(self) -> None:
        say, canvas, (path, unlocked) = self.say, self.canvas, self._saved or (None, None)
        panel = self.ui.dialog((1000, 480), self.headline())
        columns = spread(len(self.cast), MIDDLE, 190, 950)
        for seat, (actor, x, note) in enumerate(
            zip(self.cast, columns, self.result_notes(), strict=True)
        ):
            room = min(950 / len(columns), 190) - 8
            canvas.picture(actor.face, (x, panel.top + 164), 100)
            canvas.text(actor.name, (x, panel.top + 234), 20, width=room)
            canvas.text(note, (x, panel.top + 264), 19, SOFT_INK, width=room)
            if seat in self._winners:
                tag(canvas, say("common.winner"), (x, panel.top + 96), 100)
        y = panel.top + 352
        canvas.text(self.result_line(), (MIDDLE, y - 40), 21, INDIGO, width=900)
        if unlocked:
            news = canvas.text(
                say("kyuuri.unlocked", name=say(f"policy.{unlocked}")), (MIDDLE + 40, y), 26, RED
            )
            canvas.picture(faces.ANIMAL_FACES[unlocked], (news.left - 50, y), 76)
        elif self._ending and self._about["mode"] == "ranked":
            figures = {key: self._ending[key] for key in ("rating_change", "paid", "earned")}
            canvas.text(say("online.outcome", **figures), (MIDDLE, y), 22, RED, width=900)
        again, review, leave = foot_of(panel, 3)
        self.ui.button(
            "again",
            again,
            say("common.again"),
            self._again if self.setup else None,
            style="primary",
        )
        watch = (lambda: self.app.push(Review(self.app, path))) if path else None
        self.ui.button("review", review, say("common.review"), watch)
        self.ui.button("leave", leave, say("common.leave"), self.app.pop, keys=[pygame.K_ESCAPE])

    def _again(self) -> None:
        if self.setup:
            self.app.replace(self.rematch(replace(self.setup, seed=None)))

    def rematch(self, setup: Setup) -> Scene:
        return type(self)(self.app, self.game, setup)


def keep_replay(
    app: App, link: Link, ending: Message, then: Callable[[tuple[Path | None, str | None]], object]
) -> None:
    """A server is told only once its replay is on disk, and otherwise sends it again."""

    def saved(result: tuple[Path, str | None]) -> None:
        if not link.is_local:
            link.send({"type": "received", "id": ending["replay"]["id"]})
        then(result)

    app.later(
        lambda: app.profile.record(Replay.parse(ending["replay"])),
        saved,
        lambda: then((None, None)),
    )
