"""Steps through a replay, with the coach's opinion of each move."""

import functools
from pathlib import Path

import pygame
from pygame import FRect

from kyuuri_env.app.window import page
from kyuuri_env.app.window.advice import button_label, draw_advice
from kyuuri_env.app.window.animator import Animator
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.channels import Channel
from kyuuri_env.app.window.controls import Action
from kyuuri_env.app.window.local_messages import ReplayStep
from kyuuri_env.app.window.problems import Problem
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.registry import get_game
from kyuuri_env.core.types import View
from kyuuri_env.match import coach, stream
from kyuuri_env.match.replay import Replay, read_replay
from kyuuri_env.render.avatars import avatars_of
from kyuuri_env.render.labels import tag
from kyuuri_env.render.lookup import drawing_of
from kyuuri_env.render.theme import BAR, GOLD, INDIGO, MIDDLE, PALE_INDIGO, RED, WHITE, Point

_TRACK = FRect(0, BAR - 2, 1280, 9)
_LINGER_MS = 350


class Review(Scene):
    def __init__(self, app: App, path: Path, *, essential: bool = False) -> None:
        super().__init__(app)
        self._path, self._essential = path, essential
        self._replay: Replay | None = None
        self._channel: Channel | None = None
        self._views: list[View] = []
        self._moves: list[tuple[coach.Advice | None, int | None]] = []
        self.marks: list[int] = []
        self.step, self._seat, self._playing, self._rested_at = 0, 0, False, 0.0
        app.later(lambda: read_replay(path), self._open, self._give_up)

    def _give_up(self) -> None:
        if self.app.scenes and self.app.scene is self:
            self.app.pop()

    def _open(self, replay: Replay) -> None:
        self._replay, self._drawing = replay, drawing_of(get_game(replay.game_id))
        self._animator = Animator(self._drawing, self.settings, self.app.speaker)
        self._look_from(replay.seat or 0)

    def _look_from(self, seat: int) -> None:
        self._seat = seat
        self._channel = self.app.local_process.ask(
            {"type": "play_back", "path": self._path, "seat": seat}
        )

    def update(self, now: float) -> None:
        if self._channel and self._channel.inbox:
            answer, self._channel = self._channel.inbox.popleft()[0], None
            if answer["type"] == "failure":
                self._fail(answer["problem"])
                return
            if answer["type"] == "steps":
                self._take(answer["steps"])
        if not self._views:
            return
        self._animator.advance(now)
        if not self._animator.at_rest or not self._playing:
            self._rested_at = now
        elif self._moves[self.step][0] is None or now > self._rested_at + _LINGER_MS:
            self._forward(playing=self.step < len(self._views) - 2)

    def _fail(self, problem: Problem) -> None:
        if self._essential:
            self.app.failure = InputError(problem.detail)
        else:
            self.app.report(problem)
        self.app.pop()

    def _take(self, steps: list[ReplayStep]) -> None:
        view: View | None = None
        self._views = [view := stream.merged(view, changes) for changes, _, _ in steps]
        self._moves = [(advice, action) for _, advice, action in steps]
        self.marks = coach.marked(self._moves)
        self._go_to(self.step)

    def _go_to(self, step: int) -> None:
        self.step, self._playing = min(max(step, 0), len(self._views) - 1), False
        self._animator.jump(self._views[self.step])
        self._animator.pages.clear()

    def _forward(self, playing: bool = False) -> None:
        self._go_to(self.step)
        if self.step < len(self._views) - 1:
            self.step, self._playing = self.step + 1, playing
            self._animator.add(self._views[self.step])

    def _play_or_stop(self) -> None:
        if self._playing:
            self._go_to(self.step)
        else:
            self._forward(playing=True)

    def _next_mark(self) -> None:
        self._go_to(next((each for each in self.marks if each > self.step), self.marks[0]))

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        if not self._views:
            return
        is_press = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
        if point and is_press and _TRACK.inflate(0, 14).collidepoint(point):
            self._go_to(round(point[0] / _TRACK.width * (len(self._views) - 1)))
        elif event.type == pygame.KEYDOWN and event.key in (pygame.K_HOME, pygame.K_END):
            self._go_to(len(self._views) * (event.key == pygame.K_END))

    def draw(self) -> None:
        if not self._views or self._replay is None:
            page.page(self, self.say("common.review"))
            self.canvas.text(self.say("common.preparing"), (MIDDLE, 400), 28, INDIGO)
            return
        frame = self._animator.frame(
            avatars_of(self._replay.players, self._replay.programs, self.say)
        )
        advice, chosen = self._moves[self.step]
        frame.past, frame.beginner, frame.notable = True, self.settings["beginner"], chosen
        self._drawing.draw(self.canvas, frame)
        for pager in self._drawing.pagers(frame):
            self.ui.pager(pager, functools.partial(frame.pages.__setitem__, pager.name))
        if self._animator.at_rest:
            choices = self._drawing.choices(frame, self.say)
            for choice in (each for each in choices if each.label):
                style = "chosen" if choice.action == chosen else "plain"
                label = "✓ " * (choice.action == chosen) + button_label(choice, advice)
                self.ui.button_face(choice.rect, label, style)
            draw_advice(self.canvas, choices, advice, chosen)
            if self.step in self.marks:
                number = self.marks.index(self.step) + 1
                text = self.say("review.marked", number=number, count=len(self.marks))
                tag(self.canvas, text, (1150, 620), 240, RED, WHITE)
        self._draw_track()
        self._draw_buttons(len(self._replay.players))

    def _draw_track(self) -> None:
        def x_of(step: int) -> float:
            return 8 + (_TRACK.width - 16) * step / max(len(self._views) - 1, 1)

        self.canvas.box(_TRACK, PALE_INDIGO, 0)
        self.canvas.line([(0, _TRACK.centery), (x_of(self.step), _TRACK.centery)], GOLD, 5)
        for mark in self.marks:
            self.canvas.box(FRect(x_of(mark) - 5, _TRACK.top - 3, 10, 15), RED, 2, WHITE, 1.5)
        self.canvas.dot((x_of(self.step), _TRACK.centery), 7, GOLD)

    def _draw_buttons(self, seats: int) -> None:
        def button(name: str, x: float, width: float, label: str, action: Action, key: int) -> None:
            rect, default = FRect(x, 9, width, 38), name == "play"
            self.ui.button(name, rect, label, action, style="bar", keys=[key], default=default)

        label = self.say("review.stop" if self._playing else "review.play")
        button("previous", 636, 46, "◀", lambda: self._go_to(self.step - 1), pygame.K_LEFT)
        button("play", 686, 106, label, self._play_or_stop, pygame.K_p)
        button("next", 796, 46, "▶", self._forward, pygame.K_RIGHT)
        other_seat = functools.partial(self._look_from, (self._seat + 1) % seats)
        page.bar_buttons(
            self,
            ("review.next_mark", self._next_mark if self.marks else None, pygame.K_m),
            ("review.seat", other_seat if seats > 1 else None, pygame.K_s),
            ("common.back", self.app.pop, pygame.K_ESCAPE),
        )
