"""The games on a GPU. Without one, the kernels run on the CPU and are compiled to PTX."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from cuda_support import CpuLauncher, needs_gpu
from support import KUHN_FILE, ROOT, short

import kyuuri_env
from kyuuri_env.core.cuda import launcher
from kyuuri_env.core.cuda.batch import CudaBatch, on_host

LAUNCHERS = [CpuLauncher, pytest.param(launcher.Launcher, marks=needs_gpu)]


def twins(make_launcher, game, skip_forced=False, on_illegal="raise", **options):
    cpu = kyuuri_env.batch(game, 24, 7, on_illegal=on_illegal, **options)
    made = cpu.game, 24, cpu.variants, 7
    settings = {"skip_forced": skip_forced, "on_illegal": on_illegal}
    return type(cpu)(*made, **settings), CudaBatch(
        *made, launcher=make_launcher("cuda"), **settings
    )


def assert_alike(ours, theirs):
    assert on_host(theirs).dtype == ours.dtype
    np.testing.assert_allclose(on_host(theirs), ours, atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("make_launcher", LAUNCHERS)
@pytest.mark.parametrize("name", [*kyuuri_env.GAMES, "kuhn"])
def test_the_same_seeds_and_actions_give_the_same_games(kuhn, make_launcher, name):
    options = {"kyuuri": {"num_players": [3, 5]}, "karuta": short("karuta")}.get(name, {})
    cpu, gpu = twins(make_launcher, name, skip_forced=name == "kyuuri", **options)
    ours, theirs, ended = cpu.reset(), gpu.reset(), 0
    while ended < 48:
        for name, array in vars(ours).items():
            assert_alike(array, getattr(theirs, name))
        if ours.done.any():
            ended += ours.done.sum()
            assert_alike(cpu.final_observations(ours.done), gpu.final_observations(theirs.done))
            assert_alike(cpu.state(), gpu.state())
            assert_alike(cpu.secrets_to_act(), gpu.secrets_to_act())
            assert_alike(cpu.observe(1), gpu.observe(1))
        actions = gpu.sample()
        assert_alike(cpu.sample(), actions)
        ours, theirs = cpu.step(on_host(actions)), gpu.step(actions, out=theirs)
    assert np.array_equal(cpu.seeds, gpu.seeds)
    assert [each["legal_actions"] for each in cpu.views()] == [
        each["legal_actions"] for each in gpu.views()
    ]


@pytest.mark.slow
@pytest.mark.parametrize("make_launcher", LAUNCHERS)
def test_an_illegal_action_is_caught_and_changes_nothing(make_launcher):
    _, gpu = twins(make_launcher, "kyuuri")
    step, before = gpu.reset(), gpu.state()
    for bad in (int(step.action_mask[5].argmin()), -1, 13):
        actions = gpu.sample()
        actions[5] = bad
        with pytest.raises(kyuuri_env.IllegalAction, match="game 5"):
            gpu.step(actions)
    with pytest.raises(ValueError, match="whole numbers"):
        gpu.step(gpu.sample().float())
    with pytest.raises(ValueError, match="out must be a Step"):
        gpu.step(gpu.sample([0, 1]), out=step, games=[0, 1])
    assert torch.equal(gpu.state(), before)

    cpu, gpu = twins(make_launcher, "kyuuri", on_illegal="forfeit")
    masked = cpu.reset().action_mask.argmin(axis=1)
    gpu.reset()
    assert_alike(cpu.step(masked).shares, gpu.step(masked).shares)


@pytest.mark.slow
def test_every_games_kernels_compile_to_ptx():
    """In a process of its own, since it pretends to have a GPU."""
    pytest.importorskip("numba_cuda")
    command = [sys.executable, ROOT / "tools" / "compile_ptx.py", "--import", KUHN_FILE]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert {tuple(line.split()[:2]) for line in lines} >= {
        (game, f"{kernel}_one:")
        for game in (*kyuuri_env.GAMES, "kuhn")
        for kernel in ("reset", "step", "observe", "secrets")
    }


def test_the_error_says_what_is_missing(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ValueError, match=r"finds no GPU|built without CUDA"):
        kyuuri_env.batch("kyuuri", 8, device="cuda")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(launcher.importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ValueError, match=r'numba-cuda is missing \(pip install ".\[cuda\]"\)'):
        kyuuri_env.batch("kyuuri", 8, device="cuda")
    with pytest.raises(ValueError, match="device must be cpu, cuda or cuda:N, not 'gpu'"):
        kyuuri_env.batch("kyuuri", 8, device="gpu")
