"""The menu over a match."""

import pygame
from pygame import FRect

from kyuuri_env.app.window import page
from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.controls import Action
from kyuuri_env.app.window.widgets import foot_of
from kyuuri_env.core.game import Game
from kyuuri_env.render.theme import MIDDLE


def draw_menu(scene: Scene, game: Game, title: str, way_out: str, leave: Action | None) -> None:
    panel = scene.ui.dialog((420, 410), scene.say(title))
    entries = [
        ("common.resume", lambda: scene.show(None)),
        ("common.how", lambda: page.show_rules(scene, game)),
        ("common.settings", lambda: page.show_settings(scene)),
        (way_out, leave),
    ]
    for row, (text, action) in enumerate(entries):
        rect = FRect(panel.left + 50, panel.top + 92 + 74 * row, 320, 56)
        style, keys = ("plain", []) if row else ("primary", [pygame.K_ESCAPE])
        scene.ui.button(text, rect, scene.say(text), action, style=style, keys=keys)


def confirm_resigning(scene: Scene, resign: Action) -> None:
    menu, say = scene.dialog, scene.say

    def dialog() -> None:
        panel = scene.ui.dialog((600, 240), say("common.resign_question"))
        scene.canvas.text(say("common.resign_note"), (MIDDLE, panel.top + 106), 20, width=540)
        (stay, go), keys = foot_of(panel, 2), [pygame.K_ESCAPE]
        cancel = say("common.cancel")
        scene.ui.button("stay", stay, cancel, lambda: scene.show(menu), keys=keys, default=True)
        scene.ui.button("resign", go, say("common.resign"), resign)

    scene.show(dialog)
