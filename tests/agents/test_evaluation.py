import json

import numpy as np
import pytest

import kyuuri_agents
from kyuuri_agents.evaluation.interval import share_interval


@pytest.mark.slow
def test_the_interval_covers_the_truth_about_as_often_as_it_claims():
    def measure(games, seed):
        return kyuuri_agents.evaluate(
            "kyuuri", "scripted:owl", "scripted:dog", games=games, seed=seed
        )

    truth = measure(100_000, 10**6).win_share
    results = [measure(240, seed) for seed in range(300)]
    assert 0.92 <= np.mean([each.low <= truth <= each.high for each in results]) <= 0.98


@pytest.mark.parametrize("truth", [0.02, 0.25, 0.5, 0.97])
@pytest.mark.parametrize("blocks", [5, 40, 1000])
@pytest.mark.parametrize("alike", [False, True])
def test_the_interval_holds_for_rare_wins_few_blocks_and_games_that_agree(truth, blocks, alike):
    rng = np.random.default_rng(0)
    games = rng.random((1000, blocks, 1 if alike else 4)) < truth
    bounds = np.array([share_interval(each.mean(axis=1)) for each in games])
    covered = np.mean((bounds[:, 0] <= truth) & (truth <= bounds[:, 1]))
    assert 0.93 <= covered <= (0.97 if blocks == 1000 else 1)


@pytest.mark.parametrize("players", [3, 7])
def test_a_fixed_policy_against_itself_gets_exactly_the_fair_share(players):
    """Only the same deals, with the policy in every seat, can give this."""
    result = kyuuri_agents.evaluate(
        "kyuuri", "scripted:dog", "scripted:dog", games=100, num_players=players
    )
    assert result.win_share == pytest.approx(1 / players) == result.fair_share
    assert result.games == -(-100 // players) * players


def test_a_policy_is_shown_only_its_own_seat():
    class Watcher:
        needs_views = True
        seats = set()  # noqa: RUF012

        def act(self, observation, action_mask, rng, views):
            assert [view["legal_actions"] for view in views] == [
                np.flatnonzero(mask).tolist() for mask in action_mask
            ]
            self.seats |= {view["seat"] for view in views}
            return action_mask.argmax(axis=1)

    kyuuri_agents.evaluate("kyuuri", Watcher(), games=4)
    assert Watcher.seats == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda mask: mask.argmin(axis=1), r"policy Faulty: action \d+ .* is illegal"),
        (lambda mask: mask.argmax(axis=1) + 0.5, "policy Faulty must return"),
        (lambda mask: None, "policy Faulty must return"),
    ],
)
def test_a_faulty_policy_is_named(answer, message):
    class Faulty:
        def act(self, observation, action_mask, rng):
            return answer(action_mask)

    with pytest.raises(ValueError, match=message):
        kyuuri_agents.evaluate("kyuuri", Faulty(), games=8)


def test_the_command_prints_a_row_for_each_opponent(kyuuri):
    arguments = ("evaluate", "kyuuri", "scripted:dog", "--games", 300, "--players", 3, "--seed", 2)
    arguments += ("--against", "random,scripted:owl", "--option", "Follow=Previous")
    report = json.loads(kyuuri(*arguments, "--json").stdout)
    assert report["options"]["follow"] == "previous"
    weak, strong = report["results"]
    assert (weak["against"], weak["games"], weak["truncated"]) == ("random", 300, 0)
    assert weak["fair_share"] < weak["low"] < weak["win_share"] < weak["high"]
    assert strong["win_share"] < weak["win_share"]
    assert f"{strong['win_share']:.3f}" in kyuuri(*arguments).stdout


def test_a_lineup_seats_a_mixed_table(kyuuri):
    lineup = "random,scripted:dog,scripted:owl,random"
    printed = kyuuri("evaluate", "kyuuri", "random", "--lineup", lineup, "--games", 50, "--json")
    [row] = json.loads(printed.stdout)["results"]
    assert (row["against"], row["fair_share"]) == (lineup, 0.2)


def test_a_users_own_policy_is_named_by_module(kyuuri, tmp_path, monkeypatch):
    (tmp_path / "my_policies.py").write_text(
        "class Highest:\n"
        "    def act(self, observation, mask, rng):\n"
        "        return 12 - mask[:, ::-1].argmax(axis=1)\n"
    )
    monkeypatch.chdir(tmp_path)
    printed = kyuuri(
        "evaluate", "kyuuri", "my_policies:Highest", "--against", "scripted:dog", "--json"
    )
    assert json.loads(printed.stdout)["results"][0]["win_share"] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("poker random", "game must be one of kyuuri"),
        ("kyuuri nobody", "no policy 'nobody'"),
        ("kyuuri no_such_module:thing", "cannot load the policy"),
        ("kyuuri my_policy.py", "as my_policy:OBJECT"),
        ("kyuuri owl --replays 2", "needs --save-replays"),
        ("kyuuri json:decoder", "is no policy"),
        ("kyuuri random --against random,", "no policy ''"),
        ("kyuuri random --games 0", "games must be"),
        ("kyuuri random --games 99999999999", "games must be"),
        ("kyuuri random --seed -1", "seed must be"),
        ("kyuuri random --players 9", "num_players must be"),
        ("kyuuri random --players 4 --lineup random,random", "lineup of 3 opponents, not 2"),
        ("kyuuri random --option follow", "KEY=VALUE"),
        ("kyuuri random --option seed=1", "unknown option 'seed'"),
    ],
)
def test_a_mistake_gets_a_short_message(kyuuri, arguments, message):
    result = kyuuri("evaluate", *arguments.split(), status=2)
    assert message in result.stderr
    assert not result.stdout


def test_a_truncated_game_is_counted_and_shared_evenly():
    result = kyuuri_agents.evaluate("black_janken", "scripted:counter", games=40, max_turns=2)
    assert (result.truncated, result.win_share) == (40, 0.25)
