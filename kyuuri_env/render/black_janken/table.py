"""Black Janken's table, with the notes that a player would keep in mind."""

import math

from pygame import FRect

from kyuuri_env.games.black_janken.rules import CARDS, LAY, NAME_FIRST, PUSH, SIGNS
from kyuuri_env.games.black_janken.view import JankenEvent, JankenView, unseen_in
from kyuuri_env.match.stream import new_events
from kyuuri_env.render.black_janken import cards, lines
from kyuuri_env.render.black_janken.lines import CALLS, JankenFrame
from kyuuri_env.render.kit import characters, decor
from kyuuri_env.render.kit.canvas import Canvas, rect_at
from kyuuri_env.render.kit.drawing import Animation, Choice, Drawing, changed, unasked
from kyuuri_env.render.kit.labels import tag, top_bar
from kyuuri_env.render.kit.theme import (
    GOLD,
    MIDDLE,
    PAPER,
    RED,
    SOFT_INK,
    WHITE,
    Point,
    between,
    eased,
    spread,
)
from kyuuri_env.render.words import Words

_LAST_DUEL, _UNSEEN = FRect(30, 332, 200, 196), FRect(1050, 332, 200, 166)


def _panel(canvas: Canvas, rect: FRect, title: str) -> None:
    canvas.box(rect, (0, 0, 0, 60), 12)
    canvas.text(canvas.say(title), (rect.centerx, rect.top + 18), 17, GOLD, width=rect.width - 12)


def draw_last_duel(canvas: Canvas, frame: JankenFrame) -> None:
    events, say, (x, top) = frame.view["events"], canvas.say, _LAST_DUEL.midtop
    duels = [index for index, each in enumerate(events) if each["type"] == "duel"]
    if not duels:
        return
    duel, *after = events[duels[-1] :]
    _panel(canvas, _LAST_DUEL, "janken.last_duel")
    canvas.text("▶", (x, top + 76), 17, PAPER)
    sides = ((duel["seat"], duel["card"], x - 49), (duel["target"], duel["target_card"], x + 49))
    for seat, card, side in sides:
        if seat == duel["winner"]:
            canvas.box(rect_at((side, top + 76), (62, 84)), GOLD, 8)
        canvas.picture(cards.card(card, say, labelled=False), (side, top + 76), 54)
        canvas.text(frame.avatars[seat].name, (side, top + 130), 15, PAPER, width=94)
    if fate := "tie" if duel["winner"] is None else after[0]["type"] if after else "":
        place = FRect(_LAST_DUEL.left + 8, top + 144, _LAST_DUEL.width - 16, 48)
        canvas.paragraph(say.get(f"janken.after_{fate}"), place, 15, PAPER, align="center")


def draw_unseen(canvas: Canvas, frame: JankenFrame) -> None:
    _panel(canvas, _UNSEEN, "janken.unseen")
    for index, (name, count) in enumerate(unseen_in(frame.view).items()):
        row, column = divmod(index, SIGNS)
        x, y = _UNSEEN.left + 28 + 63 * column, _UNSEEN.top + 66 + 62 * row
        picture = cards.card(name, canvas.say, labelled=False)
        canvas.picture(picture, (x, y), 38, opacity=1 if count else 0.3)
        canvas.text(f"{count}", (x + 29, y), 20, PAPER)


_EVENT_MS = {"name": 800, "duel": 2800, "lay": 700, "push": 1400}
_HAND_CARD, _DUEL_CARD, _LAID_CARD = 104, 116, 36
_HAND_Y, _DUEL_Y = 712, 456
_RETURNING = 0.84  # From here on in a duel, the cards that did not win go back.
_SOUNDS = {
    "name": [(0.0, "click")],
    "duel": list(zip(CALLS, ("call", "call", "reveal"), strict=True)),
    "lay": [(0.6, "card")],
    "push": [(0.0, "penalty")],
}
_OWN_PLAQUE = FRect(24, 640, 190, 144)


def animations(
    before: JankenView | None, after: JankenView
) -> list[Animation[JankenView, JankenEvent]]:
    """A duel's cards are back in the hands in `after`, so it is drawn on `before`."""
    if before is None:
        return []
    found = []
    for event in new_events(before["events"], after["events"]):
        if (kind := event["type"]) in _EVENT_MS:
            view = after if kind == "name" else before
            if kind in ("lay", "push"):
                # A pushed card is drawn in flight, and so not yet in the hand that it goes to.
                held = after if kind == "lay" else before
                view = changed(
                    view, hands=held["hands"], known=held["known"], black_card=event["card"]
                )
            found.append(Animation(unasked(view), event, _EVENT_MS[kind], _SOUNDS[kind]))
    return found


