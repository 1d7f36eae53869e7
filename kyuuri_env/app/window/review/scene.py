"""Steps through a replay. In a game that has a coach, it grades each decision."""

import functools
from collections.abc import Callable
from pathlib import Path

import pygame
from pygame import FRect

from kyuuri_env.app.window import page
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.board import Board
from kyuuri_env.app.window.controls import Action
from kyuuri_env.app.window.gradings import Grading
from kyuuri_env.app.window.match_setup import Setup
from kyuuri_env.app.window.problems import Problem
from kyuuri_env.app.window.review import column, graph
from kyuuri_env.app.window.review.playback import Playback
from kyuuri_env.app.window.review.retry import Retry
from kyuuri_env.app.window.review.verdict import TABLE
from kyuuri_env.app.window.widgets import row_of
from kyuuri_env.core.errors import InputError
from kyuuri_env.match.replay import Replay, read_replay
from kyuuri_env.render import decor
from kyuuri_env.render.drawing import Frame
from kyuuri_env.render.labels import top_bar
from kyuuri_env.render.theme import BAR, GOLD, INDIGO, MIDDLE, PALE_INDIGO, Point

_TRACK = FRect(0, BAR - 2, 1280, 9)


class Review(Scene):
    def __init__(
        self,
        app: App,
        path: Path,
        match_scene: Callable[[Setup], Scene],
        *,
        essential: bool = False,
    ) -> None:
        """`match_scene` makes the scene in which the person plays on."""
        super().__init__(app)
        self._path, self._match_scene, self._essential = path, match_scene, essential
        self._playback: Playback | None = None
        self.grading: Grading | None = None
        self._graded_seat: int | None = None
        self._has_begun = False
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

    def _fail(self, problem: Problem) -> None:
        if self._essential:
            self.app.failure = InputError(problem.detail)
        else:
            self.app.report(problem)
        self.app.pop()

    def update(self, now: float) -> None:
        if (playback := self._playback) is None:
            return
        playback.update(now)
        if playback.is_ready and playback.has_coach and playback.seat != self._graded_seat:
            self._graded_seat = playback.seat
            self.grading = self.app.gradings.of(self._path, playback.seat)
        # It opens on the worst mistake, unless the person is already looking round.
        self._has_begun |= playback.step > 0
        if not self._has_begun and self.grading and self.grading.review is not None:
            self._has_begun = True
            self._go_to_first([each.step for each in self.grading.review.costliest])

    def _go_to_first(self, steps: list[int]) -> None:
        if steps:
            self.playback.go_to(steps[0])

    def _next_decision(self, way: int) -> None:
        steps, step = list(self.grading.decisions if self.grading else ()), self.playback.step
        self._go_to_first([each for each in steps[::way] if way * (each - step) > 0])

    def _next_fault(self, faults: list[int]) -> None:
        self._go_to_first([each for each in faults if each > self.playback.step] or faults)

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        if not self._is_ready:
            return
        playback, steps = self.playback, len(self.playback.steps)
        is_press = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
        if point and is_press and self.grading and graph.PANEL.collidepoint(point):
            playback.go_to(graph.step_at(point, self.grading, playback.steps))
        elif point and is_press and not self.grading and _TRACK.inflate(0, 14).collidepoint(point):
            playback.go_to(round(point[0] / _TRACK.width * (steps - 1)))
        elif event.type == pygame.KEYDOWN and event.key in (pygame.K_HOME, pygame.K_END):
            playback.go_to(steps * (event.key == pygame.K_END))

    def draw(self) -> None:
        if not self._is_ready:
            page.page(self, self.say("common.review"))
            self.canvas.text(self.say("common.preparing"), (MIDDLE, 400), 28, INDIGO)
            return
        playback, frame = self.playback, self.playback.frame()
        played = playback.steps[playback.step][1] if playback.at_rest else None
        if self.grading:
            self._draw_graded(self.grading, frame, played)
        else:
            Board(self, playback.drawing).draw(frame, played=played)
            self._draw_track()
        self._draw_buttons()

    def _draw_graded(self, grading: Grading, frame: Frame, played: int | None) -> None:
        playback, app, say = self.playback, self.app, self.say
        self.canvas.background(decor.tatami)
        top_bar(self.canvas, say("common.review"))
        decision = grading.decisions.get(playback.step)
        analysis = decision.analysis if decision and playback.at_rest else None
        Board(self, playback.drawing, TABLE).draw(frame, analysis=analysis, played=played)
        name = frame.avatars[playback.seat].name
        graph.draw_graph(self.canvas, grading, playback.step, playback.steps, name)
        column.draw_column(self, playback, grading, frame)
        retry = (lambda: app.push(Retry(app, playback, decision.analysis))) if decision else None
        view = playback.steps[playback.step][0]
        can_go_on = view["to_act"] is not None and playback.game.is_newest
        play_on = self._play_on if can_go_on else None
        for (text, action, key), rect in zip(
            (("review.retry", retry, pygame.K_t), ("review.play_on", play_on, pygame.K_o)),
            row_of(2, column.BUTTONS, 8),
            strict=True,
        ):
            self.ui.button(text, rect, say(text), action, keys=[key])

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
        if grading:
            back, on = (functools.partial(self._next_decision, way) for way in (-1, 1))
            steppers.insert(0, ("earlier", 136, say("review.earlier"), back, pygame.K_UP))
            steppers.append(("later", 136, say("review.later"), on, pygame.K_DOWN))
        left = 196.0 if grading else 776.0
        for name, width, text, action, key in steppers:
            rect, default = FRect(left, 9, width, 38), name == "play"
            self.ui.button(name, rect, text, action, style="bar", keys=[key], default=default)
            left += width + 4
        faults = [at for at, each in grading.decisions.items() if each.is_fault] if grading else []
        reveal = functools.partial(setattr, playback, "shows_all", not playback.shows_all)
        hands = "review.hands_on" if playback.shows_all else "review.hands"
        page.bar_buttons(
            self,
            (
                "review.next_mark",
                (lambda: self._next_fault(faults)) if faults else None,
                pygame.K_m,
            ),
            (hands, reveal if grading and playback.drawing.reveals else None, pygame.K_a),
            (
                "review.seat",
                playback.next_seat if playback.replay.players[1:] else None,
                pygame.K_s,
            ),
            ("common.back", self.app.pop, pygame.K_ESCAPE),
        )
