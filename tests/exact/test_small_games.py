"""The options that shrink Kyuuri and Black Janken."""

from collections import Counter

import numpy as np
import pytest
from exact_support import SMALL_JANKEN, SMALL_KYUURI, TWO_DEALS
from support import positions, started

import kyuuri_agents
import kyuuri_env
from kyuuri_agents.evaluation.replays import save_replays
from kyuuri_agents.loading import load_lineup
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.games.kyuuri.observation import OBSERVATION
from kyuuri_env.match.replay import read_replay
from kyuuri_env.testing import check_game

SMALL = [
    ("kyuuri", SMALL_KYUURI),
    ("kyuuri", TWO_DEALS),
    ("kyuuri", {"num_players": 7, "hand_size": 1, "ranks": 2}),
    ("black_janken", SMALL_JANKEN),
    ("black_janken", {"num_players": 3, "yellows": 0, "whites": 2, "blacks": 0}),
    ("black_janken", {"num_players": 5, "yellows": 2, "whites": 0}),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options"), SMALL)
def test_each_keeps_the_contract(name, options):
    check_game(name, decisions=300, **options)


@pytest.mark.parametrize(("name", "options"), SMALL)
def test_the_spaces_stay_and_every_policy_plays(name, options, tmp_path):
    small, full = kyuuri_env.env(name, **options), kyuuri_env.env(name)
    assert small.observation_space("player_0") == full.observation_space("player_0")
    assert small.action_space("player_0") == full.action_space("player_0")
    for policy in ("champion", "search:10"):
        assert kyuuri_agents.evaluate(name, policy, games=7, **options).games >= 7
    game = get_game(name)
    parsed = game.options.parse(options)
    save_replays(tmp_path, load_lineup(game, parsed.as_dict(), "random"), 1, 0)
    [path] = tmp_path.glob("*.json")
    assert game.options.parse(read_replay(path).views(0)[-1][0]["options"]) == parsed


@pytest.mark.parametrize(("name", "options"), SMALL[:1] + SMALL[3:4])
def test_a_small_game_renders(name, options):
    env = started(name, render_mode="rgb_array", **options)
    assert len({env.render().tobytes() for _ in positions(env)}) > 2


def test_a_view_lists_every_option():
    given = started("kyuuri", ranks=9).view("player_0")["options"]
    usual = {"num_players": 4, "reward": "win", "follow": "highest", "hand_size": 6}
    assert given == {**usual, "ranks": 9, "suits": 4, "deals": 0}
    assert started("black_janken").view("player_0")["options"]["blacks"] == 2


def test_the_last_trick_of_a_small_hand_scores_and_two_players_play_one_deal():
    fixed = {"hands": [[2, 6], [3, 4]], "leader": 0}
    env = started("kyuuri", fixed=fixed, num_players=2, hand_size=2, ranks=5, suits=1)
    seen = env.observe("player_0")["observation"]
    assert (seen[OBSERVATION["unseen"]] * 4).tolist() == [0, 1, 1, 1] + [0] * 9
    assert seen[OBSERVATION["trick"]].argmax() == 4
    for rank in (6, 3, 2, 4):
        env.step(rank - 2)
    view = env.view("player_0")
    assert (view["scores"], view["winners"], view["trick"]) == ([0, 4], [0], 1)
    assert [each["trick"] for each in view["events"] if each["type"] == "trick"] == [0, 1]


def test_the_lowest_score_wins_when_the_deals_run_out():
    for seed in range(20):
        *_, env = positions(started("kyuuri", seed, deals=2), seed)
        view = env.view("player_0")
        assert view["deal"] == 1
        assert view["winners"] == np.flatnonzero(view["scores"] == np.min(view["scores"])).tolist()


def test_cards_that_are_not_dealt_keep_a_hand_of_black_janken_hidden():
    env = started(
        "black_janken", fixed={"hands": [["yellow rock"], ["yellow paper"]]}, **SMALL_JANKEN
    )
    hands = Counter(env.resample("player_0", n).view("player_1")["hands"][1][0] for n in range(60))
    assert set(hands) == {"yellow scissors", "yellow paper"}


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("kyuuri", {"ranks": 5}, "a pack of 20 cards .* is too small for num_players=4"),
        ("kyuuri", {"hand_size": 7}, "hand_size must be a whole number from 1 to 6"),
        ("kyuuri", {"ranks": 1}, "ranks must be a whole number from 2 to 13"),
        ("kyuuri", {"suits": 0}, "suits must be"),
        ("kyuuri", {"deals": -1}, "deals must be"),
        ("black_janken", {"yellows": 0, "whites": 0}, "a pack of 2 cards .* is too small"),
        ("black_janken", {"hand_size": 6}, "a pack of 20 cards .* with hand_size=6"),
        ("black_janken", {"blacks": 3}, "blacks must be"),
    ],
)
def test_impossible_options_are_refused(name, options, cause):
    with pytest.raises(ValueError, match=cause):
        kyuuri_env.env(name, **options)


def test_a_fixed_deal_must_fit_the_small_pack():
    with pytest.raises(ValueError, match="the pack has 0 cards of rank 9, not 1"):
        started("kyuuri", fixed={"hands": [[2, 3, 9], [2, 3, 4]]}, **SMALL_KYUURI)
