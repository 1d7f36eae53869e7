"""The poems of a deck, each with its card, its kimariji and its sound."""

import functools
from collections.abc import Sequence

import pygame
from pygame import FRect

from kyuuri_env.app.window import page
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.karuta.poem_panel import draw_poem
from kyuuri_env.app.window.karuta.reciter import Reciter
from kyuuri_env.app.window.karuta.recordings import Recordings
from kyuuri_env.app.window.paging import Paging
from kyuuri_env.match.karuta.reading import synthetic_reading
from kyuuri_env.render.karuta_lines import kimariji_now
from kyuuri_env.render.theme import SOFT_INK, Point
from kyuuri_env.render.torifuda import torifuda

_COLUMNS, _ROWS = 4, 9
_LEAD_MS = 150


class Browser(Scene):
    def __init__(self, app: App, deck: Sequence[int], recordings: Recordings | None) -> None:
        super().__init__(app)
        self._deck, self.poem, self._paging = deck, deck[0], Paging(self.ui)
        reading = synthetic_reading(self.settings["reader"], "bare")
        self._reading = reading.paced({"mora_ms": self.settings["mora_ms"]})
        self._reciter, self._reading_from = Reciter(app, recordings), 0.0
        self._reciter.prepare(reading.reader)

    def _read(self, poem: int) -> None:
        self.poem, self._reading_from = poem, self.app.now + _LEAD_MS
        self._reciter.read_whole(poem, self._reading)

    def update(self, now: float) -> None:
        self._reciter.advance(now - self._reading_from)

    def close(self) -> None:
        self.app.speaker.hush()

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        self._paging.handle(event)

    def draw(self) -> None:
        say, in_letters = self.say, self.settings["romaji"]
        page.page(self, say("drill.browser"), note=say("drill.browser_note"))
        poems = self._paging.shown(self._deck, _COLUMNS * _ROWS, FRect(230, 732, 244, 48))
        for index, poem in enumerate(poems):
            rect = FRect(24 + 166 * (index % _COLUMNS), 78 + 71 * (index // _COLUMNS), 158, 62)
            label, style = "".join(kimariji_now(poem, (), in_letters)), "plain"
            if poem == self.poem:
                style = "chosen"
            read = functools.partial(self._read, poem)
            self.ui.button(f"poem {poem}", rect, label, read, style=style, default=not index)
        self.canvas.picture(torifuda(self.poem), (846, 268), 270)
        draw_poem(self, FRect(710, 478, 546, 300), self.poem)
        listen = functools.partial(self._read, self.poem) if self.app.speaker.works else None
        self.ui.button("listen", FRect(1010, 84, 246, 60), say("tutorial.listen"), listen)
        self.canvas.text(say("romaji.title"), (1133, 196), 20, SOFT_INK, width=240)
        page.setting_control(self, FRect(1010, 218, 246, 48), "romaji")
