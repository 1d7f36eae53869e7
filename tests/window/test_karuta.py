"""Karuta through timed pygame events, on a controlled clock."""

import pygame
import pytest
from match_support import AKIKAZE, AKINO, FUKU, MEGURI, MURASAME, SUMINOE, replay_of

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.profile.analysis import analyse
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.window.karuta.arranging import holds_cards
from kyuuri_env.app.window.karuta.tutorial import LESSONS
from kyuuri_env.app.window.scenes import match_scene_for, review_of
from kyuuri_env.games.karuta import POEMS
from kyuuri_env.games.karuta.poems import kimariji
from kyuuri_env.match.karuta.format import KarutaFormat
from kyuuri_env.match.karuta.player import Bystander
from kyuuri_env.match.karuta.reading import SyntheticReading
from kyuuri_env.match.replay import read_replay
from kyuuri_env.render.karuta import field
from kyuuri_env.render.karuta.lines import kimariji_text

FIELD = [[MURASAME, MEGURI, AKINO], [SUMINOE, FUKU, 70, 81]]


def sit(window, reading, territories=FIELD, lay_out=True):
    fixed = {"territories": territories, "reading": reading}
    setup = Setup(
        "karuta",
        [],
        {"memorize_seconds": 30},
        fixed=fixed,
        other_players={"bystander": Bystander()},
        match_format=KarutaFormat(SyntheticReading(cadence="short")),
    )
    window.app.push(match_scene_for(window.app, "karuta", setup))
    window.stage("layout")
    if lay_out:
        window.press("karuta.usual", "karuta.ready", "karuta.start_now")
    return window.scene


def verdict(window):
    return window.until(lambda: window.scene.latest["verdict"], 100)


def places(scene, seat=0):
    return {card["poem"]: card["place"] for card in scene.latest["territories"][seat]}


def test_a_match_with_a_sweep_a_double_foul_and_a_dead_card(window):
    scene = sit(window, [MURASAME, AKIKAZE, 5, SUMINOE, MEGURI, AKINO, FUKU], lay_out=False)
    window.drag(f"card {MURASAME}", field.place_centre(47, 0))
    window.wait(25)
    window.press(f"card {MEGURI}", "place 46", "place 0", "karuta.ready", "karuta.start_now")
    assert places(scene) == {AKINO: 0, MEGURI: 46, MURASAME: 47}

    window.hear(300)
    x, y = window.card_centre(MEGURI)
    window.drag((x, y), (x + 52, y), ms=40)
    assert [verdict(window)[key] for key in ("taker", "way", "ms")] == [
        0,
        "sweep",
        pytest.approx(356, abs=4),
    ]
    assert "You swept it" in window.text and places(scene) == {AKINO: 0, MEGURI: 46}

    window.hear(350)
    assert "あき" in window.text.split("\n")
    window.click(window.card_centre(AKINO))
    window.click(window.card_centre(SUMINOE))
    assert verdict(window)["fouls"] == [[0, 0], [0, 1]] and "You fouled twice" in window.text
    window.until(lambda: "You have received a card" in window.text, 200)
    window.press("place 1", "karuta.usual_place")
    assert len(places(scene)) == 4 and 1 in places(scene).values()

    window.hear(-100)
    window.click(window.card_centre(AKINO))  # Before the verse, a hand stays behind the line.
    assert verdict(window)["fouls"] == [] and "A dead card" in window.text

    while not scene.dialog:
        window.hear(600)
        poem = window.poem()
        if poem in places(scene) | places(scene, 1):
            window.click(window.card_centre(poem))
        if verdict(window)["sender"] == 0:
            window.press(f"send {next(iter(places(scene)))}")
        window.until(lambda: scene.dialog or scene.latest["stage"] == "reading", 200)
    assert "You win!" in window.text
    [path] = Profile().replays.iterdir()
    poems = [line for line in read_replay(path).log if line["type"] == "poem"]
    assert [line["ms"] for line in poems[3:6]] == [600, 600, 600]
    assert analyse(Profile())["summary"][2]["fouls"] == 2
    window.click("review")
    window.until(lambda: "next" in window.spots)
    window.key(pygame.K_RIGHT)
    window.until(lambda: "You swept it" in window.text, 200)


@pytest.mark.parametrize("level", ["single", "easy", "normal", "hard"])
def test_each_level_is_played_to_its_end(window, level):
    window.app.settings["cards_per_side"], window.app.settings["dead_cards"] = 2, "none"
    window.press("karuta-v1", level, "karuta.usual", "karuta.ready", "karuta.start_now")
    scene, hands = window.scene, set()
    while window.until(lambda: scene.dialog or scene.latest["stage"] != "over", 200) is True:
        hands.add(tuple(scene.latest["hands"][1]))
        window.wait(100, 50)
        if scene.latest["sender"] == 0:  # The policy has fouled, and the match waits for a card.
            scene.move({"type": "send", "poem": scene.latest["territories"][0][0]["poem"]})
        if holds_cards(scene.latest) and "karuta.usual_place" in window.spots:
            window.click("karuta.usual_place")
    assert ("You took 0 of 4 cards" in window.text) == (level == "single")
    assert (len(hands) > 3) == (level != "single")
    [match] = analyse(Profile())["matches"]
    assert match["opponents"] == [level][: level != "single"] and match["takes"] == 0


