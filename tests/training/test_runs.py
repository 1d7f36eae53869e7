"""`kyuuri train` and its run folders."""

import json
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from support import FIXTURES, TINY, flags
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import kyuuri_agents
import kyuuri_env
import kyuuri_training
from kyuuri_training.run import run_folder
from kyuuri_training.run.run_folder import changed_config
from kyuuri_training.settings import SETTINGS, RunPolicies

TRAIN = ("train", "kyuuri", *flags(TINY))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_keeps_its_config_logs_curve_and_checkpoints(kyuuri, tmp_path):
    mixed = ("--players", "3-4,7", "--option", "follow=previous", "--no-critic-sees-all")
    kyuuri(*TRAIN, *mixed, "--steps", 6000, "--out", tmp_path, "--gamma", 0.9)
    config = json.loads((tmp_path / "config.json").read_text())
    usual = {"hand_size": 6, "ranks": 13, "suits": 4, "deals": 0}
    chosen = {"num_players": [3, 4, 7], "reward": "dense", "follow": "previous"}
    assert (config["game"], config["options"]) == ("kyuuri-v0", chosen | usual)
    assert config["gamma"] == 0.9
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")

    history = run_folder.read_state(tmp_path)[0].history
    logged = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("eval/win_share")
    assert [each.step for each in logged] == [0, 2048, 4096, 6144]
    best = max(reversed(history), key=lambda point: point["win_share"])
    assert kyuuri_agents.load(tmp_path / "best.safetensors").training["steps"] == best["steps"]
    assert kyuuri_agents.load(tmp_path).training["steps"] == 6144


def test_every_setting_has_a_flag(kyuuri):
    text = kyuuri("train", "--help").stdout
    assert all(f"--{name.replace('_', '-')} " in text for name in SETTINGS)


def test_a_run_is_never_overwritten(kyuuri, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kyuuri(*TRAIN, "--steps", 1)
    first = contents(tmp_path / "runs/kyuuri")
    assert "--resume" in kyuuri(*TRAIN, "--steps", 1, "--out", "runs/kyuuri", status=2).stderr
    assert "not an empty folder" in kyuuri(*TRAIN, "--steps", 1, "--out", "runs", status=2).stderr
    assert "used its budget" in kyuuri("train", "kyuuri", "--resume").stderr
    assert "runs/kyuuri-2" in kyuuri(*TRAIN, "--steps", 1).stdout
    with run_folder.locked(tmp_path / "runs/kyuuri-2"):
        refusal = kyuuri("train", "kyuuri", "--resume", "--steps", 5000, status=2)
    assert "another process" in refusal.stderr
    assert contents(tmp_path / "runs/kyuuri") == first


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stop", "once_there_is"),
    [
        (signal.SIGINT, "latest.safetensors"),
        (signal.SIGKILL, "latest.safetensors"),
        (signal.SIGKILL, "config.json"),
    ],
)
def test_a_stopped_run_continues(kyuuri, tmp_path, stop, once_there_is):
    command = [sys.executable, "-m", "kyuuri_scripts", *TRAIN, "--minutes", "5", "--out", tmp_path]
    # A test runner in the background passes on an ignored SIGINT.
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (tmp_path / once_there_is).exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.01)
        process.send_signal(stop)
        message = process.stderr.read()
    if stop == signal.SIGINT:
        assert process.returncode == 130
        assert "--resume" in message
        assert "Traceback" not in message

    before = run_folder.read_state(tmp_path)[0]
    kyuuri("train", "kyuuri", "--out", tmp_path, "--resume", "--steps", before.steps + 2048)
    after = run_folder.read_state(tmp_path)[0]
    assert after.steps == before.steps + 2048
    assert after.history[: len(before.history)] == before.history


@pytest.mark.slow
@pytest.mark.parametrize("writes", range(1, 10))
def test_a_kill_between_any_two_writes_can_be_resumed(tmp_path, monkeypatch, writes):
    replace, done = type(tmp_path).replace, []

    def dying_replace(path, target):
        if len(done) == writes:
            raise SystemExit
        done.append(target)
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(type(tmp_path), "replace", dying_replace)
        kyuuri_training.train("kyuuri", tmp_path, steps=8192, **TINY)
    assert kyuuri_training.resume(tmp_path).steps == 8192


def test_format_1_resumes_with_its_weights_and_optimizer(tmp_path):
    run = shutil.copytree(FIXTURES / "run_v1", tmp_path / "run")
    before, saved = run_folder.read_state(run)
    with pytest.warns(UserWarning, match="now learns the other seats' values"):
        kyuuri_training.resume(run, steps=before.steps + 1, learning_rate=1e-9)
    after, tensors = run_folder.read_state(run)
    assert after.updates == before.updates + 1
    steps = saved["optimizer/0/step"] + TINY["minibatches"]
    assert tensors["actor_optimizer/layers.0.weight/step"] == steps
    for name, old in saved.items():
        if name.startswith("model/"):
            new = tensors[name.removeprefix("model/").replace(".", "/", 1)]
            assert np.allclose(new[: len(old)], old, atol=1e-6)


