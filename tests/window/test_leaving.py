"""No game is lost by leaving, and the window remembers how it was left."""

import json
import shutil
from dataclasses import replace

import pygame
import pytest
from match_support import replay_of
from support import FIXTURES
from window_support import Window

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.profile.unfinished import keep_unfinished, unfinished
from kyuuri_env.app.window.scenes import match_scene_for
from kyuuri_env.app.window.screens.home import menu_of
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.match.replay import read_replay


def begin(window, game, moves=3):
    window.app.push(match_scene_for(window.app, game, Setup(game, ["frog", "elephant"], seed=2)))
    for _ in range(moves):
        window.next_turn()
        window.click(window.actions()[-1])
    window.next_turn()
    return window.scene.latest


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_a_game_goes_on_after_a_kill_and_is_counted_once(window, game):
    before = begin(window, game)
    [kept] = unfinished(Profile())
    window.app.scenes.clear()  # as by a kill
    again = Window()
    again.press("go on")
    again.next_turn()
    assert again.scene.latest == before
    again.play_out()
    assert not unfinished(Profile()) and len(list(Profile().replays.iterdir())) == 1
    [replay] = map(read_replay, Profile().replays.iterdir())
    keep_unfinished(Profile(), replace(kept, id=replay.id))  # as if a kill had left it
    assert not unfinished(Profile())
    again.close()


def test_it_can_be_left_from_the_menu_put_off_and_discarded(window):
    begin(window, "kyuuri", moves=0)
    assert not unfinished(Profile())
    window.click(window.actions()[0])
    window.next_turn()
    window.key(pygame.K_ESCAPE)
    window.press("common.save_and_leave", "home.go_on_key")
    assert "Frog, Elephant" in window.text and not window.layout_faults()
    window.press("later", "home.go_on_key", "home.discard")
    assert unfinished(Profile())
    window.press("home.really_discard")
    assert not unfinished(Profile()) and "home.go_on_key" not in window.spots


def test_each_of_several_can_be_reached_and_two_windows_lose_no_result(window):
    before = begin(window, "kyuuri")
    other = Window()
    other.press("later")
    begin(other, "black_janken")
    other.key(pygame.K_ESCAPE)
    other.press("common.save_and_leave", "home.go_on_key", "page +1", "go on")
    other.next_turn()
    assert other.scene.latest == before
    for each in (window, other):
        each.play_out()
    assert len(Profile().rows("SELECT id FROM matches")) == 2
    assert [each.game for each in unfinished(Profile())] == ["black_janken"]


def test_karuta_goes_on_between_poems(window):
    window.app.push(menu := menu_of(window.app, get_game("karuta"), {"memorize_seconds": 0}))
    menu.start(Setup("karuta", ["hard"], {"cards_per_side": 4, "dead_cards": 2}, seed=3))
    window.until(lambda: window.scene.has_begun)
    while len(window.scene.latest["read"]) < 2 or window.scene.latest["stage"] != "reading":
        window.scene.move({"type": "ready"})
        window.wait(400, 200)
    before = window.scene.latest
    window.post(pygame.QUIT)
    window.close()
    again = Window()
    again.press("go on")
    again.until(lambda: getattr(again.scene, "has_begun", False))
    assert all(
        again.scene.latest[key] == before[key] for key in ("read", "territories", "dead_left")
    )
    while not again.scene.is_over:
        again.scene.move({"type": "ready"})
        again.wait(2000, 200)
    [path] = Profile().replays.iterdir()
    poems = [each["poem"] for each in json.loads(path.read_text())["log"] if each["type"] == "poem"]
    assert (
        poems[:2] == before["read"] and len(set(poems)) == len(poems) and not unfinished(Profile())
    )
    again.close()


@pytest.mark.parametrize(
    "sample", sorted((FIXTURES / "unfinished_v1").iterdir()), ids=lambda each: each.stem
)
def test_version_1_goes_on(home, sample):
    (home / "unfinished").mkdir(parents=True)
    shutil.copy(sample, home / "unfinished" / f"{json.loads(sample.read_text())['id']}.json")
    window = Window()
    window.press("go on")
    window.until(lambda: getattr(window.scene, "has_begun", False))
    assert window.scene.latest["events"][-1]["number"] > 5 and not window.app.notices
    window.close()


def test_a_damaged_one_is_named_once_and_kept(home):
    (home / "unfinished").mkdir(parents=True)
    (home / "unfinished" / f"{'a' * 32}.json").write_text("{")
    window = Window()
    window.until(lambda: window.app.notices)
    [aside] = (home / "unfinished").iterdir()
    assert aside.name in window.app.notices[0] and aside.read_text() == "{"
    assert not unfinished(Profile())
    window.close()


def test_the_seats_the_size_and_the_records_are_remembered(window):
    for seed in range(3):
        Profile().record(replay_of("kyuuri", ["owl", "frog", "frog"], seed=seed))
    window.press("kyuuri", "catfish", "frog", "start")
    window.app.window.size = (1000, 700)
    window.close()
    again = Window()
    again.press("kyuuri")
    assert again.scene.seated[:3] == ["catfish", "frog", None] and again.app.window.size == (
        1000,
        700,
    )
    won = sum(each["share"] > 0 for each in Profile().rows("SELECT share FROM matches"))
    assert f"Won {won} of 3" in again.text and "network" not in again.text
    again.close()
