"""The first screen: the games, online play, the puzzles and the analysis."""

import functools
from collections.abc import Sequence
from pathlib import Path

import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.profile.puzzles import Puzzle, unreviewed, waiting
from kyuuri_env.app.profile.unfinished import drop_unfinished, unfinished
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.presentation import presentation_of
from kyuuri_env.app.window.review.puzzles import Puzzles
from kyuuri_env.app.window.screens.analysis import AnalysisScreen
from kyuuri_env.app.window.screens.game_menu import GameMenu
from kyuuri_env.app.window.screens.online import Online
from kyuuri_env.app.window.screens.seating import SeatingScreen
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.widgets import Paging, foot_of, row_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.types import OptionValues
from kyuuri_env.match.factory import offered_games
from kyuuri_env.match.replay import Replay
from kyuuri_env.render.kit import decor, faces
from kyuuri_env.render.kit.canvas import rect_at
from kyuuri_env.render.kit.characters import avatar_of
from kyuuri_env.render.kit.labels import top_bar
from kyuuri_env.render.kit.theme import INDIGO, MIDDLE, SOFT_INK, WOOD, Point, spread
from kyuuri_env.render.outcome import unfinished_note
from kyuuri_env.render.words import blurb_of, title_of

_TILES_A_PAGE = 4
_TILES, _PAGER = FRect(50, 200, 1180, 460), rect_at((MIDDLE, 656), (244, 40))


def menu_of(app: App, game: Game, options: OptionValues | None = None) -> GameMenu:
    return (presentation_of(game).menu or SeatingScreen)(app, game, options or {})


class Home(Scene):
    def __init__(self, app: App, *, offers: bool = True) -> None:
        """With `offers`, it begins by offering to go on with a game that was left."""
        super().__init__(app)
        self._offers = offers
        self._unfinished: list[Replay] = []
        self._games, self._paging = offered_games(), Paging(self.ui)
        # The first ladder's opponents stand beside the title, as shadows until they are met.
        self._with_ladder = next((game for game in self._games if game.ladder), None)
        self._met: Sequence[str] = ()
        self._puzzles: Sequence[Puzzle] = ()
        app.later(lambda: unreviewed(app.profile), self._catch_up)

    def _catch_up(self, matches: Sequence[tuple[Path, int]]) -> None:
        for path, seat in matches:
            self.app.gradings.of(path, seat)

    def read_reviews(self) -> None:
        self.app.later(lambda: waiting(self.app.profile), self.setter("_puzzles"))

    def enter(self) -> None:
        self.read_reviews()
        self.app.later(lambda: unfinished(self.app.profile), self._take_unfinished)
        if game := self._with_ladder:
            self.app.later(lambda: self.app.profile.open_opponents(game), self.setter("_met"))

    def _take_unfinished(self, games: list[Replay]) -> None:
        self._unfinished, offers, self._offers = games, self._offers, False
        if games and offers:
            self._offer_unfinished()

    def _offer_unfinished(self) -> None:
        self.show(functools.partial(self._draw_unfinished, self._unfinished, Paging(self.ui)))

    def _draw_unfinished(self, games: list[Replay], paging: Paging, doomed: str = "") -> None:
        """`doomed` is the id of the one that the person has asked to discard, and must confirm."""
        say, ui = self.say, self.ui
        panel = ui.dialog((820, 340), say("home.unfinished"))
        [so_far] = paging.shown(games, 1, rect_at((MIDDLE, panel.top + 222), (244, 40)))
        game = get_game(so_far.game_id)
        place = FRect(panel.left + 40, panel.top + 90, 740, 110)
        self.canvas.paragraph(unfinished_note(say, so_far), place, 22, align="center")

        def go_on() -> None:
            self.show(None)
            self.app.push(menu := menu_of(self.app, game))
            menu.start(Setup.continuing(so_far))

        def discard() -> None:
            if so_far.id != doomed:
                self.show(functools.partial(self._draw_unfinished, games, paging, so_far.id))
                return
            self.show(None)
            self.app.later(lambda: drop_unfinished(self.app.profile, so_far))
            self.enter()

        first, second, third = foot_of(panel, 3)
        ui.button("go on", first, say("home.go_on"), go_on, style="primary")
        ui.button(
            "later", second, say("home.later"), lambda: self.show(None), keys=[pygame.K_ESCAPE]
        )
        text = "home.really_discard" if so_far.id == doomed else "home.discard"
        ui.button(text, third, say(text), discard)

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        self._paging.handle(event)

    def draw(self) -> None:
        say, canvas, app = self.say, self.canvas, self.app
        canvas.background(decor.tatami)
        top_bar(canvas, "kyuuri")
        title = canvas.text(say("home.title"), (MIDDLE, 126), 46, INDIGO, serif=True, width=560)
        self._draw_ladder(title)
        games = self._paging.shown(self._games, _TILES_A_PAGE, _PAGER)
        area = _TILES if len(games) == len(self._games) else _TILES.inflate(0, -20).move(0, -26)
        tiles = row_of(min(len(self._games), _TILES_A_PAGE), area, 26)
        for number, (game, rect) in enumerate(zip(games, tiles, strict=False)):
            self._offer(game, rect, number)
        # Named with a dot, so that no game's tile can have the same name.
        buttons = {
            "online.title": lambda: app.push(Online(app)),
            "puzzle.title": lambda: app.push(Puzzles(app)),
            "analysis.title": lambda: app.push(AnalysisScreen(app)),
            "common.settings": lambda: page.show_settings(self),
        }
        for text, rect in zip(buttons, row_of(4, FRect(50, 690, 1180, 66), 26), strict=True):
            count = len(self._puzzles) * (text == "puzzle.title")
            label = say("puzzle.waiting", count=count) if count else say(text)
            self.ui.button(text, rect, label, buttons[text])
        page.bar_buttons(
            self,
            ("home.go_on_key", self._offer_unfinished if self._unfinished else None, pygame.K_c),
            ("home.language", app.switch_language, pygame.K_l),
            ("home.quit", app.quit, pygame.K_q),
        )

    def _draw_ladder(self, title: FRect) -> None:
        places = [
            x for side in (title.left - 170, title.right + 170) for x in spread(3, side, 96, 300)
        ]
        for name, x in zip(
            self._with_ladder.ladder if self._with_ladder else (), places, strict=False
        ):
            face = avatar_of(name, self.say).face
            self.canvas.picture(face if name in self._met else faces.silhouette(face), (x, 126), 88)

    def _offer(self, game: Game, rect: FRect, number: int) -> None:
        canvas, app = self.canvas, self.app
        self.ui.tile(game.id, rect, lambda: app.push(menu_of(app, game)), number)
        cover = FRect(rect.left + 18, rect.top + 18, rect.width - 36, 250)
        canvas.box(cover, WOOD, 12)
        presentation_of(game).cover(canvas, cover)
        name, room = title_of(game, self.say), rect.width - 30
        canvas.text(
            name, (rect.centerx, rect.top + 308), min(34, room / 9), INDIGO, serif=True, width=room
        )
        about = FRect(rect.left + 24, rect.top + 342, rect.width - 48, rect.height - 352)
        canvas.paragraph(blurb_of(game, self.say), about, 19, SOFT_INK, align="center")
