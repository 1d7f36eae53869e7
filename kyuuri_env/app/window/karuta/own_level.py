"""An opponent at the player's own level: its dial, and the matches that move the dial."""

import functools

from pygame import FRect

from kyuuri_env.app.online.messages import End
from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.karuta.scene import KarutaScene
from kyuuri_env.app.window.settings import Settings
from kyuuri_env.app.window.table.result import MatchResult
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.controls import Action
from kyuuri_env.core.contract.parts import CHAMPION
from kyuuri_env.match.karuta.adaptive import REMEMBERED_MATCHES, lead_of, next_opponent_ms
from kyuuri_env.match.replay import ReplayData
from kyuuri_env.render.kit.theme import INDIGO, SOFT_INK

_NOTCHES_MS = (
    *(200, 250, 300, 350, 400, 500, 600, 700, 850, 1000),
    *(1200, 1500, 1800, 2200, 2600, 3000, 3500, 4000, 4500, 5000),
)


def opponent_of(settings: Settings) -> str:
    return f"{CHAMPION}@{settings['opponent_ms']}ms"


def _turn_dial(settings: Settings, ms: int) -> None:
    settings["opponent_ms"], settings["leads"] = ms, []


def draw_dial(scene: Scene, panel: FRect, play: Action) -> None:
    say, settings, ms = scene.say, scene.settings, scene.settings["opponent_ms"]
    scene.ui.panel(panel, say("level.own"))
    left, width = panel.left + 26, panel.width - 52
    scene.canvas.text(
        say("level.dial"), (left, panel.top + 104), 20, INDIGO, align="left", width=230
    )
    labels = {
        each: say("level.seconds", seconds=each / 1000) for each in sorted({*_NOTCHES_MS, ms})
    }
    dial = FRect(left + width * 0.42, panel.top + 82, width * 0.58, 44)
    scene.ui.stepper("dial", dial, labels, ms, functools.partial(_turn_dial, settings))
    page.setting_row(scene, FRect(left, panel.top + 136, width, 44), "adaptive")
    note = say("level.adaptive_note" if settings["adaptive"] else "level.fixed_note")
    scene.canvas.paragraph(note, FRect(left, panel.top + 194, 340, 76), 18, SOFT_INK)
    button = FRect(panel.right - 226, panel.top + 200, 200, 58)
    scene.ui.button("own level", button, say("level.play"), play, style="chosen")


class MatchAtOwnLevel(KarutaScene):
    _moved_to: int | None = None

    def finish(self, ending: End) -> None:
        super().finish(ending)
        settings = self.settings
        if settings["adaptive"] and self.verdicts:
            settings["leads"] = [*settings["leads"], lead_of(self.latest)][-REMEMBERED_MATCHES:]
            cards = min(self.latest["options"]["cards_per_side"])
            self._moved_to = next_opponent_ms(settings["opponent_ms"], settings["leads"], cards)
            settings["opponent_ms"] = self._moved_to

    def outcome(self, replay: ReplayData) -> MatchResult:
        usual, ms = super().outcome(replay), self._moved_to
        return usual._replace(news=self.say("level.next", seconds=ms / 1000)) if ms else usual
