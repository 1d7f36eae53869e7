"""The poems for a learner, each with its card, its kimariji, its verses and its sound."""

import functools
from collections.abc import Sequence

import pygame
from pygame import FRect

from kyuuri_env.app.voice.recordings import Recordings
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.karuta.reciter import Reciter
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.widgets import Paging
from kyuuri_env.games.karuta.poems import POEMS
from kyuuri_env.games.karuta.romaji import romaji
from kyuuri_env.match.karuta.reading import synthetic_reading
from kyuuri_env.render.karuta.lines import kimariji_now, kimariji_text
from kyuuri_env.render.karuta.torifuda import torifuda
from kyuuri_env.render.kit.theme import INDIGO, PAPER, RED, SOFT_INK, Point


def draw_poem(scene: Scene, rect: FRect, number: int) -> None:
    """`rect` is 300 high."""
    poem, in_letters = POEMS[number], scene.settings["romaji"]
    lines = [
        (58, kimariji_text(number, False), 58, RED),
        (266, f"{number}　{poem.poet}", 20, SOFT_INK),
    ]
    if in_letters:
        lines[0] = (58, kimariji_text(number, True), 46, RED)
        lines += [(158, romaji(poem.upper_reading), 20, SOFT_INK)]
        lines += [(224, romaji(poem.lower_reading), 20, SOFT_INK)]
    lines += [(130, poem.upper, 22, INDIGO), (196, poem.lower, 22, INDIGO)]
    scene.canvas.box(rect, PAPER, 18, SOFT_INK, 1.5)
    for y, text, size, colour in lines:
        at, serif = (rect.centerx, rect.top + y), not text.isascii()
        scene.canvas.text(text, at, size, colour, serif=serif, width=rect.width - 24)


def draw_card_reading(scene: Scene, rect: FRect, number: int) -> None:
    """For one who cannot read the card yet."""
    if scene.settings["romaji"]:
        scene.canvas.box(rect, PAPER, 14, SOFT_INK, 1.5)
        text = "\n".join(
            [scene.say("drill.card_says"), *romaji(POEMS[number].lower_reading).split()]
        )
        scene.canvas.paragraph(text, rect.inflate(-24, -20), 26, INDIGO, align="center")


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
