"""A failure, or another run, leaves a run as it was."""

import errno
import json
import os
import random
import shlex
import shutil
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from support import FIXTURES, TINY, flags

import kyuuri_agents
import kyuuri_training
from kyuuri_agents.networks.tensor_file import read_tensors, write_tensors
from kyuuri_env.core.errors import InputError
from kyuuri_scripts.terminal import command_line
from kyuuri_training.device import ranks
from kyuuri_training.ppo.ppo import SelfPlayPPO
from kyuuri_training.run import metrics, run_folder
from kyuuri_training.settings import make_config, warn_of_idle

TRAIN = ("train", "kyuuri", *flags(TINY))


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(FIXTURES / "run_v1", tmp_path / "run")


def files_of(folder):
    return {each.name: each.read_bytes() for each in folder.glob("[!.]*") if each.is_file()}


def breaking_the_next_update(patch):
    return lambda *_: patch.setattr(SelfPlayPPO, "improve", fail)


def fail(*_, **__):
    raise ZeroDivisionError


@pytest.mark.slow
@pytest.mark.parametrize("library", [np, torch])
def test_a_resume_that_runs_out_of_memory_gets_one_line(kyuuri, run, monkeypatch, library):
    before = files_of(run)
    monkeypatch.setattr(SelfPlayPPO, "improve", lambda *_: library.empty(2**55))
    more = ("--resume", "--steps", 10**5, "--num-envs", 99)
    printed = kyuuri("train", "kyuuri", "--out", run, *more, status=2).stderr
    [line] = [each for each in printed.strip().splitlines() if not each.startswith("Note: ")]
    assert "out of memory" in line
    assert files_of(run) == before


@pytest.mark.slow
def test_a_resume_keeps_its_settings_only_once_it_has_saved(run, monkeypatch):
    before, changes = files_of(run), {"steps": 10**4, "num_envs": 99, "eval_every": 1000}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        kyuuri_training.resume(run, on_update=breaking_the_next_update(patch), **changes)
    assert files_of(run) == before
    done = kyuuri_training.resume(run, **changes)
    assert run_folder.read_config(run).num_envs == 99
    assert repr(done).startswith(f"<Progress: {done.steps:,} steps")


@pytest.mark.slow
def test_a_new_run_that_fails_leaves_its_folder_free(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(SelfPlayPPO, "improve", fail)
        kyuuri_training.train("kyuuri", tmp_path, steps=4000, **TINY)
    assert not list(tmp_path.glob("[!.]*"))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        on_update = breaking_the_next_update(patch)
        kyuuri_training.train("kyuuri", tmp_path, steps=4000, on_update=on_update, **TINY)

    (tmp_path / "notes.txt").touch()
    with pytest.raises(ValueError, match="holds a run"):
        kyuuri_training.train("kyuuri", tmp_path, steps=1, **TINY)
    (tmp_path / "notes.txt").unlink()
    assert kyuuri_training.train("kyuuri", tmp_path, steps=1, **TINY).updates == 1


@pytest.mark.parametrize("name", [".notes.partial", ".lockfile", "config.json", "curve.png"])
def test_a_users_file_is_never_taken_for_a_leftover(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ValueError, match="another --out"):
        kyuuri_training.train("kyuuri", tmp_path, steps=1)
    with run_folder.locked(tmp_path):
        assert (tmp_path / name).read_text() == "mine"


@pytest.mark.slow
def test_a_full_disk_names_the_log_and_the_run_resumes(kyuuri, tmp_path, monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(metrics.RecordWriter, "write", no_space)
        said = kyuuri(*TRAIN, "--steps", 1, "--out", tmp_path, status=2).stderr
    [line] = said.strip().splitlines()
    assert str(tmp_path / "tensorboard" / "events") in line
    assert kyuuri_training.resume(tmp_path).updates == 1


def test_runs_that_start_together_each_get_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    together = threading.Barrier(8, timeout=30)

    def claim(_):
        together.wait()
        with run_folder.new_numbered_run("kyuuri") as folder:
            together.wait()
            return folder

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(claim, range(8)))) == 8
    assert not list(Path("runs").iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("algo", ["ppo", "sb3"])
def test_a_run_shares_no_global_state(tmp_path, algo):
    def weights(name, **settings):
        given = {**TINY, "algo": algo, "steps": 4000, **settings}
        kyuuri_training.train("kyuuri", tmp_path / name, **given)
        return kyuuri_agents.load(tmp_path / name / "latest.safetensors").weights["layers.0.weight"]

    def global_state():
        numpy = np.random.get_state()
        generators = random.getstate(), numpy[1].tolist(), numpy[2], torch.get_rng_state().tolist()
        return generators, torch.get_num_threads()

    before, alone = global_state(), weights("alone")
    weights("wide", steps=1, threads=torch.get_num_threads() + 1)
    assert global_state() == before

    with ThreadPoolExecutor(2) as pool:
        same, other = pool.submit(weights, "same"), pool.submit(weights, "other", seed=1, threads=2)
        while not same.done():
            torch.rand(1), np.random.rand()
            time.sleep(0.001)
    assert np.array_equal(same.result(), alone)
    assert not np.array_equal(other.result(), alone)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "tensors"),
    [
        ({"steps": "many"}, {}),
        ({"updates": -1}, {}),
        ({"seconds": float("nan")}, {}),
        ({"history": []}, {}),
        ({"history": [1]}, {}),
        ({"history": [{"steps": 1}]}, {}),
        ({}, None),
        ({}, {"optimizer/0/exp_avg": np.zeros(1, np.float32)}),
        ({}, {"optimizer/0/step": np.array(np.nan, np.float32)}),
        ({}, {"model/actor.layers.0.bias": np.zeros(3, np.float32)}),
    ],
)
def test_a_damaged_trainer_state_is_named(run, header, tensors):
    path = run / "trainer.safetensors"
    old_header, old_tensors = read_tensors(path, "trainer state", 1)
    kept = {} if tensors is None else old_tensors | tensors
    write_tensors(path, "trainer state", 1, old_header | header, kept)
    before = files_of(run)
    with pytest.raises(ValueError, match=r"trainer\.safetensors"):
        kyuuri_training.resume(run, steps=10**4)
    assert files_of(run) == before


