"""Karuta's field, in true proportions, as one seat sees it."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pygame import FRect

from kyuuri_env.games.karuta.geometry import (
    CARD_HEIGHT,
    CARD_WIDTH,
    HALF_DEPTH,
    HALF_WIDTH,
    PLACE_X,
    PLACE_Y,
    SIDE,
    facing,
    turned,
)
from kyuuri_env.games.karuta.view import KarutaEvent, Stroke
from kyuuri_env.match.karuta.types import LiveVerdict, LiveView, delay_ms
from kyuuri_env.render.karuta.lines import KarutaFrame, kimariji_now, lines_for
from kyuuri_env.render.karuta.torifuda import BACK, torifuda
from kyuuri_env.render.kit import decor
from kyuuri_env.render.kit.canvas import Canvas, Picture, rect_at
from kyuuri_env.render.kit.drawing import Animation, Drawing
from kyuuri_env.render.kit.labels import tag, top_bar
from kyuuri_env.render.kit.theme import (
    GOLD,
    HEIGHT,
    INDIGO,
    INK,
    MIDDLE,
    MIST,
    PALE_INDIGO,
    PAPER,
    RED,
    STRAW,
    WHITE,
    Colour,
    Point,
    eased,
    mix,
    spread,
)
from kyuuri_env.render.words import Words

PER_MM = 1.29
CENTRE = (MIDDLE, 392.0)
CARD = (CARD_WIDTH * PER_MM, CARD_HEIGHT * PER_MM)
FOOT = 728  # Below this are the captions and the verdict.
TRAY = FRect(72, 60, 1136, 318)
_FLIGHT_MS = 450
_SMALL_WINDOW = 0.75  # Below this scale, a whole verse's kana are under 14 pixels high.


class CardStyle(NamedTuple):
    beginner: bool = False  # They show their kimariji.
    romaji: bool = False
    large: bool | None = None  # None leaves it to the window's size.
    face_down: bool = False


class Overlay(NamedTuple):
    """What the window knows in a live match, beyond the view."""

    ms: float | None = None  # into the verse, by its own clock
    hand: Point | None = None  # the rival's, smoothed
    lifted: int | None = None  # a poem whose card the window draws itself
    covered: bool = False
    style: CardStyle | None = None
    # Draws the window's own marks, which must not hide those of the verdict.
    controls: Callable[[], None] = lambda: None
    # At the foot, and the width that they have.
    lines: Sequence[str] = ()
    room: float = 1230


_NO_OVERLAY = Overlay()


def to_page(x: float, y: float, seat: int) -> Point:
    return CENTRE[0] + facing(seat) * x * PER_MM, CENTRE[1] - facing(seat) * y * PER_MM


def to_field(point: Point, seat: int) -> tuple[int, int]:
    x, y = (point[0] - CENTRE[0]) / PER_MM, (CENTRE[1] - point[1]) / PER_MM
    return round(int(facing(seat)) * x), round(int(facing(seat)) * y)


@functools.cache
def place_centre(place: int, seat: int) -> Point:
    seen = turned(place, seat)
    return to_page(float(PLACE_X[seen]), float(PLACE_Y[seen]), 0)


def own_cards(view: LiveView) -> dict[int, Point]:
    """Where each of the seat's cards is. Those without a place wait in a tray or at the side."""
    seat = view["seat"]
    cards = view["territories"][seat]
    held = [card["poem"] for card in cards if card["place"] is None]
    spots: list[Point] = [(1242, 470 + 100 * index) for index in range(len(held))]
    if view["phase"] == "layout" or len(held) > 3:
        rows = [range(len(held))[:13], range(len(held))[13:]]
        spots = [
            (x, TRAY.top + 124 + 112 * row)
            for row, indices in enumerate(rows)
            for x in spread(len(indices), MIDDLE, 80, TRAY.width)
        ]
    laid = {c["poem"]: place_centre(c["place"], seat) for c in cards if c["place"] is not None}
    return laid | dict(zip(held, spots, strict=True))


def card_picture(
    canvas: Canvas, view: LiveView, style: CardStyle, poem: int, far: bool = False
) -> Picture:
    hint = kimariji_now(poem, tuple(view["read"]), style.romaji) if style.beginner else ()
    large = canvas.scale < _SMALL_WINDOW if style.large is None else style.large
    return BACK if style.face_down else torifuda(poem, far, hint, large)