def test_in_format_1_the_champion_stays_the_one_that_it_was(tmp_path):
    stored = json.loads((FIXTURES / "run_v1/config.json").read_text())
    named = {"baseline": "champion", "opponents": ["elephant", "owl"]}
    (tmp_path / "config.json").write_text(json.dumps(stored | named))
    for _ in range(2):  # As format 1, and as the format 2 that it is then saved in.
        config = changed_config(tmp_path, None, {}, named)
        baseline, opponents = RunPolicies.of(config, {})
        assert [each.name for each in (baseline, *opponents)] == [*["champion-0.1"] * 2, "owl"]
        run_folder.write_config(tmp_path, config)


def test_format_2_plays_and_resumes(tmp_path):
    @kyuuri_agents.register_model("sample")
    class Sample(torch.nn.GRUCell):
        def __init__(self, spec):
            super().__init__(spec.observation_size, 2)
            self.head = torch.nn.Linear(2, spec.num_actions)

        def initial_state(self, count):
            return torch.zeros(count, 2)

        def forward(self, observation, state):
            return self.head(state := super().forward(observation, state)), state

    run = shutil.copytree(FIXTURES / "run_v2", tmp_path / "run")
    policy, games = kyuuri_agents.load(run), kyuuri_env.batch("kyuuri", 2, 0)
    step, promised = games.reset(), json.loads((FIXTURES / "run_v2_outputs.json").read_text())
    chances = policy.probabilities(step.observation, step.action_mask, episodes=[1, 2])
    assert chances == pytest.approx(np.array(promised["probabilities"]), abs=1e-5)
    wins = policy.critic.win_chances(games)
    assert wins == pytest.approx(np.array(promised["win_chances"]), abs=1e-5)
    before, saved = run_folder.read_state(run)
    kyuuri_training.resume(run, steps=before.steps + 1, learning_rate=1e-9)
    after, tensors = run_folder.read_state(run)
    assert after.updates == before.updates + 1
    for name in saved:
        assert "optimizer" in name or np.allclose(tensors[name], saved[name], atol=1e-6)


def test_a_config_saved_by_a_windows_editor_is_read(tmp_path):
    text = (FIXTURES / "run_v1/config.json").read_text().replace("\n", "\r\n")
    (tmp_path / "config.json").write_bytes(text.encode("utf-8-sig"))
    assert run_folder.read_config(tmp_path) == run_folder.read_config(FIXTURES / "run_v1")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--minutes 1 --steps 5", "not both"),
        ("--minutes 0", "more than 0"),
        ("--minutes nan", "minutes must be"),
        ("--learning-rate -1", "learning_rate must be"),
        ("--hidden 0", "hidden must be"),
        ("--players 1", "num_players must be"),
        ("--num-envs 1000000 --rollout-steps 4000", "GiB of memory"),
        ("--baseline nobody", "no policy 'nobody'"),
        ("--baseline self", "no policy 'self'"),
        ("--baseline ~nobody/run", "no policy"),
        ("--hidden 4096,4096 --opponents self --snapshots 64", "would not fit"),
        ("--habit sings", "habit must be one of hoards"),
        ("--algo sb3 --habit hoards", "only with algo ppo"),
        ("--device abacus", "device 'abacus' cannot be used"),
        ("--resume", "no run to resume"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(kyuuri, tmp_path, arguments, message):
    result = kyuuri("train", "kyuuri", "--out", tmp_path / "run", *arguments.split(), status=2)
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("damage", "arguments", "message"),
    [
        (lambda run: None, "--hidden 8", "hidden cannot change"),
        (lambda run: None, "--eval-games 4", "eval_games cannot change"),
        (lambda run: None, "--players 5", "options cannot change"),
        (lambda run: (run / "config.json").write_text("{"), "", "not a JSON object"),
        (lambda run: (run / "trainer.safetensors").write_text("x"), "", "cut short"),
        (lambda run: (run / "trainer.safetensors").unlink(), "", "is missing"),
    ],
)
def test_a_resume_that_cannot_work_changes_nothing(kyuuri, tmp_path, damage, arguments, message):
    run = shutil.copytree(FIXTURES / "run_v1", tmp_path / "run")
    damage(run)
    before = contents(run)
    command = ("train", "kyuuri", "--out", run, "--resume", "--steps", 10**5, *arguments.split())
    assert message in kyuuri(*command, status=2).stderr
    assert {path: data for path, data in contents(run).items() if path.name != ".lock"} == before


def test_new_runs_are_numbered_after_the_last(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("kyuuri", "kyuuri-3", "kyuuri-old", "karuta-7"):
        (tmp_path / "runs" / name).mkdir(parents=True)
    assert [each.name for each in run_folder.numbered_runs("kyuuri")] == ["kyuuri-3", "kyuuri-4"]
