import itertools

import numpy as np
import pytest
from match_support import AKIKAZE, AKINO, FUKU, MEGURI, MURASAME, SUMINOE, Duel, runner_of

import kyuuri_agents
from kyuuri_env.core.errors import IllegalAction, InputError
from kyuuri_env.games import karuta
from kyuuri_env.match import factory
from kyuuri_env.match.karuta.reading import READ_ALOUD, VOICES, SyntheticReading
from kyuuri_env.match.karuta.timeline import LOOK_MS
from kyuuri_env.match.karuta.verse import AHEAD_MS, SLACK_MS

FIELD = [[MURASAME, MEGURI, AKINO], [SUMINOE, FUKU]]


def test_a_poem_is_told_mora_by_mora_just_ahead_of_its_sound():
    duel, other = Duel(FIELD, [AKINO]), Duel(FIELD, [AKIKAZE])
    for ms, heard in [(-AHEAD_MS - 1, 0), (-AHEAD_MS, 1), (199 - AHEAD_MS, 1), (399 - AHEAD_MS, 2)]:
        duel.until(ms), other.until(ms)
        assert duel.match.view(1)["heard"] == ["あ", "き"][:heard]
        assert duel.match.view(1) == other.match.view(1)


def test_the_earlier_touch_takes_the_card_though_it_arrives_later():
    duel = Duel(FIELD, [MURASAME], lags=(40, 300))
    duel.touch(0, MURASAME, 420, arriving=460)
    duel.touch(1, MURASAME, 400, arriving=700)
    verdict = duel.verdict()
    assert (verdict["taker"], verdict["ms"], verdict["margin_ms"]) == (1, 400, 20)
    assert (verdict["sender"], verdict["sends"], verdict["kimariji"]) == (1, 1, 1)


@pytest.mark.parametrize(
    ("claimed", "believed"), [(0, 900 - 40 - SLACK_MS), (5000, 900 + SLACK_MS)]
)
def test_a_time_that_the_round_trip_cannot_explain_is_moved(claimed, believed):
    duel = Duel(FIELD, [MURASAME], lags=(40, 300))
    duel.touch(0, MURASAME, claimed, arriving=900)
    assert duel.verdict()["ms"] == believed


def test_both_see_each_other_equally_late():
    duel = Duel(FIELD, [AKIKAZE], lags=(40, 300))
    duel.touch(0, AKINO, 400, arriving=440)
    duel.until(699)
    assert [len(duel.match.view(seat)["touches"]) for seat in (0, 1)] == [1, 0]
    duel.touch(1, AKINO, 400, arriving=700)
    duel.until(700)
    assert [len(duel.match.view(seat)["touches"]) for seat in (0, 1)] == [2, 2]


def test_a_hand_is_shown_to_the_rival_only_once_the_verse_has_begun():
    duel = Duel(FIELD, [AKIKAZE])
    home = duel.match.view(1)["hands"][0]
    duel.touch(0, AKINO, -300, kind="hand")
    duel.touch(0, AKINO, -200)
    duel.until(0)
    assert duel.match.view(1)["hands"][0] == home
    duel.touch(0, AKINO, 100, kind="hand")
    duel.until(100)
    assert duel.match.view(1)["hands"][0] == list(duel.point(AKINO).values())
    assert duel.verdict()["fouls"] == []


def test_six_touches_count_and_misses_are_not_among_them():
    duel = Duel(FIELD, [MURASAME])
    for ms in range(100, 110):
        duel.touch(0, MEGURI, ms, x=0, y=0)
    for ms in range(200, 206):
        duel.touch(1, MEGURI, ms)
    duel.touch(1, MURASAME, 300)
    duel.touch(0, MURASAME, 1900)
    assert (duel.verdict()["taker"], duel.verdict()["way"]) == (0, "touch")


def test_a_sweep_is_no_faster_than_a_hand():
    duel = Duel(FIELD, [MURASAME])
    start = duel.point(MURASAME) | {"x": 0}
    duel.touch(0, MURASAME, 300, **start)
    duel.touch(0, MURASAME, 300, kind="sweep", x=int(np.sign(duel.point(MURASAME)["x"])) * 450)
    assert 330 <= duel.verdict()["ms"] <= 338


