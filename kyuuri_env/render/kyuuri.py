"""Kyuuri's table."""

import math

from pygame import FRect

from kyuuri_env.core.types import View
from kyuuri_env.games.kyuuri.rules import LIMIT, RANK_NAMES, SUITS, TRICKS, TWO
from kyuuri_env.match.stream import new_events
from kyuuri_env.render import playing_cards, props
from kyuuri_env.render.canvas import Canvas, rect_at
from kyuuri_env.render.stage import (
    Beat,
    Choice,
    Drawing,
    Shot,
    between,
    eased,
    spread,
    tag,
    top_bar,
    unasked,
)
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

_BEAT_MS = {"deal": 700, "play": 420, "trick": 600, "penalty": 2000, "out": 1400}
_SMOKING = LIMIT - 8
_HAND_CARD, _LARGE_CARD, _SMALL_CARD = 116, 92, 34
_HAND_Y = 706


def beats(before: View, after: View) -> list[Beat]:
    """The sixth trick and its penalty are over in `after`, so they are drawn on `before`."""
    shown, found = unasked(before or after), []
    for event in new_events(before, after) if before else after["events"][-1:]:
        kind, seat = event["type"], event.get("seat")
        if kind == "deal":
            shown = unasked(after)
        elif not before or kind not in _BEAT_MS:
            continue
        elif kind == "play":
            hand = list(shown["hand"])
            if seat == shown["seat"]:
                hand.remove(event["rank"])
            shown = dict(shown, hand=hand, plays=[*shown["plays"], [seat, event["rank"]]])
        elif kind in ("penalty", "out"):
            key = "scores" if kind == "penalty" else "out"
            values = [
                (after if each == seat else shown)[key][each] for each in range(len(shown[key]))
            ]
            shown = shown | {key: values}
        found.append(Beat(shown, event, _BEAT_MS[kind]))
    return found


def _suit_order(shot: Shot, rank: int) -> list[int]:
    """A view has no suits. A rank's go first to the seat's own cards, then to the others' plays."""
    deal = shot.view["deal"]
    usual = [(rank * 3 + deal + step * (1 + deal % 2 * 2)) % SUITS for step in range(SUITS)]
    return list(shot.notes.get(f"suits {deal} {rank}", usual))


def _suits(shot: Shot) -> tuple[list[int], list[int]]:
    """Of the cards in the hand, and of those played."""
    view = shot.view
    left = {rank: _suit_order(shot, rank) for rank in RANK_NAMES}
    played = [left[rank].pop(0 if seat == view["seat"] else -1) for seat, rank in view["plays"]]
    return [left[rank].pop(0) for rank in view["hand"]], played


def note_choice(shot: Shot, card: int) -> None:
    """Of equal ranks in the hand, makes the one that was clicked the one that is played."""
    hand, suits = shot.view["hand"], _suits(shot)[0]
    order = _suit_order(shot, hand[card])
    first = order.index(suits[hand.index(hand[card])])
    order.insert(first, order.pop(order.index(suits[card])))
    shot.notes[f"suits {shot.view['deal']} {hand[card]}"] = order


def _hand_centres(view: View) -> list[Point]:
    return [(x, _HAND_Y) for x in spread(len(view["hand"]), MIDDLE, _HAND_CARD + 8, 760)]


def choices(shot: Shot) -> list[Choice]:
    return [
        Choice(rank - TWO, rect_at(centre, (_HAND_CARD, _HAND_CARD * 1.4)), card)
        for card, (rank, centre) in enumerate(
            zip(shot.view["hand"], _hand_centres(shot.view), strict=True)
        )
        if rank - TWO in shot.view["legal_actions"]
    ]


def _room(canvas: Canvas) -> None:
    props.tatami(canvas)
    props.low_table(canvas, FRect(14, 208, 1252, 376), 46)


def draw(canvas: Canvas, shot: Shot) -> None:
    view, say = shot.view, canvas.say
    canvas.backdrop(_room)
    where = say("kyuuri.where", deal=view["deal"] + 1, trick=view["trick"] + 1, tricks=TRICKS)
    top_bar(canvas, say("game.kyuuri"), where)
    columns = spread(len(shot.rivals), MIDDLE, 290, 1236)
    plaques = {seat: (x, 132.0) for seat, x in zip(shot.rivals, columns, strict=True)}
    plaques[view["seat"]] = (134, _HAND_Y)
    spots = {seat: (x, 286.0) for seat, (x, _) in plaques.items()} | {view["seat"]: (MIDDLE, 504)}
    for seat, centre in plaques.items():
        _plaque(canvas, shot, seat, centre)
    hand_suits, played_suits = _suits(shot)
    _hand(canvas, shot, hand_suits)
    for seat, spot in spots.items():
        cards = [
            (rank, suit)
            for (who, rank), suit in zip(view["plays"], played_suits, strict=True)
            if who == seat
        ]
        _played(canvas, shot, seat, cards, spot, plaques[seat])
    _guide(canvas, shot)
    if shot.during("penalty"):
        _cucumber(canvas, shot, spots[shot.event["seat"]], plaques[shot.event["seat"]])


