import contextlib
import csv
import dataclasses
import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from match_support import AKIKAZE, AKINO, MEGURI, MURASAME, SUMINOE, Duel, full_disk, replay_of
from support import FIXTURES

from kyuuri_env.app import sqlite
from kyuuri_env.app.profile.analysis import analyse
from kyuuri_env.app.profile.practice import Practice
from kyuuri_env.app.profile.puzzles import unsolved
from kyuuri_env.app.profile.schema import SCHEMA
from kyuuri_env.app.profile.store import FILE, Profile, RunScore
from kyuuri_env.core.errors import InputError
from kyuuri_env.games.kyuuri import GAME as KYUURI
from kyuuri_env.match.replay import Replay, write_replay


@pytest.fixture(scope="module")
def played():
    return replay_of("kyuuri", ["owl", "frog", "frog"])


@pytest.fixture
def result(played):
    def make(opponents, winners, **changes):
        changes = {
            "id": uuid.uuid4().hex,
            "players": ["", *opponents],
            "winners": winners,
        } | changes
        return dataclasses.replace(played, **changes)

    return make


def test_winning_with_the_strongest_open_animal_opens_the_next(result):
    profile = Profile()
    games = [
        (result(["frog", "frog"], [0]), None),
        (result(["frog", "catfish"], [1]), None),
        (result(["frog", "catfish"], [0], mode="private"), None),
        (result(["frog", "catfish"], [0], seat=None), None),
        (result(["elephant", "owl"], [0]), None),
        (result(["frog", "catfish"], [0]), "dog"),
        (result(["catfish", "catfish"], [0]), None),
        (result(["dog", "tiger"], [0, 1]), "tiger"),
        (result(["tiger", "frog"], [0]), "owl"),
        (result(["owl", "frog"], [0]), "elephant"),
        (result(["elephant", "frog"], [0]), None),
    ]
    assert profile.open_opponents(KYUURI) == ["frog", "catfish"]
    assert [profile.record(game)[1] for game, _ in games] == [opened for _, opened in games]
    assert len(Profile().open_opponents(KYUURI)) == 6


def test_a_match_is_kept_once_and_a_kill_after_its_replay_loses_nothing(result):
    profile, kept, cut_short = Profile(), result(["a", "b"], [0]), result(["catfish", "b"], [0])
    profile.record(kept), profile.record(kept)
    write_replay(profile.replays / cut_short.file_name, cut_short)
    (profile.replays / "notes.json").write_text("not a replay")
    assert analyse(Profile())["summary"][0]["matches"] == 2
    assert profile.open_opponents(KYUURI)[-1] == "dog"


def test_killing_the_writer_loses_no_match_that_it_had_reported(result, tmp_path):
    write_replay(tmp_path / "one.json", result(["a", "b"], [0]))
    program = (
        "import dataclasses, pathlib, sys, uuid\n"
        "from kyuuri_env.match.replay import read_replay\n"
        "from kyuuri_env.app.profile.store import Profile\n"
        "replay, profile = read_replay(pathlib.Path(sys.argv[1])), Profile()\n"
        "while True:\n"
        "    path, _ = profile.record(dataclasses.replace(replay, id=uuid.uuid4().hex))\n"
        "    print(path.name, flush=True)"
    )
    command = [sys.executable, "-c", program, tmp_path / "one.json"]
    writers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    reported = {each.stdout.readline().strip() for each in writers for _ in range(15)}
    for each in writers:
        each.kill()
        reported |= set(each.communicate()[0].split())
    profile = Profile()
    assert not profile.set_aside
    assert reported <= {row["replay"] for row in analyse(profile)["matches"]}


def test_two_windows_start_together(result):
    def window(number):
        profile = Profile()
        profile.set(f"setting {number}", number)
        profile.record(result(["catfish", "b"], [0]))
        return profile.token("ws://a", "name")

    with ThreadPoolExecutor(4) as windows:
        assert len(set(windows.map(window, range(8)))) == 1
    profile = Profile()
    assert (len(profile.settings()), analyse(profile)["summary"][0]["wins"]) == (8, 8)
    assert profile.open_opponents(KYUURI)[-1] == "dog"


