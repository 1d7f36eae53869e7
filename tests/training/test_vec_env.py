"""`sb3_env` behaves as SB3's own vector environment does."""

import subprocess
import sys

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor
from support import assert_same, short

import kyuuri_env
from kyuuri_training import sb3_env


def both(game, **options):
    theirs = vec_env.DummyVecEnv([lambda: Monitor(kyuuri_env.gym_env(game, **options))] * 3)
    return sb3_env(game, 3, **options), theirs


@pytest.mark.parametrize("game", kyuuri_env.GAMES)
def test_it_plays_what_a_dummy_vec_env_would(game):
    ours, theirs = both(game, reward="dense", **short(game))
    assert ours.seed(5) == theirs.seed(5)
    for envs in (ours, theirs):
        envs.set_options([{"seat": 1}, {}, {"seat": 0}])
    assert_same(ours.reset(), theirs.reset())
    ends = 0
    while ends < 5:
        assert_same(ours.reset_infos, theirs.reset_infos)
        masks = ours.env_method("action_masks")
        assert_same(masks, theirs.env_method("action_masks"))
        mine, expected = (envs.step(np.argmax(masks, axis=1)) for envs in (ours, theirs))
        for info in (each for each in mine[3] + expected[3] if "episode" in each):
            assert info["episode"].pop("t") >= 0
        assert_same(mine, expected)
        ends += mine[2].sum()


def test_attributes_and_methods_belong_to_each_game():
    for envs in both("kyuuri"):
        envs.seed(0)
        envs.reset()
        envs.set_attr("label", "all")
        envs.set_attr("label", "one", indices=1)
        assert envs.get_attr("label") == ["all", "one", "all"]
        assert (envs.has_attr("action_masks"), envs.has_attr("nothing")) == (True, False)
        assert len(envs.env_method("view", indices=[-1])[0]["hand"]) == 6
        assert envs.env_is_wrapped(Monitor, 0) == [True]
        assert envs.get_attr("metadata")[0]["render_fps"] == 4


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
def test_true_returns_are_reported_under_the_stock_wrappers(tmp_path):
    def wrapped():
        envs = vec_env.VecCheckNan(sb3_env("black_janken", 8, seed=0), raise_exception=True)
        return vec_env.VecFrameStack(envs, 2)

    envs = vec_env.VecNormalize(wrapped())
    model = MaskablePPO("MlpPolicy", envs, n_steps=64, n_epochs=1, seed=0).learn(512)
    assert {round(each["r"], 3) for each in model.ep_info_buffer} == {1, -0.333}
    envs.save(tmp_path / "statistics")
    envs = vec_env.VecNormalize.load(tmp_path / "statistics", wrapped())
    returns, _ = evaluate_policy(model, envs, 16, return_episode_rewards=True)
    assert {round(each, 3) for each in returns} <= {1, -0.333, 0}


@pytest.mark.slow
def test_our_ids_work_in_workers_that_never_imported_the_package():
    program = """
import kyuuri_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv
envs = make_vec_env("kyuuri/kyuuri-v0", 1, vec_env_cls=SubprocVecEnv)
print(envs.reset().shape, envs.env_method("action_masks")[0].shape)
envs.close()
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "(1, 141) (13,)\n"
