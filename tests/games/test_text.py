"""Games as text, moves by name, and play in a terminal."""

import itertools
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from support import KUHN_FILE

import kyuuri_env
from kyuuri_env.app.terminal import meant_by
from kyuuri_env.core.contract.registry import get_game
from kyuuri_scripts.main import main


def test_text_names_the_legal_moves_and_hides_what_the_view_hides(game):
    env, names = kyuuri_env.env(game), kyuuri_env.action_names(game)
    env.reset(seed=3)
    for agent, _ in zip(env.agent_iter(), range(150), strict=False):
        view = env.view(agent)
        if view["to_act"] is None:
            assert "Won by" in kyuuri_env.text(view)
            break
        text = kyuuri_env.text(json.loads(json.dumps(view)))
        moves = text.rpartition("Legal moves: ")[2].split(", ")
        assert moves == [names[each] for each in view["legal_actions"]]
        assert text == kyuuri_env.text(env.resample(agent, seed=1).view(agent))
        env.step(moves[-1])


def test_the_text_of_a_position():
    env = kyuuri_env.env("kyuuri", num_players=3, hand_size=2)
    env.reset(seed=0, options={"hands": [[2, 13], [3, 14], [4, 5]], "leader": 0})
    env.step(" PLAY  k")
    assert kyuuri_env.text(env.view("player_1")).split("\n\n")[1::2] == [
        "Latest events:\nDeal 1 begins, and player_0 leads\nplayer_0 plays K",
        "Legal moves: play 3, play A",
    ]
    assert kyuuri_env.text(env.view("player_2")).endswith("It is not your turn.")
    for name, fault in (("play 4", r"\(play 4\) is illegal now"), ("fold", "not an action")):
        with pytest.raises(kyuuri_env.IllegalAction, match=fault):
            env.step(name)
    for view, fault in ((env.observe("player_1"), "'game' is missing"), ([], "one view")):
        with pytest.raises(ValueError, match=fault):
            kyuuri_env.text(view)


def test_the_other_environments_take_names_too():
    names, by_name, by_number = (
        kyuuri_env.action_names("kyuuri"),
        *map(kyuuri_env.gym_env, ["kyuuri"] * 2),
    )
    by_name.reset(seed=0)
    by_number.reset(seed=0)
    action = by_name.action_masks().argmax()
    by_name.step(names[action])
    by_number.step(action)
    assert (by_name.action_masks() == by_number.action_masks()).all()
    both = kyuuri_env.parallel_env("karuta-v1", auto_layout=True)
    both.reset(seed=0)
    both.step(dict.fromkeys(both.agents, "wait"))
    assert both.view("player_0")["ms"] == 50


@pytest.mark.parametrize(
    ("name", "answer", "legal", "meant"),
    [
        ("kyuuri", "a", [0, 12], [12]),
        ("kyuuri", "2", [0, 8], [0]),
        ("kyuuri", "play 5", [0, 8], []),
        ("kyuuri", "", [0, 8], []),
        ("black_janken", "b", [0, 3, 4], [3]),
        ("black_janken", "Rock", [0, 3, 4], [0, 3]),
        ("black_janken", "rock white", [0, 3, 4], [3]),
    ],
)
def test_what_a_typed_answer_means(name, answer, legal, meant):
    assert meant_by(answer, get_game(name), legal) == meant


def terminal(*arguments, answers):
    typed = "\n".join(itertools.islice(itertools.cycle(answers), 5000))
    return CliRunner().invoke(main, ["play", *arguments, "--terminal", "--seed", "1"], input=typed)


@pytest.mark.parametrize(
    ("name", "answers"), [("kyuuri", [*"AKQJ", "10", *"98765432"]), ("black_janken", ["?", "a"])]
)
def test_a_whole_game_in_the_terminal_is_kept(kyuuri, name, answers):
    played = terminal(name, "--players", "3", answers=answers)
    assert played.exit_code == 0 and "player_2 is champion" in played.output
    assert "That is no legal move" in played.output and "Won by" in played.output
    [match] = json.loads(kyuuri("stats", "--json").stdout)["matches"]
    assert (match["game"], match["share"] > 0) == (name, "You win!" in played.output)


def test_leaving_and_what_cannot_be_played(kyuuri):
    left = terminal("kyuuri", "--against", "owl,dog", answers=["rules", "quit"]).output
    assert "cucumber" in left and "Keys:" not in left and "not kept" in left
    assert not json.loads(kyuuri("stats", "--json").stdout)["matches"]
    assert "real time" in terminal("karuta-v1", answers=[""]).output


@pytest.mark.slow
def test_a_registered_game_is_played_without_pygame():
    program = (
        "import sys; sys.modules['pygame'] = None; from kyuuri_scripts.main import main; main()"
    )
    command = [sys.executable, "-c", program, "play", "kuhn", "--terminal", "--import", KUHN_FILE]
    assert "The replay is in" in subprocess.check_output(command, input="a\n" * 3, text=True)