def _room(canvas: Canvas) -> None:
    decor.tatami(canvas)
    depth = HALF_DEPTH - 12
    for side in (-1, 1):
        centre = to_page(0, side * (HALF_DEPTH - depth / 2 + 3), 0)
        size = ((2 * HALF_WIDTH + 6) * PER_MM, (depth + 3) * PER_MM)
        canvas.box(rect_at(centre, size), (255, 255, 255, 34), 4, mix(STRAW, INDIGO, 0.3), 1.5)


def draw(canvas: Canvas, frame: KarutaFrame, overlay: Overlay = _NO_OVERLAY) -> None:
    view, seat = frame.view, frame.view["seat"]
    ms = view["ms"] if overlay.ms is None else overlay.ms
    if verse := frame.during("verse"):
        ms = frame.progress * verse["ms"]
    touches = [each for each in view["touches"] if each["ms"] <= ms]
    canvas.background(_room)
    if overlay.covered:
        _bars(canvas, frame, [""], overlay.room)
        return
    moved = _moved_cards(touches, ms, seat)
    style = overlay.style or CardStyle(frame.beginner, frame.romaji)
    picture_of = functools.partial(card_picture, canvas, view, style)
    for card in view["territories"][1 - seat]:
        if card["place"] is not None:
            # Memorizing begins for both at once.
            hidden = view.get("stage") == "layout"
            picture = BACK if hidden else picture_of(card["poem"], far=True)
            _card(canvas, picture, card["place"], seat, moved)
    places = {card["poem"]: card["place"] for card in view["territories"][seat]}
    if None in places.values() and view["phase"] == "layout":
        canvas.box(TRAY, PAPER, 14, PALE_INDIGO)
        canvas.text(canvas.say("karuta.tray"), (MIDDLE, TRAY.top + 38), 21, width=1080)
    for poem, centre in own_cards(view).items():
        if poem == overlay.lifted:
            continue
        if (place := places[poem]) is None:
            canvas.picture(picture_of(poem), centre, CARD[0])
        else:
            _card(canvas, picture_of(poem), place, seat, moved)
    overlay.controls()
    if verdict := view.get("verdict"):
        _aftermath(canvas, frame, verdict, style)
    for touch in touches:
        _mark(canvas, touch, seat)
    lines = overlay.lines or lines_for(canvas.say, frame, ms, style.romaji)
    _bars(canvas, frame, lines, overlay.room)
    if view["phase"] == "reading" and not view["options"]["solo"]:
        _rivals_hand(canvas, overlay.hand or view["hands"][1 - seat], seat)


def _moved_cards(touches: Sequence[Stroke], ms: float, seat: int) -> dict[int, tuple[float, float]]:
    """For each card that a hand has met: which way it flies on the page, and how long ago."""
    moved: dict[int, tuple[float, float]] = {}
    for touch in touches:
        moved |= dict.fromkeys(touch.get("hit", ()), (0.0, ms - touch["ms"]))
    for touch in sorted(touches, key=lambda each: -each["ms"]):  # A card flies only once.
        way = float(facing(seat)) * (1 if touch["end_x"] > touch["x"] else -1)
        age = max(ms - (touch["ms"] + touch["end_ms"]) / 2, 0)
        moved |= dict.fromkeys(touch.get("swept", ()), (way, age))
    return moved


def _card(
    canvas: Canvas, picture: Picture, place: int, seat: int, moved: dict[int, tuple[float, float]]
) -> None:
    (x, y), (way, age) = place_centre(place, seat), moved.get(place, (0, _FLIGHT_MS))
    if way:
        flown = eased(age / _FLIGHT_MS)
        goal = MIDDLE + way * (760 + place % 5 * 40)
        at = (x + (goal - x) * flown, y + (place * 37 % 11 - 5) * 22 * flown)
        if flown < 1:
            canvas.picture(picture, at, CARD[0], angle=flown * (place * 53 % 7 - 3.5) * 90)
    else:
        canvas.picture(picture, (x, y), CARD[0], angle=9 * (1 - eased(age / 300)))


