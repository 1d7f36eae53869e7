"""Forfeits, tables, names and reprs."""

import json
import re

import numpy as np
import pytest

import kyuuri_agents
from kyuuri_agents.evaluation.tournament import tournament
from kyuuri_env.match.replay import read_replay
from kyuuri_scripts.terminal import print_table


class Cheat:
    """Names a masked action wherever there is one, and counts how often."""

    def __init__(self):
        self.illegal = 0

    def act(self, observation, action_mask, rng):
        self.illegal += int((action_mask == 0).any(axis=1).sum())
        return action_mask.argmin(axis=1)


def test_an_illegal_move_may_lose_only_its_game():
    cheat = Cheat()
    result = kyuuri_agents.evaluate("kyuuri", cheat, games=40, on_illegal="forfeit")
    assert (result.forfeits, cheat.illegal, result.win_share) == (40, 40, 0)
    assert "40 forfeited" in repr(result)
    other = kyuuri_agents.evaluate("kyuuri", "random", Cheat(), games=40, on_illegal="forfeit")
    assert other.forfeits == 40
    assert other.win_share > other.fair_share


def test_forfeits_change_nothing_for_legal_players():
    usual = kyuuri_agents.evaluate("kyuuri", "owl", games=40)
    assert kyuuri_agents.evaluate("kyuuri", "owl", games=40, on_illegal="forfeit") == usual


@pytest.mark.parametrize("answer", [-1, 13, 0.5])
def test_what_is_no_action_raises_even_with_forfeits(answer):
    class Lost:
        def act(self, observation, action_mask, rng):
            return np.full(len(action_mask), answer)

    with pytest.raises(ValueError, match="policy Lost"):
        kyuuri_agents.evaluate("kyuuri", Lost(), games=4, on_illegal="forfeit")


def test_the_command_reports_forfeits(kyuuri, tmp_path, monkeypatch):
    source = "class Cheat:\n    def act(self, seen, mask, rng):\n        return mask.argmin(1)\n"
    (tmp_path / "cheats.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    command = ("evaluate", "kyuuri", "cheats:Cheat", "--against", "random", "--games", 44)
    assert "is illegal" in kyuuri(*command, status=2).stderr
    command += ("--on-illegal", "forfeit")
    assert json.loads(kyuuri(*command, "--json").stdout)["results"][0]["forfeits"] == 44
    assert re.search(r"forfeits(?s:.*)random +44 +0 +44 ", kyuuri(*command).stdout)


@pytest.mark.parametrize("game", ["kyuuri", "black_janken", "karuta"])
def test_a_forfeit_is_a_resignation_in_a_saved_replay(game, kyuuri, tmp_path, monkeypatch):
    source = "class Cheat:\n    def act(self, seen, mask, rng):\n        return mask.argmin(1)\n"
    (tmp_path / "cheats.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    command = ("evaluate", game, "cheats:Cheat", "--against", "random", "--games", 4)
    kyuuri(*command, "--on-illegal", "forfeit", "--save-replays", tmp_path / "out", "--replays", 1)
    [saved] = (tmp_path / "out").iterdir()
    replay = read_replay(saved)
    assert any(line["type"] == "resign" and line["seat"] == 0 for line in replay.log)
    assert 0 not in replay.winners


@pytest.mark.parametrize("columns", [None, 20, 37, 80, 300])
def test_a_wide_table_splits_no_figure(columns, capsys, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.delenv("TTY_COMPATIBLE", raising=False)
    if columns:
        monkeypatch.setenv("FORCE_COLOR", "1")  # rich then takes any file for a terminal.
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", str(columns or 80))
    figures = [[f"{row}.{column:03}" for column in range(60)] for row in range(3)]
    rows = [["梟" * 30, *each] for each in figures]
    print_table("Title", ["policy", *(f"{each}." for each in range(60))], rows)
    printed = re.sub(r"\x1b\[[0-9;]*m", "", capsys.readouterr().out)
    assert {each for row in figures for each in row} <= set(printed.split())
    if columns:
        assert max(len(line) + line.count("梟") for line in printed.splitlines()) <= columns
    else:
        assert rows[0] in [line.split() for line in printed.splitlines()]


@pytest.mark.slow
def test_a_network_is_told_from_its_scripted_namesake(kyuuri, tmp_path):
    note = "owl is a trained network, and scripted:owl is a hand-written heuristic"
    evaluate = ("evaluate", "kyuuri", "owl", "--games", 4)
    assert note in kyuuri(*evaluate, "--lineup", "random,scripted:owl").stdout
    assert "heuristic" not in kyuuri(*evaluate, "--against", "scripted:dog").stdout
    both = ("tournament", "kyuuri", "owl", "scripted:owl", "--games", 4, "--report", tmp_path)
    assert note in kyuuri(*both).stdout
    assert note in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("game", "name", "telling"),
    [
        ("kyuuri", "random", "RandomPolicy for kyuuri"),
        ("kyuuri", "scripted:owl", "'scripted:owl'"),
        ("kyuuri", "champion", "greedy"),
        ("kyuuri", "search:7", "7 samples"),
        ("karuta", "champion@expert", "expert"),
    ],
)
def test_a_policy_has_a_short_repr(game, name, telling):
    text = repr(kyuuri_agents.load(name, game))
    assert telling in text
    assert len(text) < 110


@pytest.mark.slow
def test_a_tournament_has_a_short_repr():
    result = tournament("kyuuri", ["random", "scripted:dog"], games=4)
    assert re.fullmatch(r"<Tournament .*: scripted:dog \+\d+, random -\d+>", repr(result))
    assert repr(result.results[0]).startswith("<Pairing of random: win share 0.")