def foreign(path):
    path.unlink()
    with contextlib.closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"nonsense" * 99),
        lambda path: path.write_bytes(path.read_bytes()[:6000]),
        lambda path: path.write_bytes(
            path.read_bytes()[:8192] + b"\xee" * (path.stat().st_size - 8192)
        ),
        foreign,
    ],
)
def test_a_damaged_store_is_set_aside_and_rebuilt(kyuuri, home, result, damage):
    Profile().record(result(["catfish", "b"], [0]))
    damage(home / FILE)
    damaged = (home / FILE).read_bytes()
    shown = kyuuri("stats", "--json")
    [aside] = home.glob("profile.damaged-*")
    assert aside.read_bytes() == damaged and aside.name in shown.stderr
    assert json.loads(shown.stdout)["summary"][0]["wins"] == 1
    assert Profile().open_opponents(KYUURI)[-1] == "dog"


def test_what_can_be_read_of_a_damaged_store_is_kept(home):
    token = Profile().token("ws://a", "hana")
    with contextlib.closing(sqlite3.connect(home / FILE)) as other:
        other.execute("DROP TABLE drills")
    profile = Profile()
    assert profile.set_aside and profile.token("ws://a", "hana") == token


def test_damage_while_it_is_open(home, result):
    profile = Profile()
    (home / FILE).write_bytes(b"nonsense" * 99)
    assert profile.record(result(["a", "b"], [0]))[0].exists()
    assert len(profile.set_aside) == analyse(profile)["summary"][0]["matches"] == 1


def test_a_newer_store_is_left_alone(kyuuri, home):
    Profile()
    newer = SCHEMA._replace(steps=[*SCHEMA.steps, ["ALTER TABLE matches ADD COLUMN mood TEXT"]])
    sqlite.prepare(home / FILE, newer)
    before = (home / FILE).read_bytes()
    assert "upgrade kyuuri" in kyuuri("stats", status=2).stderr
    assert (home / FILE).read_bytes() == before


def test_a_failed_upgrade_changes_nothing(home):
    Profile()
    before = (home / FILE).read_bytes()
    with pytest.raises(InputError):
        sqlite.prepare(
            home / FILE, SCHEMA._replace(steps=[*SCHEMA.steps, ["DROP TABLE drills", "?"]])
        )
    assert (home / FILE).read_bytes() == before


def played_games(profile):
    return {each["game"]: each["matches"] for each in analyse(profile)["summary"]}


@pytest.fixture
def old(home):
    """The bytes of a profile of version 1, which lies in the data folder."""
    home.mkdir()
    return shutil.copyfile(FIXTURES / "profile_v1.sqlite3", home / FILE).read_bytes()


def test_a_profile_is_copied_before_its_upgrade(home, old):
    (taken := home / "profile.version-1.sqlite3").write_text("mine")
    copy = Profile().before_upgrade
    assert copy == home / "profile.version-1-2.sqlite3" and taken.read_text() == "mine"
    assert copy.read_bytes() == old != (home / FILE).read_bytes()
    assert copy.stat().st_mode & 0o777 == 0o600
    assert Profile().before_upgrade is None
    (home / FILE).write_bytes(old)  # As a kill between the copy and the upgrade leaves it.
    assert Profile().before_upgrade == copy and len([*home.glob("*version*")]) == 2


def test_there_is_no_upgrade_without_its_copy(home, old):
    with pytest.raises(OSError, match="version-1"), full_disk(len(old) - 1):
        Profile()
    assert (home / FILE).read_bytes() == old and not [*home.glob("*version*")]


def test_release_2_opens_whole_and_its_games_keep_their_versions(home, result):
    shutil.copytree(FIXTURES / "release_0.2/profile", home)
    profile = Profile()
    assert not (profile.set_aside or profile.left_out or profile.before_upgrade)
    assert profile.token("ws://127.0.0.1:8765", "released") == "t" * 32
    assert profile.servers_of("そら") == ["wss://club.example"]
    assert [each.step for each in unsolved(profile)] == [4, 0]
    assert [each["ms"] for each in analyse(profile)["runs"]] == [1500, 2100, 2700]
    profile.record(new := result(["a", "b"], [0]))
    assert profile.rows("SELECT game FROM matches WHERE id = ?", new.id) == [{"game": "kyuuri-v0"}]
    assert played_games(profile) == {"kyuuri": 2, "black_janken": 0, "karuta-v1": 2, "karuta-v0": 1}


def test_a_best_is_kept_for_a_reader_whose_name_is_not_unicode():
    conditions = "reader=" + os.fsdecode("先生/".encode("shift_jis"))
    bests = [Profile().record_run("single", conditions, RunScore(0, ms)) for ms in (900, 800)]
    assert bests == [None, RunScore(0, 900)]