@pytest.mark.parametrize("change", [{"baseline": None}, {"also": ["ab"]}, {"options": 3}])
def test_a_damaged_config_is_named(run, change):
    path = run / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=r"config\.json"):
        kyuuri_training.resume(run)


@pytest.mark.slow
@pytest.mark.parametrize("file", ["run_v1/best.safetensors", "sb3_v1.zip"])
def test_a_policy_file_with_any_damage_loads_or_is_named(tmp_path, file):
    content, path, rng = (FIXTURES / file).read_bytes(), tmp_path / "file", random.Random(0)
    refusals = []
    for _ in range(200):
        damaged = bytearray(content)
        # The ends hold the headers.
        damaged[rng.randrange(-600, 1500)] = rng.randrange(256)
        path.write_bytes(damaged[: rng.choice([None, None, rng.randrange(len(content))])])
        try:
            kyuuri_agents.load(path)
        except InputError as error:
            refusals.append(str(error))
    assert len(refusals) > 50
    assert all(str(path) in each and "\n" not in each for each in refusals)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["-x", "my run's", "champion", "~/run", "./~", "run.py"])
def test_the_printed_command_measures_the_run(kyuuri, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    printed = kyuuri(*TRAIN, "--steps", 1, "--out", name).stdout
    command = shlex.split(printed.partition("fresh deals: kyuuri ")[2])
    kyuuri(*command, "--games", 4, "--against", "random")
    assert kyuuri_agents.load(command[-1], "kyuuri").architecture.hidden == TINY["hidden"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")
def test_a_name_need_not_be_unicode(kyuuri, run, tmp_path):
    odd = run.rename(tmp_path / os.fsdecode(b"caf\xe9"))
    out = tmp_path / os.fsdecode(b"\xff")
    kyuuri(*TRAIN, "--steps", 1, "--out", out, "--baseline", odd, "--opponents", odd)
    kyuuri("train", "kyuuri", "--resume", "--steps", 1000, "--out", out)
    kyuuri("tournament", "kyuuri", out, odd, "--games", 4, "--report", out)


def test_a_command_is_quoted_for_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    printed = command_line("kyuuri", r"runs\a-2", r"C:\my runs", "R&D")
    assert printed == r'kyuuri runs\a-2 "C:\my runs" "R&D"'


@pytest.mark.slow
def test_a_coarse_clock_does_no_harm(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 1.0)
    assert kyuuri_training.train("kyuuri", tmp_path, steps=1, **TINY).seconds > 0


@pytest.mark.parametrize("has_gpu", [True, False])
def test_nccl_is_asked_for_only_with_a_gpu(monkeypatch, has_gpu):
    backends = []
    monkeypatch.setattr(ranks, "count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_gpu)
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: True)
    monkeypatch.setattr(torch.distributed, "init_process_group", backends.append)
    monkeypatch.setattr(torch.distributed, "destroy_process_group", lambda: None)
    with ranks.joined():
        assert ("nccl" in backends[0]) == has_gpu


@pytest.mark.slow
@pytest.mark.parametrize("content", [b"", b"not a checkpoint", None])
def test_a_lost_best_checkpoint_is_replaced_and_told_of(run, content):
    best = run / "best.safetensors"
    best.unlink() if content is None else best.write_bytes(content)
    with pytest.warns(UserWarning, match=r"best\.safetensors is (damaged|missing)"):
        kyuuri_training.resume(run)
    assert best.read_bytes() == (run / "latest.safetensors").read_bytes()
    assert [each.read_bytes() for each in run.glob("best.damaged-*")] == [content] * (
        content is not None
    )


@pytest.mark.slow
def test_what_would_be_ignored_is_told_of(kyuuri, tmp_path):
    (tmp_path / ".DS_Store").touch()
    idle = "--habit-weight 2 --seed 1 --seed=2 --option reward=win --option reward=dense"
    with warnings.catch_warnings(action="always"):
        said = kyuuri(*TRAIN, *idle.split(), "--steps", 1, "--out", tmp_path).stderr
    for note in ("habit_weight has no effect", "--seed is repeated", "reward is repeated"):
        assert note in said


@pytest.mark.parametrize("name", ["habit_weight", "magnet", "league_share"])
def test_a_setting_that_is_turned_off_is_not_called_idle(name):
    with warnings.catch_warnings(record=True, action="always") as said:
        for value in (0, 0.5):
            given = {name: value}
            warn_of_idle(make_config("kyuuri", {}, given), given)
            assert len(said) == (value != 0)
