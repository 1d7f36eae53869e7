"""Models that Stable-Baselines3 or plain torch saved."""

import pickle
import re

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO, SAC
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

import kyuuri_agents
import kyuuri_env

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]

SMALL = {
    PPO: {"n_steps": 8, "batch_size": 8, "n_epochs": 1},
    DQN: {"buffer_size": 32},
    QRDQN: {"buffer_size": 32},
    ARS: {"n_delta": 1},
}


def one_game():
    return DummyVecEnv([lambda: kyuuri_env.gym_env("kyuuri")])


def model_of(algorithm, env=None, policy="MlpPolicy", **policy_kwargs):
    small = SMALL.get(algorithm, {})
    return algorithm(policy, env or one_game(), policy_kwargs=policy_kwargs, seed=0, **small)


@pytest.fixture
def step():
    return kyuuri_env.batch("kyuuri", 64, 0).reset()


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        *((each, {}) for each in (PPO, A2C, TRPO, MaskablePPO, DQN, QRDQN, ARS)),
        (DQN, {"net_arch": [9] * 6, "activation_fn": torch.nn.Tanh}),
        (DQN, {"net_arch": []}),
        (QRDQN, {"n_quantiles": 7, "net_arch": []}),
        (ARS, {"policy": "LinearPolicy"}),
        (ARS, {"with_bias": False}),
    ],
)
def test_a_model_chooses_as_its_own_predict(tmp_path, step, algorithm, settings):
    model = model_of(algorithm, **settings)
    for parameter in model.policy.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    model.save(tmp_path / "model")
    policy, anything = kyuuri_agents.load(tmp_path / "model"), np.ones_like(step.action_mask)
    theirs = model.predict(step.observation, deterministic=True)[0]
    assert np.array_equal(policy.probabilities(step.observation, anything).argmax(axis=1), theirs)
    assert policy.greedy == (algorithm in (DQN, QRDQN, ARS))
    ours = policy.act(step.observation, step.action_mask, np.random.default_rng(0))
    assert step.action_mask[np.arange(64), ours].all()


@pytest.mark.parametrize("name", ["model", "model.v2", "model.pt", "m.safetensors", "ppo:v1"])
def test_a_model_is_found_under_the_name_that_saved_it(kyuuri, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    model_of(DQN).save(name)
    kyuuri("evaluate", "kyuuri", name, "--against", "random", "--games", 4)


@pytest.mark.parametrize("algorithm", [PPO, DQN, ARS])
@pytest.mark.parametrize("norm_obs", [True, False, None])
def test_only_normalized_observations_are_refused(tmp_path, algorithm, norm_obs):
    env = one_game() if norm_obs is None else VecNormalize(one_game(), norm_obs=norm_obs)
    model_of(algorithm, env).learn(16).save(tmp_path / "model")
    if norm_obs:
        with pytest.raises(ValueError, match="VecNormalize"):
            kyuuri_agents.load(tmp_path / "model")
    else:
        assert kyuuri_agents.load(tmp_path / "model").game.name == "kyuuri"


def in_a_dict():
    env = kyuuri_env.gym_env("kyuuri")
    space = gymnasium.spaces.Dict(seen=env.observation_space)
    return gymnasium.wrappers.TransformObservation(env, lambda seen: {"seen": seen}, space)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: model_of(RecurrentPPO, policy="MlpLstmPolicy"), "is recurrent"),
        (lambda: SAC("MlpPolicy", "Pendulum-v1", buffer_size=8), "action space is a Box"),
        (lambda: model_of(PPO, in_a_dict(), "MultiInputPolicy"), "observation space is a Dict"),
        (lambda: model_of(PPO, VecFrameStack(one_game(), 2)), "inputs and 13 actions are not"),
        (lambda: model_of(DQN, "CartPole-v1").learn(8), "4 inputs and 2 actions are not"),
    ],
)
def test_a_model_is_refused_for_its_true_reason(tmp_path, make, reason):
    make().save(tmp_path / "model")
    with pytest.raises(ValueError, match=reason):
        kyuuri_agents.load(tmp_path / "model", "kyuuri")


@pytest.mark.parametrize("name", ["it's mine.pt", "weights", "old.bin"])
def test_the_advice_for_a_torch_file_works(tmp_path, step, name):
    sizes = step.observation.shape[1], 8, step.action_mask.shape[1]
    layers = torch.nn.Linear(*sizes[:2]), torch.nn.ReLU(), torch.nn.Linear(*sizes[1:], bias=False)
    network, path = torch.nn.Sequential(*layers), tmp_path / name
    torch.save(network.state_dict(), path, _use_new_zipfile_serialization=name != "old.bin")
    with pytest.raises(ValueError, match="convert it safely") as refusal:
        kyuuri_agents.load(path, "kyuuri")
    exec(re.search(r"kyuuri_agents\.save_mlp.*'relu'\)", str(refusal.value))[0])
    policy = kyuuri_agents.load(f"{path}.safetensors")
    expected = network(torch.from_numpy(step.observation)).softmax(1).detach().numpy()
    ours = policy.probabilities(step.observation, np.ones_like(step.action_mask))
    assert ours == pytest.approx(expected, abs=1e-6)


def test_a_plain_pickle_gets_the_advice_too(tmp_path):
    (tmp_path / "agent").write_bytes(pickle.dumps({"a": 1}))
    with pytest.raises(ValueError, match="module:object"):
        kyuuri_agents.load(tmp_path / "agent", "kyuuri")


@pytest.mark.parametrize(
    "layers",
    [
        [torch.nn.Linear(4, 4), torch.nn.LayerNorm(4)],
        [torch.nn.Linear(4, 4), torch.nn.GRU(4, 4)],
        [torch.nn.Linear(4, 13), torch.nn.Linear(4, 1)],
    ],
)
def test_only_a_plain_mlp_is_converted(tmp_path, layers):
    tensors = torch.nn.Sequential(*layers).state_dict()
    with pytest.raises(ValueError, match="not a plain MLP"):
        kyuuri_agents.save_mlp(tensors, tmp_path / "out", "kyuuri", activation="relu")
