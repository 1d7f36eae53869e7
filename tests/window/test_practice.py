"""Learning the cards, and records that must mean skill."""

import csv
import json
import shutil

import pygame
import pytest
from match_support import AKIKAZE, AKINO, MEGURI, MURASAME, SUMINOE, replay_of
from support import FIXTURES

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.profile.analysis import analyse
from kyuuri_env.app.profile.store import Profile, RunScore
from kyuuri_env.app.window.scenes import review_of
from kyuuri_env.games.karuta import POEMS, kimariji
from kyuuri_env.games.karuta.poems import DECKS, LEARNING_ORDER
from kyuuri_env.games.karuta.romaji import romaji
from kyuuri_env.render.karuta import field
from kyuuri_env.render.karuta.torifuda import BACK, opening_of

SEVEN = "むすめふさほせ"
BEGIN = ("karuta.usual", "karuta.ready", "karuta.start_now")


def choose(window, **settings):
    for name, value in {"cadence": "short", **settings}.items():
        window.app.settings[name] = value
    window.press("karuta-v1")


def judged(window):
    return window.until(lambda: window.scene.latest["verdict"], 100)


def take(window, ms, poem=None):
    window.hear(ms)
    window.click(window.card_centre(poem or window.poem()))
    return judged(window)


def test_decks_romaji_and_large_print():
    assert [len(each) for each in DECKS.values()] == [7, 10, 12, 16, 5, 12, 14, 8, 16]
    assert sorted(LEARNING_ORDER) == list(POEMS)
    assert [romaji(kimariji(each)) for each in DECKS[SEVEN]] == [
        *("mu", "su", "me", "fu", "sa", "ho", "se")
    ]
    assert romaji(POEMS[2].lower_reading) == "koromohosuchou amanokaguyama"
    assert len({opening_of(poem) for poem in POEMS}) == len(POEMS)


def test_a_beginner_learns_seven_cards_and_the_rival_adapts(window, monkeypatch):
    choose(window, deck=SEVEN, romaji=True, beginner=True, dead_cards="none")
    spoken = []
    monkeypatch.setattr(window.app.speaker, "speak", lambda samples, at=0: spoken.append(at))
    window.press("browser", f"poem {MEGURI}")
    window.wait(1000)
    assert "め me" in window.text and spoken[0] == 0 and len(spoken) > 3
    window.press("common.back", "own level")
    for against in ("champion@3000ms", "champion@2350ms"):
        window.press(*BEGIN)
        scene = window.scene
        assert scene.about["players"][1] == against
        assert {c["poem"] for side in scene.latest["territories"] for c in side} < {*DECKS[SEVEN]}
        while not scene.dialog:
            if take(window, 500)["sender"] == 0:
                window.press(f"send {scene.latest['territories'][0][0]['poem']}")
            window.until(
                lambda scene=scene: scene.dialog or scene.latest["stage"] == "reading", 200
            )
        assert "You win!" in window.text and "Your next rival" in window.text
        window.click("again")
    window.app.pop()
    window.press("dial +")
    assert (Profile().settings()["opponent_ms"], Profile().settings()["leads"]) == (1800, [])


def guess(window):
    take(window, 50)


def guess_and_then_take(window):
    window.hear(50)
    window.click(window.card_centre(MEGURI))
    take(window, 300)


def try_each_card(window):
    window.hear(110)
    window.click(window.card_centre(MEGURI))
    take(window, 200)


def foul(window):
    window.hear(200)
    window.click(window.card_centre(SUMINOE))
    take(window, 300)


def pause(window):
    window.hear(200)
    window.key(pygame.K_ESCAPE)
    window.wait(1000)
    window.click("common.resume")
    take(window, 300)


@pytest.mark.parametrize(
    ("first", "total_ms"),
    [
        (lambda window: take(window, 5000), 6000),
        (guess, 7000),
        (guess_and_then_take, 7000),
        (try_each_card, 7000),
        (pause, 7000),
        (judged, 7000),
        (foul, 13_000),
    ],
)
def test_no_lapse_beats_the_slowest_honest_take_in_single(window, first, total_ms):
    choose(window)
    fixed = {"territories": [[MURASAME, MEGURI], [SUMINOE]], "reading": [MURASAME, MEGURI, SUMINOE]}
    window.scene.start(Setup("karuta-v1", [], {"solo": True}, fixed=fixed))
    window.press(*BEGIN)
    first(window)
    take(window, 500)
    take(window, 500)
    window.until(lambda: window.scene.dialog, 200)
    assert f"in {total_ms / 1000:.2f} s" in window.text and "first record" in window.text
    assert [run["ms"] for run in analyse(Profile())["runs"]] == [total_ms]
    if first is not pause:  # A replay does not hold pauses.
        assert analyse(Profile())["matches"][0]["take_ms"] == round(total_ms / 3)


@pytest.mark.parametrize(("mora_ms", "best"), [(200, "1.50"), (300, "2.10")])
def test_stored_bests_are_found_at_each_pace(home, request, mora_ms, best):
    shutil.copytree(FIXTURES / "release_0.2/profile", home)
    choose(window := request.getfixturevalue("window"), mora_ms=mora_ms)
    poems = [MURASAME, MEGURI, SUMINOE, AKINO, AKIKAZE, *range(2, 13)]
    fixed = {"territories": [poems[:8], poems[8:]], "reading": poems}
    window.scene.start(Setup("karuta", [], {"solo": True}, fixed=fixed))
    window.press(*BEGIN)
    window.until(lambda: window.scene.dialog, 500)
    assert f"{best} s" in window.text and "first record" not in window.text


