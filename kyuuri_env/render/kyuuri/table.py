"""Kyuuri's table. Its cards get suits here, since those play no part in the game."""

import functools
import math
from typing import NamedTuple

from pygame import FRect

from kyuuri_env.games.kyuuri.rules import LIMIT, RANK_NAMES, SUITS, TWO
from kyuuri_env.games.kyuuri.view import KyuuriEvent, KyuuriView, tricks_of
from kyuuri_env.match.stream import new_events
from kyuuri_env.render.kit import characters, decor, playing_cards
from kyuuri_env.render.kit.canvas import Canvas, rect_at
from kyuuri_env.render.kit.drawing import Animation, Choice, Drawing, Frame, changed, unasked
from kyuuri_env.render.kit.labels import tag, top_bar
from kyuuri_env.render.kit.theme import (
    GOLD,
    GREEN,
    GREY,
    INK,
    MIDDLE,
    PAPER,
    RED,
    SHADED_PAPER,
    SOFT_INK,
    WHITE,
    Point,
    between,
    eased,
    spread,
)
from kyuuri_env.render.kyuuri import lines
from kyuuri_env.render.kyuuri.lines import NEARLY_OUT, KyuuriFrame
from kyuuri_env.render.words import Words


class SuitedCard(NamedTuple):
    rank: int
    suit: int


class Cards(NamedTuple):
    """By seat. Only the hands that the frame shows are there."""

    hands: dict[int, list[SuitedCard]]
    played: list[list[SuitedCard]]


@functools.cache
def _usual_suits(deal: int, rank: int) -> tuple[int, ...]:
    return tuple((rank * 3 + deal + step * (1 + deal % 2 * 2)) % SUITS for step in range(SUITS))


def _suit_order(frame: Frame[KyuuriView, KyuuriEvent], rank: int) -> list[int]:
    deal = frame.view["deal"]
    return list(frame.notes.get(f"suits {deal} {rank}") or _usual_suits(deal, rank))


def cards_in(frame: Frame[KyuuriView, KyuuriEvent]) -> Cards:
    """The seat's own cards take a rank's suits from the front, and the others' from the back."""
    view = frame.view
    left = {rank: _suit_order(frame, rank) for rank in RANK_NAMES}

    def suited(seat: int, rank: int) -> SuitedCard:
        return SuitedCard(rank, left[rank].pop(0 if seat == view["seat"] else -1))

    played: list[list[SuitedCard]] = [[] for _ in view["scores"]]
    for seat, rank in view["plays"]:
        played[seat].append(suited(seat, rank))
    # While the end of a deal is animated, the others' views are already of the next.
    shown = (each for each in (view, *frame.revealed.values()) if each["deal"] == view["deal"])
    hands = {each["seat"]: [suited(each["seat"], rank) for rank in each["hand"]] for each in shown}
    return Cards(hands, played)


def note_choice(frame: Frame[KyuuriView, KyuuriEvent], card: int) -> None:
    """Of equal ranks in the hand, makes the one that was clicked the one that is played."""
    hand = cards_in(frame).hands[frame.view["seat"]]
    rank, suit = hand[card]
    order = _suit_order(frame, rank)
    first = order.index(hand[frame.view["hand"].index(rank)].suit)
    order.insert(first, order.pop(order.index(suit)))
    frame.notes[f"suits {frame.view['deal']} {rank}"] = order


_EVENT_MS = {"deal": 700, "play": 420, "trick": 600, "penalty": 2000, "out": 1400}
_SOUNDS = {
    "deal": (0.0, "deal"),
    "play": (0.4, "card"),
    "trick": (0.0, "trick"),
    "penalty": (0.0, "penalty"),
    "out": (0.0, "out"),
}
_HAND_CARD, _LARGE_CARD, _SMALL_CARD = 116, 92, 34
_HAND_Y = 706


def animations(
    before: KyuuriView | None, after: KyuuriView
) -> list[Animation[KyuuriView, KyuuriEvent]]:
    """The last trick and its penalty are over in `after`, so they are drawn on `before`."""
    shown, found = unasked(before or after), []
    for event in new_events(before["events"], after["events"]) if before else after["events"][-1:]:
        kind = event["type"]
        if kind == "deal":
            shown = unasked(after)
        elif not before or kind not in _EVENT_MS:
            continue
        elif kind == "play":
            seat, hand = event["seat"], list(shown["hand"])
            if seat == shown["seat"]:
                hand.remove(event["rank"])
            shown = changed(shown, hand=hand, plays=[*shown["plays"], [seat, event["rank"]]])
        elif kind == "penalty":
            scores = list(shown["scores"])
            scores[event["seat"]] = after["scores"][event["seat"]]
            shown = changed(shown, scores=scores)
        elif kind == "out":
            out = [was or seat == event["seat"] for seat, was in enumerate(shown["out"])]
            shown = changed(shown, out=out)
        found.append(Animation(shown, event, _EVENT_MS[kind], [_SOUNDS[kind]]))
    return found