def _plaques(frame: JankenFrame) -> dict[int, FRect]:
    count = len(frame.rivals)
    size = (min(1256 / count - 10, 420), 176)
    rects = [rect_at((x, 154), size) for x in spread(count, MIDDLE, 460, 1256)]
    return dict(zip(frame.rivals, rects, strict=True)) | {frame.view["seat"]: _OWN_PLAQUE}


def _hand_centres(view: JankenView) -> list[Point]:
    count = len(view["hands"][view["seat"]])
    return [(x, _HAND_Y) for x in spread(count, MIDDLE, _HAND_CARD + 8, 820)]


def choices(frame: JankenFrame, say: Words) -> list[Choice]:
    view, plaques = frame.view, _plaques(frame)
    hand = zip(view["hands"][view["seat"]], _hand_centres(view), strict=True)
    found = [
        *(Choice(NAME_FIRST + steps, plaques[seat]) for steps, seat in enumerate(frame.rivals)),
        *(
            Choice(CARDS.index(name), rect_at(centre, (_HAND_CARD, _HAND_CARD * 1.4)), card)
            for card, (name, centre) in enumerate(hand)
        ),
        Choice(PUSH, rect_at((MIDDLE - 236, _DUEL_Y), (336, 54)), label=say("janken.push")),
        Choice(LAY, rect_at((MIDDLE + 236, _DUEL_Y), (336, 54)), label=say("janken.lay")),
    ]
    return [each for each in found if each.action in view["legal_actions"]]


def _room(canvas: Canvas) -> None:
    decor.tatami(canvas)
    decor.low_table(canvas, FRect(14, 254, 1252, 352), 46)


def draw(canvas: Canvas, frame: JankenFrame) -> None:
    view, say, plaques = frame.view, canvas.say, _plaques(frame)
    canvas.background(_room)
    top_bar(canvas, say("game.black_janken"), lines.where(view, say))
    piles = {seat: (rect.centerx, 292.0) for seat, rect in plaques.items()}
    piles[view["seat"]] = (170, 566)
    for seat, rect in plaques.items():
        _plaque(canvas, frame, seat, rect)
        laid = view["laid"][seat]
        canvas.box(rect_at(piles[seat], (264, 58)), (0, 0, 0, 40), 10)
        if not laid:
            canvas.text(say("janken.laid"), piles[seat], 16, (214, 184, 156), width=240)
        for name, x in zip(laid, spread(len(laid), piles[seat][0], 39, 256), strict=True):
            picture = cards.card(name, say, labelled=False)
            canvas.picture(picture, (x, piles[seat][1]), _LAID_CARD)
    draw_last_duel(canvas, frame)
    draw_unseen(canvas, frame)
    if view["tie_wins"] and not view["winners"]:
        sign = FRect(968, 506, 276, 80)
        canvas.box(sign, GOLD, 14, RED, 4)
        canvas.text(say("janken.tie_wins"), (sign.centerx, 532), 26, RED, width=250, serif=True)
        owner = say("janken.tie_for", name=frame.avatars[view["turn"]].name)
        canvas.text(owner, (sign.centerx, 564), 18, width=250)
    if moving := frame.during("lay") or frame.during("push"):
        _moving_card(canvas, frame, moving, plaques, piles)
    elif view["black_card"]:
        canvas.picture(cards.card(view["black_card"], say), (MIDDLE, _DUEL_Y), _DUEL_CARD)
    elif view["phase"] == "show" and not view["winners"]:
        _duel(canvas, frame, plaques)
    if caption := lines.caption(frame, say):
        canvas.text(caption, (MIDDLE, 346), 30, GOLD, serif=True, width=700)
    for seat in frame.rivals:
        at, mood = (plaques[seat].left + 136, 248), lines.mood_of(frame, seat)
        characters.speak(
            canvas, frame.avatars[seat], mood, at, 260, frame.event["number"] if frame.event else 0
        )
    if frame.asks:
        y = _DUEL_Y if view["phase"] == "name" else 350
        canvas.text(lines.prompt(frame, say), (MIDDLE, y), 25, PAPER, width=640)
    _own_hand(canvas, frame)


