"""The frame of every menu, and the dialogs that many scenes open: settings and rules."""

import functools
from collections.abc import Callable, Sequence

import pygame
from pygame import FRect

from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.ui.controls import Action
from kyuuri_env.app.window.ui.widgets import foot_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.render.kit import decor
from kyuuri_env.render.kit.labels import top_bar
from kyuuri_env.render.kit.theme import WIDTH
from kyuuri_env.render.words import catalogue, rules_of, title_of

# The name of its text, which is also that of its spot; what it does; and its key.
BarButton = tuple[str, Action | None, int]
Labels = dict[object, str]
_BAR_BUTTON = 132


def bar_buttons(scene: Scene, *buttons: BarButton) -> None:
    """At the right of the top bar, in this order."""
    for index, (text, action, key) in enumerate(buttons, -len(buttons)):
        rect = FRect(WIDTH - 10 + index * (_BAR_BUTTON + 8), 9, _BAR_BUTTON, 38)
        if action:
            scene.ui.button(text, rect, scene.say(text), action, style="bar", keys=[key])


def page(scene: Scene, title: str, *buttons: BarButton, note: str = "") -> None:
    scene.canvas.background(decor.tatami)
    top_bar(scene.canvas, title, note)
    bar_buttons(scene, *buttons, ("common.back", scene.app.pop, pygame.K_ESCAPE))


def _setting_labels(scene: Scene, name: str) -> Labels:
    def label(value: object) -> str:
        for key in (f"{name}.{value}".lower(), f"common.{value}".lower()):
            if key in catalogue():
                return scene.say(key)
        return scene.say(f"{name}.value", value=value)

    return {value: label(value) for value in scene.settings.choices(name)}


def setting_control(scene: Scene, rect: FRect, name: str, labels: Labels | None = None) -> None:
    labels, settings = labels or _setting_labels(scene, name), scene.settings
    choose = functools.partial(settings.__setitem__, name)
    scene.ui.selector(name, rect, labels, settings[name], choose)


def setting_row(scene: Scene, rect: FRect, name: str, labels: Labels | None = None) -> None:
    """Its name on the left, and its value on the right."""
    control = FRect(rect.right - rect.width * 0.58, rect.top, rect.width * 0.58, rect.height)
    at, room = (rect.left, rect.centery), control.left - rect.left - 10
    scene.canvas.text(scene.say(f"{name}.title"), at, 20, align="left", width=room)
    setting_control(scene, control, name, labels)


def _close_button(
    scene: Scene, panel: FRect, back: Callable[[], None] | None, keys: Sequence[int]
) -> None:
    [rect], close = foot_of(panel, 1), functools.partial(scene.show, back)
    keys = [pygame.K_ESCAPE, *keys]
    scene.ui.button("close", rect, scene.say("common.close"), close, style="primary", keys=keys)


def show_settings(scene: Scene) -> None:
    back = scene.dialog

    def dialog() -> None:
        panel = scene.ui.dialog((760, 620), scene.say("common.settings"))
        for row, name in enumerate(("language", "speed", "volume", "captions", "audio_delay_ms")):
            setting_row(scene, FRect(panel.left + 44, panel.top + 88 + 62 * row, 672, 46), name)
        note = "audio_delay_ms.note" if scene.app.speaker.works else "common.no_sound"
        scene.canvas.paragraph(
            scene.say(note), FRect(panel.left + 44, panel.top + 396, 672, 70), 17
        )
        forget = functools.partial(scene.settings.__setitem__, "learned", [])
        rect, label = FRect(panel.left + 44, panel.top + 474, 672, 46), scene.say("lesson.again")
        scene.ui.button("lessons", rect, label, forget if scene.settings["learned"] else None)
        _close_button(scene, panel, back, [])

    scene.show(dialog)


def show_rules(scene: Scene, game: Game) -> None:
    back = scene.dialog

    def dialog() -> None:
        panel = scene.ui.dialog((1060, 720), title_of(game, scene.say))
        text = f"{rules_of(game, scene.say)}\n\n{scene.say.get(f'keys.{game.name}')}".strip()
        scene.canvas.paragraph(text, panel.inflate(-90, -170).move(0, -6), 24)
        _close_button(scene, panel, back, [pygame.K_h])

    scene.show(dialog)


def rules_button(scene: Scene, game: Game) -> BarButton:
    return "common.rules", lambda: show_rules(scene, game), pygame.K_h
