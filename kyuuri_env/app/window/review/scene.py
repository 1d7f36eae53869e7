"""Steps through a replay, with the coach's grades and with what the policies thought."""

import functools
from collections.abc import Callable
from pathlib import Path

import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.problems import Problem
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.review.grades import BUTTONS, draw_grades
from kyuuri_env.app.window.review.gradings import Grading
from kyuuri_env.app.window.review.graph import PANEL, draw_graph, step_at
from kyuuri_env.app.window.review.lines import LinesScene
from kyuuri_env.app.window.review.playback import Playback
from kyuuri_env.app.window.review.retry import Retry
from kyuuri_env.app.window.review.thoughts import Thoughts
from kyuuri_env.app.window.review.verdict import (
    COLUMN,
    TABLE,
)
from kyuuri_env.app.window.table.board import TableView
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.controls import Action
from kyuuri_env.app.window.ui.widgets import row_of
from kyuuri_env.core.errors import InputError
from kyuuri_env.match.format import format_of
from kyuuri_env.match.grading import Decision, choices_in
from kyuuri_env.match.replay import Replay, read_replay
from kyuuri_env.render.kit import decor
from kyuuri_env.render.kit.drawing import Frame
from kyuuri_env.render.kit.labels import top_bar
from kyuuri_env.render.kit.theme import (
    BAR,
    GOLD,
    INDIGO,
    MIDDLE,
    PALE_INDIGO,
    Point,
)

_TRACK = FRect(0, BAR - 2, 1280, 9)
_TABS = FRect(COLUMN.topleft, (COLUMN.width, 38))
GRADES, THOUGHTS = "grades", "thoughts"


