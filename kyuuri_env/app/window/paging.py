"""A list that is shown a page at a time."""

import functools
from collections.abc import Sequence
from typing import TypeVar

import pygame
from pygame import FRect

from kyuuri_env.app.window.widgets import Widgets
from kyuuri_env.render.drawing import Pager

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
