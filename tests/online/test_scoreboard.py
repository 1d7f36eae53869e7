"""`serve --offer` and `stats --db`."""

import csv
import json
import shutil
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from match_support import run_sql
from online_support import Guest, ServerProcess
from support import FIXTURES

import kyuuri_agents
from kyuuri_agents.evaluation.interval import share_interval
from kyuuri_env.app.online.config import ServerConfig
from kyuuri_env.app.online.database import ServerDatabase
from kyuuri_env.core.contract.policy import fingerprint_of
from kyuuri_env.match.replay import read_replay

RUN = FIXTURES / "release_0.1/runs/kyuuri"
SAMPLE = replace(
    read_replay(FIXTURES / "replays_v1/kyuuri.json"), options={"num_players": 3}, mode="private"
)


class Club:
    def __init__(self, path):
        self.path, self._database, self._count = path, ServerDatabase(path, ServerConfig()), 0

    def play(self, players, winners, weights="a" * 64, resigner=None, tokens=None, programs=()):
        """Names in capitals are accounts."""
        keys = {seat: name.lower() for seat, name in enumerate(players) if name[0].isupper()}
        for seat, key in keys.items():
            self._database.register(key, players[seat], (tokens or {}).get(key, key))
        policies = [seat for seat in range(3) if seat not in keys]
        log = [{"type": "resign", "seat": resigner}] if resigner is not None else SAMPLE.log
        self._count += 1
        about = {"players": players, "programs": [*programs, *policies], "winners": winners}
        replay = replace(SAMPLE, id=f"{self._count:032}"[::-1], log=log, **about)
        self._database.finish(replay, keys, date(2030, 1, 1), dict.fromkeys(policies, weights))


@pytest.fixture
def club(tmp_path):
    return Club(tmp_path / "server.db")


def rows_of(kyuuri, path):
    return json.loads(kyuuri("stats", "--db", path, "--json").stdout)["policies"]


def test_a_person_and_not_a_game_is_the_sample(kyuuri, club):
    for _ in range(250):
        club.play(["Hana", "mine", "mine"], [0])
    club.play(["Ren", "mine", "mine"], [1])
    club.play(["Aoi", "mine", "owl"], [0, 2])
    mine, owl = rows_of(kyuuri, club.path)
    assert (mine["policy"], mine["people"], mine["games"], mine["mixed"]) == ("mine", 3, 252, 1)
    assert mine["win_share"] == 0.5 and mine["fair_share"] == pytest.approx(1 / 3)
    assert (mine["low"], mine["high"]) == pytest.approx(share_interval([1, 0, 0.5]))
    assert mine["high"] - mine["low"] > 0.7
    assert (owl["people"], owl["win_share"], owl["low"], owl["high"]) == (1, 0.5, 0, 1)
    printed = kyuuri("stats", "--db", club.path).stdout
    assert ["owl", "0.500", "0.000", "to", "1.000", "0.333", "1", "1", "0", "1"] in map(
        str.split, printed.splitlines()
    )


def test_resigning_loses_and_wins_the_others_nothing(kyuuri, club):
    club.play(["Hana", "Ren", "mine"], [1, 2], resigner=0)
    [row] = rows_of(kyuuri, club.path)
    assert (row["people"], row["games"], row["resigned"], row["win_share"]) == (1, 1, 1, 0)


def test_one_browser_under_two_names_is_one_person_and_a_program_is_none(kyuuri, club):
    for name in ("Hana", "Ren"):
        club.play([name, "Robo", "mine"], [1], tokens={name.lower(): "same"}, programs=[1])
    rows = rows_of(kyuuri, club.path)
    assert [(row["policy"], row["people"]) for row in rows] == [("Robo (program)", 1), ("mine", 1)]
    [first, _] = csv.DictReader(kyuuri("stats", "--db", club.path, "--csv").stdout.splitlines())
    assert (first["policy"], first["games"]) == ("Robo (program)", "2")


