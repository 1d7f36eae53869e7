"""The person's own mistakes, and the starters. One that is missed comes back the next time."""

from kyuuri_env.app.problems import Problem
from kyuuri_env.app.profile.puzzles import Puzzle, record_try, waiting
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.asking import Consultation
from kyuuri_env.app.window.review.playback import Playback
from kyuuri_env.app.window.review.retry import FOOT, RetriedMove
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.widgets import foot_of
from kyuuri_env.match.grading import with_all_events
from kyuuri_env.match.replay import Replay, read_replay
from kyuuri_env.render.kit.canvas import rect_at
from kyuuri_env.render.kit.theme import INDIGO, MIDDLE


class Puzzles(Scene):
    def __init__(self, app: App) -> None:
        super().__init__(app)
        self._puzzles: list[Puzzle] | None = None
        self._number, self._solved, self._is_recorded = -1, 0, False
        self.playback: Playback | None = None
        self._consultation: Consultation | None = None
        self._attempt: RetriedMove | None = None
        app.later(lambda: waiting(app.profile), self._begin, lambda: self._begin([]))

    def _begin(self, puzzles: list[Puzzle]) -> None:
        self._puzzles = puzzles
        self._next()

    @property
    def _puzzle(self) -> Puzzle | None:
        return next(iter((self._puzzles or [])[self._number :]), None)

    def _next(self) -> None:
        self._number, self._is_recorded = self._number + 1, False
        self.playback = self._consultation = self._attempt = None
        if puzzle := self._puzzle:

            def open_replay(replay: Replay) -> None:
                self.playback = Playback(self.app, puzzle.path, replay, self._fail)

            self.app.later(lambda: read_replay(puzzle.path), open_replay, self._next)

    def _fail(self, problem: Problem) -> None:
        self.app.report(problem)
        self._next()

    def update(self, now: float) -> None:
        playback, puzzle = self.playback, self._puzzle
        if playback is None or puzzle is None:
            return
        playback.update(now)
        if playback.is_ready and self._attempt is None:
            self._prepare(playback, puzzle)
        if self._attempt and (decision := self._attempt.decision) and not self._is_recorded:
            self._is_recorded, is_solved = True, not decision.is_fault
            self._solved += is_solved
            self.app.later(lambda: record_try(self.app.profile, puzzle, is_solved))

    def _prepare(self, playback: Playback, puzzle: Puzzle) -> None:
        if self._consultation is None:
            playback.go_to(puzzle.step)
            view = with_all_events(playback.steps, playback.step)
            self._consultation = Consultation(self.app, view, playback.known)
        if self._consultation.analysis is not None:
            self._attempt = RetriedMove(self, playback, self._consultation.analysis)
        elif self._consultation.has_failed:
            self._next()

    def draw(self) -> None:
        say, count = self.say, len(self._puzzles or ())
        note = say("puzzle.number", number=self._number + 1, count=count) if self._puzzle else ""
        page.page(self, say("puzzle.title"), note=note)
        if self._attempt and self._puzzle:
            task = "puzzle.starter_task" if self._puzzle.is_starter else "puzzle.task"
            self._attempt.draw(say(task), say("puzzle.solved"), say("puzzle.missed"))
            if self._attempt.decision:
                self.ui.button("next", FOOT, say("puzzle.next"), self._next, style="primary")
        elif self._puzzle or self._puzzles is None:
            self.canvas.text(say("common.preparing"), (MIDDLE, 400), 28, INDIGO)
        else:
            self._draw_end(count)

    def _draw_end(self, count: int) -> None:
        say, panel = self.say, rect_at((MIDDLE, 400), (720, 300))
        self.ui.panel(panel, say("puzzle.title"))
        key = "none" if not count else "all_solved" if self._solved == count else "some_solved"
        text = say(f"puzzle.{key}", solved=self._solved, count=count)
        self.canvas.paragraph(text, panel.inflate(-80, -180).move(0, -4), 22, align="center")
        self.ui.button(
            "done", foot_of(panel, 1)[0], say("common.close"), self.app.pop, style="primary"
        )
