"""Numbers, names and cards are read alike wherever they are typed."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace

import click
import pytest
from support import FIXTURES

import kyuuri_agents
from kyuuri_agents.loading import split_names
from kyuuri_env import authoring
from kyuuri_env.app.terminal import meant_by
from kyuuri_env.core import typed
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.games.kyuuri import typed_view
from kyuuri_scripts.arguments import parse_options
from kyuuri_scripts.main import main

CARDS = {"T": 10, "t": 10, "１０": 10, "10♦": 10, "K♠": 13, "♠k": 13, "KS": 13, "Ｑ": 12, "7、": 7}
CARDS |= {"ace": 14, "A ♥️": 14, "J,": 11}


@pytest.mark.parametrize(
    ("text", "value"),
    [("３", 3), (" -4 ", -4), ("−4", -4), ("０．５", 0.5), ("1e3", 1000.0), ("1_000", 1000)]
    + [(each, None) for each in ("", "nan", "inf", "1e999", "1,5", "3x", "9" * 5000)],
)
def test_numbers(text, value):
    assert repr(typed.number(text)) == repr(value)


def test_every_numeric_flag_uses_the_one_reader():
    numeric = (click.types.IntParamType, click.types.FloatParamType)
    for command in main.commands.values():
        for flag in (each for each in command.params if isinstance(each.type, numeric)):
            assert flag.type.convert("１．０", None, None) == 1, (command.name, flag.name)


@pytest.mark.parametrize(
    ("pair", "options"),
    [
        ("hand_size=３", {"hand_size": 3}),
        ("Hand-Size ＝ 03", {"hand_size": 3}),
        ("cards_per_side=２、４", {"cards_per_side": [2, 4]}),
        ("cards_per_side=[2，4]", {"cards_per_side": [2, 4]}),
        ("memorize_seconds=.5", {"memorize_seconds": 0.5}),
        ("follow=Ｐｒｅｖｉｏｕｓ", {"follow": "previous"}),
        ("solo=TRUE", {"solo": True}),
        ("dead_cards=None", {"dead_cards": None}),
    ],
)
def test_options(pair, options):
    assert parse_options((pair,)) == options


@pytest.mark.parametrize(
    "value", [None, True, 0.5, "a b", "1", "a,b", [2, 4], [3], [{"a": 1}, "b"]]
)
def test_an_option_that_we_print_reads_back(value):
    assert typed.option_value(typed.as_typed(value)) == value


def test_a_games_own_capitals_are_kept():
    @dataclass(frozen=True)
    class Modes(authoring.Options):
        mode: str = authoring.option("Slow", "The pace")

        def __post_init__(self):
            authoring.one_of("mode", self.mode, ("Slow", "Fast"))

    game = replace(get_game("kyuuri"), name="modes", options=Modes)
    assert parse_options(("mode=Fast",), game=game) == {"mode": "Fast"}


@pytest.mark.parametrize(
    ("name", "meant"),
    [("Owl", "owl"), ("ｓｃｒｉｐｔｅｄ：ｄｏｇ", "scripted:dog"), ("Search:８", "search:8")],
)
def test_built_in_names_in_any_case_and_width(name, meant):
    assert kyuuri_agents.load(name, "Ｋｙｕｕｒｉ").name == meant


def test_a_comma_in_a_folders_name(kyuuri, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = str(shutil.copytree(FIXTURES / "release_0.2/runs/search", "lr=0.1, seed=2"))
    assert split_names(f"owl，{run}+search:2、{run} ,dog") == ["owl", f"{run}+search:2", run, "dog"]
    printed = kyuuri(
        "evaluate", "kyuuri", "random", "--lineup", f"{run},owl", "--games", 3, "--json"
    )
    assert json.loads(printed.stdout)["results"][0]["against"] == f"{run},owl"
    kyuuri("record", "kyuuri", run, "--players", 3, "--games", 1, "--out", "a.npz")


@pytest.mark.parametrize(("text", "rank"), CARDS.items())
def test_a_card_is_the_same_in_a_hand_in_the_terminal_and_in_a_step(text, rank):
    game = get_game("kyuuri")
    assert typed_view(f"2 2 2 2 3 {text}")["hand"][-1] == rank
    assert meant_by(text, game, range(13)) == [game.action_number(f"Play {text}")] == [rank - 2]


@pytest.mark.slow
def test_bytes_that_are_no_text_are_no_legal_move(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8:strict")
    command = [
        sys.executable,
        "-m",
        "kyuuri_scripts",
        "play",
        "kyuuri",
        "--terminal",
        "--seed",
        "1",
    ]
    assert b"no legal move" in subprocess.check_output(command, input=b"\xe3\x81\nquit\n")
