"""Five lessons, in each of which the player has to do the thing that it teaches."""

import functools
from collections.abc import Callable, Mapping
from typing import NamedTuple

from pygame import FRect

from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.karuta.exercise import PANEL, Exercise
from kyuuri_env.app.window.ui.controls import Action
from kyuuri_env.app.window.ui.widgets import foot_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.match.karuta.scoring import clean_ms
from kyuuri_env.match.karuta.types import LiveVerdict
from kyuuri_env.render.karuta.lines import kimariji_now
from kyuuri_env.render.karuta.torifuda import torifuda


class Lesson(NamedTuple):
    name: str
    # The player's poems, each with its place; the rival's poems; and the one that is read.
    own: Mapping[int, int]
    far: list[int]
    poem: int
    passed: Callable[[LiveVerdict], bool]


def _took(verdict: LiveVerdict) -> bool:
    return verdict["taker"] == 0 and verdict["way"] != "default"


def _swept(verdict: LiveVerdict) -> bool:
    return _took(verdict) and any(verdict["place"] in each["swept"] for each in verdict["touches"])


LESSONS = [
    Lesson(
        "kimariji",
        {1: 16, 79: 31, 87: 47},
        [18, 22],
        79,
        lambda v: clean_ms(v, 0) is not None,
    ),
    Lesson("dead", {1: 16, 87: 47}, [18, 22], 79, lambda v: not v["fouls"]),
    Lesson("foul", {87: 47, 57: 32}, [18, 22, 70], 87, lambda v: bool(v["fouls"])),
    Lesson("send", {87: 47, 57: 32, 1: 16}, [18, 22], 18, lambda v: _took(v) and v["sender"] == 0),
    Lesson("sweep", {57: 45, 77: 46, 87: 47, 1: 16}, [18, 22], 87, lambda v: _swept(v)),
]


class Tutorial(Exercise):
    def __init__(self, app: App, game: Game, number: int = 0, then: Action | None = None) -> None:
        """`then` starts the match that the last lesson leads to."""
        self.number, self._lesson, self._then = number, LESSONS[number], then
        lesson = self._lesson
        super().__init__(app, game, [list(lesson.own), lesson.far], lesson.poem, places=lesson.own)
        self.beginner, self.passed = True, False

    def judged(self, verdict: LiveVerdict) -> None:
        self.passed = self._lesson.passed(verdict)

    def lines(self) -> list[str]:
        view, task = self.latest, self.say(f"tutorial.{self._lesson.name}_task")
        if view["stage"] in ("layout", "memorize"):
            return [self.say("tutorial.step", number=self.number + 1, count=len(LESSONS))]
        return [super().lines()[0], task] if view["stage"] == "reading" else []

    def draw_briefing(self) -> None:
        name = self._lesson.name
        self.panel(self.say(f"tutorial.{name}"))
        text = FRect(PANEL.left + 34, PANEL.top + 78, 490, 236)
        self.canvas.paragraph(self.say(f"tutorial.{name}_text"), text, 20)
        card = torifuda(self.poem, hint=kimariji_now(self.poem, (), self.settings["romaji"]))
        self.canvas.picture(card, (PANEL.right - 92, PANEL.top + 186), 120)
        self.listen_button(PANEL)

    def draw_outcome(self) -> None:
        say, name, panel = self.say, self._lesson.name, PANEL.inflate(0, -100)
        self.panel(say("tutorial.passed" if self.passed else "tutorial.not_yet"), panel)
        text = say(f"tutorial.{name}_{'done' if self.passed else 'task'}")
        self.canvas.paragraph(text, FRect(panel.left + 34, panel.top + 82, 632, 130), 21)
        is_last = self.number + 1 == len(LESSONS)
        again, onward, *more = foot_of(panel, 2 + is_last)
        style = "plain" if self.passed else "primary"
        self.ui.button(
            "again", again, say("tutorial.again"), lambda: self._go_to(self.number), style=style
        )
        label = say("tutorial.finish" if is_last else "tutorial.next")
        action = functools.partial(self._go_to, self.number + 1) if self.passed else None
        self.ui.button("next", onward, label, action, style="plain" if is_last else "primary")
        for rect in more:
            play = self._play if self.passed and self._then else None
            self.ui.button("first match", rect, say("tutorial.first_match"), play, style="primary")

    def _play(self) -> None:
        self.app.pop()
        if self._then:
            self._then()

    def _go_to(self, number: int) -> None:
        self.app.pop()
        if number < len(LESSONS):
            self.app.push(Tutorial(self.app, self.game, number, self._then))
