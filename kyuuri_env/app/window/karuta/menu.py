"""Karuta's menu: the levels, the drills and the options."""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.profile.practice import Practice
from kyuuri_env.app.voice.recordings import Recordings, readers_in
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.karuta import choices, own_level
from kyuuri_env.app.window.karuta.against_the_clock import LayoutDrill, Single
from kyuuri_env.app.window.karuta.browser import Browser
from kyuuri_env.app.window.karuta.drills import BranchingCards, FlashCards
from kyuuri_env.app.window.karuta.readers import Readers
from kyuuri_env.app.window.karuta.scene import KarutaScene
from kyuuri_env.app.window.karuta.timed_run import TimedRun
from kyuuri_env.app.window.karuta.tutorial import Tutorial
from kyuuri_env.app.window.screens.analysis import AnalysisScreen
from kyuuri_env.app.window.screens.game_menu import GameMenu
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.widgets import row_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.types import OptionValues
from kyuuri_env.games.karuta.poems import DECKS
from kyuuri_env.games.karuta.timed_bodies import SLOWEST_MS
from kyuuri_env.match.karuta.format import KarutaFormat
from kyuuri_env.render.kit.theme import INDIGO, SOFT_INK, Point
from kyuuri_env.render.words import title_of

LEVELS = ("tutorial", "single", "checkpoint", "easy", "normal", "hard")
DRILLS = ("browser", "flash", "run", "branching", "layout")
_OPTIONS = (
    *("deck", "cards_per_side", "dead_cards", "memorize_seconds"),
    *("romaji", "beginner", "faces", "reader", "mora_ms", "cadence"),
)
_FIRST_MATCH = {
    "deck": next(iter(DECKS)),  # The seven cards that their first sound decides.
    "cards_per_side": 3,
    "dead_cards": "none",
    "memorize_seconds": 60,
    "beginner": True,
    "cadence": "short",
    "opponent_ms": SLOWEST_MS,
}


