"""Watching a run, repeating it from a file, and plotting several."""

import csv
import json
import shutil

import numpy as np
import pytest
import torch
from support import FIXTURES, TINY, flags

import kyuuri_agents
from kyuuri_env.core.errors import InputError
from kyuuri_training import plot, resume, train
from kyuuri_training.device import hardware
from kyuuri_training.run import run_folder
from kyuuri_training.run.config_file import over_file
from kyuuri_training.settings import make_config

SELDOM = {**TINY, "eval_every": 100}
SMALL = {"num_players": 2, "hand_size": 2, "ranks": 3, "suits": 2, "deals": 1, "reward": "win"}


def rows_of(run):
    with (run / "metrics.csv").open(newline="") as file:
        return [{k: float(v) for k, v in row.items() if v} for row in csv.DictReader(file)]


def test_on_update_gets_each_row_of_the_metrics(tmp_path):
    given = []
    train("kyuuri", tmp_path, steps=3072, on_update=lambda _, p: given.append(p.metrics), **TINY)
    assert given == [pytest.approx(row, rel=1e-6) for row in rows_of(tmp_path)[1:]]
    assert ["eval/win_share" in each for each in given] == [False, True, True]


@pytest.mark.parametrize("goes_on", [lambda p: p.updates < 3, lambda p: np.int64(p.updates) < 3])
def test_on_update_stops_a_run_at_once_and_it_is_saved(tmp_path, goes_on):
    run = train("kyuuri", tmp_path, steps=8192, on_update=lambda _, p: goes_on(p), **SELDOM)
    assert run.updates == run_folder.read_state(tmp_path)[0].updates == 3
    assert kyuuri_agents.load(tmp_path).training["steps"] == 3072
    assert resume(tmp_path).steps == 8192


@pytest.mark.parametrize("error", [ZeroDivisionError, SystemExit, KeyboardInterrupt])
def test_an_exception_in_on_update_loses_nothing(tmp_path, error):
    def fail(config, progress):
        raise error

    with pytest.raises(error):
        train("kyuuri", tmp_path, steps=8192, on_update=fail, **SELDOM)
    assert kyuuri_agents.load(tmp_path).training["steps"] == 1024


def test_a_run_has_a_curve_and_keeps_early_checkpoints(tmp_path):
    run = train("kyuuri", tmp_path, steps=16 * 1024, **{**TINY, "eval_every": 0})
    assert [each["steps"] for each in run.history] == list(range(0, 17 * 1024, 2048))
    kept = {int(each.stem): each for each in (tmp_path / "earlier").iterdir()}
    assert sorted(kept) == [2048, 4096, 8192, 12288]
    assert all(kyuuri_agents.load(path).training["steps"] == steps for steps, path in kept.items())
    assert "nash_conv" not in run.history[-1]


def test_a_small_game_reports_its_nash_conv_unasked(tmp_path):
    run = train("kyuuri", tmp_path / "a", options=SMALL, steps=1024, **TINY)
    exact = kyuuri_agents.nash_conv("kyuuri", tmp_path / "a", **SMALL)
    assert run.history[-1]["nash_conv"] == pytest.approx(exact)
    assert "nash_conv" in resume(tmp_path / "a", steps=2048).history[-1]
    declined = train("kyuuri", tmp_path / "b", options=SMALL, steps=1, nash_conv=False, **TINY)
    assert "nash_conv" not in declined.history[-1]


def test_a_runs_config_repeats_it(kyuuri, tmp_path):
    own = ("--players", "3,5", "--seed", 7, "--opponents", "self,dog", "--steps", 2000)
    kyuuri("train", "kyuuri", *flags(TINY), *own, "--out", tmp_path / "a")
    again = ("train", "kyuuri", "--config", tmp_path / "a/config.json", "--out")
    assert "no effect" not in kyuuri(*again, tmp_path / "b").stderr
    first, second = (kyuuri_agents.load(tmp_path / name) for name in "ab")
    assert first.training["config"] == second.training["config"]
    assert all(np.array_equal(each, second.weights[key]) for key, each in first.weights.items())

    kyuuri(*again, tmp_path / "c", "--minutes", 0.001, "--seed", 8, "--players", 4)
    config = run_folder.read_config(tmp_path / "c")
    assert (config.steps, config.seed, config.options["num_players"]) == (0, 8, 4)
    assert "not of" in kyuuri("train", "karuta", *again[2:], tmp_path / "d", status=2).stderr


def test_the_config_of_an_old_run_keeps_its_meaning(kyuuri, tmp_path):
    stored = json.loads((FIXTURES / "run_v1/config.json").read_text()) | {"baseline": "champion"}
    (tmp_path / "old.json").write_text(json.dumps(stored))
    kyuuri("train", "kyuuri", "--config", tmp_path / "old.json", "--out", tmp_path / "run")
    config = run_folder.read_config(tmp_path / "run")
    assert (config.baseline, config.muon) == ("champion-0.1", 0)


