"""A result says what could mislead: truncated games, units, and rules that a policy never met."""

import json
import shlex
import warnings

import pytest
from exact_support import SMALL_KYUURI
from support import FIXTURES, TINY, flags, started

import kyuuri_agents
import kyuuri_env
import kyuuri_training

# Nobody can win within one turn.
HOPELESS = ("--option", "max_turns=1")
PAIR = ("black_janken", "random", "scripted:counter", "--games", 80, *HOPELESS)
FOR_THREE = FIXTURES / "release_0.2" / "runs" / "search"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_comparison_counts_its_truncated_games(kyuuri, tmp_path):
    table = kyuuri("compare", *PAIR, "--report", "r").stdout.splitlines()
    headings, row = (
        next(each.split() for each in table if word in each) for word in ("seeds", "reference")
    )
    assert row[headings.index("truncated")] == "80"
    assert "<td>80</td>" in (tmp_path / "r/report.html").read_text("utf-8")


def test_a_tournament_counts_its_truncated_games(kyuuri, tmp_path):
    table = kyuuri("tournament", *PAIR, "--report", "r").stdout
    for text in (table, (tmp_path / "r/report.html").read_text("utf-8")):
        assert "160 of 160 games were truncated" in text


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ("record", *PAIR[:2], "--games", 16, "--out", "a.npz"),
        ("exploit", *PAIR[:2], "--games", 16, "--steps", 1, "--threads", 1),
        ("train", "black_janken", *flags(TINY), "--steps", 1),
    ],
)
def test_the_other_commands_count_them_too(command, kyuuri):
    assert "16 of 16 games were truncated" in kyuuri(*command, *HOPELESS).stdout


def test_results_are_sequences_of_rows():
    result = kyuuri_agents.compare("kyuuri", ["random", "scripted:dog"], "random", games=4)
    assert [result[0], result[-1]] == result[:] == list(result)


def test_a_run_names_the_unit_of_its_nash_conv(kyuuri):
    options = [
        f"--option={name}={value}" for name, value in SMALL_KYUURI.items() if name != "reward"
    ]
    said = kyuuri("train", "kyuuri", *flags(TINY), "--steps", 1, "--nash-conv", *options).stdout
    exact = kyuuri_agents.nash_conv("kyuuri", "runs/kyuuri", **{**SMALL_KYUURI, "reward": "dense"})
    assert f"NashConv of {exact:.4f} in units of reward=dense" in said.splitlines()[-2]


@pytest.mark.slow
def test_the_printed_command_plays_the_runs_own_options(kyuuri, tmp_path):
    options = ("cards_per_side=2,4", "dead_cards=1", 'bodies=[{"delay_ms": 300}, "novice"]')
    typed = [word for each in options for word in ("--option", each)]
    said = kyuuri("train", "karuta", *flags(TINY), "--steps", 1, *typed).stdout
    command = shlex.split(said.partition("fresh deals: kyuuri")[2])
    played = kyuuri(*command, "--against", "random", "--games", 2, "--json")
    trained = json.loads((tmp_path / "runs/karuta/config.json").read_text())["options"]
    assert json.loads(played.stdout)["options"] == {**trained, "reward": "win"}
    assert "trained on" not in played.stderr


def test_a_checkpoint_at_another_table_gets_one_line(kyuuri):
    command = ("evaluate", "kyuuri", FOR_THREE, "--games", 4)
    assert kyuuri(*command, "--option", "follow=previous").stderr.splitlines() == [
        f"Note: {FOR_THREE} was trained on num_players=3 and follow=highest, and never on"
        " num_players=4 and follow=previous"
    ]
    assert not kyuuri(*command, "--players", 3).stderr


@pytest.mark.parametrize(
    "use",
    [
        lambda run: kyuuri_agents.compare("kyuuri", ["random", run], "random", games=4),
        lambda run: kyuuri_agents.tournament("kyuuri", ["random", run], games=4),
        lambda run: kyuuri_agents.record("kyuuri", f"{run}+search:1", games=1),
        lambda run: kyuuri_agents.nash_conv("kyuuri", run, **SMALL_KYUURI),
        lambda run: kyuuri_agents.analyze(
            (env := started("kyuuri")).view(env.agent_selection), run
        ),
        lambda run: kyuuri_env.gym_env("kyuuri", run),
        lambda run: kyuuri_training.train("kyuuri", "run", steps=1, opponents=[run], **TINY),
    ],
)
def test_every_use_of_it_says_so(use):
    with pytest.warns(UserWarning, match="trained on num_players=3"):
        use(FOR_THREE)


def test_a_checkpoint_of_an_earlier_version_gets_the_line_unless_the_game_ships_it():
    old = FIXTURES / "release_0.2" / "runs" / "karuta"
    with pytest.warns(UserWarning, match="trained on karuta-v0, and never on karuta-v1"):
        kyuuri_env.gym_env("karuta", old, cards_per_side=2)
    with warnings.catch_warnings(action="error"):
        kyuuri_env.gym_env("karuta-v0", old, cards_per_side=2)
        kyuuri_env.gym_env("karuta", ["easy", "hard@club"])
