"""What every game's menu does: it starts matches, and takes the person's own checkpoints."""

import functools
import itertools
import json
import os
from collections.abc import Callable
from pathlib import Path

import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Check, Setup
from kyuuri_env.app.problems import Problem
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.channels import Channel
from kyuuri_env.app.window.ui.widgets import foot_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.versions import split_id
from kyuuri_env.core.types import OptionValues
from kyuuri_env.render.kit.theme import RED, SOFT_INK, Point

_OFFERED, _MOST_LOOKED_AT, _LONGEST_PATH = 6, 500, 1024
_MOST_CONFIG_BYTES = 2**20


def _runs(game: Game) -> tuple[list[str], list[Path]]:
    """The runs of any version of that game in ./runs, newest first; and the damaged configs."""
    changed_at, damaged = {}, []
    for folder in itertools.islice(Path("runs").glob("*"), _MOST_LOOKED_AT):
        if not os.path.lexists(config := folder / "config.json"):
            continue
        try:
            if _game_in(config) == game.name:
                changed_at[str(folder)] = config.stat().st_mtime
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            damaged.append(config)
    return sorted(changed_at, key=changed_at.__getitem__, reverse=True), sorted(damaged)


def _game_in(config: Path) -> str:
    if not config.is_file() or config.stat().st_size > _MOST_CONFIG_BYTES:
        raise ValueError("it is no run's config")
    return split_id(json.loads(config.read_bytes())["game"])[0]


class Picker:
    """`chosen` is given a policy's name once it is known to load."""

    def __init__(self, scene: Scene, game: Game, chosen: Callable[[str], object]) -> None:
        self._scene, self._game, self._chosen = scene, game, chosen
        self._text = ""
        self._problem: Problem | None = None
        self._found: list[str] = []
        self._check: Channel | None = None

    def open(self, dropped: str = "") -> None:
        self._scene.app.later(lambda: _runs(self._game), self._offer)
        self._scene.show(self._draw)
        self._scene.app.controls.focus("path")
        self._try(dropped)

    def _offer(self, runs: tuple[list[str], list[Path]]) -> None:
        self._found, damaged = runs
        if damaged and not self._text:
            self._problem = Problem("file.damaged", "", str(damaged[0]))

    def _try(self, name: str) -> None:
        self._text, self._problem = name.strip().strip("\"'"), None
        request = Check(type="check", policy=self._text, game=self._game.full_id)
        self._check = self._scene.app.local_process.ask(request) if self._text else None

    def update(self) -> None:
        if self._check is None or not self._check.inbox:
            return
        answer, self._check = self._check.inbox.popleft()[0], None
        if answer["type"] == "failure":
            self._problem = answer["problem"]
            return
        # So that it is found again from another working folder.
        is_path = any(map(os.path.exists, (self._text, self._text.rpartition("@")[0])))
        name = str(Path(self._text).absolute()) if is_path else self._text
        settings = self._scene.settings
        latest = dict.fromkeys([name, *settings.checkpoints(self._game)])
        settings.set_checkpoints(self._game, list(latest)[:_OFFERED])
        self._scene.show(None)
        self._chosen(name)

    def _edit(self, text: str) -> None:
        self._text, self._check = text, None

    def _close(self) -> None:
        self._check = None
        self._scene.show(None)

    def _draw(self) -> None:
        scene, say, ui = self._scene, self._scene.say, self._scene.ui
        panel = ui.dialog((900, 590), say("seats.checkpoint_title"))
        left, top = panel.left + 40, panel.top
        scene.canvas.paragraph(
            say("seats.checkpoint_note"), FRect(left, top + 76, 820, 60), 19, SOFT_INK
        )
        submit = functools.partial(self._try, self._text)
        ui.field(
            "path", FRect(left, top + 146, 820, 50), self._text, self._edit, submit, _LONGEST_PATH
        )
        problem = self._problem.told(say) if self._problem else ""
        status = say("common.preparing") if self._check else problem
        scene.canvas.paragraph(status, FRect(left, top + 204, 820, 84), 18, RED)
        offered = list(dict.fromkeys([*self._found[:4], *scene.settings.checkpoints(self._game)]))
        for index, name in enumerate(offered[:_OFFERED]):
            rect = FRect(left + index % 2 * 416, top + 300 + index // 2 * 58, 404, 48)
            shown = name if len(name) < 36 else f"…{name[-34:]}"
            ui.button(f"found {index}", rect, shown, functools.partial(self._try, name))
        cancel, use = foot_of(panel, 2)
        ui.button("cancel", cancel, say("common.cancel"), self._close, keys=[pygame.K_ESCAPE])
        ui.button("use", use, say("seats.use"), submit if self._text else None, style="primary")


class GameMenu(Scene):
    def __init__(self, app: App, game: Game, given: OptionValues) -> None:
        """`given` are the options that a command has set."""
        super().__init__(app)
        self.game, self.given = game, given
        self.picker = Picker(self, game, self.take_checkpoint)

    def start(self, setup: Setup, *, essential: bool = False) -> None:
        """If an `essential` match cannot start, the program ends with the reason."""
        raise NotImplementedError

    def take_checkpoint(self, name: str) -> None:
        """The person has picked a policy, which is known to load."""
        raise NotImplementedError

    def update(self, now: float) -> None:
        self.picker.update()

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        if event.type == pygame.DROPFILE:
            self.picker.open(event.file)
