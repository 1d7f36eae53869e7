"""The examples that need no other library, and the notebook."""

import re
import runpy
import subprocess
import sys

import nbclient
import nbformat
import pytest
import torch
from support import ROOT

import kyuuri_agents

EXAMPLES = ROOT / "examples"


def lowest_win_shares(tmp_path, *command):
    """The lower end of each interval that it prints."""
    script, *arguments = command
    printed = subprocess.check_output(
        [sys.executable, EXAMPLES / script, *arguments], cwd=tmp_path, text=True
    )
    return [float(each) for each in re.findall(r"win share \S+ \((\S+) to", printed)]


@pytest.mark.slow
def test_the_clone_beats_the_dog(tmp_path):
    assert lowest_win_shares(tmp_path, "clone_champion.py", "1000")[0] > 0.35


@pytest.mark.statistical
def test_the_one_file_trainer_beats_the_dog(tmp_path):
    assert lowest_win_shares(tmp_path, "selfplay_ppo.py", "--steps", "1000000")[0] > 0.3


@pytest.mark.slow
def test_the_one_file_trainer_runs(tmp_path):
    assert len(lowest_win_shares(tmp_path, "selfplay_ppo.py", "--steps", "50000")) == 1


def test_the_one_file_trainer_credits_each_seat_until_its_next_decision():
    advantages_of = runpy.run_path(EXAMPLES / "selfplay_ppo.py")["advantages_of"]
    # Seat 0 is paid during seat 1's move, and the game ends at the third step.
    seats, dones = torch.tensor([[0], [1], [0], [1]]), torch.tensor([[0], [0], [1], [0]]).bool()
    rewards = torch.tensor([[[0.0, 0]], [[1, -1]], [[2, -2]], [[0, 0]]])
    values, last = torch.tensor([[0.5], [0], [1], [0]]), torch.tensor([[7.0, 4]])
    found = advantages_of(values, seats, rewards, dones, last, 0.5, 0.5)
    assert found[:, 0].tolist() == [1 + 0.5 * 1 - 0.5 + 0.25 * 1, -3, 1, 2]


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_a_function_of_text_is_a_policy(game):
    example = runpy.run_path(EXAMPLES / "text_policy.py")

    def on_second_try(prompt):
        return example["highest_card"](prompt).upper() if "You answered" in prompt else "I pass"

    for answer, fails in ((example["highest_card"], 0), (on_second_try, 0), (str, 1)):
        policy = example["TextPolicy"](answer)
        result = kyuuri_agents.evaluate(game, policy, "random", games=20)
        assert policy.decisions > 20 and policy.fallbacks == fails * policy.decisions
        assert game != "kyuuri" or (result.win_share > 0.6) != fails
    assert example["move_in"]("raise twice", ["raise", "raise twice"]) == "raise twice"
    assert example["move_in"]("play Ace", ["play A"]) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("steps", "at_least"),
    [("400_000", 0.05), pytest.param("2_000_000", 0.3, marks=pytest.mark.statistical)],
)
def test_the_notebook_runs(tmp_path, steps, at_least):
    text = (ROOT / "docs" / "quickstart.ipynb").read_text(encoding="utf-8")
    notebook = nbformat.reads(text.replace("steps=2_000_000", f"steps={steps}"), as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=1800)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/png" in each.get("data", ()) for each in outputs) == 3
    result = kyuuri_agents.evaluate("kyuuri", tmp_path / "runs/quickstart", "scripted:dog")
    assert result.low > at_least


@pytest.mark.slow
def test_fictitious_play_lowers_nash_conv(tmp_path):
    command = [sys.executable, EXAMPLES / "fictitious_play.py", "4"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    curve = [float(each) for each in re.findall(r"NashConv (\S+)", printed)]
    assert curve[0] == pytest.approx(11 / 12, abs=1e-3)
    assert len(curve) == 5 and curve[-1] < 0.6 * curve[0]
    assert (tmp_path / "fictitious_play.png").stat().st_size


@pytest.mark.slow
def test_the_sweep_prunes_trials():
    command = [sys.executable, EXAMPLES / "optuna_sweep.py", "8", "65536"]
    printed = subprocess.check_output(command, text=True)
    assert 0 < int(re.search(r"(\d+) trials were pruned", printed)[1]) < 8
