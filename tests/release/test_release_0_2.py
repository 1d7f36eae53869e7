"""What release 0.2 stored opens whole, with the meaning that its names had there."""

import dataclasses
import json
import shutil

import numpy as np
import pytest
import released
from support import FIXTURES

import kyuuri_agents
import kyuuri_training
from kyuuri_env.core.contract.versions import stored_id
from kyuuri_env.match.replay import read_replay
from kyuuri_training.run import run_folder
from kyuuri_training.settings import RunPolicies

RELEASE = FIXTURES / "release_0.2"
RUNS = json.loads((RELEASE / "runs.json").read_text())


@pytest.fixture
def runs(tmp_path):
    return shutil.copytree(RELEASE / "runs", tmp_path / "runs")


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("run", RUNS)
def test_a_run_folder_gives_its_last_checkpoint_in_its_own_version(run):
    game = stored_id(RUNS[run]["game"])
    assert kyuuri_agents.load(RELEASE / "runs" / run).game.full_id == game
    found = released.probabilities(RELEASE / "runs" / run, game)
    assert found == pytest.approx(RUNS[run]["probabilities"], abs=2e-4)


@pytest.mark.slow
@pytest.mark.parametrize("run", RUNS)
def test_a_run_is_copied_and_resumed_by_the_command_that_it_printed(run, runs, kyuuri):
    folder, (game, before) = runs / run, (RUNS[run][key] for key in ("game", "progress"))
    assert dataclasses.asdict(kyuuri_training.resume(folder)) == before
    assert files_in(folder) == files_in(RELEASE / "runs" / run)

    said = kyuuri("train", game, "--out", folder, "--resume", "--steps", before["steps"] + 1)
    [copy] = folder.glob("format-2-*")
    assert str(copy) in said.stderr and files_in(copy) == files_in(RELEASE / "runs" / run)
    config = json.loads((folder / "config.json").read_text())
    assert (config["format_version"], config["game"]) == (3, stored_id(game))
    assert run_folder.read_state(folder)[0].history[:-1] == before["history"]
    assert ("evaluate karuta-v0 " in said.stdout) == (run == "karuta")
    old_rows = (copy / "metrics.csv").read_text().splitlines()
    assert len((folder / "metrics.csv").read_text().splitlines()) == len(old_rows) + 1


def test_a_folder_that_a_stored_run_names_still_means_its_best_checkpoint(runs):
    rival, path = shutil.copytree(runs / "search", runs / "rival"), runs / "search" / "config.json"
    shutil.copy(RELEASE / "exploiter" / "best.safetensors", rival)
    names = {"opponents": [f"{rival}"], "baseline": f"{rival}+search:2"}
    path.write_text(json.dumps({**json.loads(path.read_text()), **names}))
    met = RunPolicies.of(run_folder.read_config(path.parent), {})
    best = kyuuri_agents.load(rival / "best.safetensors").weights["layers.0.weight"]
    for policy in (met.opponents[0], met.baseline.unaided):
        assert np.array_equal(policy.weights["layers.0.weight"], best)


def test_a_folder_that_has_an_animals_name_now_is_still_met(runs, monkeypatch):
    monkeypatch.chdir(runs)
    kyuuri_training.train("black_janken", "owl", steps=1, num_envs=8, eval_games=4)
    path = runs / "search" / "config.json"
    named = {"game": "black_janken", "options": {}, "opponents": ["owl+greedy"], "baseline": "owl"}
    path.write_text(json.dumps({**json.loads(path.read_text()), **named}))
    met = RunPolicies.of(run_folder.read_config(path.parent), {})
    own = kyuuri_agents.load(runs / "owl" / "best.safetensors").weights["layers.0.weight"]
    for policy in (met.opponents[0], met.baseline):
        assert np.array_equal(policy.weights["layers.0.weight"], own)


def test_an_exploiters_folder_is_its_only_checkpoint():
    stored = json.loads((RELEASE / "exploiter.json").read_text())["probabilities"]
    assert released.probabilities(RELEASE / "exploiter", "kyuuri") == pytest.approx(
        stored, abs=2e-4
    )


def test_a_replay_of_bare_karuta_is_judged_by_the_rule_that_it_was_played_by():
    replay = read_replay(RELEASE / "karuta_replay.json")
    last, _ = replay.views(0)[-1]
    assert (last["game"], last["winners"]) == ("karuta-v0", replay.winners)
    with pytest.raises(ValueError, match="do not lead to its result"):
        dataclasses.replace(replay, game_version=1).views(0)


def test_recorded_decisions_have_the_same_arrays():
    stored = np.load(RELEASE / "decisions.npz")
    again = kyuuri_agents.record("kyuuri", "random", games=1, num_players=3)
    assert stored.keys() == again.keys()
    assert all(np.array_equal(stored[name], again[name]) for name in again)


def test_a_stored_run_goes_on_meeting_the_champion_that_it_met(runs):
    path = runs / "search" / "config.json"
    names = {
        "game": "black_janken",
        "options": {},
        "opponents": ["champion"],
        "baseline": "champion+search",
    }
    path.write_text(json.dumps({**json.loads(path.read_text()), **names}))
    met = RunPolicies.of(run_folder.read_config(path.parent), {})
    assert met.opponents[0].name == met.baseline.unaided.name == "champion-0.2"
