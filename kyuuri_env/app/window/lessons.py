"""Teaches each rule once, in a corner of the table, when it first comes up."""

from collections.abc import Mapping

import pygame
from pygame import FRect

from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.widgets import row_of
from kyuuri_env.core.game import Game
from kyuuri_env.render.theme import INDIGO, WHITE

_CARD = FRect(1052, 600, 220, 192)


class Lessons:
    """A lesson blocks nothing. It counts as learned once the person moves, or says so."""

    def __init__(self, scene: Scene, game: Game) -> None:
        self._scene, self._game, self._shown = scene, game, ""

    def draw(self, lessons: Mapping[str, str]) -> bool:
        """The first of them that is new. False if there is none."""
        scene, learned = self._scene, self._scene.settings["learned"]
        texts = {f"{self._game.name}/{name}": text for name, text in lessons.items()}
        new = [] if self._game.name in learned else [each for each in texts if each not in learned]
        self._shown = new[0] if new else ""
        if new:
            scene.canvas.box(_CARD, WHITE, 14, INDIGO, 3)
            scene.canvas.paragraph(texts[new[0]], FRect(_CARD.move(12, 8).topleft, (196, 140)), 18)
            go_on, skip = row_of(2, FRect(_CARD.left + 8, _CARD.bottom - 42, 204, 34), 6)
            for text, rect, act, key in (
                ("lesson.got_it", go_on, self.learn, pygame.K_g),
                ("lesson.skip", skip, self._skip, pygame.K_x),
            ):
                scene.ui.button(text, rect, scene.say(text), act, keys=[key])
        return bool(new)

    def learn(self) -> None:
        if self._shown:
            self._note(self._shown)

    def _skip(self) -> None:
        self._note(self._game.name)

    def _note(self, name: str) -> None:
        settings, self._shown = self._scene.settings, ""
        settings["learned"] = [*settings["learned"], name]
