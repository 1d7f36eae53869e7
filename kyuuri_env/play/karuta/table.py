"""A seat at a match of Karuta."""

import functools
import math
from statistics import fmean

import pygame
from pygame import FRect

from kyuuri_env.core.types import View
from kyuuri_env.match.karuta.clock import VerseClock
from kyuuri_env.match.karuta.reading import READ_ALOUD, SILENCE_MS, VOICES
from kyuuri_env.play import page
from kyuuri_env.play.app import App, Scene
from kyuuri_env.play.controls import Action
from kyuuri_env.play.karuta import arranging
from kyuuri_env.play.karuta.gesture import Gesture, Spot
from kyuuri_env.play.karuta.reciter import Reciter, load_bank
from kyuuri_env.play.karuta.recordings import Recordings
from kyuuri_env.play.links import Link
from kyuuri_env.play.local import Setup
from kyuuri_env.play.match_scene import MatchScene
from kyuuri_env.render import karuta
from kyuuri_env.render.canvas import rect_at
from kyuuri_env.render.stage import Shot, between, tag
from kyuuri_env.render.theme import BAR, MIDDLE, WIDTH, Point

_HAND_CATCHES_UP_MS = 35
_LAST_VERDICT_MS = 2000
_BUTTON = 178


class KarutaTable(MatchScene):
    def __init__(
        self, app: App, game: str, source: Setup | Link, *, essential: bool = False
    ) -> None:
        super().__init__(app, game, source, essential=essential)
        self.reciter, self.arranging = Reciter(app.speaker), arranging.Arranging(self)
        self.recordings: Recordings | None = None
        self.beginner = self.settings["beginner"] and self.link.is_local
        self._clock, self._gesture = VerseClock(), Gesture(self._move_hand)
        self._reader, self._touches = "", 0
        self._rivals_hand: Point | None = None
        self._advanced_at = self._judged_at = 0.0
        self.verdicts: dict[int, View] = {}

    def use(self, recordings: Recordings | None) -> "KarutaTable":
        self.recordings, self.reciter = recordings, Reciter(self.app.speaker, recordings)
        return self

    def rematch(self, setup: Setup) -> Scene:
        return KarutaTable(self.app, self.game, setup).use(self.recordings)

    @property
    def ms(self) -> float:
        """Into the upper verse, as the person hears it."""
        return float(self.now - self._clock.start - self.settings["audio_delay_ms"])

    @property
    def has_caught_up(self) -> bool:
        return self.now > self._judged_at + _LAST_VERDICT_MS

    def headline(self) -> str:
        cleared = (
            self.latest and self.latest["options"]["solo"] and not any(self.latest["territories"])
        )
        return self.say("karuta.cleared") if cleared else super().headline()

    def result_notes(self) -> list[str]:
        return (
            karuta.DRAWING.standings(self.latest, self.say)
            if self.latest
            else super().result_notes()
        )

    def result_line(self) -> str:
        seat, verdicts = self.latest.get("seat"), self.verdicts.values()
        takes = [
            v["ms"] - v["decided_ms"]
            for v in verdicts
            if v["taker"] == seat and v["way"] != "default"
        ]
        fouls = sum(who == seat for each in verdicts for who, _ in each["fouls"])
        mean = f"{fmean(takes):.0f}" if takes else "–"
        return (
            ""
            if self.watching
            else self.say("karuta.summary", takes=len(takes), ms=mean, fouls=fouls)
        )

    def see(self, view: View, arrived: float) -> None:
        if self._clock.see(view, arrived):
            self._gesture, self._touches, self._rivals_hand = Gesture(self._move_hand), 0, None
            self.arranging.picked = None
        if view["reader"] != self._reader and view["reader"] in VOICES and self.app.speaker.works:
            self._reader = view["reader"]
            self.app.later(
                functools.partial(load_bank, self._reader),
                functools.partial(setattr, self.reciter, "clips"),
            )
        self.reciter.see(view)
        met = sum(bool(each["hit"]) + bool(each["swept"]) for each in view["touches"])
        if met > self._touches:
            self.app.speaker.effect("sweep" if view["touches"][-1]["swept"] else "card")
        self._touches = met
        if (verdict := view["verdict"]) and len(view["read"]) not in self.verdicts:
            self.verdicts[len(view["read"])], self._judged_at = verdict, arrived
            if verdict["fouls"]:
                self.app.speaker.effect("foul")

    def advance(self, now: float) -> None:
        view, passed, self._advanced_at = self.latest, now - self._advanced_at, now
        if view["stage"] != "memorize":
            self.reciter.advance(now - self._clock.start)
        if view["stage"] == "reading":
            self._gesture.advance(self.ms)
            # Its positions come twenty times a second, and are smoothed for the eye.
            hand = tuple(view["hands"][1 - view["seat"]])
            part = 1 - math.exp(-passed / _HAND_CATCHES_UP_MS)
            self._rivals_hand = between(self._rivals_hand or hand, hand, part)
        elif self.arranging.lifted:
            self.arranging.hold_reader(self.arranging.lifted)

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        if point is None or self.dialog or self.watching or self.latest.get("stage") != "reading":
            return
        at, ms = karuta.to_field(point, self.latest["seat"]), self.ms
        if event.type == pygame.MOUSEMOTION:
            self._gesture.point(ms, at)
        elif event.button != pygame.BUTTON_LEFT:
            return
        elif event.type == pygame.MOUSEBUTTONUP:
            self._gesture.release(ms, at)
        elif ms >= 0 and BAR < point[1] < karuta.FOOT:
            self._gesture.press(ms, at)

    def _move_hand(self, kind: str, ms: float, at: Spot) -> None:
        x, y = (min(max(each, -999), 999) for each in at)
        if ms >= 0:
            self.move(kind, index=len(self.latest["read"]), ms=round(ms), x=x, y=y)

    def draw_table(self) -> None:
        view, paused = self.latest, self.watch.paused_at is not None
        buttons = [] if self.watching else self.buttons()
        notes = {
            "beginner": self.beginner,
            "lifted": self.arranging.lifted,
            "ms": self.ms,
            "hand": self._rivals_hand,
            "lines": self.lines(),
            "room": WIDTH - 50 - (_BUTTON + 10) * len(buttons),
            # Or a pause would be time to study the field.
            "covered": paused and view["stage"] != "layout",
        }
        shot = Shot(view, self.cast, notes=notes)
        karuta.draw(self.canvas, shot)
        if view["stage"] == "reading" and not self.watching:
            self._offer_cards_to_keys()
        elif view["stage"] != "over" and not self.watching and not paused:
            self.arranging.draw(shot)
        if prompt := self.prompt():
            tag(self.canvas, prompt, (MIDDLE, karuta.CENTRE[1]), 760)
        for index, (text, action) in enumerate(buttons, -len(buttons)):
            rect = FRect(WIDTH - 6 + index * (_BUTTON + 10), karuta.FOOT + 12, _BUTTON, 48)
            style = "primary" if index == -1 else "plain"
            self.ui.button(text, rect, self.say(text), action, style=style)
        may_ask = view["stage"] in ("reading", "between") and view["seat"] not in view["unready"]
        wait = functools.partial(self.move, "wait") if may_ask and self.may_rearrange else None
        menu = self.menu_button("karuta.pause" if self.link.is_local else "common.menu")
        page.bar_buttons(self, ("karuta.rearrange", wait, pygame.K_r), menu)

    @property
    def may_rearrange(self) -> bool:
        return not self.watching

    def _offer_cards_to_keys(self) -> None:
        seat = self.latest["seat"]
        for card in (*self.latest["territories"][seat], *self.latest["territories"][1 - seat]):
            centre = karuta.place_centre(card["place"], seat)
            touch = functools.partial(self._touch_by_key, karuta.to_field(centre, seat))
            self.ui.spot(
                f"touch {card['poem']}", rect_at(centre, karuta.CARD), touch, clickable=False
            )

    def _touch_by_key(self, at: Spot) -> None:
        self._move_hand("touch", self.ms, at)

    def lines(self) -> list[str]:
        """For the foot of the screen. Without any, it shows the verdict."""
        view, say = self.latest, self.say
        if view["stage"] == "layout":
            return [say("karuta.lay_out"), say("karuta.lay_out_note")]
        if view["stage"] == "memorize":
            minutes, seconds = divmod(max(math.ceil((self._clock.start - self.now) / 1000), 0), 60)
            return [
                say("karuta.memorize", minutes=minutes, seconds=seconds),
                say("karuta.memorize_note"),
            ]
        if view["stage"] != "reading":
            return []
        captioned = self.settings["captions"] or not (
            self.app.speaker.works and self.app.speaker.volume
        )
        if self.ms >= 0:
            return [karuta.caption(view, self.ms) if captioned else say("karuta.listen")]
        if self.ms > -SILENCE_MS:
            return [say("karuta.get_ready")]
        previous = view["read"][-1] if view["read"] else 0
        sung = "".join(each.mora for each in self.reciter.lead_in if each.ms <= self.ms)
        about = say("karuta.last_poem" if previous else "karuta.opening_poem")
        return [about, sung if captioned and sung else READ_ALOUD[previous].lower]

    def prompt(self) -> str:
        view, seat, say = self.latest, self.latest["seat"], self.say
        if self.watching or view["stage"] == "over":
            return ""
        if view["sender"] is not None:
            key = "karuta.send" if view["sender"] == seat else "karuta.rival_sends"
            return say(key, count=view["sends_left"])
        if view["stage"] == "between" and self._holds_cards:
            return say("karuta.place")
        if view["stage"] == "between" and seat in view["unready"] and self.may_rearrange:
            return say("karuta.rearranging")
        waits = view["stage"] != "reading" and view["unready"] and seat not in view["unready"]
        return say("karuta.waiting") if waits else ""

    @property
    def _holds_cards(self) -> bool:
        return any(
            card["place"] is None for card in self.latest["territories"][self.latest["seat"]]
        )

    def buttons(self) -> list[tuple[str, Action | None]]:
        """The last is the one that leads on."""
        view, ready = self.latest, functools.partial(self.move, "ready")
        unready = view["seat"] in view["unready"]
        save = ("karuta.save_layout", self._save_layout if self._layout_differs else None)
        if view["stage"] == "layout" and unready:
            personal = self._lay_out_personally if self.settings["layout"] else None
            onward = ("karuta.usual", functools.partial(self.move, "lay_out"))
            return [
                save,
                ("karuta.my_layout", personal),
                onward if self._holds_cards else ("karuta.ready", ready),
            ]
        if view["stage"] == "memorize" and unready:
            return [save, ("karuta.start_now", ready)]
        if view["stage"] != "between" or view["sender"] is not None:
            return []
        if self._holds_cards:
            return [("karuta.usual_place", functools.partial(self.move, "lay_out"))]
        return [("karuta.go_on", ready)] if unready else []

    @property
    def _layout_differs(self) -> bool:
        return bool(
            arranging.learned_layout(self.latest, self.settings["layout"])
            != self.settings["layout"]
        )

    def _save_layout(self) -> None:
        self.settings["layout"] = arranging.learned_layout(self.latest, self.settings["layout"])

    def _lay_out_personally(self) -> None:
        if cards := arranging.personal_places(self.latest, self.settings["layout"]):
            self.move("place", cards=cards)
        self.move("lay_out")