def _plaque(canvas: Canvas, frame: JankenFrame, seat: int, rect: FRect) -> None:
    view, say, avatar = frame.view, canvas.say, frame.avatars[seat]
    duelling = bool(role := lines.role_of(view, seat, say))
    canvas.box(rect, PAPER, 14, RED if duelling else SOFT_INK, 1.5 + 3 * duelling)
    hand = view["hands"][seat]
    count = say("janken.left", count=len(hand))
    pose = characters.pose_of(avatar, lines.mood_of(frame, seat), frame.progress)
    if seat == view["seat"]:
        canvas.picture(avatar.face, (rect.centerx, rect.top + 50), 72)
        canvas.text(avatar.name, (rect.centerx, rect.top + 100), 20, width=170)
        canvas.text(count, (rect.centerx, rect.top + 125), 17, SOFT_INK, width=170)
        badge = (rect.centerx, rect.top - 2)
    else:
        at = (rect.left + 46 + pose.right, rect.top + 42 + pose.down)
        canvas.picture(avatar.face, at, 68, angle=pose.angle)
        left = rect.left + 90
        canvas.text(avatar.name, (left, rect.top + 28), 21, align="left", width=rect.width - 100)
        canvas.text(count, (left, rect.top + 58), 17, SOFT_INK, align="left", width=100)
        badge = (rect.right - 58, rect.top + 58)
        if seat in frame.revealed and not frame.event:
            hand = frame.revealed[seat]["hands"][seat]
        _rivals_hand(canvas, hand, view["known"][seat], rect)
    if seat in view["winners"]:
        tag(canvas, say("common.winner"), badge, 96)
    elif duelling:
        tag(canvas, role, badge, 96, RED, WHITE)


def _rivals_hand(canvas: Canvas, hand: list[str], known: list[str], rect: FRect) -> None:
    width = min(58, (rect.width - 16) // max(len(hand), 1) - 2)
    places = spread(len(hand), rect.centerx, width + 2, rect.width)
    for (name, is_known), x in zip(cards.as_remembered(hand, known), places, strict=True):
        picture = cards.card(name, canvas.say, labelled=False, known=is_known)
        canvas.picture(picture, (x, rect.top + 126), width)


def _own_hand(canvas: Canvas, frame: JankenFrame) -> None:
    view = frame.view
    hand, known = view["hands"][view["seat"]], view["known"][view["seat"]]
    for card, (name, (x, y)) in enumerate(zip(hand, _hand_centres(view), strict=True)):
        is_first = hand.index(name) == card
        picture = cards.card(name, canvas.say, known=is_first and name in known)
        chosen = is_first and name == view["sealed"]
        canvas.picture(picture, frame.place_of(card, (x, y)), _HAND_CARD, opacity=1 - 0.6 * chosen)


def _duel_spot(view: JankenView, seat: int) -> Point:
    return MIDDLE + (-110 if seat == view["turn"] else 110), _DUEL_Y


def _duel(canvas: Canvas, frame: JankenFrame, plaques: dict[int, FRect]) -> None:
    view, duel, say = frame.view, frame.during("duel"), canvas.say
    progress = frame.progress if duel else 0.0
    turned = eased(progress, CALLS[-1], CALLS[-1] + 0.1)
    for seat in (each for each in (view["turn"], view["target"]) if each is not None):
        x, y = _duel_spot(view, seat)
        canvas.box(rect_at((x, y), (_DUEL_CARD + 8, _DUEL_CARD * 1.4 + 8)), (0, 0, 0, 40), 12)
        canvas.text(frame.avatars[seat].name, (x, y + 104), 20, PAPER, width=190)
        if duel:
            y -= 14 * abs(math.sin(math.pi * progress / CALLS[1])) * (progress < CALLS[-1])
            won = turned == 1 and duel["winner"] == seat
            if won:
                canvas.box(rect_at((x, y), (_DUEL_CARD + 16, _DUEL_CARD * 1.4 + 16)), GOLD, 16)
            card = duel["card"] if seat == view["turn"] else duel["target_card"]
            picture = cards.card(card, say) if turned > 0.5 else cards.SEALED
            flown = 0 if won else eased(progress, _RETURNING)
            at, size = between((x, y), plaques[seat].center, flown), 1 - 0.55 * flown
            canvas.picture(picture, at, _DUEL_CARD, zoom=(size * abs(2 * turned - 1), size))
        elif seat == view["turn"] and view["to_act"] == view["target"]:
            canvas.picture(cards.SEALED, (x, y), _DUEL_CARD)
    canvas.text(say("janken.versus"), (MIDDLE, _DUEL_Y), 28, GOLD, serif=True)


def _moving_card(
    canvas: Canvas,
    frame: JankenFrame,
    event: JankenEvent,
    plaques: dict[int, FRect],
    piles: dict[int, Point],
) -> None:
    flown = eased(frame.progress)
    deciding = frame.view["phase"] == "black"
    start = (MIDDLE, _DUEL_Y) if deciding else _duel_spot(frame.view, event["seat"])
    goal = plaques[event["to"]].center if frame.during("push") else piles[event["seat"]]
    size = 1 - 0.65 * flown
    picture = cards.card(event["card"], canvas.say)
    canvas.picture(picture, between(start, goal, flown), _DUEL_CARD, zoom=(size, size))


DRAWING = Drawing(
    draw,
    animations,
    lines.standings,
    choices,
    lessons=lines.lessons,
    move_name=lines.move_name,
    reason=lines.reason,
    reveals=True,
)
