"""What `karuta-v1` changes, and what it shares with version 0."""

import gymnasium
import numpy as np
import pytest
from karuta_support import PERFECT, events, finish_poem, step, touch
from match_support import AKIKAZE, AKINO, MURASAME, SUMINOE, replay_of, runner_of

import kyuuri_agents
import kyuuri_env
from kyuuri_env.games.karuta import POEMS, kimariji, position
from kyuuri_env.games.karuta.body import SWEEP, TOUCH, WAIT
from kyuuri_env.games.karuta.geometry import HOME_X, HOME_Y
from kyuuri_env.games.karuta.layout import home_places_of, laid_at_home
from kyuuri_env.games.karuta.options import QUICK_GAME
from kyuuri_env.games.karuta.poems import split_morae
from kyuuri_env.match.karuta.adaptive import lead_of, next_opponent_ms
from kyuuri_env.testing import check_game


@pytest.mark.slow
def test_version_0_keeps_the_contract():
    check_game("karuta-v0")


@pytest.mark.parametrize(("name", "fouls"), [("karuta-v0", [0, 1]), ("karuta", [0])])
def test_the_slower_hand_fouls_only_in_version_0(name, fouls):
    env = kyuuri_env.parallel_env(
        name, bodies=[PERFECT, {**PERFECT, "speed": 1, "stop_ms": 2000}], auto_layout=True
    )
    env.reset(seed=0, options={"territories": [[AKINO, MURASAME], [SUMINOE]], "reading": [AKIKAZE]})
    step(env, touch(env, AKINO) - TOUCH + SWEEP, touch(env, AKINO, 1))
    finish_poem(env)
    assert len(events(env, "touch")) == 2
    assert [each["seat"] for each in events(env, "foul")] == fouls


def test_the_pace_is_an_option_of_version_1_alone():
    env = kyuuri_env.parallel_env("karuta-v1", mora_ms=350, auto_layout=True, bodies="novice")
    env.reset(seed=0, options={"reading": [AKINO]})
    for _ in range(15):
        step(env, WAIT, WAIT)
    assert env.view("player_0")["onsets"] == [0, 350, 700]
    usual = gymnasium.make("kyuuri/karuta-v1").unwrapped
    assert usual.observation_space == gymnasium.make("kyuuri/karuta-v0").observation_space
    assert replay_of("karuta", ["easy", "easy"], cards_per_side=1).options["mora_ms"] == 200
    for game, mora_ms, message in (("karuta-v0", 300, "unknown option"), ("karuta-v1", 20, "100")):
        with pytest.raises((ValueError, TypeError), match=message):
            kyuuri_env.env(game, mora_ms=mora_ms)


def test_a_live_match_is_read_at_that_pace_and_replays():
    replay = replay_of("karuta-v1", ["hard", "champion@300ms"], cards_per_side=4, mora_ms=320)
    assert {line["onsets"][2] for line in replay.log if line["type"] == "poem"} == {640}
    assert replay.views(0)[-1][0]["game"] == "karuta-v1"


def test_policies_go_forward_but_not_back():
    old, new = (kyuuri_agents.load("champion", game) for game in ("karuta-v0", "karuta"))
    assert (
        kyuuri_agents.evaluate("karuta-v1", old, "scripted:safe", games=40, **QUICK_GAME).low > 0.5
    )
    with pytest.raises(ValueError, match="plays karuta-v1, not karuta-v0"):
        kyuuri_agents.load(new, "karuta-v0")


@pytest.mark.parametrize("ms", [200, 450, 1000, 2400, 5000])
def test_a_timed_body_takes_that_long(ms):
    result = kyuuri_agents.evaluate(
        "karuta-v1", f"champion@{ms}ms", "champion@5000ms", games=100, **QUICK_GAME
    )
    assert result.figures["take_ms"] == pytest.approx(ms, rel=0.15)


@pytest.mark.parametrize(
    ("body", "message"), [("199ms", "200"), ("5001ms", "5,?000"), ("0.7s", "such as 700ms")]
)
def test_a_time_out_of_range_is_refused(body, message):
    with pytest.raises(ValueError, match=message):
        kyuuri_agents.load(f"champion@{body}", "karuta-v1")


def test_opponents_lay_out_by_habit_and_bunch_their_cards_at_the_edges():
    homes, at_home, laid = home_places_of("champion"), 0, 0
    for seed, name in enumerate(["champion@700ms", "champion"] * 2):
        runner = runner_of("karuta-v1", ["easy", name], seed)
        runner.advance(0)
        for card in runner.match.view(1)["territories"][1]:
            place, laid = card["place"] - 48, laid + 1
            at_home += place // 8 == homes[card["poem"]] // 8  # in the same half of the same row
            taken = [each["place"] - 48 for each in runner.match.view(1)["territories"][1]]
            assert place % 16 in (0, 15) or place + (1 if place % 16 >= 8 else -1) in taken
    assert at_home > 0.7 * laid and homes != home_places_of("easy")

    def from_hand(length):
        poems = [poem for poem in POEMS if len(split_morae(kimariji(poem))) == length]
        return np.mean(
            [np.hypot(*np.subtract(position(homes[p]), (HOME_X, HOME_Y))) for p in poems]
        )

    assert from_hand(1) < from_hand(2) < from_hand(3) < from_hand(6)
    assert laid_at_home([1, 2, 3, 4], {1: 20, 2: 20, 3: 19}, taken=[22]) == {1: 20, 3: 19, 2: 21}


@pytest.mark.slow
@pytest.mark.parametrize("own_ms", [400, 1500, 4200])
def test_the_adaptive_opponent_finds_a_players_speed(own_ms):
    met = []
    for player in range(3):  # The path of a single one is mostly luck.
        ms, leads = 3000, []
        for number in range(10):
            names = [f"champion@{own_ms}ms", f"champion@{ms}ms"]
            runner = runner_of("karuta-v1", names, 10 * player + number, **QUICK_GAME)
            runner.play_out()
            leads.append(lead_of(runner.match.view(0)))
            ms = next_opponent_ms(ms, leads, 8)
            met += [ms] * (number >= 4)
    assert np.median(met) == pytest.approx(own_ms, rel=0.3)