def _hand_centres(view: KyuuriView) -> list[Point]:
    return [(x, _HAND_Y) for x in spread(len(view["hand"]), MIDDLE, _HAND_CARD + 8, 760)]


def choices(frame: KyuuriFrame, say: Words) -> list[Choice]:
    return [
        Choice(rank - TWO, rect_at(centre, (_HAND_CARD, _HAND_CARD * 1.4)), card)
        for card, (rank, centre) in enumerate(
            zip(frame.view["hand"], _hand_centres(frame.view), strict=True)
        )
        if rank - TWO in frame.view["legal_actions"]
    ]


def _room(canvas: Canvas) -> None:
    decor.tatami(canvas)
    decor.low_table(canvas, FRect(14, 208, 1252, 376), 46)


def draw(canvas: Canvas, frame: KyuuriFrame) -> None:
    view, say = frame.view, canvas.say
    canvas.background(_room)
    top_bar(canvas, say("game.kyuuri"), lines.where(view, say))
    columns = spread(len(frame.rivals), MIDDLE, 290, 1236)
    plaques = {seat: (x, 132.0) for seat, x in zip(frame.rivals, columns, strict=True)}
    plaques[view["seat"]] = (134, _HAND_Y)
    spots = {seat: (x, 286.0) for seat, (x, _) in plaques.items()} | {view["seat"]: (MIDDLE, 504)}
    hands, played = cards_in(frame)
    own_hand = hands.pop(view["seat"])
    for seat, centre in plaques.items():
        _plaque(canvas, frame, seat, centre, hands.get(seat))
    for seat, spot in spots.items():
        _played(canvas, frame, seat, played[seat], spot, plaques[seat])
    _guide(canvas, frame)
    _hand(canvas, frame, own_hand)
    if penalty := frame.during("penalty"):
        seat = penalty["seat"]
        _cucumber(canvas, frame, penalty["points"], spots[seat], plaques[seat])
    for seat, centre in plaques.items():
        _news(canvas, frame, seat, (centre[0], centre[1] + 72))


def _plaque(
    canvas: Canvas, frame: KyuuriFrame, seat: int, centre: Point, revealed: list[SuitedCard] | None
) -> None:
    view, (x, y), out = frame.view, centre, frame.view["out"][seat]
    edge = (RED, 4.5) if lines.is_on_turn(frame, seat) else (SOFT_INK, 1.5)
    canvas.box(rect_at(centre, (194, 128)), SHADED_PAPER if out else PAPER, 14, *edge)
    _face(canvas, frame, seat, (x - 44, y - (32 if revealed else 15)), 58 if revealed else 88)
    canvas.text(frame.avatars[seat].name, (x, y + 45), 20, SOFT_INK if out else INK, width=176)
    _score(canvas, frame, seat, rect_at((x + 47, y - 29), (84, 56)))
    if out:
        canvas.text(canvas.say("kyuuri.out"), (x + 47, y + 17), 18, RED, width=86)
    elif revealed is not None:
        for card, card_x in zip(revealed, spread(len(revealed), x, 29, 186), strict=True):
            canvas.picture(playing_cards.small_face(*card), (card_x, y + 18), 26)
    else:
        held = tricks_of(view) - sum(who == seat for who, _ in view["plays"])
        for card_x in spread(held, x + 47, 11, 70):
            canvas.picture(playing_cards.BACK, (card_x, y + 17), 18)


def _face(canvas: Canvas, frame: KyuuriFrame, seat: int, centre: Point, width: float) -> None:
    avatar, (x, y), fallen = frame.avatars[seat], centre, float(frame.view["out"][seat])
    if frame.during("out", seat):
        fallen = eased(frame.progress, 0.1, 0.7)
    pose = characters.pose_of(avatar, lines.mood_of(frame, seat), frame.progress)
    at = (x + pose.right, y + pose.down + 14 * fallen)
    canvas.picture(avatar.face, at, width, angle=pose.angle + 90 * fallen, opacity=1 - fallen)
    if fallen:
        canvas.picture(decor.CUCUMBER, (x, y - 50 * (1 - fallen)), 104, angle=35, opacity=fallen)


def _score(canvas: Canvas, frame: KyuuriFrame, seat: int, rect: FRect) -> None:
    score, out = frame.view["scores"][seat], frame.view["out"][seat]
    is_near = score >= NEARLY_OUT and not out
    canvas.box(rect, GREY if out else RED if is_near else GREEN, 10)
    if is_near:
        decor.smoke(canvas, (rect.right - 11, rect.top + 8), frame.ms)
    canvas.text(f"{score}", (rect.left + 50, rect.top + 21), 33, WHITE, align="right", serif=True)
    canvas.text(f"/{LIMIT}", (rect.left + 52, rect.top + 27), 16, WHITE, align="left")
    gauge = FRect(rect.left + 7, rect.bottom - 13, rect.width - 14, 7)
    canvas.box(gauge, (0, 0, 0, 80), 3)
    if score:
        canvas.box(FRect(gauge.topleft, (gauge.width * min(score / LIMIT, 1), 7)), GOLD, 3)