def test_a_sweep_from_an_old_touch_cannot_steal_a_card():
    duel = Duel(FIELD, [MURASAME], lags=(400, 0))
    card = duel.point(MURASAME)
    duel.touch(0, MURASAME, 500, x=card["x"] - 40)
    duel.touch(1, MURASAME, 1200)
    duel.touch(0, MURASAME, 1280, arriving=1750, kind="sweep", x=card["x"] + 500)
    assert (duel.verdict()["taker"], duel.verdict()["margin_ms"]) == (1, 1750 - 480 - 1200)


def test_cards_move_between_poems_only_and_the_reader_waits():
    duel = Duel(FIELD, [AKIKAZE])
    move = {"type": "place", "cards": [[AKINO, 8]]}
    with pytest.raises(IllegalAction, match="while the reader"):
        duel.match.play(0, move, 0)
    duel.match.play(0, {"type": "wait"}, 0)
    duel.verdict()
    duel.until(60_000)
    duel.match.play(0, move, duel.now)
    [card] = [each for each in duel.match.view(1)["territories"][0] if each["poem"] == AKINO]
    assert (card["place"], card["moved_at"], duel.match.waiting_for) == (8, 1, [0])
    duel.match.play(0, {"type": "ready"}, duel.now)
    with pytest.raises(IllegalAction, match="already waited"):
        duel.match.play(0, {"type": "wait"}, duel.now)
    assert duel.match.view(0)["stage"] == "between"
    duel.until(duel.now + LOOK_MS)
    assert duel.match.view(0)["stage"] == "reading"


@pytest.mark.parametrize(
    "move",
    [
        None,
        {"type": "action", "action": 0},
        {"type": "place", "cards": [[SUMINOE, 3]]},
        {"type": "place", "cards": [[AKINO, 3], [MEGURI, 48]]},
        {"type": "place", "cards": [[AKINO, 3.0]]},
        {"type": "place", "cards": "abc"},
        {"type": "send", "poem": AKINO},
        {"type": "touch", "ms": 1, "x": 0, "y": 0},
    ],
    ids=str,
)
def test_a_bad_move_changes_nothing(move):
    match = factory.new_match(karuta.GAME, karuta.GAME.options(), 0, {"territories": FIELD})
    before = match.view(0), list(match.log)
    with pytest.raises(InputError):
        match.play(0, move, 0)
    assert (match.view(0), match.log) == before


@pytest.mark.slow
def test_a_body_is_as_quick_in_a_live_match_as_in_the_environment():
    options, delays = {"cards_per_side": 8, "memorize_seconds": 30}, []
    for seed in range(25):
        runner = runner_of("karuta", ["normal", "normal"], seed, **options)
        runner.play_out()
        taken = [line for line in runner.match.log if line.get("way") in ("touch", "sweep")]
        delays += [line["ms"] - line["decided_ms"] for line in taken]
    trained = kyuuri_agents.evaluate("karuta", "normal", "normal", games=100, **options)
    assert np.mean(delays) == pytest.approx(trained.figures["take_ms"], abs=40)


@pytest.mark.parametrize("reader", VOICES)
def test_the_cadence(reader):
    full, short = SyntheticReading(reader), SyntheticReading(reader, "short")
    for poem in karuta.POEMS:
        upper, lower = full.upper(poem), full.lead_in(poem)
        assert upper[0].ms == 0 and upper[-1].ms < 6000
        assert upper[-1].length >= VOICES[reader].mora_ms
        assert (lower[0].ms, lower[-1].ms + lower[-1].length) == (
            -9450,
            pytest.approx(-1000, abs=1),
        )
        assert lower[-1].length > 3000
        assert short.lead_ms(poem) == 3600 and short.lead_in(poem)[-1].length > 400
    opening = full.lead_in(0)
    text = READ_ALOUD[0].upper_reading + 2 * READ_ALOUD[0].lower_reading
    assert "".join(each.mora for each in opening) == text.replace(" ", "")
    assert all(a.ms + a.length <= b.ms + 1 for a, b in itertools.pairwise(opening))
