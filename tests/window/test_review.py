"""The coach's review, and what follows from it: retries, playing on, puzzles and statistics."""

import dataclasses
import json
import shutil

import pygame
import pytest
from match_support import replay_of
from support import FIXTURES
from window_support import Window

from kyuuri_agents.search import analyst
from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.profile import puzzles
from kyuuri_env.app.profile.puzzles import unsolved
from kyuuri_env.app.profile.store import FILE, Profile
from kyuuri_env.app.window.review import graph
from kyuuri_env.app.window.scenes import match_scene_for, review_of
from kyuuri_env.core.contract.registry import get_game, register
from kyuuri_env.match.grading import grade_of

STARTER_COUNT = len(list(puzzles.STARTERS.iterdir()))
# Whoever always plays the lowest card of the first hand keeps an ace to the end.
DEAL = {"hands": [[2, 3, 9, 10, 11, 14], [4, 5, 6, 7, 8, 12], [4, 5, 6, 7, 8, 13]], "leader": 0}


def lose(window):
    setup = Setup("kyuuri", ["frog", "catfish"], seed=1, fixed={**DEAL, "scores": [20, 20, 20]})
    window.app.push(match_scene_for(window.app, "kyuuri", setup))
    window.play_out(lambda actions: actions[0])
    window.until(lambda: "Accuracy" in window.text)


def graded(window):
    review = window.scene
    window.until(lambda: review.grading and review.grading.review is not None)
    window.wait(25)
    return review


def choose(window, action):
    window.click(next(each for each in window.actions() if each.split()[1] == f"{action}"))
    window.wait(25)


def test_from_a_lost_game_to_a_solved_puzzle(window):
    lose(window)
    window.key(pygame.K_r)
    review = graded(window)
    worst = review.grading.review.costliest[0]
    assert review.playback.step == worst.step and worst.grade == "blunder"
    assert "Keep your lowest card for the last trick." in window.text.replace("\n", " ")
    assert "to win" in window.text and "pts" not in window.text and not window.layout_faults()

    window.key(pygame.K_l)
    window.until(lambda: window.scene.found)
    scores = []
    for key in (pygame.K_1, pygame.K_2):
        window.key(key)
        while "next" in window.spots:
            window.click("next")
        scores.append(
            window.scene.found.lines[window.scene.line][window.scene.step][0]["scores"][0]
        )
    assert scores[0] > scores[1] and not window.layout_faults()
    window.key(pygame.K_ESCAPE)

    window.key(pygame.K_t)
    assert "%" not in window.text
    choose(window, worst.best.action)
    assert "Well played" in window.text
    window.press("done", "common.back", "leave")

    waiting = unsolved(Profile())
    assert (
        f"Puzzles: {len(waiting) + STARTER_COUNT}" in window.text and waiting[0].step == worst.step
    )
    window.press("puzzle.title")
    window.until(window.actions)
    choose(window, worst.action)
    assert "will come back" in window.text.replace("\n", " ")
    assert unsolved(Profile()) == [*waiting[1:], waiting[0]]
    window.press("common.back", "puzzle.title")
    for puzzle in (*waiting[1:], waiting[0]):
        window.until(window.actions)
        choose(window, review.grading.decisions[puzzle.step].best.action)
        window.press("next")
    assert not unsolved(Profile())


def test_a_new_profile_has_puzzles_with_one_clear_move_for_each_game(window, monkeypatch):
    monkeypatch.setattr(analyst, "_USUAL_WORK", 1500)
    starters, games = puzzles.waiting(Profile()), set()
    window.press("puzzle.title")
    for number in range(len(starters)):
        window.until(window.actions)
        best, *others = (analysis := window.scene._consultation.analysis).moves
        assert all(grade_of(analysis, each.action) not in ("best", "good") for each in others)
        games.add(window.scene.playback.game.name)
        choose(window, best.action if number else others[-1].action)
        assert not window.layout_faults()
        window.press("next")
    assert games == {"kyuuri", "black_janken"} and puzzles.waiting(Profile()) == starters[:1]


def test_the_graph_leads_to_a_move_and_all_hands_can_be_shown(window):
    lose(window)
    window.click("review")
    review = graded(window)
    window.click(graph.PANEL.inflate(-20, 0).midleft)
    assert review.playback.step == 0 and not review.playback.frame().revealed
    window.press("review.hands")
    window.wait(100)
    revealed = review.playback.frame().revealed
    assert [revealed[seat]["hand"] for seat in (1, 2)] == DEAL["hands"][1:]


def test_playing_on_starts_from_that_move_and_is_not_kept(window):
    lose(window)
    window.click("review")
    review = graded(window)
    then = review.playback.steps[review.playback.step][0]
    window.key(pygame.K_o)
    window.until(lambda: window.scene.has_begun)
    window.next_turn()
    assert all(window.scene.latest[key] == then[key] for key in ("hand", "plays", "scores"))
    window.play_out()
    assert "practice" in window.text and len(list(Profile().replays.iterdir())) == 1


def test_accuracy_is_in_the_statistics(window, kyuuri):
    lose(window)
    accuracy = window.scene._grading.review.accuracy
    window.press("leave", "analysis.title")
    assert f"Accuracy {accuracy:.0%}" in window.text
    assert json.loads(kyuuri("stats", "--json").stdout)["matches"][0]["accuracy"] == pytest.approx(
        accuracy, abs=1e-3
    )


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_a_released_replay_is_graded_but_makes_no_puzzles_of_others_moves(window, game):
    window.app.push(review_of(window.app, FIXTURES / "replays_v1" / f"{game}.json"))
    assert graded(window).grading.decisions and not window.layout_faults()
    window.key(pygame.K_s)
    window.until(lambda: window.scene.playback.seat == 1)
    assert graded(window).grading.decisions and not unsolved(Profile())


def test_version_2_of_the_profile_opens_whole(home, kyuuri):
    shutil.copytree(FIXTURES / "profile_v2", home)
    assert (home / FILE).exists() and len(unsolved(Profile())) == 1
    [match] = json.loads(kyuuri("stats", "--json").stdout)["matches"]
    assert 0 < match["accuracy"] < 0.5 and Profile().settings()["learned"]


def test_a_match_that_was_not_reviewed_is_at_the_next_start():
    Profile().record(replay_of("kyuuri", ["random", "owl", "owl"]))
    window = Window()
    window.app.push(match_scene_for(window.app, "kyuuri", Setup("kyuuri", ["owl"] * 2, seed=1)))
    window.until(lambda: unsolved(Profile()))
    window.close()


def test_a_superseded_version_is_reviewed_but_not_played_on(window):
    window.app.push(review_of(window.app, FIXTURES / "replays_v1" / "kyuuri.json"))
    assert graded(window).grading.decisions and "review.play_on" in window.spots
    register(dataclasses.replace(get_game("kyuuri"), version=1))
    window.app.replace(review_of(window.app, FIXTURES / "replays_v1" / "kyuuri.json"))
    assert graded(window).grading.decisions and "review.play_on" not in window.spots
    window.app.push(match_scene_for(window.app, "kyuuri-v0", Setup("kyuuri-v0", ["owl"] * 2)))
    window.until(lambda: window.app.notices)
    assert "kyuuri-v0 can no longer be played" in window.app.notices[0]