@pytest.mark.parametrize("frame_ms", [4, 250])
def test_a_take_is_timed_apart_from_the_frames(window, frame_ms):
    sit(window, [MURASAME])
    window.hear(0)
    for ms in range(1, 438):
        window.wait(1)
        if ms % frame_ms == 0:
            window.app.draw()
    window.mouse(pygame.MOUSEBUTTONDOWN, window.card_centre(MURASAME))
    assert verdict(window)["ms"] == 437


def test_the_arrows_stay_on_the_cards_during_a_reading(window):
    sit(window, [MURASAME])
    window.hear(0)
    reached = set()
    for key in (pygame.K_UP, pygame.K_RIGHT, pygame.K_UP, pygame.K_LEFT, pygame.K_DOWN):
        for _ in range(5):
            window.key(key)
            reached.add(window.app.controls.focused.name)
    assert len(reached) > 2 and reached <= {f"touch {poem}" for side in FIELD for poem in side}
    for _ in window.spots:
        window.key(pygame.K_TAB)
        reached.add(window.app.controls.focused.name)
    assert "karuta.pause" in reached


def test_audio_delay_moves_the_captions_and_the_times(window):
    window.app.settings["audio_delay_ms"] = 200
    scene = sit(window, [MURASAME])
    window.hear(100)
    assert scene.latest["heard"] == ["む", "ら", "さ"] and "む" in window.text.split("\n")
    window.click(window.card_centre(MURASAME))
    window.wait(450)
    window.click(window.card_centre(SUMINOE))
    assert (verdict(window)["ms"], verdict(window)["fouls"]) == (100, [[0, 1]])


def test_a_hand_that_lies_in_wait_strikes_when_it_moves(window):
    sit(window, [MURASAME])
    window.hear(100)
    x, y = window.card_centre(MURASAME)
    inward = -70 if x > 640 else 70
    window.mouse(pygame.MOUSEBUTTONDOWN, (x + inward, y))
    window.wait(600)
    window.mouse(pygame.MOUSEMOTION, (x + inward / 2, y))
    window.wait(20)
    window.mouse(pygame.MOUSEBUTTONUP, (x, y))
    assert 700 <= verdict(window)["ms"] <= 720


def test_a_pause_stops_the_clock_and_hides_the_field(window):
    scene = sit(window, [MURASAME])
    window.hear(200)
    window.key(pygame.K_ESCAPE)
    window.wait(20_000, 1000)
    assert scene.latest["stage"] == "reading" and not any("touch" in name for name in window.spots)
    window.click("common.resume")
    window.wait(150)
    window.click(window.card_centre(MURASAME))
    assert verdict(window)["ms"] == 350
    window.key(pygame.K_ESCAPE)
    window.press("common.resign", "resign")
    assert "You resigned" in window.text


def test_the_countdown_runs_out_and_cards_are_rearranged_between_poems(window):
    scene = sit(window, [AKIKAZE], lay_out=False)
    window.press("karuta.usual", "karuta.ready")
    window.wait(10_100, 100)
    assert "0:20" in window.text
    window.wait(20_000, 500)
    window.key(pygame.K_r)
    verdict(window)
    window.wait(30_000, 1000)
    before = places(scene)
    window.drag(f"card {AKINO}", window.card_centre(MEGURI))
    window.press("karuta.go_on")
    assert places(scene) == before | {AKINO: before[MEGURI], MEGURI: before[AKINO]}
    assert scene.latest["stage"] == "between"
    window.stage("reading")


def test_a_late_hand_neither_moves_nor_sends_a_card(window):
    scene = sit(window, [SUMINOE])
    window.hear(300)
    window.click(window.card_centre(SUMINOE))
    assert verdict(window)["sender"] == 0
    before = places(scene)
    window.click(window.card_centre(AKINO))
    window.key(pygame.K_RETURN)
    window.wait(2000)
    window.key(pygame.K_RETURN)
    assert places(scene) == before and not scene.latest["unready"]
    window.drag(f"send {AKINO}", (640, 600))
    window.drag(f"send {MEGURI}", (640, 200))
    window.wait(25)
    assert set(places(scene)) == {AKINO, MURASAME}


def test_a_double_click_does_not_skip_the_memorizing(window):
    scene = sit(window, [], lay_out=False)
    window.press("karuta.usual")
    point = window.spots["karuta.ready"].rect.move(30, 0).center
    for _ in range(2):
        window.click(point)
        window.wait(100)
    assert scene.latest["stage"] == "memorize"


