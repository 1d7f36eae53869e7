"""Registered models, feed-forward and recurrent, wherever a policy goes."""

import dataclasses
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from online_support import ServerProcess
from support import ROOT, TINY, flags
from torch import nn

import kyuuri_agents
import kyuuri_env
import kyuuri_training
from kyuuri_env.core.contract.plugins import import_module
from kyuuri_training.ppo.ppo import SelfPlayPPO
from kyuuri_training.run import run_folder
from kyuuri_training.settings import make_config

GRU_FILE = ROOT / "examples" / "gru_model.py"
import_module(str(GRU_FILE))


@kyuuri_agents.register_model("idle")
class WithIdleParts(nn.Module):
    def __init__(self, spec):
        super().__init__()
        self.body = nn.Sequential(nn.LazyLinear(8), nn.Dropout(), nn.BatchNorm1d(8), nn.Tanh())
        self.head, self.unused = nn.Linear(8, spec.num_actions), nn.Linear(5, 5)
        self.frozen = nn.Parameter(torch.ones(3, 3), requires_grad=False)

    def forward(self, observation):
        observation -= 0.5  # In place, as users write it.
        return self.head(self.body(observation))


@pytest.fixture(scope="module")
def recall():
    import_module(str(Path(__file__).with_name("recall_game.py")))
    return "recall"


@pytest.fixture(scope="module")
def gru_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gru")
    league = {"opponents": ["self", "random"], "snapshot_every": 1}
    kyuuri_training.train("kyuuri", folder, model="gru", steps=1500, **league, **TINY)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(("model", "low", "high"), [("gru", 0.85, 0.9), ("mlp", 0.47, 0.53)])
def test_only_a_recurrent_model_wins_a_game_of_memory(recall, tmp_path, model, low, high):
    """Against a guesser, perfect memory wins 0.875 and none 0.5. Rollouts end in mid-game."""
    small = {"num_envs": 128, "rollout_steps": 13, "minibatches": 2, "threads": 1}
    settings = {**small, "steps": 100_000, "entropy": 0.01, "final_entropy": 0, "gae_lambda": 0.9}
    kyuuri_training.train(recall, tmp_path, model=model, eval_games=200, **settings)
    latest = tmp_path / "latest.safetensors"
    assert low < kyuuri_agents.evaluate(recall, latest, "random", games=4000).win_share < high


@pytest.mark.slow
@pytest.mark.parametrize("model", ["gru", "idle"])
def test_learning_meets_the_probabilities_that_played(model):
    settings = {**TINY, "model": model, "learning_rate": 1e-9}
    opponent = kyuuri_agents.load("champion", "kyuuri")
    config = make_config("kyuuri", {"num_players": [3, 4]}, settings)
    learner = SelfPlayPPO(config, np.random.default_rng(0), None, [opponent])
    for _ in range(8):
        assert learner.improve(0)[1]["train/approx_kl"] == pytest.approx(0, abs=1e-7)


@pytest.mark.slow
def test_a_checkpoint_remembers_as_the_trainer_did(recall):
    config = make_config(recall, {}, {**TINY, "model": "gru", "learning_rate": 1e-9})
    learner = SelfPlayPPO(config, np.random.default_rng(0))
    learner.improve(0)
    policy, rollout = learner.policy(), learner.rollout
    episodes = 2 * (rollout.done.cumsum(0) * rollout.games + torch.arange(rollout.games))
    forced = np.eye(4, dtype=np.int8)[[0] * rollout.games]
    for t in range(rollout.steps):
        seen, numbers = rollout.observations[t].numpy(), (episodes + rollout.seats)[t].numpy()
        policy.probabilities(seen, forced, episodes=numbers)
        chances = policy.probabilities(seen, rollout.masks[t].numpy(), episodes=numbers)
        taken = chances[np.arange(rollout.games), rollout.actions[t].numpy()]
        assert np.log(taken) == pytest.approx(rollout.log_probs[t].numpy(), abs=1e-5)


@pytest.mark.slow
def test_parameters_that_a_model_does_not_use_stay_as_they_were(tmp_path):
    progress = kyuuri_training.train("kyuuri", tmp_path, model="idle", steps=1, **TINY)
    before = run_folder.read_state(tmp_path)[1]
    kyuuri_training.resume(tmp_path, steps=progress.steps + 3000)
    after = run_folder.read_state(tmp_path)[1]
    same = {name for name in before if np.array_equal(before[name], after[name])}
    assert {"actor/unused.weight", "actor/frozen"} <= same
    assert not {"actor/head.weight", "actor/body.0.weight"} & same


