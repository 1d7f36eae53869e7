"""The games on a GPU. Without one, the kernels run on the CPU and are compiled to PTX."""

import contextlib
import copy
import gc
import runpy
import subprocess
import sys
import weakref
from importlib.metadata import requires
from unittest import mock

import numpy as np
import pytest
import torch
from cuda_support import CpuLauncher, needs_gpu
from support import KUHN_FILE, ROOT, short

import kyuuri_env
import kyuuri_training
from kyuuri_env.core.engine.cuda import launcher
from kyuuri_env.core.engine.cuda.batch import CudaBatch, on_host
from kyuuri_training.device import hardware
from kyuuri_training.ppo import acceleration
from kyuuri_training.ppo.networks import fixed_point_sums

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
            assert_alike(cpu.secrets(), gpu.secrets())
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
@pytest.mark.skipif(launcher.is_for_older_cuda(), reason="this torch brings an older linker")
def test_every_games_kernels_compile_and_link():
    """In a process of its own, since it pretends to have a GPU."""
    pytest.importorskip("numba_cuda")
    command = [sys.executable, ROOT / "tools" / "compile_ptx.py", "--import", KUHN_FILE]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert {tuple(line.split()[:2]) for line in lines} >= {
        (game, f"{kernel}_one:")
        for game in ("kyuuri", "black_janken", "karuta-v0", "karuta-v1", "kuhn")
        for kernel in ("reset", "step", "observe", "secrets")
    }
    assert all("bytes linked" in line for line in lines)


def test_the_error_says_what_is_missing(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ValueError, match=r"finds no GPU|built without CUDA"):
        kyuuri_env.batch("kyuuri", 8, device="cuda")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(launcher.importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ValueError, match=r'numba-cuda is missing \(pip install ".\[cuda\]"\)'):
        kyuuri_env.batch("kyuuri", 8, device="cuda")
    monkeypatch.setattr(torch.version, "cuda", "12.8")
    with pytest.raises(ValueError, match=r"built for CUDA 12\.8"):
        kyuuri_env.batch("kyuuri", 8, device="cuda")
    with pytest.raises(ValueError, match="device must be cpu, cuda or cuda:N, not 'gpu'"):
        kyuuri_env.batch("kyuuri", 8, device="gpu")


def test_training_is_refused_where_the_games_would_stay_on_the_cpu(monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    find_spec = launcher.importlib.util.find_spec
    monkeypatch.setattr(
        launcher.importlib.util, "find_spec", lambda name: name != "numba_cuda" and find_spec(name)
    )
    with pytest.raises(ValueError, match="numba-cuda is missing"):
        kyuuri_training.train("kyuuri", tmp_path / "run", device="cuda")
    with pytest.raises(ValueError, match="numba-cuda is missing"):
        kyuuri_training.exploit("kyuuri", "random", device="cuda")
    with pytest.raises(ValueError, match="sb3 cannot run its games on a GPU"):
        kyuuri_training.train("kyuuri", tmp_path / "run", device="cuda", algo="sb3")
    assert not (tmp_path / "run").exists()


def test_the_extra_asks_for_the_bindings_that_cuda_core_needs():
    assert any(
        each.startswith("cuda-core[cu13]") and '"cuda"' in each for each in requires("kyuuri")
    )


@pytest.fixture
def mock_gpu(monkeypatch):
    """A real `Launcher` on stand-ins for torch.cuda and numba-cuda, which it returns too."""
    numba_cuda = mock.MagicMock()
    monkeypatch.setattr(launcher, "numba_cuda", lambda: numba_cuda)
    monkeypatch.setattr(launcher, "kernel_of", numba_cuda.jit)
    monkeypatch.setattr(launcher, "_missing", list)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "current_stream", mock.MagicMock())
    monkeypatch.setattr(torch.Tensor, "__cuda_array_interface__", property(torch.Tensor.data_ptr))
    return launcher.Launcher("cuda:0"), numba_cuda


def test_a_launch_keeps_its_converted_arguments_but_not_their_tensors(mock_gpu):
    gpu, numba_cuda = mock_gpu
    rows, other = torch.arange(8), torch.zeros(8, 4, dtype=torch.uint8)
    for _ in range(3):
        gpu.run(print, rows, launcher.Typed(other, np.dtype(np.int32)), other, other[:2])
    assert numba_cuda.from_cuda_array_interface.call_count == 4
    assert numba_cuda.external_stream.call_count == 1
    assert vars(copy.deepcopy(gpu)) == {"device": gpu.device}
    watched = weakref.ref(other)
    del other
    assert watched() is None


def test_memory_that_torch_has_cached_counts_as_free(mock_gpu, monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (10, 80))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda _: 65)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda _: 5)
    monkeypatch.setattr(hardware, "checked_device", torch.device)
    assert mock_gpu[0].free_bytes() == hardware.free_gpu_bytes("cuda:0") == 70


def test_dead_graphs_are_destroyed_before_a_capture():
    dead = mock.Mock()
    dead.cycle, watched, seen = dead, weakref.ref(dead), []

    def capture(*_, **__):
        seen.append(watched())
        return contextlib.nullcontext()

    names = ("Stream", "device", "stream", "current_stream", "CUDAGraph")
    with mock.patch.multiple(torch.cuda, graph=capture, **{n: mock.MagicMock() for n in names}):
        graphed = acceleration.Graphed(list, torch.device("cuda"))
        gc.collect()  # Now it is old, and would be left for long.
        del dead
        for _ in range(5):
            graphed()
    assert seen == [None]


def test_a_gpu_sums_chances_in_whole_numbers():
    chances = torch.tensor([[0.125, 0, 0.3, 0.575], [torch.nan] * 4])
    expected = np.array([[0.125, 0.125, 0.425, 1], [0] * 4])
    assert fixed_point_sums(chances).numpy() == pytest.approx(expected, abs=1e-7)


@pytest.mark.slow
def test_the_benchmarks_parts_run_on_the_cpu():
    parts = runpy.run_path(str(ROOT / "benchmarks" / "gpu.py"))["PARTS"]
    small = {"SIZES": (8,), "TRAINING_SIZES": (8,), "PARITY_GAMES": 4, "PARITY_STEPS": 1}
    parts["parity"].__globals__.update(small, SECONDS=0, Graphed=lambda work, _: work)
    [parity], [random], [self_play] = ([*each("kyuuri", CpuLauncher())] for each in parts.values())
    assert int(parity.split()[-2]) >= 4
    assert "M/s in a graph" in random
    assert self_play.endswith("M/s")