def _aftermath(canvas: Canvas, frame: KarutaFrame, verdict: LiveVerdict, style: CardStyle) -> None:
    """The card rests at the side of whoever took it. The marks stay until a card has moved."""
    view, seat, place = frame.view, frame.view["seat"], verdict["place"]
    if place is not None:
        side = (38, 660 if verdict["taker"] == seat else 124)
        shown = style._replace(beginner=False, face_down=False)
        canvas.picture(
            card_picture(canvas, view, shown, verdict["poem"]), side, CARD[0] * 0.85, angle=8
        )
    since = list(itertools.takewhile(lambda each: each["type"] != "read", view["events"][::-1]))
    sent = {each["poem"] for each in since if each["type"] == "send"}
    for card in itertools.chain(*view["territories"]):
        if card["poem"] in sent and card["place"] is not None:
            _flag(canvas, place_centre(card["place"], seat), canvas.say("karuta.sent"), GOLD, INK)
    if since and since[0]["type"] == "place":
        return
    for touch in verdict["touches"]:
        _mark(canvas, touch, seat)
    for who, territory in verdict["fouls"]:
        hits = (at for each in verdict["touches"] if each["seat"] == who for at in each["hit"])
        fouled = next(at for at in hits if at // SIDE == territory)
        _flag(canvas, place_centre(fouled, seat), canvas.say("karuta.foul"), RED, WHITE)
    if place is not None and (taker := verdict["taker"]) is not None:
        centre, delay = place_centre(place, seat), delay_ms(verdict)
        _flag(canvas, centre, "" if delay is None else f"{delay} ms", INDIGO, WHITE)
        if delay is not None:
            canvas.picture(frame.avatars[taker].face, (centre[0], centre[1] - 14), 58)


def _flag(canvas: Canvas, centre: Point, text: str, fill: Colour, ink: Colour) -> None:
    """A frame round a card's place, with a word at its foot."""
    canvas.box(rect_at(centre, CARD).inflate(6, 6), None, 7, fill, 5)
    if text:
        tag(canvas, text, (centre[0], centre[1] + CARD[1] / 2 - 12), 104, fill, ink, 22)


def _mark(canvas: Canvas, touch: Stroke, seat: int) -> None:
    """The seat's own touches are round, and its rival's square."""
    start, end = (
        to_page(touch["x"], touch["y"], seat),
        to_page(touch["end_x"], touch["end_y"], seat),
    )
    own = touch["seat"] == seat
    colour = PALE_INDIGO if own else RED
    if start != end:
        canvas.line([start, end], colour, 4)
    canvas.box(rect_at(start, (22, 22)), colour, 11 if own else 2, WHITE, 3)


def _rivals_hand(canvas: Canvas, hand: Sequence[float], seat: int) -> None:
    x, y = to_page(hand[0], hand[1], seat)
    # At rest it would lie under the top bar, so it is drawn over that.
    canvas.picture(decor.open_hand(RED), (x, max(y, 44)), 84, angle=180, opacity=0.92)


def _bars(canvas: Canvas, frame: KarutaFrame, lines: Sequence[str], room: float) -> None:
    view, say, seat = frame.view, canvas.say, frame.view["seat"]
    counts = [len(each) for each in view["territories"]]
    if view["options"]["solo"]:
        note = say("karuta.left", count=sum(counts))
    else:
        names = [
            each.name if len(each.name) < 15 else f"{each.name[:13]}…" for each in frame.avatars
        ]
        sides = {"own": names[seat], "rival": names[1 - seat], "rival_count": counts[1 - seat]}
        note = say("karuta.score", count=counts[seat], **sides)
    top_bar(canvas, say("game.karuta"), note)
    canvas.band(FOOT, HEIGHT, INDIGO)
    first, *rest = lines
    canvas.text(first, (24, FOOT + (22 if rest else 36)), 25, GOLD, align="left", width=room)
    for line in rest:
        canvas.text(line, (24, FOOT + 53), 21, MIST, align="left", width=room)


def animations(before: LiveView | None, after: LiveView) -> list[Animation[LiveView, KarutaEvent]]:
    """In a replay: the poem that led to a verdict, on the field as it was."""
    verdict = after.get("verdict")
    if not before or not verdict or before["phase"] == "reading":
        return []
    ms = max([verdict["decided_ms"], *(each["end_ms"] for each in verdict["touches"])]) + 700
    shown = before | {
        "phase": "reading",
        "heard": after["heard"],
        "onsets": after["onsets"],
        "touches": verdict["touches"],
        "verdict": None,
    }
    return [
        Animation(shown, KarutaEvent(number=0, type="verse", ms=ms), ms),
        Animation(after, KarutaEvent(number=0, type="verdict"), 1500),
    ]


def own_places(seat: int) -> range:
    return range(seat * SIDE, (seat + 1) * SIDE)


def _standings(view: LiveView, say: Words) -> list[str]:
    counts = [len(each) for each in view["territories"]]
    alone = view["options"]["solo"]
    return [say("karuta.left", count=each) for each in ([sum(counts)] if alone else counts)]


DRAWING = Drawing(draw, animations, _standings)