def _plaque(canvas: Canvas, shot: Shot, seat: int, centre: Point) -> None:
    view, (x, y), say = shot.view, centre, canvas.say
    score, out, on_turn = view["scores"][seat], view["out"][seat], view["to_act"] == seat
    on_turn |= shot.during("play", seat)
    edge = RED if on_turn else SOFT_INK
    canvas.box(
        rect_at(centre, (194, 128)), SHADED_PAPER if out else PAPER, 14, edge, 1.5 + 3 * on_turn
    )
    fallen = eased(shot.progress, 0.1, 0.7) if shot.during("out", seat) else float(out)
    face = (x - 44, y - 15)
    sinking = (face[0], face[1] + 14 * fallen)
    canvas.picture(shot.cast[seat].face, sinking, 88, angle=90 * fallen, opacity=1 - fallen)
    if fallen:
        dropping = (face[0], face[1] - 50 * (1 - fallen))
        canvas.picture(props.CUCUMBER, dropping, 104, angle=35, opacity=fallen)
    canvas.text(shot.cast[seat].name, (x, y + 45), 20, SOFT_INK if out else INK, width=176)

    near = score >= _SMOKING and not out
    canvas.box(rect_at((x + 47, y - 28), (76, 52)), GREY if out else RED if near else GREEN, 10)
    if near:
        props.smoke(canvas, (x + 74, y - 46), shot.ms)
    canvas.text(f"{score}", (x + 47, y - 28), 36, WHITE, serif=True)
    if out:
        canvas.text(say("kyuuri.out"), (x + 47, y + 15), 18, RED, width=86)
    else:
        held = TRICKS - sum(who == seat for who, _ in view["plays"])
        for card_x in spread(held, x + 47, 11, 70):
            canvas.picture(playing_cards.BACK, (card_x, y + 16), 18)
    if seat in view["winners"]:
        tag(canvas, say("common.winner"), (x, y + 72), 110)


def _hand(canvas: Canvas, shot: Shot, suits: list[int]) -> None:
    view = shot.view
    for card, (rank, (x, y)) in enumerate(zip(view["hand"], _hand_centres(view), strict=True)):
        greyed = bool(view["legal_actions"]) and rank - TWO not in view["legal_actions"]
        dealt = eased(shot.progress, card / 12, card / 12 + 0.5) if shot.during("deal") else 1
        y += 12 * greyed - 14 * (card == shot.raised)
        at = between((MIDDLE, 400), (x, y), dealt)
        picture = playing_cards.face(rank, suits[card], greyed)
        canvas.picture(picture, at, _HAND_CARD, opacity=2 * dealt)


def _played(
    canvas: Canvas, shot: Shot, seat: int, cards: list[tuple[int, int]], spot: Point, plaque: Point
) -> None:
    view, own = shot.view, seat == shot.view["seat"]
    if view["out"][seat] and not cards:
        return
    canvas.box(rect_at(spot, (_LARGE_CARD + 6, _LARGE_CARD * 1.4 + 6)), (0, 0, 0, 40), 10)
    first, y = (spot[0] + 88, spot[1] + 40) if own else (spot[0] - 74, spot[1] + 106)
    for trick, card in enumerate(cards[: view["trick"]]):
        canvas.picture(playing_cards.small_face(*card), (first + 37 * trick, y), _SMALL_CARD)
    if len(cards) > view["trick"]:
        flown = eased(shot.progress, 0, 0.7) if shot.during("play", seat) else 1
        at = between((MIDDLE, _HAND_Y) if own else plaque, spot, flown)
        if shot.during("trick", seat):
            canvas.box(rect_at(spot, (_LARGE_CARD + 14, _LARGE_CARD * 1.4 + 14)), GOLD, 13)
        canvas.picture(playing_cards.face(*cards[-1]), at, _LARGE_CARD, opacity=3 * flown)
    if shot.during("trick", seat):
        tag(canvas, canvas.say("kyuuri.takes"), (spot[0], spot[1] + 64), 118)


def _guide(canvas: Canvas, shot: Shot) -> None:
    view, say = shot.view, canvas.say
    if view["trick"] == TRICKS - 1 and not view["winners"]:
        tag(canvas, say("kyuuri.last_trick"), (300, 470), 330, RED, WHITE)
    if shot.asks:
        rank = RANK_NAMES.get(view["to_match"])
        advice = say("kyuuri.match", rank=rank) if rank else say("kyuuri.lead")
        canvas.text(advice, (300, 520), 23, PAPER, width=520)


def _cucumber(canvas: Canvas, shot: Shot, spot: Point, plaque: Point) -> None:
    grown, flown = eased(shot.progress, 0, 0.25), eased(shot.progress, 0.6, 0.9)
    size = grown * (1 - 0.55 * flown)
    at = between(spot, (plaque[0] - 30, plaque[1] - 14), flown)
    wobble, fading = 14 * math.sin(shot.progress * 22), 1 - eased(shot.progress, 0.9, 1)
    canvas.picture(props.CUCUMBER, at, 230, zoom=(size, size), angle=20 + wobble, opacity=fading)
    tag(canvas, f"+{shot.event['points']}", (spot[0], spot[1] + 64), 76, RED, WHITE)


def _standings(view: View, say: Words) -> list[str]:
    return [say("kyuuri.points", count=score) for score in view["scores"]]


def _is_out(view: View) -> bool:
    return bool(view["out"][view["seat"]])


DRAWING = Drawing(draw, beats, _standings, choices, note_choice, _is_out)
