"""A game's table on the page, with its moves to click and the coach's figures beside them."""

import contextlib
import functools
from collections.abc import Callable, Sequence

import pygame
from pygame import FRect

from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.core.types import View
from kyuuri_env.match.coach import Analysis
from kyuuri_env.match.grading import Grade, grade_of
from kyuuri_env.render.kit.canvas import shrunk
from kyuuri_env.render.kit.drawing import Choice, Drawing, Frame
from kyuuri_env.render.kit.labels import tag
from kyuuri_env.render.kit.theme import GOLD, INDIGO, INK, PAPER, RED, WHITE, WIDTH, Colour, mix

# As in chess, with the fill and the ink of each.
MARKS: dict[Grade, tuple[str, Colour, Colour]] = {
    "best": ("★ ", GOLD, INK),
    "good": ("", WHITE, INK),
    "inaccuracy": ("?! ", mix(WHITE, RED, 0.2), INK),
    "mistake": ("? ", mix(WHITE, RED, 0.42), INK),
    "blunder": ("?? ", RED, WHITE),
}
_HEAD_ROOM = FRect(0, 0, WIDTH, 150)  # Above a choice up here, a label would hide the bar.


def _number_key(index: int) -> tuple[int, ...]:
    return (pygame.K_1 + index,) if index < 9 else ()


def _figure(analysis: Analysis, action: int) -> str:
    return f"{MARKS[grade_of(analysis, action)][0]}{analysis.of(action).win_share:.1%}"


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
        frame.raised = hot[0].card if hot else None
        whole = contextlib.nullcontext(scene.canvas)
        with scene.canvas.inset(self._inset) if self._inset else whole as canvas:
            drawing.draw(canvas, frame)
        for index, (choice, act) in enumerate(zip(choices, acts, strict=True)):
            if choice.label:
                self._draw_button(choice, index, act, analysis, played)
            elif act and choice.card is None:
                scene.canvas.box(choice.rect, None, 14, INDIGO if choice in hot else GOLD, 5)
        self._draw_figures(choices, analysis, played)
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
        name = f"action {choice.action}" + ("" if choice.card is None else f" card {choice.card}")
        keys = _number_key(index if choice.card is None else choice.card)
        is_hot = self._scene.ui.spot(name, choice.rect, act, keys=keys, default=not index)
        return is_hot and not self._scene.dialog

    def _draw_button(
        self,
        choice: Choice,
        index: int,
        act: Callable[[], None] | None,
        analysis: Analysis | None,
        played: int | None,
    ) -> None:
        ui, is_played = self._scene.ui, choice.action == played
        figure = "" if analysis is None else f"{_figure(analysis, choice.action)}  "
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
                tag(canvas, _figure(analysis, choice.action), figure_at, width, *colours)


class Consultation:
    def __init__(self, app: App, view: View) -> None:
        self._app, self.view = app, view
        self._channel = app.local_process.ask({"type": "analyze", "view": view})
        self.analysis: Analysis | None = None
        self.has_failed = False

    def update(self) -> None:
        if self._channel.inbox and self.analysis is None:
            answer = self._channel.inbox.popleft()[0]
            if answer["type"] == "analysis":
                self.analysis = answer["analysis"]
            elif answer["type"] == "failure":
                self.has_failed = True
                self._app.report(answer["problem"])