def _news(canvas: Canvas, frame: KyuuriFrame, seat: int, at: Point) -> None:
    """Under a plaque, and over it."""
    view, say = frame.view, canvas.say
    characters.speak(canvas, frame.avatars[seat], lines.mood_of(frame, seat), at, 196)
    if seat in view["winners"]:
        tag(canvas, say("common.winner"), at, 110)
    elif lines.is_on_turn(frame, seat):
        is_asked = frame.asks and seat == view["seat"]
        tag(canvas, say("kyuuri.your_turn" if is_asked else "kyuuri.on_turn"), at, 120, RED, WHITE)
    if points := lines.last_penalties(view).get(seat):
        tag(canvas, f"+{points}", (at[0] - 68, at[1] - 126), 58, RED, WHITE)


def _hand(canvas: Canvas, frame: KyuuriFrame, hand: list[SuitedCard]) -> None:
    view = frame.view
    for index, (card, (x, y)) in enumerate(zip(hand, _hand_centres(view), strict=True)):
        greyed = bool(why := lines.why_not(view, card.rank, canvas.say))
        dealt = eased(frame.progress, index / 12, index / 12 + 0.5) if frame.during("deal") else 1
        at = between((MIDDLE, 400), frame.place_of(index, (x, y + 12 * greyed)), dealt)
        canvas.picture(playing_cards.face(*card, greyed), at, _HAND_CARD, opacity=2 * dealt)
        if greyed:
            tag(canvas, why, at, _HAND_CARD - 10, SHADED_PAPER)


def _played(
    canvas: Canvas,
    frame: KyuuriFrame,
    seat: int,
    cards: list[SuitedCard],
    spot: Point,
    plaque: Point,
) -> None:
    view, own = frame.view, seat == frame.view["seat"]
    if view["out"][seat] and not cards:
        return
    canvas.box(rect_at(spot, (_LARGE_CARD + 6, _LARGE_CARD * 1.4 + 6)), (0, 0, 0, 40), 10)
    first, y = (spot[0] + 88, spot[1] + 40) if own else (spot[0] - 74, spot[1] + 106)
    for trick, card in enumerate(cards[: view["trick"]]):
        canvas.picture(playing_cards.small_face(*card), (first + 37 * trick, y), _SMALL_CARD)
    if label := lines.label_of(frame, seat, canvas.say):
        canvas.box(rect_at(spot, (_LARGE_CARD + 14, _LARGE_CARD * 1.4 + 14)), GOLD, 13)
    if len(cards) > view["trick"]:
        flown = eased(frame.progress, 0, 0.7) if frame.during("play", seat) else 1
        at = between((MIDDLE, _HAND_Y) if own else plaque, spot, flown)
        canvas.picture(playing_cards.face(*cards[-1]), at, _LARGE_CARD, opacity=3 * flown)
    if label:
        tag(canvas, label, (spot[0], spot[1] + 64), 118)


def _guide(canvas: Canvas, frame: KyuuriFrame) -> None:
    view, say = frame.view, canvas.say
    if lines.is_last_trick(view):
        tag(canvas, say("kyuuri.last_trick"), (300, 470), 330, RED, WHITE)
    elif taken := lines.last_penalties(view):
        names = say("common.comma").join(frame.avatars[seat].name for seat in sorted(taken))
        news = say("kyuuri.penalized", names=names, count=max(taken.values()))
        canvas.text(news, (300, 470), 21, GOLD, width=520)
    if frame.asks:
        canvas.text(lines.prompt(frame, say), (300, 520), 23, PAPER, width=520)


def _cucumber(canvas: Canvas, frame: KyuuriFrame, points: int, spot: Point, plaque: Point) -> None:
    grown, flown = eased(frame.progress, 0, 0.25), eased(frame.progress, 0.6, 0.9)
    size = grown * (1 - 0.55 * flown)
    at = between(spot, (plaque[0] - 30, plaque[1] - 14), flown)
    wobble, fading = 14 * math.sin(frame.progress * 22), 1 - eased(frame.progress, 0.9, 1)
    canvas.picture(decor.CUCUMBER, at, 230, zoom=(size, size), angle=20 + wobble, opacity=fading)
    tag(canvas, f"+{points}", (spot[0], spot[1] + 64), 76, RED, WHITE)


DRAWING = Drawing(
    draw,
    animations,
    lines.standings,
    choices,
    note_choice,
    lines.out_notice,
    lessons=lines.lessons,
    move_name=lines.move_name,
    reason=lines.reason,
    reveals=True,
)
