"""Karuta's presentation, which its registration names."""

from pygame import FRect

from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.karuta import analysis_tabs
from kyuuri_env.app.window.karuta.choices import karuta_options, pace_option
from kyuuri_env.app.window.karuta.menu import KarutaMenu
from kyuuri_env.app.window.karuta.scene import KarutaScene
from kyuuri_env.app.window.presentation import Presentation
from kyuuri_env.core.types import OptionValues
from kyuuri_env.render import covers
from kyuuri_env.render.kit.theme import SOFT_INK


def _room_options(scene: Scene, rect: FRect) -> OptionValues:
    scene.canvas.text(scene.say("online.karuta_note"), rect.center, 17, SOFT_INK, width=rect.width)
    return karuta_options(scene.settings, pace_option(scene.settings, None))


PRESENTATION = Presentation(
    menu=KarutaMenu,
    scene=KarutaScene,
    cover=covers.karuta,
    analysis_tabs={"where": analysis_tabs.draw_where, "cards": analysis_tabs.draw_poems},
    analysis_figures={"take_ms": "{:.0f}", "foul_rate": "{:.1%}"},
    room_options=_room_options,
    menu_options={"cards_per_side": 1},  # The fewest, which go with any number of dead cards.
)
