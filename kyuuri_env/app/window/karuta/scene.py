"""A seat at a match of Karuta, where the mouse is the hand."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Self

import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.voice.recordings import Recordings
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.channels import Channel
from kyuuri_env.app.window.karuta import commentary
from kyuuri_env.app.window.karuta.arranging import Arranging, Button
from kyuuri_env.app.window.karuta.reciter import Reciter
from kyuuri_env.app.window.table.match_scene import MatchScene
from kyuuri_env.app.window.table.result import MatchResult
from kyuuri_env.app.window.ui import page
from kyuuri_env.core.contract.game import Game
from kyuuri_env.games.karuta.geometry import CARD_WIDTH, HALF_WIDTH
from kyuuri_env.match.karuta.player import VerseClock
from kyuuri_env.match.karuta.scoring import mistaken_place
from kyuuri_env.match.karuta.types import HandMove, HandMoveType, LiveVerdict, LiveView, Signal
from kyuuri_env.match.replay import ReplayData
from kyuuri_env.render.karuta import field
from kyuuri_env.render.karuta.lines import KarutaFrame
from kyuuri_env.render.kit.canvas import rect_at
from kyuuri_env.render.kit.labels import tag
from kyuuri_env.render.kit.theme import BAR, MIDDLE, WIDTH, Point, between

Millimetres = tuple[int, int]

_SHAKE_MM, _FLICK_MM, _FLICK_MM_PER_MS = 6, 22, 0.2
# A stroke ends when the button is let go, the pointer has rested, or it has lasted too long.
_REST_MS, _LONGEST_MS, _LONGEST_FOLLOW_THROUGH_MS = 70, 300, 400
_KEYED_MM_PER_MS = 2
_CLEAR_OF_THE_FIELD_MM = HALF_WIDTH + CARD_WIDTH + 1
_LINGERED_MS, _HAND_EVERY_MS = 100, 50


class Gesture:
    """Points are in millimetres, and times count from the start of the upper verse."""

    def __init__(self, move: Callable[[HandMoveType, float, Millimetres], None]) -> None:
        self._move = move
        self._pressed: tuple[float, Millimetres] | None = None
        self._last: tuple[float, Millimetres] | None = None  # once the pointer has set off
        self._shown_at = -math.inf

    def press(self, ms: float, at: Millimetres) -> None:
        self._pressed, self._last = (ms, at), None
        self._move("touch", ms, at)

    def point(self, ms: float, at: Millimetres) -> None:
        if ms >= max(self._shown_at + _HAND_EVERY_MS, 0):
            self._shown_at = ms
            self._move("hand", ms, at)
        if self._pressed is None or (
            self._last is None and math.dist(at, self._pressed[1]) < _SHAKE_MM
        ):
            return
        if self._last is None and ms - self._pressed[0] > _LINGERED_MS:
            # The stroke begins now, or a hand that lay in wait would seem to have struck earlier.
            self.press(ms - 1, self._pressed[1])
        self._last = ms, at

    def flick(self, ms: float, start: Millimetres, end: Millimetres) -> None:
        """A whole stroke at once, for the keyboard."""
        self.press(ms, start)
        self.release(ms + math.dist(start, end) / _KEYED_MM_PER_MS, end)

    def advance(self, ms: float) -> None:
        if (
            self._pressed
            and self._last
            and (ms > self._last[0] + _REST_MS or ms > self._pressed[0] + _LONGEST_MS)
        ):
            self.release(*self._last)

    def release(self, ms: float, at: Millimetres) -> None:
        if self._pressed is None:
            return
        if self._last is None or at != self._last[1]:
            self.point(ms, at)
        (began, start), (ms, at), self._pressed = self._pressed, self._last or (ms, at), None
        length, across = math.dist(start, at), at[0] - start[0]
        if length < _FLICK_MM:
            return
        speed = length / max(ms - began, 1)
        if speed >= _FLICK_MM_PER_MS and abs(across) > abs(at[1] - start[1]):
            # An arm does not stop where a mouse does: it carries on over the side of the field.
            edge = round(math.copysign(_CLEAR_OF_THE_FIELD_MM, across))
            further = max((edge - at[0]) * math.copysign(1, across), 0)
            ms += min(further / speed, _LONGEST_FOLLOW_THROUGH_MS)
            at = (edge if further else at[0], at[1])
        self._move("sweep", max(ms, began + 1), at)


_HAND_CATCHES_UP_MS = 35
# A hand that was still on its way when the poem ended must not move or send a card.
_HANDS_OFF_MS = 900
_LAST_VERDICT_MS = 2000
_BUTTON = 178
_LARGE_FACES = {"auto": None, "whole": False, "large": True}
_SWEEP_KEYS = {pygame.K_z: -1, pygame.K_x: 1}


class KarutaScene(MatchScene[LiveView]):
    def __init__(
        self, app: App, game: Game, source: Setup | Channel, *, essential: bool = False
    ) -> None:
        super().__init__(app, game, source, essential=essential)
        self.reciter, self.arranging = Reciter(app), Arranging(self)
        self.recordings: Recordings | None = None
        self.beginner = self.settings["beginner"]
        self.may_rearrange = not self.watching
        # Starts another local match, where that needs more than the same setup.
        self.restart: Callable[[], None] | None = None
        self._clock, self._gesture = VerseClock(), Gesture(self._move_hand)
        self._touches, self._told_delay = 0, 0
        self._poems_at: dict[int | None, int] = {}  # as the last poem began
        self._paused_in: set[int] = set()
        self._rivals_hand: Point | None = None
        self._advanced_at = 0.0
        self._judged_at = -math.inf
        self.verdicts: dict[int, LiveVerdict] = {}  # by the number of poems read

    def use(self, recordings: Recordings | None) -> Self:
        self.recordings, self.reciter = recordings, Reciter(self.app, recordings)
        return self

    def rematch(self, setup: Setup) -> Scene:
        return type(self)(self.app, self.game, setup).use(self.recordings)

    def play_again(self, replay: ReplayData) -> None:
        if self.restart:
            self.start_again()
        else:
            super().play_again(replay)

    def start_again(self) -> None:
        self.app.pop()
        if self.restart:
            self.restart()

    @property
    def may_be_continued(self) -> bool:
        """Not against the clock."""
        return super().may_be_continued and bool(self.setup and self.setup.policies)

    @property
    def style(self) -> field.CardStyle:
        large = _LARGE_FACES[self.settings["faces"]]
        return field.CardStyle(self.beginner, self.settings["romaji"], large)

    @property
    def ms(self) -> float:
        """Into the upper verse, as the person hears it."""
        return float(self.now - self._clock.start - self.settings["audio_delay_ms"])

    @property
    def has_caught_up(self) -> bool:
        return self.now > self._judged_at + _LAST_VERDICT_MS

    def outcome(self, replay: ReplayData) -> MatchResult:
        usual = super().outcome(replay)
        if self.watching or not self.has_begun:
            return usual
        verdicts = list(self.verdicts.values())
        return usual._replace(line=commentary.summary(self.say, self.latest["seat"], verdicts))

    @property
    def was_paused(self) -> bool:
        """While the poem that has just been judged was read, which gives time to think."""
        return len(self.latest["read"]) - 1 in self._paused_in

    def judged(self, verdict: LiveVerdict) -> None:
        """Called once for each poem."""
        mistaken = self._poems_at.get(mistaken_place(verdict, self.latest["seat"]))
        if mistaken and not self.watching:
            self.app.later(lambda: self.app.profile.record_confusion(verdict["poem"], mistaken))

    def see(self, view: LiveView, arrived: float, after_gap: bool) -> None:
        self.beginner &= not self.is_ranked
        if self._clock.see(view, arrived):
            self._gesture, self._touches, self._rivals_hand = Gesture(self._move_hand), 0, None
            self.arranging.picked = None
            cards = itertools.chain(*view["territories"])
            self._poems_at = {c["place"]: c["poem"] for c in cards if c["place"] is not None}
        self.reciter.see(view)
        met = sum(bool(each["hit"]) + bool(each["swept"]) for each in view["touches"])
        if met > self._touches:
            self.app.speaker.effect("sweep" if view["touches"][-1]["swept"] else "card")
        self._touches = met
        if (verdict := view["verdict"]) and len(view["read"]) not in self.verdicts:
            self.verdicts[len(view["read"])], self._judged_at = verdict, arrived
            self.judged(verdict)
            if verdict["fouls"]:
                self.app.speaker.effect("foul")

    def advance(self, now: float) -> None:
        view, passed, self._advanced_at = self.latest, now - self._advanced_at, now
        if self.channel.is_local and self._told_delay != self.settings["audio_delay_ms"]:
            self._told_delay = self.settings["audio_delay_ms"]
            self.channel.send({"type": "lag", "ms": self._told_delay})
        if view["stage"] != "memorize":
            self.reciter.advance(now - self._clock.start)
        if self.watch.paused_at is not None and view["stage"] == "reading" and self.ms >= 0:
            self._paused_in.add(len(view["read"]))
        if self.dialog:
            self._gesture = Gesture(self._move_hand)  # The dialog will take its release.
        elif view["stage"] == "reading":
            self._gesture.advance(self.ms)
            # Its positions come twenty times a second, and are smoothed for the eye.
            x, y = view["hands"][1 - view["seat"]]
            part = 1 - math.exp(-passed / _HAND_CATCHES_UP_MS)
            self._rivals_hand = between(self._rivals_hand or (x, y), (x, y), part)
        elif self.arranging.lifted:
            self.arranging.hold_reader(self.arranging.lifted)

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        if self.dialog or self.watching or not self.has_begun or self.latest["stage"] != "reading":
            return
        seat, ms, focused = self.latest["seat"], self.ms, self.app.controls.focused
        if point is None:
            way = _SWEEP_KEYS.get(event.key, 0) if event.type == pygame.KEYDOWN else 0
            if way and focused and not focused.clickable and ms >= 0:
                x, y = focused.rect.center
                self._gesture.flick(
                    ms, *(field.to_field((at, y), seat) for at in (x, x + way * 40))
                )
        elif event.type == pygame.MOUSEMOTION:
            self._gesture.point(ms, field.to_field(point, seat))
        elif event.button != pygame.BUTTON_LEFT:
            return
        elif event.type == pygame.MOUSEBUTTONUP:
            self._gesture.release(ms, field.to_field(point, seat))
        elif ms >= 0 and BAR < point[1] < field.FOOT:
            self._gesture.press(ms, field.to_field(point, seat))

    def _move_hand(self, kind: HandMoveType, ms: float, at: Millimetres) -> None:
        x, y = (min(max(each, -999), 999) for each in at)
        if ms >= 0:
            self.move(HandMove(type=kind, index=len(self.latest["read"]), ms=round(ms), x=x, y=y))

    def lines(self) -> list[str]:
        """For the foot of the screen. Without any, it shows the verdict."""
        speaker = self.app.speaker
        captioned = self.settings["captions"] or not (speaker.works and speaker.volume)
        ms = self.now - self._clock.start if self.latest["stage"] == "memorize" else self.ms
        lead_in, in_letters = self.reciter.lead_in, self.settings["romaji"]
        return commentary.lines(self.say, self.latest, ms, lead_in, captioned, in_letters)

    def buttons(self) -> list[Button]:
        return self.arranging.buttons()

    def draw_table(self) -> None:
        view, paused = self.latest, self.watch.paused_at is not None
        may_act = not self.watching and self.now > self._judged_at + _HANDS_OFF_MS
        buttons = self.buttons() if may_act else []
        frame = KarutaFrame(view, self.avatars)
        may_choose = may_act and view["stage"] != "over"
        overlay = field.Overlay(
            ms=self.ms,
            hand=self._rivals_hand,
            lifted=self.arranging.lifted,
            # Or a pause would be time to study the field.
            covered=paused and view["stage"] != "layout",
            style=self.style,
            controls=lambda: self._offer_cards(frame) if may_choose and not paused else None,
            lines=self.lines(),
            room=WIDTH - 50 - (_BUTTON + 10) * len(buttons),
        )
        field.draw(self.canvas, frame, overlay)
        for index, (text, action) in enumerate(buttons, -len(buttons)):
            rect = FRect(WIDTH - 6 + index * (_BUTTON + 10), field.FOOT + 12, _BUTTON, 48)
            style = "primary" if index == -1 else "plain"
            self.ui.button(text, rect, self.say(text), action, style=style)
        may_ask = view["stage"] in ("reading", "between") and view["seat"] not in view["unready"]
        ask = functools.partial(self.move, Signal(type="wait"))
        wait = ask if may_ask and self.may_rearrange else None
        menu = self.menu_button("karuta.pause" if self.channel.is_local else "common.menu")
        rules_button = page.rules_button(self, self.game)
        page.bar_buttons(self, ("karuta.rearrange", wait, pygame.K_r), rules_button, menu)

    def _offer_cards(self, frame: KarutaFrame) -> None:
        view, seat = frame.view, frame.view["seat"]
        if view["stage"] != "reading":
            self.arranging.draw(frame, self.style)
            if prompt := commentary.prompt(self.say, view, self.may_rearrange):
                tag(self.canvas, prompt, (MIDDLE, field.CENTRE[1]), 800, size=23)
            return
        # These are for the keyboard. The mouse is read by `handle`, which times it.
        for card in (*view["territories"][seat], *view["territories"][1 - seat]):
            if card["place"] is None:
                continue
            rect = rect_at(field.place_centre(card["place"], seat), field.CARD)
            touch = functools.partial(self._touch_by_key, field.to_field(rect.center, seat))
            self.ui.spot(f"touch {card['poem']}", rect, touch, clickable=False)

    def _touch_by_key(self, at: Millimetres) -> None:
        self._move_hand("touch", self.ms, at)
