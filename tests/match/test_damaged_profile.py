import dataclasses
import json
import os
import shutil
import sqlite3
from pathlib import Path

import pytest
from match_support import full_disk, run_sql, with_a_flipped_bit
from support import ROOT

from kyuuri_env.app import sqlite
from kyuuri_env.app.profile.analysis import analyse
from kyuuri_env.app.profile.store import FILE, Profile
from kyuuri_env.core.errors import BadFile
from kyuuri_env.match.replay import read_replay

SAMPLE = ROOT / "tests/fixtures/profile_v1.sqlite3"
REPLAY = ROOT / "tests/fixtures/replays_v1/kyuuri.json"
TOKEN = "a-token-that-opens-only-the-fixture"


@pytest.fixture
def store(home):
    (home / "replays").mkdir(parents=True)
    return shutil.copyfile(SAMPLE, home / FILE)


@pytest.mark.parametrize(
    "change",
    [
        "matches SET file = CAST(x'ff' AS TEXT)",
        "matches SET opponents = '[1'",
        "matches SET opponents = '[1]'",
        "matches SET played_at = 'soon'",
        "matches SET mode = 'lokal'",
        "matches SET share = 'half'",
        "poems SET poem = 101",
        "poems SET take_ms = x'00'",
        "drills SET correct = 'yes'",
        "settings SET value = '{'",
        "unlocked SET animal = NULL",
    ],
)
def test_one_bad_cell_costs_no_more_than_its_row(store, change):
    tables = ("matches", "drills", "settings", "unlocked", "tokens")
    count = "SELECT " + " + ".join(f"(SELECT count(*) FROM {each})" for each in tables) + " AS n"
    [before] = Profile().rows(count)
    run_sql(store, f"UPDATE {change} WHERE rowid = (SELECT min(rowid) FROM {change.split()[0]})")
    damaged, profile = store.read_bytes(), Profile()
    assert [each.read_bytes() for each in profile.set_aside] == [damaged]
    assert profile.rows(count)[0]["n"] == before["n"] - (not change.startswith("poems"))
    assert profile.token("ws://localhost:8765", "hana") == TOKEN
    assert len(analyse(profile)["matches"]) >= 2 and not Profile().set_aside


@pytest.mark.slow
def test_a_profile_opens_whichever_bit_is_flipped(tmp_path, monkeypatch):
    def replace_as_on_windows(source, target, replace=Path.replace):
        assert source not in {each.resolve() for each in Path("/proc/self/fd").glob("*")}
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_as_on_windows)
    rebuilt = 0
    for number, content in enumerate(with_a_flipped_bit(SAMPLE.read_bytes(), 100)):
        (folder := tmp_path / f"{number}").mkdir()
        (folder / FILE).write_bytes(content)
        profile = Profile(folder)
        json.dumps([analyse(profile), profile.settings()], allow_nan=False)
        assert all(each.read_bytes() == content for each in profile.set_aside)
        rebuilt += len(profile.set_aside)
    assert rebuilt > 20


@pytest.mark.parametrize("offset", [18, 47], ids=["write version", "schema format"])
def test_a_damaged_header_is_set_aside(store, offset):
    content = bytearray(store.read_bytes())
    content[offset] ^= 0x40
    store.write_bytes(content)
    assert Profile().set_aside


def test_a_sound_file_that_may_only_be_read_is_not_called_damaged(store, monkeypatch):
    """Windows does not show an access control list to `os.access`."""
    connect = sqlite3.connect

    def read_only(path, **options):
        return connect(f"file:{path}?mode=ro", **options, uri=True)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    with pytest.raises(sqlite.Unusable) as raised, sqlite.transaction(store) as database:
        database.execute("DELETE FROM tokens")
    assert raised.value.fault == "denied"


@pytest.mark.parametrize("name", ["what? #1 100%41", os.fsdecode(b"\x91\xce")])
def test_rows_are_salvaged_from_any_path(tmp_path, name):
    path = Path(f"/{shutil.copyfile(SAMPLE, tmp_path / name)}")  # Two slashes, as a share has.
    assert [row["token"] for row in sqlite.readable_rows(path, "tokens")] == [TOKEN]


def test_a_file_that_cannot_be_opened_is_not_taken_for_empty(tmp_path):
    with pytest.raises(sqlite3.OperationalError):
        list(sqlite.readable_rows(tmp_path / "gone" / FILE, "tokens"))


def test_a_rebuild_that_was_killed_leaves_nothing_for_good(store, home):
    run_sql(store, "UPDATE settings SET value = '{'")
    (home / f".{FILE}.partial").write_text("half")
    assert Profile().token("ws://localhost:8765", "hana") == TOKEN
    assert not [*home.glob("*partial*"), *home.glob("*version*")]


@pytest.mark.parametrize("name", [FILE, "replays", "profile.lock"])
@pytest.mark.parametrize("kind", ["other", "link"])
def test_whatever_is_in_the_way_is_set_aside(home, name, kind):
    home.mkdir()
    if kind == "link":
        (home / name).symlink_to("gone/nowhere")
    else:
        (home / name).touch() if name == "replays" else (home / name).mkdir()
    profile = Profile()
    [aside] = profile.set_aside
    assert os.path.lexists(aside) and profile.record(read_replay(REPLAY))[0].is_file()


def test_a_rebuild_on_a_full_disk_changes_nothing(store, home):
    run_sql(store, "UPDATE settings SET value = '{'")
    damaged = store.read_bytes()
    with pytest.raises(BadFile) as raised, full_disk(5000):
        Profile()
    assert str(raised.value).startswith(f"{store} is damaged") and store.read_bytes() == damaged
    assert not [*home.glob("*damaged*"), *home.glob("*partial*")]
    assert Profile().token("ws://localhost:8765", "hana") == TOKEN


def test_a_replay_is_found_under_any_name(kyuuri):
    path, _ = Profile().record(dataclasses.replace(read_replay(REPLAY), seat=0, mode="local"))
    odd = path.rename(path.with_name(os.fsdecode("対局.json".encode("shift_jis"))))
    [match] = json.loads(kyuuri("stats", "--json").stdout)["matches"]
    assert Profile().replay_path(match["replay"].encode().decode()) == odd


def test_each_file_that_is_no_replay_gets_a_line(kyuuri, store, home):
    assert "A copy of it as it was" in kyuuri("stats").stderr
    replays = home / "replays"
    (replays / "cut.json").write_bytes(REPLAY.read_bytes()[:200])
    (replays / "empty.json").touch()
    (replays / "folder.json").mkdir()
    (replays / "link.json").symlink_to("nowhere")
    os.mkfifo(replays / "pipe.json")
    lines, paths = kyuuri("stats").stderr.splitlines(), sorted(replays.iterdir())
    assert len(paths) == 5
    assert all(str(path) in line for path, line in zip(paths, lines, strict=True))


def test_stats_tells_a_network_from_a_heuristic(kyuuri):
    replay = read_replay(REPLAY)
    players = ["", "owl", *["scripted:owl"] * (len(replay.players) - 2)]
    Profile().record(dataclasses.replace(replay, players=players, seat=0, mode="local"))
    note = "owl is a trained network. scripted:owl is a hand-written heuristic."
    assert note in kyuuri("stats").stdout