def test_a_stored_match_of_version_0_plays_back(window):
    [path] = FIXTURES.glob("release_0.2/profile/replays/*-karuta-569e38a1.json")
    window.app.push(review_of(window.app, path))
    window.wait(2000, 100)
    assert "Cards left: 3" in window.text and not window.app.notices


def test_giving_up_single_sets_no_record(window):
    choose(window, cards_per_side=2, dead_cards="none")
    window.press("single", *BEGIN)
    take(window, 1500)
    window.press("karuta.pause", "common.resign", "resign")
    assert "You took 1 of 4" in window.text and not analyse(Profile())["runs"]


def test_a_guess_is_a_miss_in_branching_cards(window):
    choose(window)
    window.press("branching", "listen")
    assert take(window, 120)["taker"] == 0 and "Too early" in window.text
    assert analyse(Profile())["drills"][1]["best_ms"] is None


def test_leaving_branching_cards_in_a_verse_is_a_miss(window):
    choose(window)
    window.press("branching", "listen")
    window.hear(900)
    window.key(pygame.K_ESCAPE)
    assert analyse(Profile())["drills"][1]["correct_rate"] == 0


def test_the_report_has_the_time_of_a_race_that_was_lost():
    replay = replay_of("karuta-v1", ["normal", "normal"], cards_per_side=8)
    Profile().record(replay)
    poems = (line for line in replay.log if line["type"] == "poem")
    lost = next(
        p
        for p in poems
        if p["taker"] == 1 and p["margin_ms"] and not p["fouls"] and p["ms"] > p["decided_ms"] + 100
    )
    [row] = [row for row in analyse(Profile())["poems"] if row["poem"] == lost["poem"]]
    assert row["take_ms"] == lost["ms"] + lost["margin_ms"] - lost["decided_ms"]


def test_the_layout_drill_hides_the_cards_and_counts_the_first_touch(window):
    choose(window, deck=SEVEN, cards_per_side=2)
    window.press("layout", *BEGIN[:2])
    scene = window.scene

    def face():
        return field.card_picture(scene.canvas, scene.latest, scene.style, MEGURI)

    assert face() != BACK
    window.press(BEGIN[2])
    window.hear(300)
    poem, sides = window.poem(), [[c["poem"] for c in s] for s in scene.latest["territories"]]
    [neighbour] = set(next(side for side in sides if poem in side)) - {poem}
    window.click(window.card_centre(neighbour))
    assert face() == BACK and take(window, 400)["taker"] == 0
    for _ in range(3):
        take(window, 500)
    window.until(lambda: scene.dialog, 200)
    assert "You took 3 of 4 cards, in 7.50 s" in window.text
    weakest = analyse(Profile())["poems"][0]
    assert (weakest["poem"], weakest["confused_with"]) == (poem, [neighbour])
    assert not analyse(Profile())["matches"]


def test_a_quick_run_with_a_miss_does_not_beat_a_slow_clean_one(window):
    def run(ms, misses):
        window.press("start")
        while scene.left:
            window.wait(ms)
            right = scene._choices.index(scene.left[0])
            window.key(pygame.K_1 + (right + (misses > 0)) % 4)
            window.wait(1600 * (misses > 0))
            misses -= 1
        return window.text

    choose(window, deck=SEVEN)
    window.press("run")
    scene = window.scene
    assert "first record" in run(1000, 0)
    assert "Your best is 7.0" in run(200, 1)
    assert "A personal best" in run(900, 0)


def test_the_report_finds_the_weakest_poems_and_is_exported(window, home):
    profile = Profile()
    for ms in (900, 800, 500, 400):
        profile.record_drill("branching", AKINO, True, ms)
    profile.record_drill("branching", AKINO, True, -200)
    profile.record_drill("branching", AKIKAZE, False, None)
    profile.record_confusion(AKIKAZE, AKINO)
    choose(window, deck="weakest")
    window.press("analysis", "export")
    [path] = home.glob("karuta-poems-*.csv")
    first, second, *others = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    assert (first["kimariji"], first["misses"], first["confused_with"]) == ("あきか", "1", "1")
    assert (second["take_ms"], second["trend_ms"], len(others)) == ("650", "-400", 98)
    window.press("ok", "common.back", "flash")
    assert {AKIKAZE, AKINO} <= {window.scene.poem, *window.scene._practice.chances()}
    assert len(window.scene._practice.chances()) == 9


def test_version_3_of_the_profile_opens_whole(home, kyuuri):
    shutil.copytree(FIXTURES / "profile_v3", home)
    tables = json.loads(kyuuri("stats", "--json").stdout)
    assert tables["poems"][0]["confused_with"] == [AKINO]
    assert Profile().record_run("run", "deck=all", RunScore(0, 1)) == RunScore(2, 183_250)
    assert "weakest poems" in kyuuri("stats").stdout
