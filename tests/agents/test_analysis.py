"""`analyze`, `review`, and positions that a person types."""

import json
import subprocess
import sys

import numpy as np
import pytest
from support import FIXTURES, positions, started

import kyuuri_agents
from kyuuri_env.core.errors import InputError
from kyuuri_env.games.kyuuri import typed_view
from kyuuri_env.games.kyuuri.rules import RANK_NAMES

FOUR_TRICKS = "5 6 7 8  9 9 10 J  3 4 4 5  6 6 7 8"


def test_keeping_an_ace_for_the_last_trick_is_plainly_wrong():
    view = typed_view("2 A", "20 20 20 20", f"{FOUR_TRICKS} Q")
    best, worst = kyuuri_agents.analyze(view, samples=100).moves
    assert (best.name, worst.name) == ("play A", "play 2")
    assert worst.win_share < 0.005 and worst.loss_chance == pytest.approx(1)
    assert best.loss_chance < 0.05 and worst.cost > 2 * worst.cost_error


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_it_gives_every_legal_move_best_first(game):
    for env in positions(started(game), limit=8):
        view = env.view(env.agent_selection)
        moves = kyuuri_agents.analyze(view, samples=8).moves
        assert sorted(each.action for each in moves) == view["legal_actions"]
        assert all(np.diff([each.win_share for each in moves]) <= 0)
        assert sum(each.probability for each in moves) == pytest.approx(1, abs=1e-4)


def test_the_errors_say_how_far_other_draws_would_differ():
    view = typed_view("3 5 9 Q K A", "10 14 3 20", "8 J")
    moves = [kyuuri_agents.analyze(view, samples=60, seed=seed).of(1) for seed in range(40)]
    spread = np.std([each.win_share for each in moves], ddof=1)
    assert 0.6 < spread / np.mean([each.error for each in moves]) < 1.5


@pytest.mark.parametrize("players", [3, 4, 7])
def test_a_typed_position_is_the_position(players):
    for env in positions(started("kyuuri", num_players=players), limit=150):
        view = env.view(env.agent_selection)
        if (seat := view["to_act"]) is None:
            break
        scores = view["scores"][seat:] + view["scores"][:seat]
        typed = typed_view(view["hand"], scores, [RANK_NAMES[rank] for _, rank in view["plays"]])
        assert typed["legal_actions"] == view["legal_actions"]
        assert typed["plays"] == [[(who - seat) % players, rank] for who, rank in view["plays"]]


@pytest.mark.parametrize(
    "hand",
    [
        "2,5,10,Q,K,A",
        "a k q t 5 2",
        "♠1 ♥13 ♥12 ♣10 ♦5 ♠2",
        " 2, 5 ,10,q,k,a,",
        "２、５、１０、Ｑ、Ｋ、Ａ",
        "2s 5h 10♦ Qc KS ah",
    ],
)
def test_cards_as_people_type_them(hand):
    assert typed_view(hand)["hand"] == [2, 5, 10, 12, 13, 14]


@pytest.mark.parametrize(
    ("hand", "scores", "played", "message"),
    [
        ("2 5 9 Q K X", "", "", "'X' in hand is no card"),
        ("2 3 4 5 6 7 8", "", "", "from 1 to 6 cards"),
        ("A A A A A 2", "", "", "4 cards of rank A, not 5"),
        ("2 5 9 Q K", "", "", "must list 4 to 7 cards, not 0"),
        ("2 5 9 Q K A", "30 0 0 0", "", "you are out"),
        ("2 5 9 Q K A", "0 30 31 0", "", "the game is over"),
        ("2 5 9 Q K A", "0 -1 0", "", "a score"),
        ("2 9 Q K A", "", "K 5 6 7 8", "card 2 of played is impossible"),
    ],
)
def test_an_impossible_position_names_its_cause(hand, scores, played, message):
    with pytest.raises(InputError, match=message):
        typed_view(hand, scores, played)


def test_only_the_view_of_the_seat_to_act_can_be_analyzed():
    env = started("kyuuri", fixed={"leader": 0})
    for view, message in (
        (env.view("player_1"), "player_0 is to act"),
        (started("karuta").view("player_0"), "cannot be analyzed"),
        ("2 5 9", "takes a view"),
    ):
        with pytest.raises(InputError, match=message):
            kyuuri_agents.analyze(view)


def test_the_command_with_a_typed_hand(kyuuri):
    flags = ["--hand", *"259qka", "--played", "J", "--players", 5, "--samples", 8]
    moves = json.loads(kyuuri("analyze", "kyuuri", *flags, "--json").stdout)["moves"]
    assert {each["name"] for each in moves} == {"play 2", "play Q", "play K", "play A"}
    assert f"{moves[0]['win_share']:.1%}" in kyuuri("analyze", "kyuuri", *flags).stdout
    assert "needs --hand" in kyuuri("analyze", "kyuuri", status=2).stderr


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_the_command_with_a_released_replay(kyuuri, game):
    command = "analyze", FIXTURES / "replays_v1" / f"{game}.json", "--samples", 4
    told = json.loads(kyuuri(*command, "--seat", 1, "--json").stdout)
    assert told["decisions"] and all(len(each["moves"]) > 1 for each in told["decisions"])
    assert f"Accuracy: {told['accuracy']:.0%}" in kyuuri(*command, "--seat", 1).stdout
    assert "seat" in kyuuri(*command, "--seat", 9, status=2).stderr


@pytest.mark.slow
def test_it_needs_no_torch():
    code = (
        "import sys, kyuuri_agents; from kyuuri_env.games.kyuuri import typed_view;"
        "kyuuri_agents.analyze(typed_view('2 5 9 Q K A')); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
