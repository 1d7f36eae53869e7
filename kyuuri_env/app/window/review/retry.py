"""A position from a replay, in which the person chooses again before the coach speaks."""

import functools

import pygame
from pygame import FRect

from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.review.lines import LinesScene
from kyuuri_env.app.window.review.playback import Playback
from kyuuri_env.app.window.review.verdict import COLUMN, TABLE, draw_note, draw_verdict
from kyuuri_env.app.window.table.board import TableView
from kyuuri_env.app.window.ui import page
from kyuuri_env.match.coach import Analysis
from kyuuri_env.match.grading import Decision
from kyuuri_env.render.kit.theme import GREEN, PAPER, RED, SOFT_INK
from kyuuri_env.render.verdict import verdict_on

_TABLE = TABLE.move(0, 70)
_TASK = FRect(COLUMN.left, _TABLE.top, COLUMN.width, 120)
_VERDICT = FRect(COLUMN.left, _TASK.bottom + 10, COLUMN.width, 240)
_LINE = FRect(COLUMN.left, _VERDICT.bottom + 10, COLUMN.width, 56)
FOOT = _LINE.move(0, 66)


class RetriedMove:
    """One choice in the position at which `playback` stands."""

    def __init__(self, scene: Scene, playback: Playback, analysis: Analysis) -> None:
        self._scene, self._playback, self._analysis = scene, playback, analysis
        self.decision: Decision | None = None
        playback.go_to(playback.step)

    def _choose(self, action: int) -> None:
        self.decision = Decision(self._playback.step, action, self._analysis)
        self._scene.app.speaker.effect("penalty" if self.decision.is_fault else "trick")

    def draw(self, task: str, solved: str, missed: str) -> None:
        """The texts are shown before the choice, after a good one, and after a fault."""
        scene, drawing, decision = self._scene, self._playback.drawing, self.decision
        frame, board = self._playback.frame(), TableView(scene, drawing, _TABLE)
        frame.past, frame.revealed = decision is not None, {}
        if decision is None:
            board.draw(frame, self._choose)
            draw_note(scene.canvas, _TASK, task)
            return
        board.draw(frame, analysis=decision.analysis, played=decision.action)
        text, colour = (missed, RED) if decision.is_fault else (solved, GREEN)
        scene.canvas.box(_TASK, PAPER, 12, SOFT_INK, 1.5)
        scene.canvas.paragraph(text, _TASK.inflate(-24, -20), 22, colour)
        verdict = verdict_on(decision, drawing, frame, scene.say)
        draw_verdict(scene.canvas, _VERDICT, decision, verdict)
        if decision.grade != "best":
            show = functools.partial(LinesScene, scene.app, self._playback, decision)
            label, keys = scene.say("review.line"), [pygame.K_l]
            scene.ui.button("review.line", _LINE, label, lambda: scene.app.push(show()), keys=keys)


class Retry(Scene):
    def __init__(self, app: App, playback: Playback, analysis: Analysis) -> None:
        super().__init__(app)
        self._attempt = RetriedMove(self, playback, analysis)

    def draw(self) -> None:
        say, attempt = self.say, self._attempt
        page.page(self, say("puzzle.retry"))
        attempt.draw(say("puzzle.retry_task"), say("puzzle.right"), say("puzzle.wrong"))
        if attempt.decision:
            back = say("puzzle.to_review")
            self.ui.button("done", FOOT, back, self.app.pop, style="primary")
            again, rect = say("review.retry"), FOOT.move(0, 66)
            self.ui.button("again", rect, again, self._start_over, keys=[pygame.K_t])

    def _start_over(self) -> None:
        self._attempt.decision = None