class ReviewScene(Scene):
    def __init__(
        self,
        app: App,
        path: Path,
        match_scene: Callable[[Setup], Scene],
        *,
        essential: bool = False,
        watched: Setup | None = None,
    ) -> None:
        """`match_scene` makes the scene of another match. One that is `watched` plays at once."""
        super().__init__(app)
        self._path, self._match_scene, self._essential = path, match_scene, essential
        self._playback: Playback | None = None
        self.grading: Grading | None = None
        self._graded_seat: int | None = None
        self._watched, self._has_begun = watched, False
        self.tab = THOUGHTS if watched else GRADES
        self.thoughts: Thoughts | None = None  # of a game in turns
        app.later(lambda: read_replay(path), self._open, self._give_up)

    @property
    def playback(self) -> Playback:
        assert self._playback
        return self._playback

    @property
    def _is_ready(self) -> bool:
        return bool(self._playback and self._playback.is_ready)

    def _give_up(self) -> None:
        if self.app.scenes and self.app.scene is self:
            self.app.pop()

    def _open(self, replay: Replay) -> None:
        self._playback = Playback(self.app, self._path, replay, self._fail)
        if not format_of(self.playback.game).REAL_TIME:
            self.thoughts = Thoughts(self, self.playback)
            self.playback.shows_all = bool(self._watched) and self.playback.drawing.reveals

    def _fail(self, problem: Problem) -> None:
        if self._essential:
            self.app.failure = InputError(problem.detail)
        else:
            self.app.report(problem)
        self.app.pop()

    def update(self, now: float) -> None:
        if (playback := self._playback) is None:
            return
        if self.thoughts:
            self.thoughts.picker.update()
            self.tab = THOUGHTS if playback.is_ready and not playback.has_coach else self.tab
            playback.follows_all = self.tab == THOUGHTS
        playback.playing &= not self.dialog
        playback.update(now)
        if self._watched and playback.is_ready and not self._has_begun:
            self._has_begun = playback.playing = True
        if playback.is_ready and playback.has_coach and playback.seat != self._graded_seat:
            self._graded_seat = playback.seat
            self.grading = self.app.gradings.of(self._path, playback.seat)
        if self.thoughts and self.tab == THOUGHTS and playback.is_ready:
            self.thoughts.update(self.grading)
        # It opens on the worst mistake, unless the person is already looking round.
        self._has_begun |= playback.step > 0
        if not self._has_begun and self.grading and self.grading.review is not None:
            self._has_begun = True
            self._go_to_first([each.step for each in self.grading.review.costliest])

    def _go_to_first(self, steps: list[int]) -> None:
        if steps:
            self.playback.go_to(steps[0])

    def _next_decision(self, way: int) -> None:
        steps, step = [each for each, *_ in choices_in(self.playback.steps)], self.playback.step
        self._go_to_first([each for each in steps[::way] if way * (each - step) > 0])

    def _next_fault(self, faults: list[int]) -> None:
        self._go_to_first([each for each in faults if each > self.playback.step] or faults)

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        if not self._is_ready or self.dialog:
            return
        playback, steps = self.playback, len(self.playback.steps)
        is_press = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
        if point and is_press and self.grading and PANEL.collidepoint(point):
            playback.go_to(step_at(point, self.grading, playback.steps))
        elif point and is_press and not self.grading and _TRACK.inflate(0, 14).collidepoint(point):
            playback.go_to(round(point[0] / _TRACK.width * (steps - 1)))
        elif event.type == pygame.DROPFILE and self.thoughts:
            self.tab = THOUGHTS
            self.thoughts.picker.open(event.file)
        elif event.type == pygame.KEYDOWN and event.key in (pygame.K_HOME, pygame.K_END):
            playback.go_to(steps * (event.key == pygame.K_END))

    def draw(self) -> None:
        if not self._is_ready:
            page.page(self, self.say("common.review"))
            self.canvas.text(self.say("common.preparing"), (MIDDLE, 400), 28, INDIGO)
            return
        playback, frame = self.playback, self.playback.frame()
        played = playback.steps[playback.step][1] if playback.at_rest else None
        if self.thoughts:
            self._draw_with_column(self.thoughts, frame, played)
        else:
            TableView(self, playback.drawing).draw(frame, played=played)
        if not self.grading:
            self._draw_track()
        self._draw_buttons()

    def _draw_with_column(self, thoughts: Thoughts, frame: Frame, played: int | None) -> None:
        playback, grading, say = self.playback, self.grading, self.say
        self.canvas.background(decor.tatami)
        top_bar(self.canvas, say("review.watching" if self._watched else "common.review"))
        decision = grading.decisions.get(playback.step) if grading else None
        analysis = decision.analysis if decision and playback.at_rest else None
        TableView(self, playback.drawing, TABLE).draw(frame, analysis=analysis, played=played)
        if grading:
            name = frame.avatars[playback.seat].name
            draw_graph(self.canvas, grading, playback.step, playback.steps, name)
            for tab, rect in zip((GRADES, THOUGHTS), row_of(2, _TABS, 6), strict=True):
                is_open, show = tab == self.tab, functools.partial(setattr, self, "tab", tab)
                label = f"● {say(f'review.{tab}')}" if is_open else f"{say(f'review.{tab}')} (V)"
                style, keys = ("chosen", []) if is_open else ("plain", [pygame.K_v])
                self.ui.button(tab, rect, label, show, style=style, keys=keys)
        if grading and self.tab == GRADES:
            draw_grades(self, playback, grading, frame)
            self._offer_practice(decision)
        else:
            thoughts.draw(frame, grading)

    def _offer_practice(self, decision: Decision | None) -> None:
        playback, app = self.playback, self.app
        retry = (lambda: app.push(Retry(app, playback, decision.analysis))) if decision else None
        lesser = decision if decision and decision.grade != "best" else None
        lines = (lambda: app.push(LinesScene(app, playback, lesser))) if lesser else None
        can_go_on = playback.steps[playback.step][0]["to_act"] is not None
        play_on = self._play_on if can_go_on and playback.game.is_newest else None
        buttons = (
            ("review.line", lines, pygame.K_l),
            ("review.retry", retry, pygame.K_t),
            ("review.play_on", play_on, pygame.K_o),
        )
        for (text, action, key), rect in zip(buttons, row_of(3, BUTTONS, 4), strict=True):
            self.ui.button(text, rect, self.say(text), action, keys=[key])

    def _watch_another(self) -> None:
        assert self._watched
        self.app.replace(self._match_scene(self._watched.again()))

    def _play_on(self) -> None:
        self.playback.go_to(self.playback.step)
        self.app.push(self._match_scene(self.playback.playing_on()))

    def _draw_track(self) -> None:
        x = 8 + (_TRACK.width - 16) * self.playback.step / max(len(self.playback.steps) - 1, 1)
        self.canvas.box(_TRACK, PALE_INDIGO, 0)
        self.canvas.line([(0, _TRACK.centery), (x, _TRACK.centery)], GOLD, 5)
        self.canvas.dot((x, _TRACK.centery), 7, GOLD)

    def _draw_buttons(self) -> None:
        playback, grading, say = self.playback, self.grading, self.say
        label = say("review.stop" if playback.playing else "review.play")
        steppers: list[tuple[str, float, str, Action, int]] = [
            ("previous", 46, "◀", lambda: playback.go_to(playback.step - 1), pygame.K_LEFT),
            ("play", 106, label, playback.play_or_stop, pygame.K_p),
            ("next", 46, "▶", playback.forward, pygame.K_RIGHT),
        ]
        if self.thoughts:
            back, on = (functools.partial(self._next_decision, way) for way in (-1, 1))
            steppers.insert(0, ("earlier", 136, say("review.earlier"), back, pygame.K_UP))
            steppers.append(("later", 136, say("review.later"), on, pygame.K_DOWN))
        left = 196.0 if self.thoughts else 776.0
        for name, width, text, action, key in steppers:
            rect, default = FRect(left, 9, width, 38), name == "play"
            self.ui.button(name, rect, text, action, style="bar", keys=[key], default=default)
            left += width + 4
        faults = [at for at, each in grading.decisions.items() if each.is_fault] if grading else []
        reveal = functools.partial(setattr, playback, "shows_all", not playback.shows_all)
        hands = "review.hands_on" if playback.shows_all else "review.hands"
        onward: page.BarButton = (
            ("review.another", self._watch_another, pygame.K_n)
            if self._watched and playback.step == len(playback.steps) - 1
            else (
                "review.next_mark",
                (lambda: self._next_fault(faults)) if faults else None,
                pygame.K_m,
            )
        )
        page.bar_buttons(
            self,
            onward,
            (hands, reveal if playback.drawing.reveals else None, pygame.K_a),
            (
                "review.seat",
                playback.next_seat if playback.replay.players[1:] else None,
                pygame.K_s,
            ),
            ("common.back", self.app.pop, pygame.K_ESCAPE),
        )
