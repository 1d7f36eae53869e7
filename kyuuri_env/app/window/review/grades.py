"""The review's first tab: accuracy, the verdict on this move, and the costliest mistakes."""

import functools

import pygame
from pygame import FRect

from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.review.gradings import Grading
from kyuuri_env.app.window.review.playback import Playback
from kyuuri_env.app.window.review.verdict import (
    COLUMN,
    draw_note,
    draw_verdict,
)
from kyuuri_env.app.window.ui.widgets import row_of
from kyuuri_env.match.grading import Decision, Review, choices_in
from kyuuri_env.render.kit.drawing import Frame
from kyuuri_env.render.kit.theme import (
    GOLD,
    INDIGO,
    PAPER,
    RED,
    SHADED_PAPER,
    SOFT_INK,
    WHITE,
    mix,
)
from kyuuri_env.render.verdict import CoachVerdict, verdict_on

_FIGURES = FRect(COLUMN.left, COLUMN.top + 44, COLUMN.width, 62)
_VERDICT = FRect(COLUMN.left, _FIGURES.bottom + 6, COLUMN.width, 240)
BUTTONS = FRect(COLUMN.left, _VERDICT.bottom + 6, COLUMN.width, 42)
_MISTAKES_TOP, _MISTAKE_HEIGHT = BUTTONS.bottom + 34, 94


def draw_grades(scene: Scene, playback: Playback, grading: Grading, frame: Frame) -> None:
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
    at = (COLUMN.centerx, _MISTAKES_TOP - 16)
    canvas.text(heading, at, 20, INDIGO, serif=True, width=COLUMN.width)
    for index, each in enumerate(review.costliest):
        _draw_mistake(scene, playback, index, each.step, verdict(each))


def _draw_progress(scene: Scene, grading: Grading) -> None:
    canvas, track = scene.canvas, FRect(_FIGURES.left + 16, _FIGURES.bottom - 22, 286, 12)
    canvas.box(_FIGURES, PAPER, 12, SOFT_INK, 1.5)
    text = scene.say("review.grading", progress=grading.progress)
    canvas.text(text, (track.centerx, _FIGURES.top + 21), 18, INDIGO, width=track.width)
    canvas.box(track, SHADED_PAPER, 6)
    canvas.box(FRect(track.topleft, (max(track.width * grading.progress, 12), 12)), INDIGO, 6)


def _draw_figures(scene: Scene, review: Review) -> str:
    """Returns the explanation of the one that the person points at."""
    accuracy = "–" if review.accuracy is None else f"{review.accuracy:.0%}"
    figures, explanation = {"accuracy": accuracy, "deserved": f"{review.deserved:.0%}"}, ""
    for (name, figure), rect in zip(figures.items(), row_of(2, _FIGURES, 8), strict=True):
        if scene.ui.spot(name, rect, lambda: None):
            explanation = scene.say(f"review.about_{name}")
        scene.canvas.box(rect, PAPER, 12, SOFT_INK, 1.5)
        scene.canvas.text(figure, (rect.centerx, rect.top + 22), 28, INDIGO, serif=True)
        at = (rect.centerx, rect.top + 48)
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
    canvas.text(heading, (left, top + 16), 17, RED, align="left", width=width)
    canvas.text(verdict.advice, (left, top + 38), 17, align="left", width=width)
    lesson = verdict.principle or verdict.lost
    canvas.paragraph(lesson, FRect(left, top + 49, width, 43), 15, SOFT_INK)
