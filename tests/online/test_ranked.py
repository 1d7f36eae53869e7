"""Ratings, points and the queue, and what a kill leaves of them."""

import contextlib
import dataclasses
import shutil
import sqlite3
import subprocess
import uuid
from datetime import UTC, date, datetime, timedelta

import pytest
from online_support import KYUURI, Guest, ServerProcess, ranked
from support import ROOT

from kyuuri_env.app.online import database as rating
from kyuuri_env.app.online.config import ServerConfig
from kyuuri_env.app.online.database import ServerDatabase
from kyuuri_env.app.online.matchmaking import RankedQueue
from kyuuri_env.match.replay import read_replay

MATCH = read_replay(ROOT / "tests/fixtures/replays_v1/karuta.json")


def decided(winner, loser):
    ranked(winner, loser)
    loser.move("resign")
    return winner.expect("end"), loser.expect("end")


@pytest.mark.slow
def test_points_ratings_and_a_kill(tmp_path):
    flags = (tmp_path / "server.db", "--starting-points", 12, "--match-cost", 7, "--win-points", 3)
    with ServerProcess(*flags) as server:
        hana, robo = Guest(server.url, "Hana"), Guest(server.url, "Robo", program=True)
        assert (hana.account["points"], hana.account["next_cost"], hana.account["rank"]) == (
            12,
            0,
            "D",
        )
        won, lost = decided(hana, robo)
        assert (won["paid"], won["earned"], lost["paid"], lost["earned"]) == (0, 3, 0, 0)
        assert won["rating_change"] == -lost["rating_change"] > 50
        ranked(hana, robo)  # This one is cut short by the kill.

    with ServerProcess(*flags) as server:
        hana, robo = hana.again(server.url), robo.again(server.url)
        assert hana.heard[0]["replay"] == won["replay"]
        assert (hana.account, robo.account) == (won["account"], lost["account"])
        won, lost = decided(hana, robo)
        assert (won["account"]["points"], lost["account"]["points"]) == (12 + 3 - 7 + 3, 12 - 7)
        robo.send("ranked")
        assert robo.refusal() == "no_points"
        robo.send("leaderboard")
        rows = [
            (each["name"], each["program"], each["wins"], each["rank"])
            for each in robo.expect("leaderboard")["rows"]
        ]
        assert rows == [("Hana", False, 2, "C"), ("Robo", True, 0, "E")]
    assert hana.token.encode() not in (tmp_path / "server.db").read_bytes()


@pytest.mark.slow
def test_a_program_learns_that_a_restarted_server_has_lost_its_match(tmp_path):
    with ServerProcess(tmp_path / "server.db") as server:
        command = [*KYUURI, "join", server.url, "karuta", "--ranked", "--as", "random"]
        program, rival = (
            subprocess.Popen(command, stderr=subprocess.PIPE, text=True),
            Guest(server.url),
        )
        ranked(rival)
    with ServerProcess(tmp_path / "server.db", port=server.port):
        assert "lost the match; nobody has paid" in program.communicate(timeout=60)[1]
    assert program.returncode == 2


@pytest.fixture
def accounts(tmp_path):
    opened = ServerDatabase(tmp_path / "server.db", ServerConfig())
    for key in "ab":
        opened.register(key, key, key * 40)
    return opened


def finish(accounts, day, keys="ab"):
    replay = dataclasses.replace(MATCH, id=uuid.uuid4().hex, mode="ranked")
    accounts.finish(replay, dict(enumerate(keys)), day, {})
    return accounts.endings("b", replay.id)[0]["paid"]


def test_the_first_match_of_each_day_is_free(accounts):
    first, second = date(2030, 1, 1), date(2030, 1, 2)
    assert [finish(accounts, day) for day in (first, first, second, first, second)] == [
        0,
        10,
        0,
        10,
        10,
    ]


@pytest.mark.parametrize(
    ("zone", "hours"), [("Pacific/Kiritimati", 14), ("Pacific/Pago_Pago", -11)]
)
def test_the_day_is_that_of_the_servers_time_zone(zone, hours):
    before, today = datetime.now(UTC), ServerConfig(time_zone=zone).today()
    assert today in {(each + timedelta(hours=hours)).date() for each in (before, datetime.now(UTC))}


def test_a_result_its_ratings_and_its_points_are_one_transaction(accounts, tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "server.db")) as database:
        database.execute(
            "CREATE TRIGGER fault BEFORE INSERT ON seats WHEN new.seat = 1"
            " BEGIN SELECT raise(ABORT, 'x'); END"
        )
    before = (tmp_path / "server.db").read_bytes()
    with pytest.raises(sqlite3.IntegrityError):
        finish(accounts, date.today())
    assert (tmp_path / "server.db").read_bytes() == before


def test_the_queue_pairs_the_nearest_and_widens_with_time():
    queue = RankedQueue()
    for name, points in {"a": 1500, "b": 1600, "c": 1620, "d": 2100}.items():
        queue.enter(name, points, 0)
    assert queue.pairs(0) == [["b", "c"]]
    assert queue.pairs(8_000) == []
    assert queue.pairs(9_000) == [["a", "d"]]


def test_an_upset_moves_ratings_further():
    strong, weak = rating.Skill(35, 3), rating.Skill(20, 3)
    expected, upset = (rating.after_match([strong, weak], [winner])[0].rating for winner in (0, 1))
    assert 0 < expected - strong.rating < strong.rating - upset
    assert (strong.rank, weak.rank, rating.Skill(46).rank) == ("B", "E", "Meijin")


def test_a_draw_between_equals_moves_no_rating():
    assert [each.rating for each in rating.after_match([rating.Skill()] * 2, [])] == [1500, 1500]


def test_version_1_opens_whole(tmp_path):
    sample = ROOT / "tests/fixtures/server_v1.sqlite3"
    accounts = ServerDatabase(shutil.copy(sample, tmp_path / "server.db"), ServerConfig())
    assert (tmp_path / "server.version-1.db").read_bytes() == sample.read_bytes()
    assert accounts.knows("a", "a" * 40) and not accounts.knows("a", "b" * 40)
    assert [(each["name"], each["rating"]) for each in accounts.leaderboard()] == [
        ("a", 1605),
        ("b", 1395),
    ]
    assert accounts.standing("a")["points"] == 45
    assert accounts.endings("b")[0]["replay"]["log"] == MATCH.log


@pytest.mark.slow
def test_there_is_one_queue_and_it_is_for_the_newest_karuta(server):
    for asked in ({}, {"game": "karuta"}):
        one, other = Guest(server.url), Guest(server.url)
        one.send("ranked", **asked)
        ranked(other, game="karuta-v1")
        assert one.expect("match")["game"] == other.view["game"] == "karuta-v1"
    guest = Guest(server.url)
    guest.send("ranked", game="kyuuri")
    assert "ranked matches are of karuta" in guest.expect("error")["message"]
