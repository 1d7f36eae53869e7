"""Two local ranks under torchrun."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kyuuri_agents
from kyuuri_training.run import run_folder

# The command line, with each rank leaving its deals, its last weights and its writes behind.
WATCHED = """
import os, pathlib, numpy
from kyuuri_scripts.main import main
from kyuuri_training.ppo.ppo import SelfPlayPPO

rank, improve, replace = os.environ["RANK"], SelfPlayPPO.improve, pathlib.Path.replace

def watched_improve(self, fraction):
    result = improve(self, fraction)
    numpy.savez(f"rank{rank}.npz", seeds=self.envs.batch.seeds, **self.weights())
    return result

def watched_replace(path, target):
    pathlib.Path(f"wrote{rank}").touch()
    return replace(path, target)

SelfPlayPPO.improve, pathlib.Path.replace = watched_improve, watched_replace
main()
threads = [path.read_text() for path in pathlib.Path("/proc/self/task").glob("*/comm")]
assert not any("gloo" in name for name in threads), "these may abort the process as it exits"
"""


@pytest.mark.slow
def test_two_ranks_keep_equal_weights_play_their_own_games_and_learn(tmp_path):
    (tmp_path / "watched.py").write_text(WATCHED)
    launch = "-m torch.distributed.run --nproc-per-node 2 --standalone"
    train = "watched.py train kyuuri --num-envs 128 --eval-games 200 --threads 1 --steps 600000"
    command = [sys.executable, *launch.split(), "--local-addr", "127.0.0.1", *train.split()]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert printed.returncode == 0, printed.stderr
    assert printed.stdout.count("Trained") == 1

    first, second = (dict(np.load(tmp_path / f"rank{rank}.npz")) for rank in (0, 1))
    assert not set(first.pop("seeds")) & set(second.pop("seeds"))
    saved = kyuuri_agents.load(tmp_path / "runs/kyuuri/latest.safetensors")
    for name, weights in saved.weights.items():
        assert_array_equal(first[name], weights)
        assert_array_equal(second[name], weights)
    assert [each.name for each in tmp_path.glob("wrote*")] == ["wrote0"]
    progress = run_folder.read_state(tmp_path / "runs/kyuuri")[0]
    assert progress.steps == progress.updates * 2 * 128 * 32
    assert kyuuri_agents.evaluate("kyuuri", saved, "scripted:dog", games=2000).low > 0.3


NORMALIZED = """
import kyuuri_agents, kyuuri_training
from torch import nn

kyuuri_training.register_loss("wrapped")(lambda batch: kyuuri_training.ppo_loss(batch))
kyuuri_agents.register_model("normalized")(
    lambda spec: nn.Sequential(nn.LazyLinear(8), nn.BatchNorm1d(8), nn.Linear(8, spec.num_actions))
)
"""


@pytest.mark.slow
def test_two_ranks_keep_equal_running_statistics_with_a_users_loss_and_a_league(tmp_path):
    (tmp_path / "watched.py").write_text(NORMALIZED + WATCHED)
    launch = "-m torch.distributed.run --nproc-per-node 2 --standalone --local-addr 127.0.0.1"
    train = "watched.py train kyuuri --model normalized --num-envs 16 --eval-games 8 --steps 2000"
    train += " --loss wrapped --opponents self"
    subprocess.run([sys.executable, *launch.split(), *train.split()], cwd=tmp_path, check=True)
    first, second = (np.load(tmp_path / f"rank{rank}.npz") for rank in (0, 1))
    assert first["1.num_batches_tracked"] > 8
    assert_array_equal(first["1.running_mean"], second["1.running_mean"])
