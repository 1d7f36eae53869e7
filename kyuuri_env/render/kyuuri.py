"""Kyuuri's table."""

import math

from pygame import FRect

from kyuuri_env.games.kyuuri.rules import LIMIT, RANK_NAMES, SUITS, TWO
from kyuuri_env.games.kyuuri.view import KyuuriEvent, KyuuriView, tricks_of
from kyuuri_env.match.stream import new_events
from kyuuri_env.render import decor, playing_cards
from kyuuri_env.render.canvas import Canvas, rect_at
from kyuuri_env.render.drawing import Animation, Choice, Drawing, Frame, changed, unasked
from kyuuri_env.render.labels import tag, top_bar
from kyuuri_env.render.motion import between, eased, spread
from kyuuri_env.render.theme import (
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
)
from kyuuri_env.render.words import Words

_EVENT_MS = {"deal": 700, "play": 420, "trick": 600, "penalty": 2000, "out": 1400}
_SOUNDS = {
    "deal": (0.0, "deal"),
    "play": (0.4, "card"),
    "trick": (0.0, "trick"),
    "penalty": (0.0, "penalty"),
    "out": (0.0, "out"),
}
_SMOKING = LIMIT - 8
_HAND_CARD, _LARGE_CARD, _SMALL_CARD = 116, 92, 34
_HAND_Y = 706

KyuuriFrame = Frame[KyuuriView, KyuuriEvent]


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


def _suit_order(frame: KyuuriFrame, rank: int) -> list[int]:
    """A view has no suits. A rank's go first to the seat's own cards, then to the others' plays."""
    deal = frame.view["deal"]
    usual = [(rank * 3 + deal + step * (1 + deal % 2 * 2)) % SUITS for step in range(SUITS)]
    return list(frame.notes.get(f"suits {deal} {rank}", usual))


def _suits(frame: KyuuriFrame) -> tuple[list[int], list[int]]:
    """Of the cards in the hand, and of those played."""
    view = frame.view
    left = {rank: _suit_order(frame, rank) for rank in RANK_NAMES}
    played = [left[rank].pop(0 if seat == view["seat"] else -1) for seat, rank in view["plays"]]
    return [left[rank].pop(0) for rank in view["hand"]], played


def note_choice(frame: KyuuriFrame, card: int) -> None:
    """Of equal ranks in the hand, makes the one that was clicked the one that is played."""
    hand, suits = frame.view["hand"], _suits(frame)[0]
    order = _suit_order(frame, hand[card])
    first = order.index(suits[hand.index(hand[card])])
    order.insert(first, order.pop(order.index(suits[card])))
    frame.notes[f"suits {frame.view['deal']} {hand[card]}"] = order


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
    where = say(
        "kyuuri.where", deal=view["deal"] + 1, trick=view["trick"] + 1, tricks=tricks_of(view)
    )
    top_bar(canvas, say("game.kyuuri"), where)
    columns = spread(len(frame.rivals), MIDDLE, 290, 1236)
    plaques = {seat: (x, 132.0) for seat, x in zip(frame.rivals, columns, strict=True)}
    plaques[view["seat"]] = (134, _HAND_Y)
    spots = {seat: (x, 286.0) for seat, (x, _) in plaques.items()} | {view["seat"]: (MIDDLE, 504)}
    for seat, centre in plaques.items():
        _plaque(canvas, frame, seat, centre)
    hand_suits, played_suits = _suits(frame)
    _hand(canvas, frame, hand_suits)
    for seat, spot in spots.items():
        cards = [
            (rank, suit)
            for (who, rank), suit in zip(view["plays"], played_suits, strict=True)
            if who == seat
        ]
        _played(canvas, frame, seat, cards, spot, plaques[seat])
    _guide(canvas, frame)
    if penalty := frame.during("penalty"):
        seat = penalty["seat"]
        _cucumber(canvas, frame, penalty["points"], spots[seat], plaques[seat])


