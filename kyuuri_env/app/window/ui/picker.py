"""The dialog in which the person names a policy of their own, or picks one of a run's."""

import functools
import itertools
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Check
from kyuuri_env.app.local.policies import lasting_name
from kyuuri_env.app.problems import Problem
from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.channels import Channel
from kyuuri_env.app.window.ui.widgets import Paging, foot_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.versions import split_id
from kyuuri_env.render.kit.canvas import rect_at
from kyuuri_env.render.kit.characters import checkpoint_label
from kyuuri_env.render.kit.theme import MIDDLE, RED, SOFT_INK

_OFFERED, _MOST_LOOKED_AT, _LONGEST_PATH = 6, 500, 1024
_MOST_CONFIG_BYTES = 2**20


class Offer(NamedTuple):
    name: str
    # If it is a run, all the checkpoints that it holds, in the order of training.
    checkpoints: Sequence[str] = ()


def _offers(game: Game, recent: Sequence[str]) -> tuple[list[Offer], list[Path]]:
    """Each run once, however it was named and whichever of its checkpoints was seated."""
    runs, damaged = _runs(game)
    offers: dict[Path, Offer] = {}
    for name in (*runs, *recent):
        path = Path(name)
        holders = (path, *path.parents[:2]) if os.path.lexists(name) else ()
        if run := next((each for each in holders if (each / "config.json").is_file()), None):
            offers.setdefault(run.resolve(), Offer(str(run), _checkpoints_in(run)))
        else:
            offers.setdefault(path, Offer(name))
    return list(offers.values()), damaged


def _checkpoints_in(run: Path) -> list[str]:
    earlier = sorted(run.glob("earlier/*.safetensors"), key=lambda each: each.name.zfill(40))
    last = (run / f"{each}.safetensors" for each in ("best", "latest"))
    return [str(each) for each in (*earlier, *last) if each.is_file()]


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
        self._found: list[Offer] = []
        self._opened: Offer | None = None
        self._paging = Paging(scene.ui)
        self._check: Channel | None = None

    def open(self, dropped: str = "") -> None:
        recent = self._scene.settings.checkpoints(self._game)
        self._scene.app.later(lambda: _offers(self._game, recent), self._offer)
        self._open_run(None)
        self._scene.show(self._draw)
        self._scene.app.controls.focus("path")
        self._try(dropped)

    def _open_run(self, run: Offer | None) -> None:
        self._opened, self._paging.page = run, 0

    def _offer(self, runs: tuple[list[Offer], list[Path]]) -> None:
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
        name, settings = lasting_name(self._text), self._scene.settings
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
        panel = ui.dialog((900, 640), say("seats.checkpoint_title"))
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
        self._draw_offers(left, top + 300)
        cancel, use = foot_of(panel, 2)
        leave = functools.partial(self._open_run, None) if self._opened else self._close
        label = say("common.back" if self._opened else "common.cancel")
        ui.button("cancel", cancel, label, leave, keys=[pygame.K_ESCAPE])
        ui.button("use", use, say("seats.use"), submit if self._text else None, style="primary")

    def _draw_offers(self, left: float, top: float) -> None:
        ui, run = self._scene.ui, self._opened
        offers = [Offer(each) for each in run.checkpoints] if run else self._found
        pager = rect_at((MIDDLE, top + 200), (244, 40))
        for index, offer in enumerate(self._paging.shown(offers, _OFFERED, pager)):
            rect, name = FRect(left + index % 2 * 416, top + index // 2 * 58, 404, 48), offer.name
            if len(offer.checkpoints) > 1:
                rect.width -= 116
                more, show = (
                    FRect(rect.right + 4, rect.top, 112, 48),
                    self._scene.say("seats.earlier"),
                )
                ui.button(f"earlier {index}", more, show, functools.partial(self._open_run, offer))
            shown = checkpoint_label(name) if run else name if len(name) < 28 else f"…{name[-26:]}"
            ui.button(f"found {index}", rect, shown, functools.partial(self._try, name))
