"""The first screen: the three games, online play and the analysis."""

from collections.abc import Mapping, Sequence
from typing import Any

import pygame
from pygame import FRect

from kyuuri_env.app.window import page
from kyuuri_env.app.window.analysis import Analysis
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.karuta.menu import KarutaMenu
from kyuuri_env.app.window.online import Online
from kyuuri_env.app.window.seating import Seating
from kyuuri_env.app.window.widgets import row_of
from kyuuri_env.games import GAMES
from kyuuri_env.render import decor, faces, janken_cards, playing_cards
from kyuuri_env.render.canvas import Picture
from kyuuri_env.render.labels import top_bar
from kyuuri_env.render.motion import spread
from kyuuri_env.render.theme import INDIGO, MIDDLE, SOFT_INK, WOOD
from kyuuri_env.render.torifuda import torifuda


def menu_of(app: App, game: str, options: Mapping[str, Any] | None = None) -> Scene:
    return KarutaMenu(app, options) if game == "karuta" else Seating(app, game, options)


class Home(Scene):
    _met: Sequence[str] = ()

    def enter(self) -> None:
        self.app.later(self.app.profile.open_animals, self.setter("_met"))

    def draw(self) -> None:
        say, canvas, app = self.say, self.canvas, self.app
        canvas.background(decor.tatami)
        top_bar(canvas, "kyuuri")
        title = canvas.text(say("home.title"), (MIDDLE, 126), 46, INDIGO, serif=True, width=560)
        animals = [
            face if name in self._met else faces.silhouette(face)
            for name, face in faces.ANIMAL_FACES.items()
        ]
        for middle, three in ((title.left - 170, animals[:3]), (title.right + 170, animals[3:])):
            for face, x in zip(three, spread(3, middle, 96, 300), strict=True):
                canvas.picture(face, (x, 126), 88)
        tiles = row_of(len(GAMES), FRect(50, 200, 1180, 460), 26)
        for number, (game, rect) in enumerate(zip(GAMES, tiles, strict=True)):
            self._offer(game, rect, number)
        online, analysis, settings = row_of(3, FRect(50, 690, 1180, 66), 26)
        self.ui.button("online", online, say("online.title"), lambda: app.push(Online(app)))
        self.ui.button("analysis", analysis, say("analysis.title"), lambda: app.push(Analysis(app)))
        self.ui.button(
            "settings", settings, say("common.settings"), lambda: page.show_settings(self)
        )
        page.bar_buttons(
            self,
            ("home.language", app.switch_language, pygame.K_l),
            ("home.quit", app.quit, pygame.K_q),
        )

    def _offer(self, game: str, rect: FRect, number: int) -> None:
        canvas, app = self.canvas, self.app
        self.ui.tile(game, rect, lambda: app.push(menu_of(app, game)), number)
        canvas.box(FRect(rect.left + 18, rect.top + 18, rect.width - 36, 250), WOOD, 12)
        for side, picture in zip((-1, 0, 1), self._cards(game), strict=True):
            centre = (rect.centerx + 104 * side, rect.top + 136 + 14 * abs(side))
            canvas.picture(picture, centre, 100)
        if game == "kyuuri":
            canvas.picture(decor.CUCUMBER, (rect.centerx, rect.top + 226), 150)
        name, room = self.say(f"game.{game}"), rect.width - 40
        canvas.text(name, (rect.centerx, rect.top + 308), 34, INDIGO, serif=True, width=room)
        about = FRect(rect.left + 24, rect.top + 342, rect.width - 48, 100)
        canvas.paragraph(self.say(f"home.{game}"), about, 19, SOFT_INK, align="center")

    def _cards(self, game: str) -> list[Picture]:
        signs = ("yellow rock", "black scissors", "white paper")
        return {
            "kyuuri": [playing_cards.face(*each) for each in ((7, 2), (12, 1), (14, 0))],
            "black_janken": [janken_cards.card(each, self.say) for each in signs],
            "karuta": [torifuda(poem) for poem in (87, 17, 77)],
        }[game]