@pytest.mark.slow
def test_a_recurrent_model_goes_through_every_command(kyuuri, gru_run, tmp_path):
    kyuuri("train", "kyuuri", "--resume", "--out", gru_run, "--steps", 3000)
    assert json.loads(kyuuri("evaluate", "kyuuri", gru_run, "--games", 40, "--json").stdout)
    kyuuri("tournament", "kyuuri", gru_run, "random", "--games", 40)
    budget = ("--steps", 2000, "--games", 40, "--threads", 1, "--json")
    found = json.loads(kyuuri("exploit", "kyuuri", gru_run, *budget).stdout)
    assert [each["start"] for each in found["attempts"]] == ["scratch", "target"]
    kyuuri("train", "kyuuri", "--start-from", gru_run, "--num-envs", 8, "--eval-games", 8,
           "--steps", 1, "--out", tmp_path)  # fmt: skip
    assert kyuuri_agents.load(tmp_path).architecture.model == "gru"


@pytest.mark.slow
def test_a_checkpoint_names_its_model_and_imports_nothing(gru_run):
    command = [
        sys.executable,
        "-m",
        "kyuuri_scripts",
        "evaluate",
        "kyuuri",
        gru_run,
        "--games",
        "8",
    ]
    refused = subprocess.run(command, capture_output=True, text=True, check=False)
    assert refused.returncode == 2
    assert "there is no model 'gru'" in refused.stderr
    assert "--import MODULE" in refused.stderr
    subprocess.run([*command, "--import", GRU_FILE], capture_output=True, check=True)


@pytest.mark.slow
def test_the_transformer_example_trains(kyuuri, tmp_path):
    example = ("--import", ROOT / "examples" / "transformer_model.py", "--model", "transformer")
    kyuuri("train", "kyuuri", *example, *flags(TINY), "--steps", 1, "--out", tmp_path)
    assert "encoder.layers.0.linear1.weight" in kyuuri_agents.load(tmp_path).weights


def test_a_resume_with_a_changed_model_leaves_the_run_alone(tmp_path):
    def register(bias):
        kyuuri_agents.register_model("edited")(lambda spec: nn.Linear(141, 13, bias=bias))

    register(bias=True)
    kyuuri_training.train("kyuuri", tmp_path, model="edited", steps=1, **TINY)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.safetensors")}
    register(bias=False)
    with pytest.raises(ValueError, match="do not fit the model edited as that is now registered"):
        kyuuri_training.resume(tmp_path, steps=5000)
    assert {path: path.read_bytes() for path in tmp_path.glob("*.safetensors")} == before


class Squeezing(nn.Linear):
    def forward(self, observation):
        return super().forward(observation).squeeze()


class Lstm(nn.Linear):
    def initial_state(self, count):
        return torch.zeros(count, 2), torch.zeros(count, 2)


@pytest.mark.parametrize(
    ("factory", "message"),
    [
        (lambda spec: nn.Linear(spec.observation_size, 3), r"must give logits \[B, 13\]"),
        (lambda spec: Squeezing(141, 13), r"for B = 1 it gives a tensor \[13\]"),
        (lambda spec: "a model", "is a str, not a torch.nn.Module"),
        (lambda spec: Lstm(2, 2), "must give one tensor"),
        (lambda spec: nn.AdaptiveAvgPool1d(spec.num_actions), "no parameters to train"),
    ],
)
def test_a_model_that_breaks_the_contract_is_told_how(tmp_path, factory, message):
    kyuuri_agents.register_model("faulty")(factory)
    with pytest.raises(ValueError, match=message):
        kyuuri_training.train("kyuuri", tmp_path, model="faulty", steps=1, **TINY)
    assert not (tmp_path / "config.json").exists()


@pytest.mark.slow
def test_a_checkpoint_can_carry_a_critic_of_win_chances(kuhn, tmp_path):
    small = {"num_envs": 256, "rollout_steps": 8, "minibatches": 4, "threads": 1, "hidden": (32,)}
    # The critic learns from the actor's games, so the saved policy must not be an average.
    plain, options = dataclasses.replace(kuhn, training={}), {"reward": "dense"}
    kyuuri_training.train(plain, tmp_path, options=options, win_critic=True, steps=100_000, **small)
    policy = kyuuri_agents.load(tmp_path / "latest.safetensors")
    games, rng = kyuuri_env.batch(kuhn, 20_000, 0), np.random.default_rng(0)
    step = games.reset()
    step = games.step(policy.act(step.observation, step.action_mask, rng))  # Seat 1 is to act.
    cards, chances = step.observation[:, :3].argmax(axis=1), policy.critic.win_chances(games)
    shares, playing = np.zeros(20_000), np.ones(20_000, bool)
    for _ in range(2):
        step = games.step(policy.act(step.observation, step.action_mask, rng))
        shares += playing * step.shares[:, 1]
        playing &= ~step.done
    assert chances.sum(axis=1) == pytest.approx(1)
    for card in range(3):
        assert chances[cards == card, 1].mean() == pytest.approx(
            shares[cards == card].mean(), abs=0.03
        )


@pytest.mark.slow
def test_a_recurrent_model_plays_online(kyuuri, gru_run, tmp_path):
    with ServerProcess(tmp_path / "server.db") as server:
        seated = ("--password", "x", "--as", gru_run, "--fill", "random")
        assert "Won by" in kyuuri("join", server.url, "kyuuri", *seated).stdout
