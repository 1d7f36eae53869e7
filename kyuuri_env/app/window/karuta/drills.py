"""Flash Cards and Branching Cards."""

import functools

import numpy as np
import pygame
from pygame import FRect

from kyuuri_env.app.profile.practice import Practice, tomofuda
from kyuuri_env.app.voice.recordings import Recordings
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.karuta.browser import draw_card_reading, draw_poem
from kyuuri_env.app.window.karuta.exercise import PANEL, Exercise
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.widgets import foot_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.match.karuta.scoring import clean_ms, has_guessed
from kyuuri_env.match.karuta.types import LiveVerdict
from kyuuri_env.render.karuta.lines import kimariji_text
from kyuuri_env.render.karuta.torifuda import torifuda
from kyuuri_env.render.kit.canvas import rect_at
from kyuuri_env.render.kit.theme import MIDDLE, PAPER, RED, SOFT_INK, Point
from kyuuri_env.render.words import Words

_CARD = rect_at((MIDDLE, 340), (340, 477))
_READING = FRect(90, 270, 340, 140)
_ANSWER, _BUTTON = FRect(826, 190, 440, 300), rect_at((MIDDLE, 670), (260, 56))
_SWIPE = 60
_LONGEST_THOUGHT_MS = 60_000


def _keep(app: App, practice: Practice, poem: int, correct: bool, ms: int | None) -> None:
    practice.note(poem, correct, ms)
    app.later(lambda: app.profile.record_drill(practice.drill, poem, correct, ms))


def _record_text(say: Words, practice: Practice) -> str:
    record = practice.record
    if not record["tries"]:
        return say("drill.no_record")
    times = {key: "–" if record[key] is None else record[key] for key in ("mean_ms", "best_ms")}
    # Flash cards are graded by the player, so they keep no records.
    return say("drill.tally" if practice.drill == "flash" else "drill.record", **record | times)


class FlashCards(Scene):
    def __init__(self, app: App, practice: Practice) -> None:
        super().__init__(app)
        self._practice = practice
        self._deal()

    def _deal(self) -> None:
        self.poem, self._dealt_at = self._practice.next_poem(), self.app.now
        self._thought_ms: int | None = None  # until it was turned over

    def _turn_over(self) -> None:
        if self._thought_ms is None:
            self._thought_ms = min(round(self.app.now - self._dealt_at), _LONGEST_THOUGHT_MS)
            self.app.speaker.effect("card")

    def _grade(self, knew: bool) -> None:
        _keep(self.app, self._practice, self.poem, knew, self._thought_ms)
        self.app.speaker.effect("sweep")
        self._deal()

    def _swipe(self, point: Point) -> None:
        if self._thought_ms is None:
            self._turn_over()
        elif abs(across := point[0] - self.app.controls.pressed_at[0]) > _SWIPE:
            self._grade(across > 0)

    def draw(self) -> None:
        say, canvas, controls = self.say, self.canvas, self.app.controls
        page.page(self, say("drill.flash"))
        self.ui.spot("card", _CARD, self._turn_over, drop=self._swipe)
        shift = controls.pointer[0] - controls.pressed_at[0] if controls.dragged else 0
        canvas.picture(torifuda(self.poem), (MIDDLE + shift, _CARD.centery), _CARD.width)
        draw_card_reading(self, _READING, self.poem)
        canvas.box(FRect(140, 724, 1000, 50), PAPER, 12)
        canvas.text(_record_text(say, self._practice), (MIDDLE, 749), 19, SOFT_INK, width=970)
        if self._thought_ms is None:
            canvas.text(say("drill.think"), (MIDDLE, 610), 23, width=1100)
            self.ui.button("check", _BUTTON, say("drill.check"), self._turn_over, style="primary")
        else:
            self._draw_answer(self._thought_ms / 1000)

    def _draw_answer(self, seconds: float) -> None:
        say, canvas = self.say, self.canvas
        draw_poem(self, _ANSWER, self.poem)
        canvas.text(say("drill.grade", seconds=seconds), (MIDDLE, 610), 23, width=1100)
        for name, x, style, key in (
            ("missed", -140, "plain", pygame.K_LEFT),
            ("knew", 140, "primary", pygame.K_RIGHT),
        ):
            grade, label = functools.partial(self._grade, name == "knew"), say(f"drill.{name}")
            self.ui.button(name, _BUTTON.move(x, 0), label, grade, style=style, keys=[key])


class BranchingCards(Exercise):
    def __init__(
        self,
        app: App,
        game: Game,
        practice: Practice,
        rng: np.random.Generator,
        recordings: Recordings | None,
    ) -> None:
        self._practice, self._rng, poem = practice, rng, practice.next_poem()
        cards = rng.permutation([poem, *tomofuda(poem)[: rng.integers(1, 3)]]).tolist()
        own = int(rng.integers(1, len(cards)))
        super().__init__(
            app, game, [cards[:own], cards[own:]], poem, solo=True, recordings=recordings
        )
        self._ms: int | None = None
        self._lapse = "drill.wrong"

    def judged(self, verdict: LiveVerdict) -> None:
        super().judged(verdict)
        self._ms = None if self.was_paused else clean_ms(verdict, 0)
        if self.was_paused or has_guessed(verdict, 0):
            self._lapse = "drill.paused" if self.was_paused else "drill.early"
        _keep(self.app, self._practice, self.poem, self._ms is not None, self._ms)

    def close(self) -> None:
        """Leaving in the middle of a verse must not save a streak."""
        if self.has_begun and self.latest["stage"] == "reading" and self.ms > 0:
            _keep(self.app, self._practice, self.poem, False, None)
        super().close()

    def lines(self) -> list[str]:
        waiting = self.latest["stage"] in ("layout", "memorize")
        return [_record_text(self.say, self._practice)] if waiting else super().lines()

    def draw_briefing(self) -> None:
        panel = PANEL.inflate(-100, -150)
        self.panel(self.say("drill.branching"), panel)
        self.canvas.paragraph(
            self.say("drill.branching_note"), panel.inflate(-70, -170).move(0, -6), 20
        )
        self.listen_button(panel)

    def draw_outcome(self) -> None:
        say, panel = self.say, PANEL.inflate(0, -150)
        self.panel(say(self._lapse) if self._ms is None else say("drill.time", ms=self._ms), panel)
        answer = kimariji_text(self.poem, self.settings["romaji"])
        self.canvas.text(answer, (MIDDLE, panel.top + 94), 34, RED, serif=True)
        self.canvas.text(
            _record_text(say, self._practice), (MIDDLE, panel.top + 142), 18, SOFT_INK, width=670
        )
        self.ui.button(
            "next", foot_of(panel, 1)[0], say("tutorial.next"), self._next, style="primary"
        )

    def _next(self) -> None:
        self.app.pop()
        self.app.push(
            BranchingCards(self.app, self.game, self._practice, self._rng, self.recordings)
        )
