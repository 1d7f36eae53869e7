"""Karuta's menu: the levels, the drills and the options."""

import functools
from dataclasses import replace

import numpy as np
from pygame import FRect

from kyuuri_env.app.profile.practice import Practice
from kyuuri_env.app.window import page
from kyuuri_env.app.window.analysis import Analysis
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.game_menu import GameMenu
from kyuuri_env.app.window.karuta.drills import BranchingCards, FlashCards
from kyuuri_env.app.window.karuta.recordings import Recordings, load_recordings, recorded_readers
from kyuuri_env.app.window.karuta.scene import KarutaScene
from kyuuri_env.app.window.karuta.tutorial import Tutorial
from kyuuri_env.app.window.match_setup import Setup
from kyuuri_env.app.window.settings import Settings
from kyuuri_env.app.window.widgets import row_of
from kyuuri_env.core.game import Game
from kyuuri_env.core.types import OptionValues
from kyuuri_env.games.karuta.poems import POEM_COUNT
from kyuuri_env.match.karuta.format import KarutaFormat
from kyuuri_env.match.karuta.reading import VOICES, synthetic_reading
from kyuuri_env.render.game_words import title_of
from kyuuri_env.render.theme import INDIGO, SOFT_INK

LEVELS = ("tutorial", "single", "easy", "normal", "hard", "checkpoint")
_OPTIONS = (
    "cards_per_side",
    "dead_cards",
    "memorize_seconds",
    "beginner",
    "reader",
    "cadence",
    "captions",
)


def karuta_options(settings: Settings, given: OptionValues | None = None) -> OptionValues:
    """From the menu's settings, under those that a command has `given`."""
    options = {name: settings[name] for name in ("cards_per_side", "memorize_seconds")} | {
        **(given or {})
    }
    cards = int(np.sum(np.resize(options["cards_per_side"], 2)))
    dead = {"none": 0, "half": cards // 2, "usual": None, "all": POEM_COUNT - cards}
    return {"dead_cards": dead[settings["dead_cards"]], **options}


class KarutaMenu(GameMenu):
    def __init__(self, app: App, game: Game, given: OptionValues) -> None:
        super().__init__(app, game, given)
        self._folders = recorded_readers(app.profile.folder)
        self._recordings: Recordings | None = None

    def take_checkpoint(self, name: str) -> None:
        self.start(Setup(self.game.id, [name]))

    def start(self, setup: Setup, *, essential: bool = False) -> None:
        """With the options and the reader of this menu."""
        reader, cadence = self.settings["reader"], self.settings["cadence"]
        synthetic = synthetic_reading(reader, cadence)
        options = {**karuta_options(self.settings, self.given), **setup.options}

        def begin(recordings: Recordings | None) -> None:
            self._recordings = recordings
            reading = recordings.reading(cadence) if recordings else synthetic
            whole = replace(setup, options=options, match_format=KarutaFormat(reading))
            self.show(None)
            self._open(KarutaScene(self.app, self.game, whole, essential=essential).use(recordings))

        if reader not in self._folders:
            begin(None)
        elif self._recordings and self._recordings.name == reader:
            begin(self._recordings)
        else:
            self.show(self._loading)
            load = functools.partial(load_recordings, self._folders[reader], self.say)
            self.app.later(load, begin, lambda: self.show(None))

    def _open(self, scene: Scene) -> None:
        """What took a while to prepare, unless the menu has been left meanwhile."""
        if self.app.scenes and self.app.scene is self:
            self.app.push(scene)

    def _loading(self) -> None:
        self.ui.dialog((520, 86), self.say("common.preparing"))

    def _enter(self, level: str) -> None:
        if level == "tutorial":
            self.app.push(Tutorial(self.app, self.game))
        elif level == "single":
            self.start(Setup(self.game.id, [], {"solo": True}))
        elif level == "checkpoint":
            self.picker.open()
        else:
            self.start(Setup(self.game.id, [level]))

    def _drill(self, drill: str) -> None:
        app, rng = self.app, np.random.default_rng()

        def begin(practice: Practice) -> None:
            is_flash = drill == "flash"
            self._open(
                FlashCards(app, practice)
                if is_flash
                else BranchingCards(app, self.game, practice, rng)
            )

        app.later(lambda: Practice(app.profile, drill, rng), begin)

    def draw(self) -> None:
        say, canvas, app = self.say, self.canvas, self.app
        page.page(self, title_of(self.game, say), page.rules_button(self, self.game))
        for number, level in enumerate(LEVELS):
            rect = FRect(24 + number % 2 * 318, 78 + number // 2 * 186, 304, 172)
            self.ui.tile(level, rect, functools.partial(self._enter, level), number)
            name = say(f"level.{level}")
            canvas.text(name, (rect.centerx, rect.top + 44), 29, INDIGO, serif=True, width=280)
            note = FRect(rect.left + 18, rect.top + 78, 268, 84)
            canvas.paragraph(say(f"level.{level}_note"), note, 18, SOFT_INK, align="center")
        flash, branching, analysis = row_of(3, FRect(24, 660, 1232, 96))
        self.ui.button("flash", flash, say("drill.flash"), lambda: self._drill("flash"))
        self.ui.button(
            "branching", branching, say("drill.branching"), lambda: self._drill("branching")
        )
        self.ui.button(
            "analysis", analysis, say("analysis.title"), lambda: app.push(Analysis(app, self.game))
        )
        self.ui.panel(FRect(664, 78, 592, 544), say("karuta.options"))
        readers: page.Labels = {name: say(f"reader.{name}") for name in VOICES}
        readers |= {name: name[:-1] for name in self._folders}
        for row, name in enumerate(_OPTIONS):
            rect = FRect(690, 160 + 64 * row, 540, 48)
            if name in self.given:
                canvas.text(f"{name} = {self.given[name]}", rect.center, 20, SOFT_INK, width=520)
            else:
                page.setting_row(self, rect, name, readers if name == "reader" else None)
