"""What a checkpoint thinks, while it is watched and in a review."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pygame
import pytest
from match_support import replay_of
from window_support import Window

import kyuuri_agents
from kyuuri_agents.shipped import KYUURI
from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.window.scenes import match_scene_for, review_of
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.match.grading import choices_in
from kyuuri_env.match.replay import write_replay
from kyuuri_env.match.turns import perceived
from kyuuri_env.render.kit.characters import avatars_of
from kyuuri_env.render.words import Words


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Its early checkpoint is the tiger, and its last the owl."""
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "runs" / "mine" / "earlier").mkdir(parents=True)
    (folder.parent / "config.json").write_text('{"game": "kyuuri-v0"}')
    shutil.copy(KYUURI["tiger"], folder / "250000.safetensors")
    shutil.copy(KYUURI["owl"], folder.parent / "latest.safetensors")
    return folder.parent


def chances_of(name, view):
    policy = kyuuri_agents.load(name, "kyuuri")
    return policy.probabilities(*perceived(get_game("kyuuri"), view))[0]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_first_move_on_which_an_early_and_a_late_checkpoint_differ(window, run, language):
    window.app.settings["language"] = language
    window.press("kyuuri", "checkpoint", "earlier 0", "found 0")
    window.until(lambda: not window.scene.dialog)
    window.press("frog", "frog", "watch")
    window.until(lambda: getattr(window.scene, "grading", None))
    playback = window.scene.playback
    window.until(lambda: playback.step > 2)
    window.key(pygame.K_p)
    stopped_at = playback.step
    window.wait(3000, 200)
    assert playback.step == stopped_at and len(playback.frame().revealed) == 2

    window.key(pygame.K_HOME)
    window.key(pygame.K_b)
    window.until(lambda: "found 0" in window.spots)
    assert "found 1" not in window.spots  # The run is listed once.
    window.press("found 0")
    window.until(lambda: window.scene.thoughts.differences)
    expected = [
        step
        for step, view, _ in choices_in(playback.steps)
        if chances_of("tiger", view).argmax() != chances_of("owl", view).argmax()
    ]
    assert window.scene.thoughts.differences == expected
    window.key(pygame.K_END)
    window.key(pygame.K_d)
    assert playback.step == expected[0]
    window.until(lambda: "★" in window.text)
    shown, view = window.text.splitlines(), playback.steps[playback.step][0]
    assert "A: mine 250k" in shown and "B: mine" in shown and not window.layout_faults()
    assert all(f"{chances_of(each, view).max():.0%}" in shown for each in ("tiger", "owl"))


def test_the_champion_is_shown_with_what_it_has_learned_of_the_table(window):
    setup = Setup("black_janken", ["champion", "frog", "frog"], watching=True, seed=1)
    window.app.push(match_scene_for(window.app, "black_janken", setup))
    window.until(lambda: getattr(window.scene, "grading", None))
    playback, service = window.scene.playback, window.app.local_process.service
    thought = service._coach.think(playback.path, ["champion", None, None])["chances"]
    champion, game = kyuuri_agents.load("champion", "black_janken"), get_game("black_janken")
    gaps = [
        abs(champion.probabilities(*perceived(game, view))[0] - thought[step]).max()
        for step, view, _ in choices_in(playback.steps)
    ]
    assert np.max(gaps) > 0.01


@pytest.mark.parametrize(
    ("is_seated", "has_changed"), [(True, False), (True, True), (False, False)]
)
def test_a_replay_opens_only_a_checkpoint_that_was_seated_and_is_unchanged(
    run, is_seated, has_changed
):
    replay = replay_of("kyuuri", ["frog", "owl", "dog"])
    write_replay(
        path := run / "replay.json", replace(replay, players=["", f"{run}+search:4", "dog"])
    )
    os.utime(run, (0, 0))
    os.utime(run / "latest.safetensors", (0, 2**32 if has_changed else 0))
    window = Window()
    window.app.settings.note_seated([f"{run}+search:4"] if is_seated else [])
    window.app.local_process.service._policies.fresh(f"{run}+search:4", get_game("kyuuri"))
    window.app.push(review_of(window.app, path))
    window.until(lambda: window.scene.grading)
    assert window.scene.playback.known[1:] == [
        str(run) if is_seated and not has_changed else None,
        "dog",
    ]
    window.close()


def test_two_checkpoints_never_look_alike():
    names = [
        "a/mine/latest.safetensors",
        "b/mine/latest.safetensors",
        "champion",
        "a/mine/earlier/1240000.safetensors",
        "a/mine/earlier/1241000.safetensors",
    ]
    for table in (names[:3], names[2:], names):
        avatars = avatars_of(table, range(len(table)), Words("en"))
        assert (
            len({each.name for each in avatars})
            == len({each.face for each in avatars})
            == len(table)
        )
    assert [each.name for each in avatars_of(names[:2], (0, 1), Words("en"))] == [
        "a/mine latest",
        "b/mine latest",
    ]