def test_the_keyboard_sweeps(window):
    sit(window, [MURASAME])
    window.hear(300)
    window.key(pygame.K_TAB)
    while not window.app.controls.has_focus(f"touch {MURASAME}"):
        window.key(pygame.K_TAB)
    window.key(pygame.K_x if window.card_centre(MURASAME)[0] > 640 else pygame.K_z)
    assert verdict(window)["place"] in verdict(window)["touches"][0]["swept"]


def test_a_saved_layout_is_used_again(window):
    sit(window, [], lay_out=False)
    window.press("place 20", "place 21", "place 22", "karuta.save_layout")
    window.app.pop()
    scene = sit(window, [], [[AKINO, 5, MURASAME], [SUMINOE]], lay_out=False)
    window.press("karuta.my_layout")
    assert (
        places(scene) | {5: 0} == {MURASAME: 20, AKINO: 22, 5: 0} and places(scene)[5] is not None
    )
    assert Profile().settings()["layout"] == {"87": 20, "57": 21, "1": 22}


def test_the_tutorial_goes_on_only_when_the_player_has_done_each_thing(window):
    def lesson(act, *duties):
        window.press("listen")
        window.hear(700)
        act()
        window.press(*duties)
        window.until(lambda: "again" in window.spots, 200)
        passed = "next" in window.spots
        window.click("next" if passed else "again")
        return passed

    def click(poem):
        return lambda: window.click(window.card_centre(poem))

    def flick():
        x, y = window.card_centre(MEGURI)
        window.drag((x, y), (x + 60, y + 5), ms=60)

    window.press("karuta-v1", "tutorial")
    assert not lesson(click(AKINO)) and lesson(click(AKIKAZE))
    assert not lesson(click(AKINO), "karuta.usual_place") and lesson(lambda: None)
    assert not lesson(click(MURASAME)) and lesson(click(FUKU), "place 5")
    assert not lesson(lambda: None) and lesson(click(SUMINOE), f"send {AKINO}")
    assert not lesson(click(MURASAME)) and lesson(flick)
    assert "tutorial" in window.spots and not list(Profile().replays.iterdir())


def test_flash_cards(window):
    window.press("karuta-v1", "flash")
    first = window.scene.poem
    window.wait(1175)
    window.drag("card", (800, 340))
    assert kimariji_text(first, False) in window.text.split("\n")
    window.drag("card", (800, 340))
    window.key(pygame.K_SPACE)
    window.key(pygame.K_LEFT)
    tries = Profile().rows("SELECT poem, correct, ms FROM drills")
    assert tries[0] == {"poem": first, "correct": 1, "ms": 1200} and tries[1]["correct"] == 0
    assert "Right: 50%" in window.text


def test_branching_cards(window):
    window.press("karuta-v1", "branching")
    for right in (True, False):
        window.press("listen")
        window.hear(1500)
        scene = window.scene
        others = set(places(scene) | places(scene, 1)) - {scene.poem}
        assert 1 <= len(others) <= 2
        assert {POEMS[each].morae[0] for each in others} == {POEMS[scene.poem].morae[0]}
        window.click(window.card_centre(scene.poem if right else others.pop()))
        delay = 1500 - verdict(window)["decided_ms"]
        assert (f"{delay} ms from the kimariji" if right else "Missed") in window.text
        window.press("next")
    assert analyse(Profile())["drills"][1]["correct_rate"] == 0.5


@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_tutorial_leads_into_a_small_match(window, language):
    window.app.settings["language"] = language
    window.app.settings["memorize_seconds"] = 120
    window.press("karuta-v1", "tutorial")
    window.scene._go_to(len(LESSONS) - 1)
    window.stage("memorize")
    window.press("listen")
    window.until(lambda: window.scene.verdict, 500)
    window.scene.passed = True
    window.until(lambda: "first match" in window.spots, 200)
    assert not window.layout_faults()
    window.press("first match")
    window.stage("layout")
    cards = [each["poem"] for side in window.scene.latest["territories"] for each in side]
    assert len(cards) == 6 and all(len(kimariji(each)) == 1 for each in cards)
    assert window.scene.setup.policies == ["champion@5000ms"] and window.scene.beginner
    assert window.app.settings["romaji"] == (language == "en")
    assert window.app.settings["memorize_seconds"] == 120


@pytest.mark.parametrize("romaji", [False, True])
def test_the_review_follows_the_romaji_setting(window, romaji):
    window.app.settings["romaji"] = romaji
    path, _ = Profile().record(replay_of("karuta", ["normal", "easy"], cards_per_side=2))
    window.app.push(review_of(window.app, path))
    window.press("next")
    window.wait(6000, 200)
    poem = POEMS[window.scene.playback.steps[1][0]["read"][0]]
    assert (poem.lower.split()[0] in window.text) != romaji
