import functools
import io
import pickle
import shutil
import zipfile

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecMonitor
from support import FIXTURES, TINY, flags

import kyuuri_agents
import kyuuri_env
from kyuuri_agents.networks.mlp import ACTIVATIONS
from kyuuri_training import sb3_env

TORCH_ACTIVATIONS = [
    getattr(torch.nn, name)
    for name in dir(torch.nn)
    if name.lower() in ACTIVATIONS and name[0].isupper()
]


def assert_same_probabilities(model, path, game="kyuuri"):
    step = kyuuri_env.batch(game, 16, 0).reset()
    theirs = model.policy.get_distribution(torch.from_numpy(step.observation), step.action_mask)
    ours = kyuuri_agents.load(path).probabilities(step.observation, step.action_mask)
    assert ours == pytest.approx(theirs.distribution.probs.detach().numpy(), abs=1e-5)
    return ours


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:An illegal action")
@pytest.mark.parametrize("game", kyuuri_env.GAMES)
def test_sb3_accepts_both_environments(game):
    check_env(kyuuri_env.gym_env(game))
    env = sb3_env(game, 4, kyuuri_agents.names(game)[1:3], seed=0, on_illegal="raise")
    assert (
        MaskablePPO("MlpPolicy", VecMonitor(env), n_steps=32, n_epochs=1).learn(128).num_timesteps
        == 128
    )


@pytest.mark.slow
def test_stock_maskable_ppo_learns(tmp_path):
    env = VecMonitor(sb3_env("kyuuri", 128, ["random"], seed=0, reward="dense"))
    model = MaskablePPO(
        "MlpPolicy", env, 2e-3, n_steps=32, batch_size=1024, n_epochs=2, gamma=0.8, seed=0
    )
    model.learn(100_000).save(tmp_path / "mine.zip")
    assert kyuuri_agents.evaluate("kyuuri", tmp_path / "mine.zip", games=1000).low > 0.6
    assert evaluate_policy(model, VecMonitor(sb3_env("kyuuri", 50, seed=1)), 100)[0] > 0.4


def test_a_truncated_game_is_reported_as_sb3_expects():
    env = sb3_env("black_janken", 16, seed=0, max_turns=3, num_players=3)
    env.reset()
    ended = 0
    for _ in range(12):
        observations, rewards, done, infos = env.step(env.action_masks().argmax(axis=1))
        for game in np.flatnonzero(done):
            assert (infos[game]["TimeLimit.truncated"], rewards[game]) == (True, 0)
            assert not np.array_equal(infos[game]["terminal_observation"], observations[game])
        ended += done.sum()
    assert ended >= 16


def saved(path, game="kyuuri", policy="MlpPolicy", **policy_kwargs):
    model = MaskablePPO(policy, sb3_env(game, 2), policy_kwargs=policy_kwargs, seed=0)
    for parameter in model.policy.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    model.save(path)
    return model


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"net_arch": []},
        {"net_arch": {"pi": [9] * 7, "vf": [5]}, "share_features_extractor": False},
        *({"activation_fn": each, "net_arch": [12, 12]} for each in TORCH_ACTIVATIONS),
    ],
)
def test_a_users_zip_gives_sb3s_probabilities(tmp_path, settings):
    assert_same_probabilities(saved(tmp_path / "Model.ZIP", **settings), tmp_path / "Model.ZIP")


class ReLU(torch.nn.Tanh):
    """Only its name is torch's."""


class Extractor(FlattenExtractor):
    pass


class OwnPolicy(MaskableActorCriticPolicy):
    pass


def with_member(path, name, content):
    with zipfile.ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for each, data in {**members, name: content}.items():
            archive.writestr(each, data)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: saved(path, activation_fn=ReLU), "its activation"),
        (
            lambda path: saved(path, activation_fn=functools.partial(torch.nn.ELU, 2)),
            "its activation",
        ),
        (lambda path: saved(path, activation_fn=torch.nn.PReLU), "its activation"),
        (lambda path: saved(path, features_extractor_class=Extractor), "custom features extractor"),
        (lambda path: saved(path, policy=OwnPolicy), "custom policy class"),
        (lambda path: saved(path, game="black_janken"), "not those of kyuuri"),
        (lambda path: (saved(path), path.write_bytes(path.read_bytes()[:-99])), "cut short"),
        (lambda path: (saved(path), with_member(path, "data", "[]")), "cannot be used"),
        (lambda path: (saved(path), with_member(path, "policy.pth", "")), "cut short"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "not a model saved by"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(tmp_path, write, message):
    write(tmp_path / "model.zip")
    with pytest.raises(ValueError, match=message):
        kyuuri_agents.load(tmp_path / "model.zip", "kyuuri")


def test_no_pickle_in_a_zip_is_run(tmp_path, monkeypatch):
    class Trap:
        def __reduce__(self):
            return shutil.copy, (__file__, tmp_path / "sprung")

    path, trap = tmp_path / "model.zip", io.BytesIO()
    saved(path, activation_fn=torch.nn.ELU)
    for module in ("pickle", "cloudpickle"):
        monkeypatch.setattr(f"{module}.loads", None)
    assert kyuuri_agents.load(path).architecture.activation == "elu"
    monkeypatch.undo()
    torch.save({"action_net.bias": Trap()}, trap, pickle_module=pickle)
    with_member(path, "policy.pth", trap.getvalue())
    with pytest.raises(ValueError, match="cannot be read safely"):
        kyuuri_agents.load(path)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.slow
@pytest.mark.parametrize("game", kyuuri_env.GAMES)
def test_the_command_trains_resumes_and_leaves_a_zip(kyuuri, tmp_path, game):
    opponents = ("--opponents", f"self,{kyuuri_agents.names(game)[1]}", "--snapshot-every", 1)
    kyuuri(
        "train", game, "--algo", "sb3", *opponents, *flags(TINY), "--steps", 2048, "--out", tmp_path
    )
    kyuuri("train", game, "--resume", "--steps", 3072, "--out", tmp_path)
    model = MaskablePPO.load(tmp_path / "latest.zip")
    chances = assert_same_probabilities(model, tmp_path / "latest.zip", game)
    assert np.array_equal(
        chances, assert_same_probabilities(model, tmp_path / "latest.safetensors", game)
    )
    kyuuri(
        "evaluate", game, tmp_path / "best.zip", "--against", tmp_path / "latest.zip", "--games", 4
    )


@pytest.mark.slow
def test_the_command_learns_against_its_own_snapshots(kyuuri, tmp_path):
    small = ("--num-envs", 128, "--minibatches", 5, "--eval-games", 100, "--threads", 1)
    kyuuri("train", "kyuuri", "--algo", "sb3", *small, "--steps", 100_000, "--out", tmp_path)
    assert kyuuri_agents.evaluate("kyuuri", tmp_path / "latest.zip", games=1000).low > 0.7


def test_format_1_of_our_zip_still_loads():
    policy = kyuuri_agents.load(FIXTURES / "sb3_v1.zip")
    assert (policy.game.name, policy.training["config"]["algo"]) == ("kyuuri", "sb3")
