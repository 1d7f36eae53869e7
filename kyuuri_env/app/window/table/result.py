"""The result of a match, which is shown once its replay has been kept."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pygame
from pygame import FRect

from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.review.gradings import Grading
from kyuuri_env.app.window.table.saving import ReplaySaver
from kyuuri_env.app.window.ui.controls import Action
from kyuuri_env.app.window.ui.widgets import foot_of
from kyuuri_env.render.kit.characters import Avatar, avatar_of
from kyuuri_env.render.kit.labels import tag
from kyuuri_env.render.kit.theme import INDIGO, MIDDLE, RED, SOFT_INK, spread
from kyuuri_env.render.outcome import last_word, review_line
from kyuuri_env.render.words import Words


class MatchResult(NamedTuple):
    headline: str
    avatars: Sequence[Avatar]
    winners: Sequence[int]
    # Under each seat, and under them all.
    notes: Sequence[str]
    line: str = ""
    news: str = ""


def grading_line(say: Words, grading: Grading | None) -> str:
    if grading is None or grading.problem:
        return ""
    if (review := grading.review) is None:
        return say("review.grading", progress=grading.progress)
    return review_line(say, review)


def draw_result(
    scene: Scene,
    outcome: MatchResult,
    saver: ReplaySaver,
    again: Action,
    review: Action,
    meet: Callable[[str], object],
) -> None:
    say, ui = scene.say, scene.ui
    panel = ui.dialog((1000, 520), outcome.headline)
    _draw_players(scene, outcome, panel)
    scene.canvas.text(outcome.line, (MIDDLE, panel.top + 312), 21, INDIGO, width=900)
    _draw_gains(scene, outcome, saver, panel.top + 378)
    first, *middle, last = foot_of(panel, 2 + saver.is_wanted + bool(saver.unlocked))
    if unlocked := saver.unlocked:
        label = say("seats.meet", name=avatar_of(unlocked, say).name)
        ui.button("meet", first, label, lambda: meet(unlocked), style="primary")
        first, *middle = middle
    is_online = saver.ending["replay"]["mode"] in ("private", "ranked")
    labels = ("online.rematch" if is_online else "common.again", "common.leave")
    if not saver.is_wanted:
        labels = ("review.same_again", "puzzle.to_review")
    ui.button("again", first, say(labels[0]), again, style="plain" if unlocked else "primary")
    if saver.path:
        ui.button("review", middle[0], say("review.open"), review, keys=[pygame.K_r])
    elif saver.is_wanted:
        ui.button("save", middle[0], say("common.save_again"), saver.save)
    ui.button("leave", last, say(labels[1]), scene.app.pop, keys=[pygame.K_ESCAPE])


def _draw_players(scene: Scene, outcome: MatchResult, panel: FRect) -> None:
    canvas, columns = scene.canvas, spread(len(outcome.avatars), MIDDLE, 190, 950)
    room = min(950 / len(columns), 190) - 8
    for seat, (avatar, x) in enumerate(zip(outcome.avatars, columns, strict=True)):
        canvas.picture(avatar.face, (x, panel.top + 164), 100)
        canvas.text(avatar.name, (x, panel.top + 234), 20, width=room)
        if outcome.notes:
            canvas.text(outcome.notes[seat], (x, panel.top + 264), 19, SOFT_INK, width=room)
        if seat in outcome.winners:
            tag(canvas, scene.say("common.winner"), (x, panel.top + 96), 100)


def _draw_gains(scene: Scene, outcome: MatchResult, saver: ReplaySaver, y: float) -> None:
    say, canvas, ending = scene.say, scene.canvas, saver.ending
    if saver.unlocked:
        opponent = avatar_of(saver.unlocked, say)
        news = say("seats.unlocked", name=opponent.name)
        left = canvas.text(news, (MIDDLE + 40, y), 26, RED).left
        canvas.picture(opponent.face, (left - 50, y), 76)
    elif outcome.news:
        canvas.text(outcome.news, (MIDDLE, y), 24, RED, width=900)
    elif ending["replay"]["mode"] == "ranked":
        canvas.text(say("online.outcome", **ending), (MIDDLE, y), 22, RED, width=900)
    elif not saver.is_wanted:
        canvas.text(say("review.practice"), (MIDDLE, y), 20, SOFT_INK, width=900)
    elif quote := last_word(say, outcome.avatars, ending["replay"], ending.get("remark")):
        size, colour = (22, RED) if "remark" in ending else (20, SOFT_INK)
        canvas.text(quote, (MIDDLE, y), size, colour, width=940)