def test_a_name_that_got_new_weights_gets_a_new_row(kyuuri, club):
    club.play(["Hana", "mine", "mine"], [0], "a" * 64)
    club.play(["Hana", "mine", "mine"], [1], "b" * 64)
    assert [row["win_share"] for row in rows_of(kyuuri, club.path)] == [1, 0]
    assert "mine (bbbbbbbb)" in kyuuri("stats", "--db", club.path).stdout


def test_a_damaged_match_is_left_out_and_a_wrong_file_is_named(kyuuri, club, tmp_path):
    assert "Nobody has finished" in kyuuri("stats", "--db", club.path).stdout
    for winners in ([0], [1]):
        club.play(["Hana", "mine", "mine"], winners)
    run_sql(club.path, "UPDATE matches SET replay = '{' WHERE rowid = 1")
    assert "Matches left out: 1" in kyuuri("stats", "--db", club.path).stderr
    assert rows_of(kyuuri, club.path)[0]["games"] == 1
    for arguments, cause in [
        (("--db", FIXTURES / "profile_v1.sqlite3"), "not a sound server database"),
        (("--db", tmp_path / "none.db"), "does not exist"),
        (("--save-replays", tmp_path), "needs --db"),
    ]:
        assert cause in kyuuri("stats", *arguments, status=2).stderr


def test_a_released_database_is_read_as_it_is_and_its_replays_are_saved(kyuuri, tmp_path):
    sample = FIXTURES / "release_0.1/server.sqlite3"
    path, folder = shutil.copy(sample, tmp_path / "server.db"), tmp_path / "replays"
    for _ in range(2):
        assert "1 of black_janken" in kyuuri("stats", "--db", path, "--save-replays", folder).stderr
    assert path.read_bytes() == sample.read_bytes() and len(list(folder.iterdir())) == 3
    assert kyuuri_agents.read_replays(folder, game="kyuuri")["observation"].shape[1] == 141
    with pytest.raises(ValueError, match="no replays of karuta-v1"):
        kyuuri_agents.read_replays(folder, game="karuta")


@pytest.mark.slow
def test_an_offered_checkpoint_is_played_counted_and_learned_from(kyuuri, tmp_path):
    path, chosen = tmp_path / "server.db", []
    for policy in (RUN, f"{RUN}+greedy", "owl"):
        with ServerProcess(path, "--offer", f"my run={policy}") as server:
            guest = Guest(server.url, "Hana", "h" * 32)
            guest.send("play", game="kyuuri", policies=["my run"], options={"deals": 1})
            assert guest.expect("match")["players"] == ["Hana", *["my run"] * 3]
            while guest.next()["type"] != "end":
                if legal := guest.view["legal_actions"]:
                    chosen += [legal[-1]] * (len(legal) > 1)
                    guest.move("action", action=legal[-1])
            kyuuri("stats", "--db", path, "--save-replays", tmp_path / "replays")
    rows = rows_of(kyuuri, path)
    is_greedy = kyuuri_agents.load(RUN).greedy
    assert [row["games"] for row in rows] == ([2, 1] if is_greedy else [1, 1, 1])
    decisions = kyuuri_agents.read_replays(tmp_path / "replays")
    assert np.array_equal(decisions["action"][decisions["is_person"]], chosen)


def test_policies_that_play_differently_have_different_fingerprints():
    names = [f"{RUN}+greedy", f"{RUN}+sample", f"{RUN}+search", f"{RUN}+search:9", "owl", "crowd"]
    found = [fingerprint_of(kyuuri_agents.load(each, "kyuuri")) for each in [*names, "owl"]]
    assert len(set(found)) == len(names) and found[-1] == found[-3]


@pytest.mark.parametrize(
    ("offers", "cause"),
    [
        ([f"{RUN}"], "is not NAME=POLICY"),
        (["mine=runs/nowhere"], "no policy 'runs/nowhere'"),
        ([f"Owl={RUN}"], "has a policy named Owl already"),
        ([f"a={RUN}", "a=owl"], "has a policy named a already"),
        ([f"<b>={RUN}"], "the name of an offer is"),
    ],
)
def test_an_offer_that_cannot_be_made(kyuuri, offers, cause):
    flags = [word for each in offers for word in ("--offer", each)]
    assert cause in kyuuri("serve", "--port", 0, *flags, status=2).stderr
