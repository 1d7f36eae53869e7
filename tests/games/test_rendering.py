"""Every interface renders as the libraries' video recorders and windows expect."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from support import short

import kyuuri_env
import kyuuri_training
from kyuuri_env.core.contract.registry import get_game

PICTURE = (600, 960, 3)


def test_each_interface_states_the_pace_of_its_own_steps(game):
    rounds = [
        kyuuri_env.parallel_env(game),
        gymnasium.make(f"kyuuri/{get_game(game).full_id}"),
        kyuuri_env.vector_env(game, 1),
        kyuuri_training.sb3_env(game, 1),
    ]
    paces = [each.metadata["render_fps"] for each in (kyuuri_env.env(game), *rounds)]
    assert paces == ([40, 20, 20, 20, 20] if game == "karuta" else [4] * 5)


def test_the_frame_after_the_last_step_shows_the_end(game):
    given = {"render_mode": "ansi", **short(game)}
    single, vector = kyuuri_env.gym_env(game, **given), kyuuri_env.vector_env(game, 1, **given)
    single.reset(seed=0)
    vector.reset(seed=0)
    while "Won by" not in single.render():
        action = single.action_masks().argmax()
        ended = single.step(action)[2], vector.step([action])[2][0]
    assert ended == (True, True)
    assert vector.render() == (single.render(),)


def test_without_a_mode_render_warns_and_gives_nothing():
    for env in (kyuuri_env.gym_env("kyuuri"), kyuuri_training.sb3_env("kyuuri", 2)):
        env.reset()
        with pytest.warns(UserWarning, match="needs a render_mode"):
            assert env.render() is None


def test_gymnasium_collects_frames():
    env = gymnasium.make("kyuuri/kyuuri-v0", render_mode="rgb_array_list")
    env.step(env.reset(seed=0)[1]["action_mask"].argmax())
    first, second = env.render()
    assert first.shape == PICTURE and first.dtype == np.uint8 and (first != second).any()


def test_sb3_gets_a_picture_of_each_game():
    envs = kyuuri_training.sb3_env("kyuuri", 2, seed=0, render_mode="rgb_array")
    envs.reset()
    first, second = envs.get_images()
    assert first.shape == PICTURE and (first != second).any()
    assert (envs.render() == first).all()


@pytest.mark.parametrize("make", [kyuuri_env.vector_env, kyuuri_training.sb3_env])
def test_in_human_mode_many_games_show_the_first_after_every_step(make, monkeypatch):
    shown = []
    monkeypatch.setattr("kyuuri_env.render.screen.show", lambda game, view, fps: shown.append(view))
    envs = make("kyuuri", 3, render_mode="human")
    envs.reset()
    envs.step(envs.action_masks().argmax(axis=1))
    assert [len(view["hand"]) for view in shown] == [6, 5]


@pytest.mark.slow
def test_pictures_are_still_drawn_after_a_librarys_window_has_quit_pygame():
    program = """
import gymnasium, pygame, kyuuri_env
pygame.init()
for game in ("kyuuri", "black_janken"):
    env = gymnasium.wrappers.HumanRendering(kyuuri_env.gym_env(game, render_mode="rgb_array"))
    env.reset(seed=0)
    env.close()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