def test_settings_come_from_toml_as_an_editor_saves_it(kyuuri, tmp_path):
    text = (FIXTURES / "settings_1.toml").read_text()
    (tmp_path / "s.TOML").write_text(text, encoding="utf-8-sig", newline="\r\n")
    kyuuri("train", "kyuuri", "--config", tmp_path / "s.TOML", "--out", tmp_path / "run")
    config = run_folder.read_config(tmp_path / "run")
    assert (config.num_envs, config.hidden, config.also) == (64, (16,), [{"hand_size": 4}])
    assert (config.options["num_players"], config.options["follow"]) == ([3, 5], "previous")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("learning_rat = 0.1", "learning_rate"),
        ("steps: 5", "line 1"),
        ("num_envs = 1\nnum-envs = 2", "twice"),
        ("options = 4", "[options]"),
        ("game = 'karuta'", "not of"),
        ("baseline = 'bomb:Policy'", "bomb"),
    ],
)
def test_a_faulty_file_is_refused_and_imports_nothing(kyuuri, tmp_path, monkeypatch, text, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bomb.py").write_text("raise SystemExit(9)")
    (tmp_path / "s.toml").write_text(text)
    assert cause in kyuuri("train", "kyuuri", "--config", "s.toml", status=2).stderr
    assert not (tmp_path / "runs").exists()


def made_up_run(folder, points, **settings):
    folder.mkdir()
    stored = json.loads((FIXTURES / "run_v2/config.json").read_text())
    (folder / "config.json").write_text(json.dumps(stored | settings))
    lines = [f"{index},{steps},{share}\n" for index, (steps, share) in enumerate(points)]
    (folder / "metrics.csv").write_text("".join(["updates,steps,eval/win_share\n", *lines]))
    return folder


def test_a_plot_shows_the_mean_and_the_range_of_the_seeds(tmp_path):
    first = made_up_run(tmp_path / "mine-seed1", [(0, 0.1), (2e6, 0.5)])
    second = made_up_run(tmp_path / "mine-seed2", [(0, 0.3), (1e6, 0.5), (1.5e6, ""), (2e6, 0.6)])
    [axes] = plot([[first, second], first]).axes
    assert np.allclose(axes.lines[0].get_xydata(), [[0, 0.2], [1, 0.4], [2, 0.55]])
    corners = axes.collections[0].get_paths()[0].vertices
    assert sorted(y for x, y in corners if x == 1) == pytest.approx([0.3, 0.5])
    legend = [each.get_text() for each in axes.get_legend().get_texts()]
    assert legend == ["mine (mean and range of 2 seeds)", "mine-seed1"]

    other = made_up_run(tmp_path / "other", [(0, 0.1)], baseline="champion")
    with pytest.raises(InputError, match="cannot share an axis"):
        plot([first, other])


@pytest.mark.parametrize(("kind", "mark"), [("png", b"PNG"), ("svg", b"<svg"), ("PDF", b"%PDF")])
def test_the_plot_command_writes_each_format_and_replaces_nothing(kyuuri, tmp_path, kind, mark):
    run, out = shutil.copytree(FIXTURES / "run_v2", tmp_path / "$a_$"), tmp_path / f"c.{kind}"
    kyuuri("plot", run, "--out", out, "--metric", "entropy", "--by", "seconds")
    assert mark in out.read_bytes()[:400]
    assert "--overwrite" in kyuuri("plot", run, "--out", out, status=2).stderr
    assert "train/entropy" in kyuuri("plot", run, "--out", out, "--metric", "x", status=2).stderr
    assert "no run folder" in kyuuri("plot", tmp_path, "--out", out, status=2).stderr


def test_the_default_threads_follow_the_environment_and_the_networks_size(monkeypatch):
    def threads(**settings):
        with hardware.in_use(make_config("kyuuri", {}, settings)):
            return torch.get_num_threads()

    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert (threads(), threads(hidden=(16,)), threads(threads=2)) == (3, 1, 2)


def test_torchs_false_stops_a_run_too(tmp_path):
    run = train("kyuuri", tmp_path, steps=8192, on_update=lambda *_: torch.tensor(False), **SELDOM)
    assert run.updates == 1


def test_a_repeated_run_unties_its_weights_against_new_opponents(tmp_path):
    run_folder.write_config(tmp_path, make_config("black_janken", {}, {}))
    for changes, is_tied in (({}, True), ({"opponents": ["random"]}, False)):
        request = over_file(str(tmp_path), "black_janken", {}, changes)
        assert make_config(*request).symmetric == is_tied


def test_a_file_may_give_a_whole_number_with_an_exponent(tmp_path):
    (tmp_path / "a.toml").write_text("steps = 2e7")
    assert over_file(str(tmp_path / "a.toml"), "kyuuri", {}, {}).settings == {"steps": 20_000_000}
