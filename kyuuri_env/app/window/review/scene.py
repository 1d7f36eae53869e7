"""Steps through a replay. In a game that has a coach, it grades each decision."""

import functools
from collections.abc import Callable
from pathlib import Path

import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.problems import Problem
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.review.gradings import Grading
from kyuuri_env.app.window.review.playback import Playback
from kyuuri_env.app.window.review.retry import Retry
from kyuuri_env.app.window.review.verdict import (
    COLUMN,
    TABLE,
    CoachVerdict,
    draw_note,
    draw_verdict,
    verdict_on,
)
from kyuuri_env.app.window.table.board import MARKS, TableView
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.controls import Action
from kyuuri_env.app.window.ui.widgets import row_of
from kyuuri_env.core.errors import InputError
from kyuuri_env.match.grading import Decision, Review, Steps, choices_in
from kyuuri_env.match.replay import Replay, read_replay
from kyuuri_env.render.kit import decor
from kyuuri_env.render.kit.canvas import Canvas
from kyuuri_env.render.kit.drawing import Frame
from kyuuri_env.render.kit.labels import top_bar
from kyuuri_env.render.kit.theme import (
    BAR,
    GOLD,
    INDIGO,
    INK,
    MIDDLE,
    PALE_INDIGO,
    PAPER,
    RED,
    SHADED_PAPER,
    SOFT_INK,
    WHITE,
    Point,
    mix,
)

PANEL = FRect(8, TABLE.bottom + 8, TABLE.width - 8, 138)
_PLOT = FRect(PANEL.left + 62, PANEL.top + 32, PANEL.width - 82, PANEL.height - 44)
_CEILINGS = (0.2, 0.4, 0.6, 0.8, 1.0)


def _axis_of(steps: Steps) -> Callable[[int], float]:
    """All that comes after the seat's last move, as when it is out, gets only a short stretch."""
    moves = (at for at in range(len(steps))[::-1] if steps[at][1] is not None)
    end = min(1.05 * next(moves, len(steps)) + 1, len(steps) - 1)
    return lambda step: _PLOT.left + _PLOT.width * min(step / max(end, 1), 1)


def step_at(point: Point, grading: Grading, steps: Steps) -> int:
    """The nearest decision, or the end. A fault is easier to hit than the moves beside it."""
    x_of = _axis_of(steps)

    def distance(step: int) -> float:
        is_fault = step in grading.decisions and grading.decisions[step].is_fault
        return abs(x_of(step) - point[0]) - 6 * is_fault

    return min([*grading.decisions, len(steps) - 1], key=distance)


def draw_graph(canvas: Canvas, grading: Grading, step: int, steps: Steps, name: str) -> None:
    shares = {at: each.played.win_share for at, each in grading.decisions.items()}
    if grading.review is not None:
        shares[len(steps) - 1] = grading.review.share
    x_of, highest = _axis_of(steps), max(shares.values(), default=0.5)
    ceiling = next((each for each in _CEILINGS if each >= highest), 1.0)

    def place(at: int, share: float) -> Point:
        return x_of(at), _PLOT.bottom - _PLOT.height * share / ceiling

    canvas.box(PANEL, PAPER, 12, SOFT_INK, 1.5)
    at = (_PLOT.left, PANEL.top + 15)
    title = canvas.say("review.graph", name=name)
    canvas.text(title, at, 16, INDIGO, align="left", width=_PLOT.width)
    for share in (0, ceiling / 2, ceiling):
        y = place(0, share)[1]
        canvas.line([(_PLOT.left, y), (_PLOT.right, y)], SHADED_PAPER, 2)
        canvas.text(f"{share:.0%}", (_PLOT.left - 10, y), 15, SOFT_INK, align="right")
    x = x_of(step)
    canvas.box(FRect(x - 3, _PLOT.top - 4, 6, _PLOT.height + 8), GOLD, 3)
    canvas.line([place(*each) for each in shares.items()], INDIGO, 2)
    for number, decision in grading.decisions.items():
        centre = place(number, shares[number])
        if decision.is_fault:
            canvas.line([centre, place(number, min(decision.best.win_share, ceiling))], RED, 2)
            canvas.dot(centre, 7.5, INK)
            canvas.dot(centre, 6, MARKS[decision.grade][1])
        else:
            canvas.dot(centre, 3, INDIGO)


_FIGURES = FRect(COLUMN.topleft, (COLUMN.width, 70))
_VERDICT = FRect(COLUMN.left, _FIGURES.bottom + 8, COLUMN.width, 180)
BUTTONS = FRect(COLUMN.left, _VERDICT.bottom + 8, COLUMN.width, 42)
_MISTAKES_TOP, _MISTAKE_HEIGHT = BUTTONS.bottom + 40, 122


