"""Choosing opponents: they are dragged, or clicked, onto the places round a low table."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.local.policies import own_policies
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.presentation import presentation_of
from kyuuri_env.app.window.scenes import match_scene_for
from kyuuri_env.app.window.screens.game_menu import GameMenu
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.widgets import Paging
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.types import OptionValues
from kyuuri_env.render.kit import decor, faces
from kyuuri_env.render.kit.canvas import Canvas, rect_at
from kyuuri_env.render.kit.characters import Avatar, avatar_of, avatars_of
from kyuuri_env.render.kit.labels import tag, top_bar
from kyuuri_env.render.kit.theme import (
    GOLD,
    INDIGO,
    INK,
    PAPER,
    SHADED_PAPER,
    SOFT_INK,
    WHITE,
    Point,
)
from kyuuri_env.render.words import character_of, title_of


class Opponent(NamedTuple):
    name: str
    is_open: bool
    # Of a locked one that is next on the ladder: who must be beaten.
    unlocked_by: str | None
    # The matches that the person has won at its table, and played there.
    record: tuple[int, int] | None


def roster_of(game: Game, profile: Profile) -> list[Opponent]:
    """It may import the game's policies, which is too slow for the window's own thread."""
    names, opened = (
        presentation_of(game).roster or own_policies(game),
        profile.open_opponents(game),
    )
    records = profile.records_against(game)
    locked = [name for name in game.ladder if name not in opened]
    return [
        Opponent(
            name, name not in locked, opened[-1] if name in locked[:1] else None, records.get(name)
        )
        for name in names
    ]


_TABLE, _LARGEST_PLACE, _ROUND_THE_TABLE = (880.0, 372.0), 124, 1250
_ROSTER_ROWS, _ROSTER_PAGER = 6, rect_at((234, 660), (244, 40))


def _room(canvas: Canvas) -> None:
    decor.tatami(canvas)
    decor.low_table(canvas, rect_at(_TABLE, (440, 270)), 135)


class SeatingScreen(GameMenu):
    def __init__(self, app: App, game: Game, given: OptionValues) -> None:
        super().__init__(app, game, given)
        self._counts = game.options.offered_players()
        self.seated: list[str | None] = [None] * (self._counts[-1] - 1)
        self._size = min(_LARGEST_PLACE, _ROUND_THE_TABLE / self._counts[-1])
        self._roster: Sequence[Opponent] = ()
        self._paging = Paging(self.ui)

    def enter(self) -> None:
        self.app.later(lambda: roster_of(self.game, self.app.profile), self.setter("_roster"))
        if places := self.settings.places(self.game):
            self.seated = [*places, *[None] * len(self.seated)][: len(self.seated)]

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        super().handle(event, point, now)
        self._paging.handle(event)

    def start(self, setup: Setup, *, essential: bool = False) -> None:
        self.app.push(match_scene_for(self.app, self.game.full_id, setup, essential=essential))

    def _place_rect(self, place: int) -> FRect:
        """Clockwise from the person, who sits at the bottom."""
        angle = 2 * math.pi * (place + 1) / (len(self.seated) + 1)
        centre = (_TABLE[0] - 308 * math.sin(angle), _TABLE[1] + 226 * math.cos(angle))
        return rect_at(centre, (self._size, self._size))

    def _place_at(self, point: Point) -> int | None:
        reaches = [self._place_rect(place).inflate(30, 30) for place in range(len(self.seated))]
        return next((place for place, each in enumerate(reaches) if each.collidepoint(point)), None)

    def _seat(self, name: str) -> None:
        if None in self.seated:
            self._put(self.seated.index(None), name)

    def take_checkpoint(self, name: str) -> None:
        """At a full table it takes the last place."""
        if self.seated:
            self._put(self.seated.index(None) if None in self.seated else -1, name)

    def _put(self, place: int, name: str | None) -> None:
        self.seated[place] = name
        self.app.speaker.effect("card")

    def _drop(self, name: str, origin: int | None, point: Point) -> None:
        target = self._place_at(point)
        if origin is not None:
            self._put(origin, None if target is None else self.seated[target])
        if target is not None:
            self._put(target, name)

    def _lineup(self, watching: bool) -> list[str]:
        names = [name for name in self.seated if name]
        # A game for a fixed number is a player short without the person, so the first plays twice.
        return names[:1] + names if watching and len(self._counts) == 1 else names

    def _start(self, watching: bool) -> None:
        names = self._lineup(watching)
        self.settings.set_places(self.game, self.seated)
        options = {key: value for key, value in self.given.items() if key != "num_players"}
        self.start(Setup(self.game.full_id, names, options, watching))

    def _avatar(self, name: str) -> Avatar:
        return avatar_of(name, self.say)

    def draw(self) -> None:
        say, canvas, ui = self.say, self.canvas, self.ui
        canvas.background(_room)
        top_bar(canvas, title_of(self.game, say), say("seats.title"))
        self._draw_roster()
        ui.button("checkpoint", FRect(24, 728, 420, 52), say("seats.checkpoint"), self.picker.open)
        self._draw_places()
        page.setting_control(self, FRect(480, 728, 330, 52), "speed")
        count, watched = len(self._lineup(False)), len(self._lineup(True))
        watch = functools.partial(self._start, True) if watched in self._counts else None
        ui.button("watch", FRect(838, 728, 170, 52), say("seats.watch"), watch)
        start = functools.partial(self._start, False) if count + 1 in self._counts else None
        ui.button("start", FRect(1024, 720, 232, 64), say("seats.start"), start, style="primary")
        state = "drag" if not start else "ready" if None in self.seated else "full"
        advice = say(f"seats.{state}", count=self._counts[0] - 1)
        canvas.paragraph(advice, rect_at(_TABLE, (320, 110)).move(0, 10), 21, PAPER, align="center")
        page.bar_buttons(
            self,
            page.rules_button(self, self.game),
            ("common.back", self.app.pop, pygame.K_ESCAPE),
        )
        self._draw_dragged()

    def _draw_roster(self) -> None:
        canvas, say = self.canvas, self.say
        # The last row makes way for the buttons that turn the page.
        rows = _ROSTER_ROWS - (len(self._roster) > _ROSTER_ROWS)
        opponents = self._paging.shown(self._roster, rows, _ROSTER_PAGER)
        for index, (name, is_open, unlocked_by, record) in enumerate(opponents):
            rect = FRect(24, 76 + 107 * index, 420, 99)
            shown, face = self._avatar(name).name, self._avatar(name).face
            if is_open:
                seat = functools.partial(self._seat, name)
                drop = functools.partial(self._drop, name, None)
                hot = self.ui.spot(name, rect, seat, drop=drop, keys=(pygame.K_1 + index,))
                fill = WHITE if hot else PAPER
                note = character_of(name, self.game, say)
            else:
                shown, face = "? ? ?", faces.silhouette(face)
                fill, note = SHADED_PAPER, say("seats.locked")
                if unlocked_by:
                    note = say("seats.unlock", name=self._avatar(unlocked_by).name)
            left = rect.left + 110
            canvas.box(rect, fill, 14, SOFT_INK, 1.5)
            canvas.picture(face, (rect.left + 54, rect.centery), 86)
            at = (left, rect.top + 25 if note else rect.centery)
            canvas.text(
                shown, at, 23, INDIGO, align="left", serif=True, width=160 if record else 300
            )
            if record and is_open:
                won = say("seats.record", won=record[0], played=record[1])
                canvas.text(won, (rect.right - 12, at[1]), 17, INK, align="right", width=130)
            canvas.paragraph(note, FRect(left, rect.top + 42, 300, 52), 17, SOFT_INK)

    def _draw_places(self) -> None:
        canvas, controls, own = self.canvas, self.app.controls, self._place_rect(-1)
        canvas.box(own, INDIGO, 30)
        canvas.picture(faces.PERSON, own.center, self._size * 0.8)
        tag(canvas, self.say("common.you"), own.midbottom, self._size + 16, WHITE)
        target = self._place_at(controls.pointer) if controls.dragged else None
        names = list(dict.fromkeys(filter(None, self.seated)))
        avatars = dict(zip(names, avatars_of(names, range(len(names)), self.say), strict=True))
        for place, name in enumerate(self.seated):
            rect = self._place_rect(place)
            fill = GOLD if place == target else PAPER if name else (255, 255, 255, 70)
            canvas.box(rect, fill, 30, INDIGO if name else SOFT_INK, 3 if name else 1.5)
            if name is None:
                canvas.text("+", rect.center, 44, SOFT_INK)
                continue
            remove = functools.partial(self._put, place, None)
            drop = functools.partial(self._drop, name, place)
            self.ui.spot(f"place {place}", rect, remove, drop=drop)
            canvas.picture(avatars[name].face, rect.center, self._size * 0.8)
            tag(canvas, avatars[name].name, rect.midbottom, self._size + 16, WHITE)

    def _draw_dragged(self) -> None:
        controls = self.app.controls
        if name := controls.dragged:
            name = self.seated[int(name.split()[1])] if name.startswith("place ") else name
            self.canvas.picture(self._avatar(name or "").face, controls.pointer, 110)