def test_version_1_opens_whole(old):
    profile = Profile()
    tables = analyse(profile)
    assert played_games(profile) == {"kyuuri": 1, "black_janken": 1, "karuta-v1": 0, "karuta-v0": 1}
    assert tables["summary"][3]["takes"] > 0 and tables["drills"][0]["best_ms"] == 1200
    assert profile.settings() == {"language": "ja", "layout": {"87": 47}}
    assert profile.open_opponents(KYUURI)[-1] == "dog"
    assert profile.token("ws://localhost:8765", "hana") == "a-token-that-opens-only-the-fixture"


def one_poem(reading, touches, rival="Hana"):
    duel = Duel([[MURASAME, MEGURI, AKINO], [SUMINOE]], [reading])
    for poem, ms in touches:
        duel.touch(1, poem, ms)
    duel.verdict()
    if not duel.match.over:
        duel.match.play(0, {"type": "resign"}, duel.now)
    return Replay.of(duel.match, [rival, "me"], [], "private", seat=1)


def test_karuta_figures(kyuuri):
    profile = Profile()
    profile.record(one_poem(MURASAME, [(MURASAME, 500)]))
    profile.record(one_poem(AKINO, [(AKINO, 1300)]))
    profile.record(one_poem(SUMINOE, [(SUMINOE, 400)]))
    profile.record(one_poem(AKIKAZE, [(AKINO, 300), (SUMINOE, 400)]))
    tables = json.loads(kyuuri("stats", "--json").stdout)
    figures = {"read": 4, "takes": 3, "take_ms": 600, "fouls": 2, "foul_rate": 0.5}
    assert tables["summary"][2] == {
        "game": "karuta-v1",
        "matches": 4,
        "wins": 4,
        "win_rate": 1,
        "accuracy": None,
        "luck": None,
        **figures,
    }
    assert [each["take_ms"] for each in tables["by_kimariji"]] == [450, None, 900, None, None, None]
    slowest = [(each["kimariji"], each["take_ms"]) for each in tables["cards"][:4]]
    assert slowest == [("あきの", 900), ("む", 500), ("す", 400), ("はるす", None)]
    assert len(tables["cards"]) == 100
    # One-mora cards lie at their owner's right, in the row nearest them.
    places = {(e["territory"], e["row"], e["part"]): e["take_ms"] for e in tables["by_place"]}
    assert places["own", 2, "right"] == 400 and places["far", 2, "left"] == 500
    assert "あきの" in kyuuri("stats").stdout
    profile.record(one_poem(MEGURI, []))
    assert analyse(profile)["cards"][0]["kimariji"] == "め"


@pytest.mark.parametrize("name", ["=1+1", "+cmd", "-2", "@SUM(A1)", "\t=1", " ＝1", "a;=1"])
def test_the_csv_is_safe_to_open(kyuuri, name):
    Profile().record(one_poem(MURASAME, [(MURASAME, 500)], rival=name))
    content = kyuuri("stats", "--csv").stdout_bytes
    assert content.startswith(b"\xef\xbb\xbftable,") and b"\r\n" in content
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    [match] = [row for row in rows if row["table"] == "matches"]
    assert match["opponents"].split(";")[-1] == "'" + name.split(";")[-1].replace("\t", " ")
    assert next(row for row in rows if row["table"] == "cards")["kimariji"] == "む"


@pytest.mark.parametrize("drill", ["flash", "branching"])
def test_weak_cards_come_up_more_often(drill):
    profile = Profile()
    for poem, correct, ms in [
        (AKINO, False, None),
        (AKIKAZE, True, 300),
        (2, True, 3000),
        (3, True, 500),
    ]:
        profile.record_drill(drill, poem, correct, ms)
    practice = Practice(profile, drill, np.random.default_rng(0))
    drawn = [practice.next_poem() for _ in range(1500)]
    chances = practice.chances() | {drawn[-1]: 0}
    assert drawn.count(AKINO) > 5 * drawn.count(AKIKAZE)
    assert chances[AKINO] > chances[2] > chances[4] > chances[AKIKAZE]
    assert (MURASAME in chances) == (drill == "flash")
    record = {"tries": 4, "correct_rate": 0.75, "best_streak": 3, "mean_ms": 1267, "best_ms": 300}
    assert practice.record == {"drill": drill, **record}


def test_stats_survives_an_encoding_without_kana():
    Profile().record(one_poem(MEGURI, []))
    done = subprocess.run(
        [sys.executable, "-m", "kyuuri_scripts", "stats"],
        env={**os.environ, "PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert rb"\u3081" in done.stdout


def test_a_data_folder_that_is_a_file_is_named(kyuuri, home):
    home.write_text("notes")
    assert "name a folder in KYUURI_HOME" in kyuuri("stats", status=2).stderr
