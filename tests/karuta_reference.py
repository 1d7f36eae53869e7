"""Karuta's referee a second time, slowly and obviously: the hand moves in tiny steps."""

import math

import numpy as np


def centre(place):
    seat, row, column = place // 48, place % 48 // 16, place % 16
    x, y = -409 + column * 818 / 15, -51.5 - 83 * row
    return (-x, -y) if seat else (x, y)


def follow(places, touch, left_at):
    """The cards that a touch takes, with when and how; the territories that it touches; and when
    it pushes each card out. `left_at` says when cards have left the field."""
    parts = np.linspace(0, 1, 20_001)
    ms, xs, ys = (
        touch[key] + parts * (touch[f"end_{key}"] - touch[key]) for key in ("ms", "x", "y")
    )
    way = -1 if touch["end_x"] < touch["x"] else 1
    taken, touched, pushed_out = {}, set(), {}
    for row in range(6):
        cards = sorted(
            (each for each in places if each // 16 == row), key=lambda each: way * centre(each)[0]
        )
        in_row = (np.abs(ys - centre(16 * row)[1]) <= 36.5) & (ms <= 6000)
        over = {
            each: in_row & (np.abs(xs - centre(each)[0]) <= 26) & (ms <= left_at.get(each, 6000))
            for each in (cards if in_row.any() else ())
        }
        met = next((each for each in over if over[each].any()), None)
        if met is None:
            continue
        first = np.argmax(over[met])
        touched.add(row // 3)
        # The hand drags the first card along, and each card shoves the next.
        position = way * centre(met)[0] + np.maximum(way * (xs - xs[first]), 0)
        for card in cards[cards.index(met) :]:
            if ms[first] > left_at.get(card, 6000):
                continue
            if card != met:
                position = np.maximum(position + 52, way * centre(card)[0])
            out = in_row & (position - 26 >= 435)
            if out.any():
                pushed_out[card] = ms[np.argmax(out)]
                taken[card] = pushed_out[card], "sweep"
        taken[met] = ms[first], "touch"
    return taken, touched, pushed_out


def leaving_times(places, touches):
    """One card at a time, the earliest first."""
    left_at = {}
    while times := [
        (ms, card)
        for touch in touches
        for card, ms in follow(places, touch, left_at)[2].items()
        if card not in left_at
    ]:
        ms, card = min(times)
        left_at[card] = math.floor(ms + 0.5)
    return left_at


def judge(places, read_at, touches, version=1):
    """Every claim on the read card as (ms, way, seat, distance), and what each seat touched."""
    claims, touched = [], (set(), set())
    left_at = leaving_times(places, touches) if version else {}
    for touch in touches:
        taken, territories, _ = follow(places, touch, left_at)
        touched[touch["seat"]].update(territories)
        if read_at in taken:
            distance = math.dist(centre(read_at), (touch["x"], touch["y"]))
            claims.append((*taken[read_at], touch["seat"], distance))
    return sorted(claims), touched


def sends(card_at, taker, touched):
    """What each seat has earned, before the two cancel."""
    earned = [0, 0]
    if card_at is not None and taker != card_at:
        earned[taker] += 1
    for seat in (0, 1):
        earned[1 - seat] += len(set(touched[seat]) - {card_at})
    return earned
