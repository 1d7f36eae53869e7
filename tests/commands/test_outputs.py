"""No output replaces a user's file, lands in the wrong place, or leaves anything behind."""

import csv
import dataclasses
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from support import FIXTURES, TINY, flags

import kyuuri_agents
import kyuuri_training
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.files import claimed_file, claimed_folder, partial_name
from kyuuri_env.match import replay as replays

PAIR = ("kyuuri", "random", "scripted:dog", "--games", 8)
RECORD = ("record", "kyuuri", "random", "--games", 2, "--out")
WRITERS = {
    "data.npz": RECORD,
    "compared": ("compare", *PAIR, "--report"),
    "rated": ("tournament", *PAIR, "--report"),
    "replays": ("evaluate", *PAIR[:2], "--against", *PAIR[2:], "--save-replays"),
    "run": ("train", "kyuuri", *flags(TINY), "--steps", 1, "--out"),
    "response": ("exploit", *PAIR[:2], "--steps", 1, "--games", 8, "--threads", 1, "--out"),
}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def everything_in(folder):
    return sorted(str(each.relative_to(folder)) for each in folder.rglob("*"))


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
def test_a_tilde_is_the_home_folder_and_nothing_hidden_stays(name, kyuuri, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    kyuuri(*WRITERS[name], f"~/{name}")
    assert (tmp_path / "home" / name).exists()
    assert not (tmp_path / "~").exists() and not list(tmp_path.glob(f"home/{name}/.*"))


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("empty", ["", " "])
def test_an_empty_name_is_refused(name, empty, kyuuri, tmp_path):
    assert "is no name" in kyuuri(*WRITERS[name], empty, status=2).stderr
    assert not everything_in(tmp_path)


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_in_a_folders_place_is_named_and_kept(name, kyuuri, tmp_path):
    (tmp_path / "mine").write_text("kept")
    assert "mine is a file" in kyuuri(*WRITERS[name], f"mine/{name}", status=2).stderr
    assert (tmp_path / "mine").read_text() == "kept"


@pytest.mark.parametrize("name", sorted(WRITERS.keys() - {"replays"}))
def test_a_second_writer_is_refused(name, kyuuri):
    files = {"data.npz": name, "compared": f"{name}/report.html", "rated": f"{name}/report.html"}
    with claimed_file(files[name]) if name in files else claimed_folder(name):
        assert "another process" in kyuuri(*WRITERS[name], name, status=2).stderr


def test_a_report_is_replaced_only_when_asked(kyuuri, tmp_path):
    kyuuri(*WRITERS["compared"], "r")
    assert "--overwrite" in kyuuri(*WRITERS["rated"], "r", status=2).stderr
    assert "Comparison" in (tmp_path / "r/report.html").read_text("utf-8")
    kyuuri(*WRITERS["rated"], "r", "--overwrite")
    assert "Tournament" in (tmp_path / "r/report.html").read_text("utf-8")


def test_save_mlp_replaces_a_file_only_when_asked(tmp_path):
    def save(value, **more):
        weights = {"0.weight": np.full((13, get_game("kyuuri").observation.size), value)}
        kyuuri_agents.save_mlp(weights, "new/a.safetensors", "kyuuri", activation="relu", **more)

    def saved():
        return kyuuri_agents.load("new").weights["layers.0.weight"][0, 0]

    save(1.0)
    with pytest.raises(ValueError, match="overwrite=True"):
        save(2.0)
    assert saved() == 1
    save(3.0, overwrite=True)
    assert saved() == 3 and everything_in(tmp_path) == ["new", f"new{os.sep}a.safetensors"]


def test_what_a_killed_writer_left_goes_and_a_live_writers_file_stays(kyuuri, tmp_path):
    own, abandoned, live = (partial_name(tmp_path / name) for name in ("a.npz", "b.npz", "c.npz"))
    for each in (own, abandoned, live):
        each.touch()
    os.utime(abandoned, (0, 0))
    kyuuri(*RECORD, "a.npz")
    assert everything_in(tmp_path) == [live.name, "a.npz"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_a_terminated_command_leaves_nothing(tmp_path):
    command = ["record", "kyuuri", "random", "--games", "10000000", "--out", "out/a.npz"]
    with subprocess.Popen([sys.executable, "-m", "kyuuri_scripts", *command]) as process:
        while process.poll() is None and not list(tmp_path.glob("out/.a.npz.lock")):
            time.sleep(0.05)
        time.sleep(0.2)
        process.send_signal(signal.SIGTERM)
    assert everything_in(tmp_path) == ["out"]


def test_a_replay_that_could_not_be_read_is_not_written(tmp_path, monkeypatch):
    replay = replays.read_replay(FIXTURES / "replays_v1" / "kyuuri.json")
    longest = dataclasses.replace(replay, log=replay.log[-1:] * 100_000)
    replays.write_replay(tmp_path / "long.json", longest)
    assert len(replays.read_replay(tmp_path / "long.json").log) == 100_000
    monkeypatch.setattr(replays, "MAX_LINES", 10)
    with pytest.raises(ValueError, match="cannot be kept"):
        replays.write_replay(tmp_path / "longer.json", replay)
    assert everything_in(tmp_path) == ["long.json"]


@pytest.mark.parametrize(
    "saved_again",
    [
        lambda lines: [line.rstrip(",") for line in lines],
        lambda lines: ["\ufeff" + lines[0], "", *lines[1:], ",,,"],
        lambda lines: [f"{'note' if line is lines[0] else 'x'},{line}" for line in lines],
    ],
)
@pytest.mark.parametrize("while_training", [False, True])
def test_metrics_that_a_spreadsheet_saved_keep_their_rows(saved_again, while_training, tmp_path):
    path = tmp_path / "run" / "metrics.csv"

    def save_again(config=None, progress=None):
        if progress is None or (while_training and progress.updates == 4):
            path.write_text("\n".join(saved_again(path.read_text().splitlines())), "utf-8")

    kyuuri_training.train("kyuuri", "run", steps=6 * 1024, on_update=save_again, **TINY)
    if not while_training:
        save_again()
    kyuuri_training.resume("run", steps=7 * 1024)
    rows = list(csv.DictReader(path.read_text("utf-8").splitlines()))
    assert [int(row["steps"]) for row in rows] == list(range(0, 8 * 1024, 1024))


def test_record_replaces_a_file_only_when_asked(kyuuri, tmp_path):
    (out := tmp_path / "data.npz").write_text("mine")
    command = "record", "kyuuri", "random", "--games", 1, "--out", out
    assert "--overwrite" in kyuuri(*command, status=2).stderr
    assert out.read_text() == "mine"
    kyuuri(*command, "--overwrite")
    assert out.read_bytes().startswith(b"PK")
