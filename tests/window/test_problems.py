import json
import os
import re
import shutil
from typing import get_args

import pytest
from match_support import full_disk
from support import ROOT

from kyuuri_env.app.problems import refusal
from kyuuri_env.app.window.scenes import review_of
from kyuuri_env.app.window.screens.analysis import AnalysisScreen
from kyuuri_env.app.window.screens.home import menu_of
from kyuuri_env.app.window.screens.online import Online
from kyuuri_env.core.errors import FileFault
from kyuuri_env.games.kyuuri import GAME as KYUURI
from kyuuri_env.render.kit.characters import avatar_of, avatars_of
from kyuuri_env.render.words import Words, catalogue

REPLAY = ROOT / "tests/fixtures/replays_v1/kyuuri.json"


@pytest.fixture
def japanese(window, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    window.app.settings["language"] = "ja"
    window.pump()
    return window


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (None, "が見つかりません"),
        ({"id": 1}, "壊れている"),
        ({"log": [{}]}, "壊れている"),
        ({"format_version": 2}, "新しいバージョン"),
        ({"game": "chess"}, "登録されていません"),
    ],
)
def test_a_replay_that_cannot_be_opened(japanese, tmp_path, change, told):
    path = tmp_path / "a.json"
    if change:
        path.write_text(json.dumps(json.loads(REPLAY.read_text()) | change))
    japanese.app.push(review_of(japanese.app, path))
    [notice] = japanese.until(lambda: japanese.app.notices)
    assert notice.startswith(str(path)) and told in notice


def test_a_profile_that_cannot_be_written(japanese):
    with full_disk(100):
        japanese.app.settings["speed"] = "fast"
        japanese.pump()
    [notice] = japanese.app.notices
    assert "profile.sqlite3 を読み書きできません" in notice


def test_the_copy_from_before_an_upgrade_is_named_once(home, request):
    shutil.copytree(ROOT / "tests/fixtures/profile_v2", home)
    window = request.getfixturevalue("window")
    window.wait(100)
    [notice] = window.app.notices
    assert str(home / "profile.version-2.sqlite3") in notice


def test_the_analysis_names_the_replays_that_it_left_out(japanese):
    (japanese.app.profile.replays / "a.json").touch()
    japanese.app.profile = type(japanese.app.profile)()
    japanese.app.push(AnalysisScreen(japanese.app))
    assert "読み込めないリプレイ：a.json" in japanese.text


def test_the_picker_offers_the_sound_runs_and_names_what_is_wrong(japanese, tmp_path):
    runs = tmp_path / "runs"
    odd = shutil.copytree(ROOT / "tests/fixtures/run_v1", runs / os.fsdecode(b"\x91\xce"))
    configs = {"cut": '{"game": "kyuuri"', "list": "[]", "number": '{"game": 1}', "empty": ""}
    for name, text in {**configs, "other": '{"game": "karuta", "out": "kyuuri"}'}.items():
        (runs / name).mkdir()
        (runs / name / "config.json").write_text(text)
    for name, make in {"folder": os.mkdir, "pipe": os.mkfifo}.items():
        (runs / name).mkdir()
        make(runs / name / "config.json")
    japanese.app.push(menu_of(japanese.app, KYUURI))
    japanese.press("checkpoint")
    assert [name for name in japanese.spots if name.startswith("found")] == ["found 0"]
    assert "runs/cut/config.json は壊れている" in japanese.text
    (odd / "latest.safetensors").write_bytes(b"junk")
    japanese.press("found 0")
    assert "ポリシーとして使えません" in japanese.text
    japanese.app.switch_language()
    assert "cannot play this game" in japanese.text


@pytest.mark.parametrize(
    ("url", "name", "told"),
    [("http://127.0.0.1", "Hana", "アドレスは"), ("ws://127.0.0.1", "a\u202eb", "名前は1〜32文字")],
)
def test_a_mistake_in_signing_in(japanese, url, name, told):
    japanese.app.push(Online(japanese.app, url, name))
    japanese.until(lambda: told in japanese.text)


def test_every_code_and_fault_has_a_text():
    protocol = (ROOT / "docs/protocol.md").read_text().partition("| `code` |")[2].split("\n\n")[0]
    codes = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|(.*?)\|", protocol, re.MULTILINE)))
    assert {code for code in codes if f"refusal.{code}" not in catalogue()} == {"no_match"}
    assert all(f"file.{fault}" in catalogue() for fault in get_args(FileFault))
    assert refusal("new", "unheard_of", "why").told(Words("ja")).startswith("サーバーに拒否")


def test_an_animals_network_is_told_from_its_heuristic():
    say, names = Words("en"), ["owl", "owl", "scripted:owl", "random"]
    shown = [each.name for each in avatars_of(names, [1, 2, 3], say)]
    assert shown == ["owl", "Owl (network)", "Owl (heuristic)", "Random"]
    named = [avatar_of(each, Words("ja")).name for each in ("elephant", "scripted:elephant")]
    assert named == ["象", "象（ルール型）"]
