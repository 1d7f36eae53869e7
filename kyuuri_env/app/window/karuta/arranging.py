"""Laying out, moving and sending one's own cards, by dragging or by two clicks or keys."""

import functools
import math
from collections.abc import Container, Mapping

from kyuuri_env.app.window.table.match_scene import MatchScene
from kyuuri_env.app.window.ui.controls import Action
from kyuuri_env.games.karuta.geometry import SIDE
from kyuuri_env.games.karuta.layout import laid_at_home
from kyuuri_env.match.karuta.types import LiveView, Place, Send, Signal
from kyuuri_env.render.karuta import field
from kyuuri_env.render.karuta.lines import KarutaFrame
from kyuuri_env.render.kit.canvas import rect_at
from kyuuri_env.render.kit.theme import GOLD, INDIGO, RED, Point

Button = tuple[str, Action | None]


def holds_cards(view: LiveView) -> bool:
    return any(card["place"] is None for card in view["territories"][view["seat"]])


def personal_places(view: LiveView, layout: Mapping[str, int]) -> list[list[int]]:
    poems = [card["poem"] for card in view["territories"][view["seat"]]]
    laid = laid_at_home(poems, {int(poem): place for poem, place in layout.items()})
    return [[poem, SIDE * view["seat"] + place] for poem, place in laid.items()]


def learned_layout(view: LiveView, layout: Mapping[str, int]) -> dict[str, int]:
    cards = view["territories"][view["seat"]]
    return {
        **layout,
        **{str(c["poem"]): c["place"] % SIDE for c in cards if c["place"] is not None},
    }


class Arranging:
    def __init__(self, scene: MatchScene[LiveView]) -> None:
        self._scene = scene
        self.picked: int | None = None
        self._held_after: int | None = None  # the number of poems read when it asked to wait

    def buttons(self) -> list[Button]:
        """The last is the one that leads on."""
        view, layout = self._scene.latest, self._scene.settings["layout"]
        ready = functools.partial(self._scene.move, Signal(type="ready"))
        lay_out = functools.partial(self._scene.move, Signal(type="lay_out"))
        unready = view["seat"] in view["unready"]
        is_new = learned_layout(view, layout) != layout
        save = ("karuta.save_layout", self._save_layout if is_new else None)
        if view["stage"] == "layout" and unready:
            personal = ("karuta.my_layout", self._lay_out_personally if layout else None)
            onward = ("karuta.usual", lay_out) if holds_cards(view) else ("karuta.ready", ready)
            return [save, personal, onward]
        if view["stage"] == "memorize" and unready:
            return [save, ("karuta.start_now", ready)]
        if view["stage"] != "between" or view["sender"] is not None:
            return []
        if holds_cards(view):
            return [("karuta.usual_place", lay_out)]
        return [("karuta.go_on", ready)] if unready else []

    def _save_layout(self) -> None:
        settings = self._scene.settings
        settings["layout"] = learned_layout(self._scene.latest, settings["layout"])

    def _lay_out_personally(self) -> None:
        if cards := personal_places(self._scene.latest, self._scene.settings["layout"]):
            self._scene.move(Place(type="place", cards=cards))
        self._scene.move(Signal(type="lay_out"))

    @property
    def lifted(self) -> int | None:
        dragged = self._scene.app.controls.dragged or ""
        return int(dragged.split()[1]) if dragged.startswith(("card ", "send ")) else None

    def draw(self, frame: KarutaFrame, style: field.CardStyle) -> None:
        scene, view, seat = self._scene, frame.view, frame.view["seat"]
        cards = field.own_cards(view)
        places = {card["poem"]: card["place"] for card in view["territories"][seat]}
        if view["sender"] == seat:
            for poem in (each for each in cards if places[each] is not None):
                send = functools.partial(scene.move, Send(type="send", poem=poem))
                across = functools.partial(self._send_if_across, poem)
                rect = rect_at(cards[poem], field.CARD)
                hot = scene.ui.spot(f"send {poem}", rect, send, drop=across)
                scene.canvas.box(rect, None, 5, RED if hot else GOLD, 3 + 2 * hot)
        if view["sender"] is not None:
            self._draw_lifted(frame, style, cards)
            return
        held = [poem for poem in cards if places[poem] is None]
        # With nothing picked, a click on a free place lays the next card there.
        moving = self.picked if self.picked in cards else held[0] if held else None
        for poem, centre in cards.items():
            click = functools.partial(self._click, poem, places[poem])
            drop = functools.partial(self._drop, poem)
            scene.ui.spot(f"card {poem}", rect_at(centre, field.CARD), click, drop=drop)
        if moving is None and self.lifted is None:
            return
        for place in sorted(set(field.own_places(seat)) - set(places.values())):
            rect = rect_at(field.place_centre(place, seat), field.CARD)
            put = functools.partial(self._put, moving, place)
            hot = scene.ui.spot(f"place {place}", rect, put)
            scene.canvas.box(rect.inflate(-4, -2), (255, 255, 255, 170 if hot else 60), 5)
        self._draw_lifted(frame, style, cards)
        if moving and not self.lifted:
            scene.canvas.box(rect_at(cards[moving], field.CARD).inflate(8, 8), None, 7, INDIGO, 4)

    def _draw_lifted(
        self, frame: KarutaFrame, style: field.CardStyle, cards: Container[int]
    ) -> None:
        if self.lifted and self.lifted in cards:
            scene = self._scene
            picture = field.card_picture(scene.canvas, frame.view, style, self.lifted)
            scene.canvas.picture(picture, scene.app.controls.pointer, field.CARD[0])

    def _send_if_across(self, poem: int, point: Point) -> None:
        if point[1] < field.CENTRE[1]:
            self._scene.move(Send(type="send", poem=poem))

    def _click(self, poem: int, place: int | None) -> None:
        if self.picked not in (None, poem) and place is not None:
            self._put(self.picked, place)
        else:
            self.picked = None if self.picked == poem else poem
            self.hold_reader(poem)

    def hold_reader(self, poem: int) -> None:
        """Picking up a card that has its place, between poems, asks the reader to wait."""
        view = self._scene.latest
        is_laid = any(
            c["poem"] == poem and c["place"] is not None for c in view["territories"][view["seat"]]
        )
        is_free = view["stage"] == "between" and view["sender"] is None
        if is_free and is_laid and self._held_after != len(view["read"]):
            self._held_after = len(view["read"])
            self._scene.move(Signal(type="wait"))

    def _drop(self, poem: int, point: Point) -> None:
        seat = self._scene.latest["seat"]
        distances = {
            p: math.dist(point, field.place_centre(p, seat)) for p in field.own_places(seat)
        }
        place = min(distances, key=distances.__getitem__)
        if distances[place] < field.CARD[1]:
            self._put(poem, place)

    def _put(self, poem: int | None, place: int) -> None:
        self.picked = None
        if poem is not None:
            self._scene.move(Place(type="place", cards=[[poem, place]]))
            self._scene.app.speaker.effect("card")
