"""Buttons, steppers, text fields, panels and pages: each draws itself and declares its spot."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import pygame
from pygame import FRect

from kyuuri_env.app.window.ui.controls import Action, Controls, Spot
from kyuuri_env.render.kit import fonts
from kyuuri_env.render.kit.canvas import Canvas, rect_at
from kyuuri_env.render.kit.drawing import Pager
from kyuuri_env.render.kit.theme import (
    GOLD,
    GREY,
    HEIGHT,
    INDIGO,
    INK,
    MIDDLE,
    PALE_INDIGO,
    PAPER,
    RED,
    SHADED_PAPER,
    SOFT_INK,
    VEIL,
    WHITE,
    Colour,
    mix,
)

Value = TypeVar("Value")

_MOST_TABS = 3
_STYLES: dict[str, tuple[Colour, Colour, Colour]] = {
    "plain": (WHITE, INK, SOFT_INK),
    "primary": (RED, WHITE, mix(RED, INK, 0.4)),
    "chosen": (INDIGO, PAPER, INDIGO),
    "bar": (PALE_INDIGO, PAPER, mix(PALE_INDIGO, WHITE, 0.25)),
    "off": (SHADED_PAPER, mix(GREY, INK, 0.15), GREY),
}


class Widgets:
    def __init__(self, canvas: Canvas, controls: Controls) -> None:
        self._canvas, self._controls = canvas, controls

    def spot(self, name: str, rect: FRect, action: Action, **more: Any) -> bool:
        """Declares an area that the caller draws. True if the person points at it."""
        self._controls.add(Spot(name, rect, action, **more))
        return self._controls.is_hot(name, rect)

    def button(
        self,
        name: str,
        rect: FRect,
        label: str,
        action: Action | None,
        *,
        style: str = "plain",
        keys: Sequence[int] = (),
        default: bool = False,
    ) -> None:
        """Without an action it is greyed."""
        default |= style == "primary"
        hot = action and self.spot(name, rect, action, keys=tuple(keys), default=default)
        self.button_face(rect, label, style if action else "off", hot=bool(hot))

    def button_face(self, rect: FRect, label: str, style: str, *, hot: bool = False) -> None:
        """Only its looks."""
        fill, ink, edge = _STYLES[style]
        if hot:
            fill = mix(fill, GOLD, 0.25) if style == "plain" else mix(fill, WHITE, 0.15)
        self._canvas.box(rect, fill, 10, edge, 1.5)
        size = min(rect.height * 0.46, 25)
        self._canvas.text(label, rect.center, size, ink, width=rect.width - 16)

    def tile(self, name: str, rect: FRect, action: Action, number: int) -> None:
        """A large choice, which the caller fills. Its key is its number, counted from 0."""
        hot = self.spot(name, rect, action, keys=(pygame.K_1 + number,), default=not number)
        fill, edge, width = (WHITE, RED, 4.0) if hot else (PAPER, SOFT_INK, 1.5)
        self._canvas.box(rect, fill, 18, edge, width)

    def tabs(
        self,
        name: str,
        rect: FRect,
        labels: dict[Value, str],
        value: Value,
        choose: Callable[[Value], object],
    ) -> None:
        width = (rect.width + 6) / len(labels)
        for index, (each, label) in enumerate(labels.items()):
            self.button(
                f"{name} {each}",
                FRect(rect.left + index * width, rect.top, width - 6, rect.height),
                f"● {label}" if each == value else label,
                functools.partial(choose, each),
                style="chosen" if each == value else "plain",
            )

    def stepper(
        self,
        name: str,
        rect: FRect,
        labels: dict[Value, str],
        value: Value,
        choose: Callable[[Value], object],
    ) -> None:
        """One of many values, with a button to either side. The ends wrap round."""
        values, side = list(labels), rect.height
        at = values.index(value) if value in values else 0
        before, after = values[at - 1], values[(at + 1) % len(values)]
        self._canvas.box(rect, WHITE, 10, SOFT_INK, 1.5)
        self._canvas.text(labels[values[at]], rect.center, 20, width=rect.width - 2 * side - 12)
        left, right = (FRect(x, rect.top, side, side) for x in (rect.left, rect.right - side))
        self.button(f"{name} -", left, "◀", lambda: choose(before), style="bar")
        self.button(f"{name} +", right, "▶", lambda: choose(after), style="bar")

    def selector(
        self,
        name: str,
        rect: FRect,
        labels: dict[Value, str],
        value: Value,
        choose: Callable[[Value], object],
    ) -> None:
        """Tabs if they fit, and else a stepper."""
        (self.tabs if len(labels) <= _MOST_TABS else self.stepper)(
            name, rect, labels, value, choose
        )

    def pager(self, pager: Pager, turn: Callable[[int], object]) -> None:
        """`turn` is given the page to go to."""
        name, rect, page, pages, keys = pager
        self._canvas.text(f"{page + 1} / {pages}", rect.center, 20, width=rect.width - 136)
        for step, label, left, key in (
            (-1, "◀", rect.left, keys[0]),
            (1, "▶", rect.right - 64, keys[1]),
        ):
            action = functools.partial(turn, page + step) if 0 <= page + step < pages else None
            place = FRect(left, rect.top, 64, rect.height)
            self.button(f"{name} {step:+}", place, label, action, keys=[key])

    def field(
        self,
        name: str,
        rect: FRect,
        text: str,
        change: Callable[[str], object],
        submit: Action,
        longest: int,
    ) -> None:
        def edit(changed: Callable[[str], str]) -> None:
            change(fonts.printable(changed(text), keeping="\u200c\u200d")[:longest])

        self.spot(name, rect, submit, edit=edit)
        active = self._controls.has_focus(name)
        self._canvas.box(rect, WHITE, 8, RED if active else SOFT_INK, 2)
        shown = text + self._controls.composing * active
        # The end of a long text is the part being typed.
        face, room = fonts.font(21), rect.width - 40
        while face.size(fonts.printable(shown))[0] > room:
            shown = "…" + shown[max(len(shown) // 12, 2) :]
        end = self._canvas.text(shown, (rect.left + 12, rect.centery), 21, align="left").right
        if active:
            self._canvas.box(FRect(end + 1, rect.centery - 13, 2, 26), INK, 0)

    def panel(self, rect: FRect, title: str = "") -> None:
        self._canvas.box(rect, PAPER, 18, SOFT_INK, 1.5)
        at = (rect.centerx, rect.top + 42)
        self._canvas.text(title, at, 30, INDIGO, serif=True, width=rect.width - 50)

    def dialog(self, size: tuple[float, float], title: str) -> FRect:
        """A panel over all that has been drawn, which can then no longer be reached."""
        self._canvas.veil(VEIL)
        self._controls.begin_layer()
        rect = rect_at((MIDDLE, HEIGHT / 2), size)
        self.panel(rect, title)
        return rect


def row_of(count: int, within: FRect, gap: float = 14) -> list[FRect]:
    width = (within.width + gap) / count
    return [
        FRect(within.left + n * width, within.top, width - gap, within.height) for n in range(count)
    ]


def foot_of(panel: FRect, count: int) -> list[FRect]:
    """The places of a dialog's buttons."""
    width = min(panel.width - 60, 250 * count)
    return row_of(count, rect_at((panel.centerx, panel.bottom - 52), (width, 52)))


Item = TypeVar("Item")


class Paging:
    def __init__(self, ui: Widgets) -> None:
        self._ui, self.page = ui, 0

    def shown(self, items: Sequence[Item], size: int, rect: FRect) -> Sequence[Item]:
        """The items of this page. If there are more pages, it draws their buttons in `rect`."""
        pages = max(-(-len(items) // size), 1)
        self.page = min(max(self.page, 0), pages - 1)
        if pages > 1:
            pager = Pager("page", rect, self.page, pages, (pygame.K_PAGEUP, pygame.K_PAGEDOWN))
            self._ui.pager(pager, functools.partial(setattr, self, "page"))
        return items[self.page * size :][:size]

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.MOUSEWHEEL:
            self.page -= event.y
