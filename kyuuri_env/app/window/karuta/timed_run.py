"""Every card of a deck once, against the clock. Each is answered by choosing its kimariji."""

import functools
import os
from collections import deque
from collections.abc import Sequence

import numpy as np
import pygame
from pygame import FRect

from kyuuri_env.app.profile.store import RunScore
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.karuta import commentary
from kyuuri_env.app.window.karuta.browser import draw_card_reading
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.widgets import foot_of, row_of
from kyuuri_env.games.karuta.poems import POEMS
from kyuuri_env.match.karuta.scoring import is_reaction
from kyuuri_env.render.karuta.lines import kimariji_now
from kyuuri_env.render.karuta.torifuda import torifuda
from kyuuri_env.render.kit.theme import INDIGO, MIDDLE, RED

DRILL = "run"
_CHOICES, _LOOKALIKES, _SHOWN_RIGHT_MS = 4, 1, 1500


def _choices_for(poem: int, deck: Sequence[int], rng: np.random.Generator) -> list[int]:
    """With the card that begins most like it, so that a glance at one kana is not enough."""

    def likeness(other: int) -> int:
        return len(os.path.commonprefix([POEMS[poem].card, POEMS[other].card]))  # noqa: RUF071

    others = rng.permutation([each for each in deck if each != poem]).tolist()
    alike = sorted(others, key=likeness, reverse=True)[:_LOOKALIKES]
    chosen = list(dict.fromkeys([poem, *alike, *others]))[:_CHOICES]
    return list(rng.permutation(chosen).tolist())


class TimedRun(Scene):
    def __init__(self, app: App, deck: Sequence[int], conditions: str) -> None:
        """Runs with the same `conditions` compete for a personal best."""
        super().__init__(app)
        self._deck, self._conditions, self._rng = deck, conditions, np.random.default_rng()
        self.left: deque[int] = deque()
        self._choices: list[int] = []
        self._began_at = self._dealt_at = 0.0
        self._misses = self._mistaken = 0
        self._missed_at: float | None = None
        self._news = ""
        self.show(functools.partial(self._draw_between, self.say("drill.run"), "run.start"))

    def _start(self) -> None:
        self.left = deque(self._rng.permutation(self._deck).tolist())
        self._began_at, self._misses, self._news = self.app.now, 0, ""
        self.show(None)
        self._deal()

    def _deal(self) -> None:
        self._choices = _choices_for(self.left[0], self._deck, self._rng)
        self._dealt_at, self._missed_at = self.app.now, None

    def _answer(self, chosen: int) -> None:
        poem, ms, profile = self.left[0], round(self.app.now - self._dealt_at), self.app.profile
        if self._missed_at is not None or not is_reaction(ms):
            return
        self.app.later(lambda: profile.record_drill(DRILL, poem, chosen == poem, ms))
        self.app.speaker.effect("sweep" if chosen == poem else "foul")
        if chosen != poem:
            self._misses, self._missed_at = self._misses + 1, self.app.now
            self._mistaken = chosen
            self.app.later(lambda: profile.record_confusion(poem, chosen))
            return
        self.left.popleft()
        if self.left:
            self._deal()
        else:
            self._finish(RunScore(self._misses, round(self.app.now - self._began_at)))

    def update(self, now: float) -> None:
        if self._missed_at is not None and now > self._missed_at + _SHOWN_RIGHT_MS:
            self.left.rotate(-1)
            self._deal()

    def _finish(self, run: RunScore) -> None:
        def tell(best: RunScore | None) -> None:
            self._news = commentary.beside_the_best(self.say, run, best)

        self.app.later(lambda: self.app.profile.record_run(DRILL, self._conditions, run), tell)
        title = self.say("run.result", seconds=run.ms / 1000, misses=run.misses)
        self.show(functools.partial(self._draw_between, title, "common.again"))

    def _draw_between(self, title: str, onward: str) -> None:
        say, panel = self.say, self.ui.dialog((820, 380), title)
        note = say("run.note", count=len(self._deck))
        self.canvas.paragraph(note, FRect(panel.left + 40, panel.top + 86, 740, 150), 22)
        self.canvas.text(self._news, (MIDDLE, panel.top + 262), 24, RED, width=760)
        start, leave = foot_of(panel, 2)
        self.ui.button("start", start, say(onward), self._start, style="primary")
        self.ui.button("leave", leave, say("common.leave"), self.app.pop, keys=[pygame.K_ESCAPE])

    def draw(self) -> None:
        say, canvas = self.say, self.canvas
        page.page(self, say("drill.run"))
        if not self.left:
            return
        poem, seconds = self.left[0], (self.app.now - self._began_at) / 1000
        canvas.picture(torifuda(poem), (MIDDLE, 340), 340)
        draw_card_reading(self, FRect(90, 270, 340, 140), poem)
        canvas.text(say("run.clock", seconds=seconds), (1040, 280), 54, INDIGO, serif=True)
        canvas.text(say("karuta.left", count=len(self.left)), (1040, 350), 26)
        canvas.text(say("run.misses", count=self._misses), (1040, 394), 26)
        places = row_of(len(self._choices), FRect(60, 630, 1160, 100))
        for index, (choice, rect) in enumerate(zip(self._choices, places, strict=True)):
            label = f"{index + 1}　{''.join(kimariji_now(choice, (), self.settings['romaji']))}"
            if self._missed_at is not None:
                marks = {poem: ("✓ ", "chosen"), self._mistaken: ("× ", "primary")}
                mark, style = marks.get(choice, ("", "off"))
                self.ui.button_face(rect, mark + label, style)
                continue
            answer, keys = functools.partial(self._answer, choice), [pygame.K_1 + index]
            self.ui.button(f"choice {index}", rect, label, answer, keys=keys)