class KarutaMenu(GameMenu):
    def __init__(self, app: App, game: Game, given: OptionValues) -> None:
        super().__init__(app, game, given)
        self._readers = Readers(self)

    def take_checkpoint(self, name: str) -> None:
        self.start(Setup(self.game.id, [name]))

    def start(self, setup: Setup, *, essential: bool = False) -> None:
        is_single = {**self.given, **setup.options}.get("solo") and not setup.watching
        kind: type[KarutaScene] = Single if is_single else KarutaScene
        if setup.continued and setup.policies == [own_level.opponent_of(self.settings)]:
            kind = own_level.MatchAtOwnLevel
        self._play(kind, setup, essential)

    def _play_at_own_level(self) -> None:
        self._play(own_level.MatchAtOwnLevel, Setup(self.game.id, []))

    def _play_first_match(self) -> None:
        """With settings that a newcomer can manage, wherever the person has chosen none."""
        cannot_read_kana = self.say.language != "ja"
        for name, value in {**_FIRST_MATCH, "romaji": cannot_read_kana}.items():
            if not self.settings.is_set(name):
                self.settings[name] = value
        self._play_at_own_level()

    def _play(self, kind: type[KarutaScene], setup: Setup, essential: bool = False) -> None:
        """With the options, the deck and the reader of this menu."""

        def begin(deck: list[int], recordings: Recordings | None) -> None:
            whole = self._completed(setup, deck, recordings)
            scene = kind(self.app, self.game, whole, essential=essential).use(recordings)
            if isinstance(scene, Single) and whole.fixed and not setup.fixed:
                scene.deck_key = choices.deck_key(self.settings["deck"], deck)
            scene.restart = functools.partial(self._play, kind, setup.again())
            self._open(scene)

        if kind is own_level.MatchAtOwnLevel:
            setup = replace(setup, policies=[own_level.opponent_of(self.settings)])
        self._prepare(begin)

    def _completed(self, setup: Setup, deck: list[int], recordings: Recordings | None) -> Setup:
        settings, fixed = self.settings, setup.fixed
        given = {**choices.pace_option(settings, recordings), **self.given}
        given |= setup.options
        # A command that sets the size or the seed of the deal is given just that.
        if settings["deck"] != choices.ALL and "cards_per_side" not in given and setup.seed is None:
            sides = choices.dealt_from(deck, settings["cards_per_side"])
            fixed, given["cards_per_side"] = {"territories": sides}, len(sides[0])
        reading = choices.reading_of(settings, recordings, settings["cadence"])
        options = choices.karuta_options(settings, given)
        return replace(setup, options=options, fixed=fixed, match_format=KarutaFormat(reading))

    def _prepare(self, then: Callable[[list[int], Recordings | None], object]) -> None:
        """Calls it with the deck and the reader's recordings, which take a while to load."""
        self._with_deck(lambda deck: self._readers.with_chosen(functools.partial(then, deck)))

    def _with_deck(self, then: Callable[[list[int]], object]) -> None:
        name = self.settings["deck"]
        find = functools.partial(choices.deck_named, name, self.app.profile)
        if name == choices.WEAKEST:
            self.app.later(find, then)
        else:
            then(find())

    def _open(self, scene: Scene) -> None:
        """What took a while to prepare, unless the menu has been left meanwhile."""
        if self.app.scenes and self.app.scene is self:
            self.app.push(scene)

    def _enter(self, level: str) -> None:
        if level == "tutorial":
            self.app.push(Tutorial(self.app, self.game, then=self._play_first_match))
        elif level == "single":
            self.start(Setup(self.game.id, [], {"solo": True}))
        elif level == "checkpoint":
            self.picker.open()
        else:
            self.start(Setup(self.game.id, [level]))

    def _drill(self, drill: str) -> None:
        app, rng, name = self.app, np.random.default_rng(), self.settings["deck"]

        def practise(deck: list[int], scene_for: Callable[[Practice], Scene]) -> None:
            load = functools.partial(Practice, app.profile, drill, rng, deck)
            app.later(load, lambda practice: self._open(scene_for(practice)))

        def branch(deck: list[int], recordings: Recordings | None) -> None:
            practise(deck, lambda each: BranchingCards(app, self.game, each, rng, recordings))

        if drill == "browser":
            self._prepare(lambda deck, recordings: self._open(Browser(app, deck, recordings)))
        elif drill == "flash":
            self._with_deck(lambda deck: practise(deck, functools.partial(FlashCards, app)))
        elif drill == "run":
            self._with_deck(
                lambda deck: self._open(TimedRun(app, deck, f"deck={choices.deck_key(name, deck)}"))
            )
        elif drill == "branching":
            self._prepare(branch)
        else:
            self._play(LayoutDrill, Setup(self.game.id, [], {"solo": True, "dead_cards": 0}))

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        if event.type == pygame.DROPFILE and (self._readers.is_adding or _is_reader(event.file)):
            self._readers.add(event.file)
        else:
            super().handle(event, point, now)

    def draw(self) -> None:
        say, canvas, app = self.say, self.canvas, self.app
        page.page(self, title_of(self.game, say), page.rules_button(self, self.game))
        for number, level in enumerate(LEVELS):
            rect = FRect(24 + number % 3 * 212, 72 + number // 3 * 172, 202, 162)
            self.ui.tile(level, rect, functools.partial(self._enter, level), number)
            name = say(f"level.{level}")
            canvas.text(name, (rect.centerx, rect.top + 36), 27, INDIGO, serif=True, width=186)
            about = FRect(rect.left + 10, rect.top + 66, 182, 88)
            canvas.paragraph(say(f"level.{level}_note"), about, 18, SOFT_INK, align="center")
        own_level.draw_dial(self, FRect(24, 416, 626, 282), self._play_at_own_level)
        self._draw_options(FRect(664, 72, 592, 626))
        *places, last = row_of(len(DRILLS) + 1, FRect(24, 712, 1232, 72), 10)
        for drill, rect in zip(DRILLS, places, strict=True):
            self.ui.button(
                drill, rect, say(f"drill.{drill}"), functools.partial(self._drill, drill)
            )
        self.ui.button(
            "analysis",
            last,
            say("analysis.title"),
            lambda: app.push(AnalysisScreen(app, self.game, "cards")),
        )

    def _draw_options(self, panel: FRect) -> None:
        say = self.say
        self.ui.panel(panel)
        labels = {
            "reader": self._readers.labels,
            "deck": choices.deck_labels(say, self.settings["romaji"]),
            "cards_per_side": choices.size_labels(say, self.settings["deck"]),
        }
        for row, name in enumerate(_OPTIONS):
            rect = FRect(panel.left + 26, panel.top + 18 + 54 * row, 540, 45)
            fixed = f"{name} = {self.given[name]}" if name in self.given else ""
            if name == "mora_ms" and self._readers.is_recorded:
                fixed = say("mora_ms.fixed")
            if fixed:
                self.canvas.text(fixed, rect.center, 20, SOFT_INK, width=520)
            else:
                page.setting_row(self, rect, name, labels.get(name))
        rect = FRect(panel.left + 26, panel.bottom - 64, 540, 46)
        self.ui.button("own reader", rect, say("recordings.add"), self._readers.open_dialog)


def _is_reader(dropped: str) -> bool:
    with contextlib.suppress(OSError):
        return bool(readers_in(Path(dropped)))
    return False