def _plaque(canvas: Canvas, frame: KyuuriFrame, seat: int, centre: Point) -> None:
    view, (x, y), say = frame.view, centre, canvas.say
    score, out, on_turn = view["scores"][seat], view["out"][seat], view["to_act"] == seat
    on_turn |= bool(frame.during("play", seat))
    edge = RED if on_turn else SOFT_INK
    canvas.box(
        rect_at(centre, (194, 128)), SHADED_PAPER if out else PAPER, 14, edge, 1.5 + 3 * on_turn
    )
    fallen = eased(frame.progress, 0.1, 0.7) if frame.during("out", seat) else float(out)
    face = (x - 44, y - 15)
    sinking = (face[0], face[1] + 14 * fallen)
    canvas.picture(frame.avatars[seat].face, sinking, 88, angle=90 * fallen, opacity=1 - fallen)
    if fallen:
        dropping = (face[0], face[1] - 50 * (1 - fallen))
        canvas.picture(decor.CUCUMBER, dropping, 104, angle=35, opacity=fallen)
    canvas.text(frame.avatars[seat].name, (x, y + 45), 20, SOFT_INK if out else INK, width=176)

    near = score >= _SMOKING and not out
    canvas.box(rect_at((x + 47, y - 28), (76, 52)), GREY if out else RED if near else GREEN, 10)
    if near:
        decor.smoke(canvas, (x + 74, y - 46), frame.ms)
    canvas.text(f"{score}", (x + 47, y - 28), 36, WHITE, serif=True)
    if out:
        canvas.text(say("kyuuri.out"), (x + 47, y + 15), 18, RED, width=86)
    else:
        held = tricks_of(view) - sum(who == seat for who, _ in view["plays"])
        for card_x in spread(held, x + 47, 11, 70):
            canvas.picture(playing_cards.BACK, (card_x, y + 16), 18)
    if seat in view["winners"]:
        tag(canvas, say("common.winner"), (x, y + 72), 110)


def _hand(canvas: Canvas, frame: KyuuriFrame, suits: list[int]) -> None:
    view = frame.view
    for card, (rank, (x, y)) in enumerate(zip(view["hand"], _hand_centres(view), strict=True)):
        greyed = bool(view["legal_actions"]) and rank - TWO not in view["legal_actions"]
        dealt = eased(frame.progress, card / 12, card / 12 + 0.5) if frame.during("deal") else 1
        y += 12 * greyed - 14 * (card == frame.raised)
        at = between((MIDDLE, 400), (x, y), dealt)
        picture = playing_cards.face(rank, suits[card], greyed)
        canvas.picture(picture, at, _HAND_CARD, opacity=2 * dealt)


def _played(
    canvas: Canvas,
    frame: KyuuriFrame,
    seat: int,
    cards: list[tuple[int, int]],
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
    if len(cards) > view["trick"]:
        flown = eased(frame.progress, 0, 0.7) if frame.during("play", seat) else 1
        at = between((MIDDLE, _HAND_Y) if own else plaque, spot, flown)
        if frame.during("trick", seat):
            canvas.box(rect_at(spot, (_LARGE_CARD + 14, _LARGE_CARD * 1.4 + 14)), GOLD, 13)
        canvas.picture(playing_cards.face(*cards[-1]), at, _LARGE_CARD, opacity=3 * flown)
    if frame.during("trick", seat):
        tag(canvas, canvas.say("kyuuri.takes"), (spot[0], spot[1] + 64), 118)


def _guide(canvas: Canvas, frame: KyuuriFrame) -> None:
    view, say = frame.view, canvas.say
    if view["trick"] == tricks_of(view) - 1 and not view["winners"]:
        tag(canvas, say("kyuuri.last_trick"), (300, 470), 330, RED, WHITE)
    if frame.asks:
        rank = RANK_NAMES.get(view["to_match"] or 0)
        advice = say("kyuuri.match", rank=rank) if rank else say("kyuuri.lead")
        canvas.text(advice, (300, 520), 23, PAPER, width=520)


def _cucumber(canvas: Canvas, frame: KyuuriFrame, points: int, spot: Point, plaque: Point) -> None:
    grown, flown = eased(frame.progress, 0, 0.25), eased(frame.progress, 0.6, 0.9)
    size = grown * (1 - 0.55 * flown)
    at = between(spot, (plaque[0] - 30, plaque[1] - 14), flown)
    wobble, fading = 14 * math.sin(frame.progress * 22), 1 - eased(frame.progress, 0.9, 1)
    canvas.picture(decor.CUCUMBER, at, 230, zoom=(size, size), angle=20 + wobble, opacity=fading)
    tag(canvas, f"+{points}", (spot[0], spot[1] + 64), 76, RED, WHITE)


def _standings(view: KyuuriView, say: Words) -> list[str]:
    return [say("kyuuri.points", count=score) for score in view["scores"]]


def _out_notice(view: KyuuriView, say: Words) -> str:
    return say("kyuuri.you_are_out") if view["out"][view["seat"]] else ""


DRAWING = Drawing(draw, animations, _standings, choices, note_choice, _out_notice)
