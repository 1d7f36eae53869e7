"""A game's table on the page, with its moves to click and the coach's figures beside them."""

import contextlib
import functools
import math
from collections.abc import Callable, Sequence

import pygame
from pygame import FRect

from kyuuri_env.app.window.app import Scene
from kyuuri_env.match.coach import Analysis
from kyuuri_env.match.grading import grade_of, is_excused
from kyuuri_env.render.kit.canvas import shrunk
from kyuuri_env.render.kit.drawing import Choice, Drawing, Frame
from kyuuri_env.render.kit.labels import tag
from kyuuri_env.render.kit.theme import (
    GOLD,
    INDIGO,
    PAPER,
    SOFT_INK,
    WIDTH,
    Point,
)
from kyuuri_env.render.verdict import MARKS, percent
from kyuuri_env.render.words import Words

_HEAD_ROOM = FRect(0, 0, WIDTH, 150)  # Above a choice up here, a label would hide the bar.
_LEGEND = FRect(1046, 612, 228, 182)
_SLIP = 30  # A card that is let go this near to where it was taken has been clicked.


def _name_of(choice: Choice) -> str:
    return f"action {choice.action}" + ("" if choice.card is None else f" card {choice.card}")


def _number_key(index: int) -> tuple[int, ...]:
    return (pygame.K_1 + index,) if index < 9 else ()


def figure_of(analysis: Analysis, action: int, say: Words) -> str:
    is_mixed = is_excused(analysis, action)
    mark = say("grade.mixed_mark") if is_mixed else MARKS[grade_of(analysis, action)][0]
    return mark + percent(analysis.of(action).win_share, analysis)


def _legend(analysis: Analysis, say: Words) -> str:
    actions = [each.action for each in analysis.moves]
    is_due = {
        "assumption": True,
        "mixed_legend": any(is_excused(analysis, each) for each in actions),
        "unclear_legend": any(grade_of(analysis, each) == "unclear" for each in actions),
    }
    return "\n".join(say(f"grade.{key}") for key, due in is_due.items() if due)


class TableView:
    """It fills the page, or else `inset`."""

    def __init__(self, scene: Scene, drawing: Drawing, inset: FRect | None = None) -> None:
        self._scene, self._drawing, self._inset = scene, drawing, inset

    def draw(
        self,
        frame: Frame,
        choose: Callable[[int], object] | None = None,
        analysis: Analysis | None = None,
        played: int | None = None,
    ) -> None:
        """The moves can be clicked if there is a `choose`, which is given the action."""
        scene, drawing = self._scene, self._drawing
        favourite = analysis.moves[0].action if analysis is not None else None
        frame.notable = favourite if played is None else played
        choices = [
            each._replace(rect=self._on_page(each.rect))
            for each in drawing.choices(frame, scene.say)
        ]
        acts = [choose and functools.partial(self._choose, frame, each, choose) for each in choices]
        hot = [
            each
            for index, (each, act) in enumerate(zip(choices, acts, strict=True))
            if act and not each.label and self._is_pointed_at(each, index, act)
        ]
        controls = scene.app.controls
        carried = [each for each in choices if _name_of(each) == controls.dragged]
        frame.raised = next((each.card for each in (*carried, *hot)), None)
        if carried:
            (x, y), (left, top) = controls.pointer, controls.pressed_at
            zoom = WIDTH / self._inset.width if self._inset else 1
            frame.carried = (x - left) * zoom, (y - top) * zoom
        whole = contextlib.nullcontext(scene.canvas)
        with scene.canvas.inset(self._inset) if self._inset else whole as canvas:
            drawing.draw(canvas, frame)
        for index, (choice, act) in enumerate(zip(choices, acts, strict=True)):
            if choice.label:
                self._draw_button(choice, index, act, analysis, played)
            elif act and choice.card is None:
                scene.canvas.box(choice.rect, None, 14, INDIGO if choice in hot else GOLD, 5)
        self._draw_figures(choices, analysis, played)
        if analysis is not None:
            place = self._on_page(_LEGEND)
            scene.canvas.box(place, PAPER, 10, SOFT_INK, 1.5)
            scene.canvas.paragraph(_legend(analysis, scene.say), place.inflate(-14, -10), 17)
        for pager in drawing.pagers(frame):
            turn = functools.partial(frame.pages.__setitem__, pager.name)
            scene.ui.pager(pager._replace(rect=self._on_page(pager.rect)), turn)

    def _on_page(self, rect: FRect) -> FRect:
        return shrunk(rect, self._inset) if self._inset else rect

    def _choose(self, frame: Frame, choice: Choice, choose: Callable[[int], object]) -> None:
        if choice.card is not None:
            self._drawing.note_choice(frame, choice.card)
        choose(choice.action)

    def _is_pointed_at(self, choice: Choice, index: int, act: Callable[[], None]) -> bool:
        def drop(point: Point) -> None:
            is_click = math.dist(point, self._scene.app.controls.pressed_at) < _SLIP
            if is_click or self._on_page(_HEAD_ROOM).bottom < point[1] < choice.rect.top:
                act()

        keys = _number_key(index if choice.card is None else choice.card)
        more = {"keys": keys, "default": not index, "drop": None if choice.card is None else drop}
        return (
            self._scene.ui.spot(_name_of(choice), choice.rect, act, **more)
            and not self._scene.dialog
        )

    def _draw_button(
        self,
        choice: Choice,
        index: int,
        act: Callable[[], None] | None,
        analysis: Analysis | None,
        played: int | None,
    ) -> None:
        ui, is_played = self._scene.ui, choice.action == played
        figure = (
            "" if analysis is None else f"{figure_of(analysis, choice.action, self._scene.say)}  "
        )
        label = f"{'✓ ' if is_played else ''}{figure}{choice.label}"
        if act:
            name, keys = f"action {choice.action}", _number_key(index)
            ui.button(name, choice.rect, label, act, keys=keys, default=not index)
        else:
            ui.button_face(choice.rect, label, "chosen" if is_played else "plain")

    def _draw_figures(
        self, choices: Sequence[Choice], analysis: Analysis | None, played: int | None
    ) -> None:
        """Beside the choices that are not buttons. Of equal cards, only the first is labelled."""
        canvas = self._scene.canvas
        for choice in {each.action: each for each in reversed(choices) if not each.label}.values():
            rect, width = choice.rect, min(choice.rect.width + 4, 100)
            if rect.colliderect(self._on_page(_HEAD_ROOM)):
                figure_at, played_at = [(rect.centerx + x, rect.bottom + 2) for x in (-52, 52)]
            else:
                figure_at, played_at = (rect.centerx, rect.top - 20), (rect.centerx, rect.centery)
            if choice.action == played:
                canvas.box(rect.inflate(10, 10), None, 14, INDIGO, 5)
                tag(canvas, canvas.say("review.played"), played_at, width, INDIGO, PAPER)
            if analysis is not None:
                colours = MARKS[grade_of(analysis, choice.action)][1:]
                tag(
                    canvas,
                    figure_of(analysis, choice.action, canvas.say),
                    figure_at,
                    width,
                    *colours,
                )
