"""Steps through a typical way in which play goes on, after a move and after the better one."""

import functools

import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Imagine
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.asking import Question
from kyuuri_env.app.window.review.playback import Playback
from kyuuri_env.app.window.review.verdict import COLUMN, TABLE, draw_note
from kyuuri_env.app.window.table.animator import Animator
from kyuuri_env.app.window.table.board import TableView
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.widgets import row_of
from kyuuri_env.match.coach import TypicalLines
from kyuuri_env.match.grading import Decision, with_all_events
from kyuuri_env.render.kit.drawing import changed
from kyuuri_env.render.kit.theme import INDIGO, MIDDLE
from kyuuri_env.render.verdict import name_of_move

_TABLE = TABLE.move(0, 70)
_MOVES = [FRect(COLUMN.left, _TABLE.top + 62 * row, COLUMN.width, 54) for row in (0, 1)]
_STEPPERS = FRect(COLUMN.left, _MOVES[1].bottom + 16, COLUMN.width, 54)
_NOTE = FRect(COLUMN.left, _STEPPERS.bottom + 50, COLUMN.width, 250)


class LinesScene(Scene):
    def __init__(self, app: App, playback: Playback, decision: Decision) -> None:
        super().__init__(app)
        self._playback, self._actions = playback, (decision.action, decision.best.action)
        view, (played, better) = with_all_events(playback.steps, decision.step), self._actions
        request = Imagine(
            type="imagine", view=view, known=playback.known, played=played, better=better
        )
        self._question = Question(app, request)
        self._animator = Animator(playback.drawing, app.settings, app.speaker)
        self.found: TypicalLines | None = None
        self.line = self.step = 0

    def update(self, now: float) -> None:
        answer = self._question.answer
        if self._question.has_failed:
            self.app.pop()
        elif answer and answer["type"] == "imagined" and self.found is None:
            self.found = answer["lines"]
            self._go_to(0, 0)
        self._animator.advance(now)

    def _go_to(self, line: int, step: int) -> None:
        assert self.found
        self.line, self.step = line, step
        self._animator.jump(self.found.lines[line][step][self._playback.seat])

    def _forward(self) -> None:
        assert self.found
        self._go_to(self.line, self.step)
        self.step += 1
        self._animator.add(self.found.lines[self.line][self.step][self._playback.seat])

    def draw(self) -> None:
        say, playback = self.say, self._playback
        page.page(self, say("line.title"))
        if self.found is None:
            self.canvas.text(say("review.thinking"), (MIDDLE, 400), 28, INDIGO)
            return
        steps, real = self.found.lines[self.line], playback.frame()
        frame = self._animator.frame(real.avatars)
        frame.past = True
        frame.revealed = {
            each["seat"]: each for each in steps[self.step] if each["seat"] != playback.seat
        }
        if self.step:  # No later choice is under review.
            frame.view = changed(frame.view, legal_actions=[])
        played = None if self.step else self._actions[self.line]
        TableView(self, playback.drawing, _TABLE).draw(frame, played=played)
        names = [name_of_move(playback.drawing, real, each, say) for each in self._actions]
        for line, key in enumerate(("line.played", "line.better")):
            label, is_shown = say(key, name=names[line]), line == self.line
            show, keys = functools.partial(self._go_to, line, 0), [pygame.K_1 + line]
            style = "chosen" if is_shown else "plain"
            self.ui.button(
                key, _MOVES[line], f"● {label}" if is_shown else label, show, style=style, keys=keys
            )
        back = functools.partial(self._go_to, self.line, self.step - 1) if self.step else None
        onward = self._forward if self.step < len(steps) - 1 else None
        left, right = row_of(2, _STEPPERS, 8)
        self.ui.button("previous", left, "◀", back, keys=[pygame.K_LEFT])
        self.ui.button("next", right, "▶", onward, style="primary", keys=[pygame.K_RIGHT])
        where = say("line.step", step=self.step, steps=len(steps) - 1)
        self.canvas.text(where, (COLUMN.centerx, _STEPPERS.bottom + 24), 19, INDIGO)
        note = say("line.note", ahead=self.found.ahead, behind=self.found.behind)
        draw_note(self.canvas, _NOTE, note)
