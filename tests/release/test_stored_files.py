"""What the release wrote still opens, whole."""

import dataclasses
import json

import numpy as np
import protocol_v1
import pytest
import released
from online_support import ServerProcess
from support import FIXTURES
from websockets.sync.client import connect

import kyuuri_agents
import kyuuri_env
import kyuuri_training
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.profile.unfinished import unfinished
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.contract.versions import stored_id
from kyuuri_env.match.format import format_of
from kyuuri_env.match.replay import read_replay
from kyuuri_training.run import run_folder

runs = pytest.mark.parametrize(
    ("release", "run"),
    [
        (path.parents[1].name.removeprefix("release_"), path.name)
        for path in sorted(FIXTURES.glob("release_0.[!2]/runs/*"))
    ],
)
since_0_3 = pytest.mark.parametrize("release", ["0.3"])


@runs
def test_a_checkpoint_gives_the_same_probabilities(run, stored, promised):
    game, folder = released.RUNS[run].split()[0], stored / "runs" / run
    for checkpoint in folder.glob("latest.*"):
        found = released.probabilities(checkpoint, game)
        assert found == pytest.approx(promised("runs")[run]["probabilities"], abs=2e-4)
    assert (folder / "latest.safetensors").exists()


@runs
def test_a_run_resumes_with_its_counters_and_history(run, stored, promised, assert_keeps):
    folder, before = stored / "runs" / run, promised("runs")[run]["progress"]
    assert_keeps(dataclasses.asdict(kyuuri_training.resume(folder)), before)
    settings = json.loads((folder / "config.json").read_text())
    seen = []
    after = kyuuri_training.resume(
        folder, steps=before["steps"] + 1, on_update=lambda *given: seen.append(given)
    )
    assert after.updates == before["updates"] + 1
    assert after.history[:-1] == before["history"]
    [(config, _)] = seen
    del settings["format_version"], settings["steps"]
    assert stored_id(config.game) == stored_id(settings.pop("game"))
    assert_keeps(json.loads(json.dumps(dataclasses.asdict(config))), settings)


def test_a_run_opens_without_the_file_that_it_started_from(stored):
    path = stored / "runs" / next(iter(released.RUNS)) / "config.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "start_from": "gone.safetensors"}))
    assert run_folder.read_config(path.parent).start_from == "gone.safetensors"


@pytest.mark.parametrize("game", kyuuri_env.GAMES)
def test_a_replay_leads_to_the_view_that_its_player_saw(game, stored, promised):
    last_seen = protocol_v1.views_in(promised("online_matches")[game])[-1]
    replay = read_replay(stored / "profile" / "replays" / f"{game}.json")
    last, _ = replay.views(replay.seat)[-1]
    for key in {"winners", "scores", "hands", "laid", "territories", "read"} & set(last_seen):
        assert last[key] == last_seen[key]


def test_a_profile_gives_the_same_statistics(
    release, stored, promised, assert_keeps, kyuuri, monkeypatch
):
    monkeypatch.setenv("KYUURI_HOME", str(stored / "profile"))
    for replay in (stored / "profile" / "replays").iterdir():
        replay.unlink()  # Or a lost database would be rebuilt from them.
    printed = kyuuri("stats", "--json").stdout
    tables = json.loads(printed)
    if release == "0.1":
        tables = json.loads(printed.replace('"karuta-v0"', '"karuta"'))
        assert tables["summary"].pop(2)["matches"] == 0  # Version 1 has not been played.
    assert_keeps(tables, promised("stats"))


def test_a_server_database_keeps_its_accounts_and_matches(stored, promised, assert_keeps):
    matches = promised("online_matches")
    with (
        ServerProcess(stored / "server.sqlite3") as server,
        connect(server.url, proxy=None) as line,
    ):
        protocol_v1.hello(line)
        *owed, welcome = (json.loads(line.recv(60)) for _ in range(len(matches) + 1))
    assert_keeps(
        [each["replay"] for each in owed], [each[-1]["replay"] for each in matches.values()]
    )
    assert_keeps(welcome["account"], matches["karuta"][-1]["account"])


@since_0_3
def test_a_server_database_gives_the_same_scoreboard(stored, promised, assert_keeps, kyuuri):
    printed = kyuuri("stats", "--db", stored / "server.sqlite3", "--json").stdout
    assert promised("scoreboard")["policies"][0]["policy"] == "mine"
    assert_keeps(json.loads(printed), promised("scoreboard"))


@since_0_3
def test_a_mixture_decisions_and_an_unfinished_game_open(stored):
    pool = kyuuri_agents.load(stored / "pool.toml")
    assert pool.weights.tolist() == [0.5, 0.25, 0.25] and pool.members[2].weights
    decisions = np.load(stored / "decisions.npz")
    again = kyuuri_agents.record("kyuuri", "random", games=1, num_players=3)
    assert all(np.array_equal(decisions[name], again[name]) for name in decisions)
    [so_far] = unfinished(Profile(stored / "profile"))
    game = get_game(so_far.game_id)
    match = format_of(game).continued(game, game.options.parse(so_far.options), so_far.log)
    assert match.waiting_for == [so_far.seat]