def draw_column(scene: Scene, playback: Playback, grading: Grading, frame: Frame) -> None:
    canvas, say, review = scene.canvas, scene.say, grading.review

    def verdict(decision: Decision) -> CoachVerdict:
        then = Frame(playback.steps[decision.step][0], frame.avatars)
        return verdict_on(decision, playback.drawing, then, say)

    if review is None:
        _draw_progress(scene, grading)
    explanation = "" if review is None else _draw_figures(scene, review)
    if explanation or not playback.at_rest:
        draw_note(canvas, _VERDICT, explanation)
    elif decision := grading.decisions.get(playback.step):
        draw_verdict(canvas, _VERDICT, decision, verdict(decision))
    elif grading.problem:
        draw_note(canvas, _VERDICT, grading.problem.told(say))
    else:
        is_choice = choices_in([playback.steps[playback.step]])
        draw_note(canvas, _VERDICT, say("review.not_yet" if is_choice else "review.no_decision"))
    if review is None or not review.decisions:
        return
    heading = say("review.costliest" if review.costliest else "review.flawless")
    at = (COLUMN.centerx, _MISTAKES_TOP - 18)
    canvas.text(heading, at, 20, INDIGO, serif=True, width=COLUMN.width)
    for index, each in enumerate(review.costliest):
        _draw_mistake(scene, playback, index, each.step, verdict(each))


def _draw_progress(scene: Scene, grading: Grading) -> None:
    canvas, track = scene.canvas, FRect(_FIGURES.left + 16, _FIGURES.bottom - 26, 286, 12)
    canvas.box(_FIGURES, PAPER, 12, SOFT_INK, 1.5)
    text = scene.say("review.grading", progress=grading.progress)
    canvas.text(text, (track.centerx, _FIGURES.top + 23), 18, INDIGO, width=track.width)
    canvas.box(track, SHADED_PAPER, 6)
    canvas.box(FRect(track.topleft, (max(track.width * grading.progress, 12), 12)), INDIGO, 6)


def _draw_figures(scene: Scene, review: Review) -> str:
    """Returns the explanation of the one that the person points at."""
    accuracy = "–" if review.accuracy is None else f"{review.accuracy:.0%}"
    figures, explanation = {"accuracy": accuracy, "luck": f"{review.luck:+.0%}"}, ""
    for (name, figure), rect in zip(figures.items(), row_of(2, _FIGURES, 8), strict=True):
        if scene.ui.spot(name, rect, lambda: None):
            explanation = scene.say(f"review.about_{name}")
        scene.canvas.box(rect, PAPER, 12, SOFT_INK, 1.5)
        scene.canvas.text(figure, (rect.centerx, rect.top + 25), 30, INDIGO, serif=True)
        at = (rect.centerx, rect.top + 54)
        scene.canvas.text(scene.say(f"review.{name}"), at, 15, SOFT_INK, width=rect.width - 10)
    return explanation


def _draw_mistake(
    scene: Scene, playback: Playback, index: int, step: int, verdict: CoachVerdict
) -> None:
    canvas, top = scene.canvas, _MISTAKES_TOP + index * (_MISTAKE_HEIGHT + 7)
    rect = FRect(COLUMN.left, top, COLUMN.width, _MISTAKE_HEIGHT)
    go = functools.partial(playback.go_to, step)
    is_hot = scene.ui.spot(f"mistake {index}", rect, go, keys=(pygame.K_1 + index,))
    edge = (INDIGO, 4.0) if step == playback.step else (SOFT_INK, 1.5)
    canvas.box(rect, mix(WHITE, GOLD, 0.25) if is_hot else PAPER, 12, *edge)
    left, width = rect.left + 12, rect.width - 24
    heading = f"{index + 1}.  {verdict.heading}"
    canvas.text(heading, (left, top + 19), 17, RED, align="left", width=width)
    canvas.text(verdict.advice, (left, top + 43), 18, align="left", width=width)
    canvas.paragraph(verdict.reason, FRect(left, top + 56, width, 64), 15, SOFT_INK)


_TRACK = FRect(0, BAR - 2, 1280, 9)


class ReviewScene(Scene):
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
        if point and is_press and self.grading and PANEL.collidepoint(point):
            playback.go_to(step_at(point, self.grading, playback.steps))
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
            TableView(self, playback.drawing).draw(frame, played=played)
            self._draw_track()
        self._draw_buttons()

    def _draw_graded(self, grading: Grading, frame: Frame, played: int | None) -> None:
        playback, app, say = self.playback, self.app, self.say
        self.canvas.background(decor.tatami)
        top_bar(self.canvas, say("common.review"))
        decision = grading.decisions.get(playback.step)
        analysis = decision.analysis if decision and playback.at_rest else None
        TableView(self, playback.drawing, TABLE).draw(frame, analysis=analysis, played=played)
        name = frame.avatars[playback.seat].name
        draw_graph(self.canvas, grading, playback.step, playback.steps, name)
        draw_column(self, playback, grading, frame)
        retry = (lambda: app.push(Retry(app, playback, decision.analysis))) if decision else None
        view = playback.steps[playback.step][0]
        can_go_on = view["to_act"] is not None and playback.game.is_newest
        play_on = self._play_on if can_go_on else None
        for (text, action, key), rect in zip(
            (("review.retry", retry, pygame.K_t), ("review.play_on", play_on, pygame.K_o)),
            row_of(2, BUTTONS, 8),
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
