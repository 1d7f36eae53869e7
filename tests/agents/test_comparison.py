"""`compare`, its intervals, and the adjustment for luck."""

import json

import numpy as np
import pytest
from support import TINY

import kyuuri_agents
import kyuuri_training
from kyuuri_agents.evaluation.duplicate_deals import Method, play_duplicate_deals
from kyuuri_agents.evaluation.interval import mean_interval
from kyuuri_agents.loading import load_lineup
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.errors import InputError


def test_each_entry_agrees_with_evaluate_and_the_first_is_the_reference():
    result = kyuuri_agents.compare("kyuuri", ["frog", "owl", "frog"], "dog", games=800, seed=3)
    frog, owl, again = result.results
    alone = kyuuri_agents.evaluate("kyuuri", "owl", "dog", games=800, seed=3)
    assert (owl.win_share, owl.low, owl.high) == (alone.win_share, alone.low, alone.high)
    assert owl.difference == pytest.approx(owl.win_share - frog.win_share)
    assert owl.difference_low > 0 == frog.difference == again.difference
    assert [row["policy"] for row in result] == ["frog", "owl", "frog"]


@pytest.mark.parametrize(("seeds", "spread"), [(1, 0), (3, 0), (3, 0.03), (8, 0.03)])
def test_the_paired_interval_covers_the_truth(seeds, spread):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(600):
        deals = rng.normal(0.3, 0.15, 300)
        one, other = (
            deals + gain + rng.normal(0, spread, (seeds, 1)) + rng.normal(0, 0.1, (seeds, 300))
            for gain in (0.02, 0)
        )
        low, high = mean_interval(one, other)
        covered += low <= 0.02 <= high
    assert 0.93 < covered / 600 < 0.985


def test_seeds_that_disagree_widen_the_interval():
    entries = ["dog", "owl,owl,owl", "catfish,tiger,owl"]
    _, alike, unlike = kyuuri_agents.compare("kyuuri", entries, "dog", games=1200).results
    assert (unlike.seeds, unlike.games) == (3, 1200)
    assert unlike.high - unlike.low > 3 * (alike.high - alike.low)


def test_the_command_and_its_report(kyuuri, tmp_path):
    command = "compare", "kyuuri", "dog", "owl,tiger", "--games", 200
    told = json.loads(kyuuri(*command, "--json", "--report", tmp_path).stdout)
    assert told["against"] == "champion-0.1" and told["results"][1]["policy"] == "owl,tiger"
    [report] = tmp_path.glob("*.html")
    assert f"{told['results'][1]['difference']:+.4f}" in report.read_text(encoding="utf-8")
    assert "reference" in kyuuri(*command).stdout
    assert "two policies" in kyuuri("compare", "kyuuri", "dog", status=2).stderr


def deal_means(game, policy, against, deals, adjusted):
    game = get_game(game)
    lineup = load_lineup(game, {}, against, first=[policy])
    played = play_duplicate_deals(lineup, deals, Method(5, luck_adjusted=adjusted))
    return played.deal_means


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "policy", "against", "cut"),
    [("kyuuri", "owl", "dog", 3), ("black_janken", "champion", "champion-0.1", 1.05)],
)
def test_adjusting_for_luck_keeps_the_mean_and_cuts_the_variance(game, policy, against, cut):
    deals = 400 if cut > 2 else 1500  # A small cut takes more to show.
    plain, adjusted = (
        deal_means(game, policy, against, *each) for each in ((4000, False), (deals, True))
    )
    error = np.sqrt(plain.var() / len(plain) + adjusted.var() / len(adjusted))
    assert abs(plain.mean() - adjusted.mean()) < 3 * error
    assert plain.var() > cut * adjusted.var()


class Lowest:
    def act(self, observation, action_mask, rng):
        return action_mask.argmax(axis=1)


class Highest:
    """Its moves are not known beforehand, so the luck meter plays a stand-in."""

    def act(self, observation, action_mask, rng):
        return action_mask.cumsum(axis=1).argmax(axis=1)


def test_shares_and_their_intervals_stay_between_0_and_1():
    never_wins = kyuuri_agents.evaluate("kyuuri", Lowest(), "frog", games=400, luck_adjusted=True)
    assert never_wins.low == 0 <= never_wins.win_share < never_wins.high < 0.02
    _, uneven = kyuuri_agents.compare(
        "kyuuri", ["dog", ["random", "owl"]], "frog", games=200
    ).results
    assert (uneven.low, uneven.high) == (0, 1)


def test_a_policy_that_only_acts_can_be_adjusted_too():
    plain, adjusted = (
        kyuuri_agents.evaluate("kyuuri", Highest(), "frog", games=400, luck_adjusted=each)
        for each in (False, True)
    )
    assert adjusted.win_share != plain.win_share and plain.low < adjusted.win_share < plain.high


@pytest.mark.parametrize(
    ("game", "options"), [("karuta", {"cards_per_side": 2}), ("kyuuri", {"hand_size": 3})]
)
def test_without_a_critic_it_says_so(game, options):
    with pytest.raises(InputError, match="no critic fits"):
        kyuuri_agents.evaluate(game, "random", "random", games=8, luck_adjusted=True, **options)


def test_a_critic_can_be_fitted_to_a_policy_that_stays_as_it_is(tmp_path):
    settings = {name: value for name, value in TINY.items() if name != "hidden"}
    options = {"hand_size": 3}
    kyuuri_training.train(
        "kyuuri",
        tmp_path,
        options=options,
        start_from="owl",
        critic_only=True,
        steps=3000,
        **settings,
    )
    owl, fitted = (kyuuri_agents.load(name, "kyuuri") for name in ("owl", tmp_path))
    assert all(np.array_equal(owl.weights[name], fitted.weights[name]) for name in owl.weights)
    kyuuri_agents.evaluate("kyuuri", fitted, "random", games=8, luck_adjusted=True, **options)
