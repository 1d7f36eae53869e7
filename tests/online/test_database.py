import hashlib
import json
import shutil

import pytest
from match_support import full_disk, run_sql, with_a_flipped_bit
from online_support import Guest, ServerProcess
from support import ROOT

from kyuuri_env.app.online.config import ServerConfig
from kyuuri_env.app.online.database import ServerDatabase
from kyuuri_env.app.online.protocol import Refusal, display_name, name_key
from kyuuri_env.core.errors import BadFile

SAMPLE = ROOT / "tests/fixtures/server_v1.sqlite3"


@pytest.fixture
def path(tmp_path):
    return shutil.copyfile(SAMPLE, tmp_path / "server.db")


def sign_up(path, *names):
    database = ServerDatabase(path, ServerConfig())
    for name in names:
        database.register(name_key(name), display_name(name), f"the token of {name}")


@pytest.mark.parametrize(
    "name",
    ["\u3164", "\uffa0", "\u115f\u1160", "\u2800", "\ufe0f", "\u034f \u17b4", "\u0301", "a\u3164b"],
    ids=ascii,
)
def test_a_blank_name_is_refused(path, name):
    with pytest.raises(Refusal, match="must be visible"):
        sign_up(path, name)


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("Hana", "Hana\ufe0f"),
        ("Hana", "Ha\u034fna"),
        ("Hana", "Hana \U000e0100"),
        ("Hana", "H\u0430na"),
        ("Hana", "\u041dana"),
        ("HANA", "h\u0430na"),
        ("\u0391\u039d\u039d\u0391", "ANNA"),
        ("Zoë", "Zo\u0451"),
        ("Ian", "lan"),
        ("カルタ", "力ル夕"),
    ],
    ids=ascii,
)
def test_a_name_that_looks_like_a_taken_one_is_refused(path, name, twin):
    for names in ([name, twin], [twin]):  # The second is after a restart.
        with pytest.raises(Refusal, match="belongs to someone else") as raised:
            sign_up(path, *names)
        assert twin in str(raised.value)


def test_names_that_look_different_are_all_free(path):
    names = [
        "Ian",
        "Lan",
        "Hana",
        "Hanna",
        "Hána",
        "Хана",
        "はな",
        "ばな",
        "ハナ",
        "❤\ufe0f",
        "花 子",
    ]
    sign_up(path, *names)
    database = ServerDatabase(path, ServerConfig())
    assert [database.standing(name_key(each))["name"] for each in names] == names


@pytest.mark.slow
def test_released_accounts_keep_names_that_would_now_be_refused(path):
    keys = {
        "Hana": "hana",
        "Hana\ufe0f": "hana\ufe0f",
        "H\u0430na": "h\u0430na",
        "\u3164": "\u1160",
    }
    tokens = {name: f"{number:032}" for number, name in enumerate(keys)}
    for name, key in keys.items():
        row = (key, name, hashlib.sha256(tokens[name].encode()).hexdigest())
        run_sql(path, "INSERT INTO accounts VALUES (?, ?, ?, 0, 25, 8, 30, '', 0, 0)", *row)
    with ServerProcess(path) as server:
        for name, token in tokens.items():
            assert Guest(server.url, name, token).account["name"] == name
        refusal = Guest(server.url, "\u2800", greet=False).expect("error")
    assert (refusal["code"], refusal["reason"]) == ("malformed", "name")


@pytest.mark.parametrize(
    "change", ["mu = 'high'", "mu = 9e999", "name = CAST(x'ff' AS TEXT)", "token_hash = 'é'"]
)
def test_a_server_does_not_start_on_a_damaged_account(path, change):
    run_sql(path, f"UPDATE accounts SET {change}")
    damaged = path.read_bytes()
    with pytest.raises(BadFile, match=r"server\.db is damaged"):
        ServerDatabase(path, ServerConfig())
    assert path.read_bytes() == damaged


@pytest.mark.parametrize("replay", ["'{'", "'[]'", "CAST(x'ff' AS TEXT)"])
def test_a_damaged_replay_locks_nobody_out(path, replay, caplog):
    run_sql(path, f"UPDATE matches SET replay = {replay}")
    assert ServerDatabase(path, ServerConfig()).endings("b") == []
    assert f"{path}: the replay of match" in caplog.text


def test_a_flipped_bit_is_harmless_or_names_the_file(path):
    refused = 0
    for content in with_a_flipped_bit(SAMPLE.read_bytes(), 100):
        path.write_bytes(content)
        try:
            database = ServerDatabase(path, ServerConfig())
        except BadFile as error:
            refused += 1
            assert str(path) in str(error)
        else:
            json.dumps([database.leaderboard(), database.endings("a"), database.knows("a", "a")])
    assert 0 < refused < 100


def test_a_name_stays_free_when_the_disk_was_full(path):
    database = ServerDatabase(path, ServerConfig())
    with pytest.raises(BadFile, match=r"server\.db"), full_disk(100):
        database.register("hana", "Hana", "token")
    database.register("hana", "Hana", "token")
    assert database.knows("hana", "token")
