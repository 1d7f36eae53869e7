"""The readers that the menu offers, and the dialog in which a person adds their own."""

import functools
from collections.abc import Callable
from pathlib import Path

import pygame
from pygame import FRect

from kyuuri_env.app.voice.recordings import (
    Recordings,
    load_recordings,
    reader_name,
    recorded_readers,
    with_folder,
)
from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.ui.page import Labels
from kyuuri_env.app.window.ui.widgets import foot_of
from kyuuri_env.core.files import input_path
from kyuuri_env.match.karuta.reading import VOICES

_LONGEST_PATH = 1024


class Readers:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._settings, self._text = scene, scene.settings, ""
        self._folders = recorded_readers(scene.app.profile.folder, self._settings["reader_folders"])
        self._loaded: Recordings | None = None
        self._progress = 0.0

    @property
    def labels(self) -> Labels:
        voices: Labels = {name: self._scene.say(f"reader.{name}") for name in VOICES}
        return voices | {name: self._label(each) for name, each in self._folders.items()}

    def _label(self, folder: Path) -> str:
        """As much of its path as tells it from the others."""
        others = [each for each in self._folders.values() if each != folder]
        for depth, _ in enumerate(folder.parts, 1):
            if all(reader_name(each, depth) != reader_name(folder, depth) for each in others):
                return reader_name(folder, depth)[:-1]
        return str(folder)

    @property
    def is_recorded(self) -> bool:
        return self._settings["reader"] in self._folders

    @property
    def is_adding(self) -> bool:
        return self._scene.dialog == self._draw_dialog

    def with_chosen(self, then: Callable[[Recordings | None], object]) -> None:
        """Calls `then` with the chosen reader's recordings, once they are loaded, if it has any."""
        reader = self._settings["reader"]
        if not self.is_recorded:
            then(None)
        elif self._loaded and self._loaded.name == reader:
            then(self._loaded)
        else:
            self._load(self._folders[reader], reader, then)

    def _load(self, folder: Path, name: str, then: Callable[[Recordings], object]) -> None:
        scene, before = self._scene, self._scene.dialog

        def loaded(recordings: Recordings) -> None:
            self._loaded = recordings
            scene.show(None)
            then(recordings)

        self._progress = 0.0
        scene.show(self._draw_loading)
        note_progress = functools.partial(setattr, self, "_progress")
        load = functools.partial(load_recordings, folder, scene.say, note_progress, name)
        scene.app.later(load, loaded, lambda: scene.show(before))

    def _draw_loading(self) -> None:
        title = self._scene.say("recordings.loading", percent=round(100 * self._progress))
        self._scene.ui.dialog((620, 86), title)

    def open_dialog(self) -> None:
        self._scene.show(self._draw_dialog)
        self._scene.app.controls.focus("folder")

    def add(self, typed: str) -> None:
        """The files stay where they are."""
        # pathlib would raise on an unknown user.
        folder = input_path(typed.strip().strip("\"'")).absolute()
        home = self._scene.app.profile.folder
        elsewhere = with_folder(home, self._settings["reader_folders"], folder)
        folders = recorded_readers(home, elsewhere)

        def added(recordings: Recordings) -> None:
            self._settings["reader_folders"], self._folders = elsewhere, folders
            self._settings["reader"] = recordings.name

        self._load(folder, next((name for name in folders if folders[name] == folder), ""), added)

    def _draw_dialog(self) -> None:
        scene, say, ui = self._scene, self._scene.say, self._scene.ui
        panel = ui.dialog((900, 500), say("recordings.title"))
        note = FRect(panel.left + 40, panel.top + 80, 820, 240)
        scene.canvas.paragraph(say("recordings.note"), note, 20)
        submit = functools.partial(self.add, self._text) if self._text.strip() else None
        edit, rect = (
            functools.partial(setattr, self, "_text"),
            FRect(note.left, note.bottom + 10, 820, 50),
        )
        ui.field("folder", rect, self._text, edit, submit or (lambda: None), _LONGEST_PATH)
        (cancel, use), close = foot_of(panel, 2), functools.partial(scene.show, None)
        ui.button("cancel", cancel, say("common.cancel"), close, keys=[pygame.K_ESCAPE])
        ui.button("use", use, say("seats.use"), submit, style="primary")
