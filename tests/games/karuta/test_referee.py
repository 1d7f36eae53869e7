import itertools

import karuta_reference as reference
import numpy as np
import pytest

from kyuuri_env.games.karuta import Touch, cards_sent, judge, position

SETS = [set(), {0}, {1}, {0, 1}]
# Seat 0's right corner, nearest the opponent, and a lone card on each side.
FIELD = [13, 14, 15, 32, 48]


def tap(seat, ms, place):
    return Touch(seat, ms, *position(place))


def sweep(seat, ms, place, to_x=450, speed=1):
    x, y = position(place)
    return Touch(seat, ms, x, y, ms + abs(to_x - x) // speed, to_x, y)


def test_the_geometry():
    assert [position(place) for place in (0, 15, 47, 48)] == [
        (-409, -52),
        (409, -52),
        (409, -218),
        (409, 52),
    ]


def test_sends_for_every_combination():
    outcomes = [(None, None), (0, 0), (0, 1), (1, 0), (1, 1)]
    for (card_at, taker), *touched in itertools.product(outcomes, SETS, SETS):
        earned = reference.sends(card_at, taker, touched)
        assert cards_sent(card_at, taker, touched) == earned[0] - earned[1]
    assert cards_sent(card_at=1, taker=0, touched=({1}, {0, 1})) == 2
    assert cards_sent(None, None, ({0, 1}, set())) == -2
    assert cards_sent(1, None, ({0}, set())) == -1


def test_real_touches_for_every_combination():
    """Where the card lies, who gets to it first, and which other cards each seat touches."""
    places, spare = [0, 20, 48, 70], {0: 20, 1: 70}
    for read_at, first, *extra in itertools.product([None, 0, 48], [None, 0, 1], SETS, SETS):
        touches = [tap(seat, 500, spare[side]) for seat in (0, 1) for side in extra[seat]]
        touched = [set(each) for each in extra]
        card_at = taker = None if read_at is None else read_at // 48
        if read_at is not None and first is not None:
            touches += [tap(1 - first, 301, read_at), tap(first, 300, read_at)]
            taker, touched = first, [each | {card_at} for each in touched]
        verdict, earned = judge(places, read_at, touches), reference.sends(card_at, taker, touched)
        assert (verdict.taker, list(verdict.touched)) == (taker, touched)
        assert verdict.fouls == tuple(len(each - {card_at}) for each in touched)
        assert verdict.sent == earned[0] - earned[1]


@pytest.mark.parametrize(
    ("read_at", "touches", "expected"),
    [
        (15, [tap(0, 300, 15), tap(1, 300, 15)], (0, "touch", 300)),
        (48, [tap(0, 300, 48), tap(1, 300, 48)], (1, "touch", 300)),
        (15, [], (0, "default", None)),
        (15, [tap(1, 6001, 15)], (0, "default", None)),
        (15, [Touch(1, 300, 409, -10)], (0, "default", None)),
        # From card 13, the hand needs 57 mm to push card 15 out, and 109 mm for card 14.
        (15, [sweep(1, 300, 13)], (1, "sweep", 357)),
        (14, [sweep(1, 300, 13)], (1, "sweep", 409)),
        (13, [sweep(1, 300, 13)], (1, "touch", 300)),
        (13, [sweep(1, 300, 14)], (0, "default", None)),
        (15, [sweep(1, 300, 13, to_x=350)], (0, "default", None)),
        (15, [sweep(1, 300, 13), tap(0, 356, 15)], (0, "touch", 356)),
        (15, [sweep(0, 300, 13), tap(1, 356, 15)], (1, "touch", 356)),
        (15, [sweep(1, 300, 13), tap(0, 358, 15)], (1, "sweep", 357)),
        (15, [sweep(0, 300, 13), sweep(1, 302, 14)], (1, "sweep", 357)),
        (15, [sweep(1, 300, 13), sweep(0, 300, 13)], (0, "sweep", 357)),
        (13, [sweep(1, 300, 10)], (1, "touch", 438)),
    ],
)
def test_who_takes_the_card(read_at, touches, expected):
    assert judge(FIELD, read_at, touches)[:3] == expected
    assert judge(FIELD, read_at, touches[::-1])[:3] == expected


def test_the_mat_is_no_foul_but_a_stroke_across_the_line_is():
    assert judge(FIELD, None, [tap(0, 100, 5)]).fouls == (0, 0)
    across = Touch(0, 100, 409, -52, 150, 409, 52)
    assert judge(FIELD, None, [across]).fouls == (2, 0)
    assert judge(FIELD, 15, [across])[:5] == (0, "touch", 100, ({0, 1}, set()), (1, 0))


@pytest.mark.parametrize("version", [0, 1])
def test_random_strokes_match_the_reference(version):
    rng, ways = np.random.default_rng(0), []
    for _ in range(300):
        places = rng.choice(96, rng.integers(5, 51), replace=False).tolist()
        read_at = places[0]
        touches = []
        for seat in (0, 1, 0, 1):
            x, y = np.add(position(read_at), rng.integers([-200, -60], [200, 60])).tolist()
            ms, run, rise = rng.integers([0, -600, -80], [300, 600, 80]).tolist()
            touches.append(Touch(seat, ms, x, y, ms + 200, x + run, y + rise))
        verdict, strokes = (
            judge(places, read_at, touches, version),
            [each._asdict() for each in touches],
        )
        claims, touched = reference.judge(places, read_at, strokes, version)
        assert verdict.touched == touched
        if claims:
            assert verdict.ms == pytest.approx(claims[0][0], abs=0.6)
            assert (verdict.way, verdict.taker) in [
                each[1:3] for each in claims if each[0] < verdict.ms + 0.6
            ]
        ways.append(verdict.way)
        assert (verdict.way == "default") == (not claims)
    assert min(map(ways.count, ("touch", "sweep", "default"))) > 20


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cards_sent(None, 0, (set(), set())), "a dead card has no taker"),
        (lambda: cards_sent(2, 0, (set(), set())), "card_at must be"),
        (lambda: cards_sent(0, 0, ({2}, set())), "a territory must be"),
        (lambda: cards_sent(0, 0, (0, 1)), "a set of territories"),
        (lambda: judge(FIELD, 0, []), "no card lies at place 0"),
        (lambda: judge([96], None, []), "a place must be"),
        (lambda: judge(FIELD, 15, [Touch(0, -1, 0, 0)]), "ms must be"),
        (lambda: judge(FIELD, 15, [Touch(0, 9, 0, 0, 8, 0, 0)]), "end_ms must be"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


# The sweep from card 13 has card 15 out at 357 ms, card 14 at 409 ms and card 13 at 461 ms.
@pytest.mark.parametrize(
    ("late", "fouls"),
    [
        (tap(1, 357, 15), 1),
        (tap(1, 358, 15), 0),
        (tap(1, 400, 14), 1),
        (tap(1, 410, 14), 0),
        (tap(1, 460, 13), 1),
        (tap(1, 462, 13), 0),
        (tap(1, 900, 32), 1),
        (sweep(1, 350, 11), 1),
        (sweep(1, 400, 11), 0),
    ],
)
def test_in_version_1_a_card_that_has_left_cannot_be_touched(late, fouls):
    for touches in itertools.permutations([sweep(0, 300, 13, to_x=470), late]):
        assert judge(FIELD, None, touches).fouls == (1, fouls)
        assert judge(FIELD, 48, touches, version=1).sent == fouls - 1
        assert judge(FIELD, None, touches, version=0).fouls == (1, 1)


def test_in_version_1_a_stroke_meets_the_first_card_that_is_left():
    inward = sweep(1, 400, 15, to_x=0)
    assert judge(FIELD, 13, [sweep(0, 100, 14, to_x=480), inward], 1)[:3] == (1, "touch", 483)
    assert judge(FIELD, 13, [sweep(0, 100, 14, to_x=480), inward], 0).way == "default"
    # A card that was pushed only part of the way is still inside.
    assert judge(FIELD, None, [sweep(0, 100, 15, to_x=440), tap(1, 900, 15)], 1).fouls == (1, 1)
    with pytest.raises(ValueError, match="version must be"):
        judge(FIELD, None, [], version=2)
