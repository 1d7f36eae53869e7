import dataclasses

import numpy as np
import pytest
from exact_support import SMALL_KYUURI
from support import positions, started

import kyuuri_agents
from kyuuri_env.core.contract.parts import SearchPlan
from kyuuri_env.core.contract.registry import get_game


def choice(game, env, name="search:60", seed=0):
    agent = env.agent_selection
    seen = env.observe(agent)
    arrays = seen["observation"][None], seen["action_mask"][None]
    policy = kyuuri_agents.load(name, game)
    return policy.act(*arrays, np.random.default_rng(seed), views=[env.view(agent)])[0]


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_its_choice_does_not_depend_on_what_is_hidden(game):
    for step, env in enumerate(positions(started(game), limit=20)):
        assert choice(game, env) == choice(game, env.resample(env.agent_selection, step))


def test_it_finds_a_sure_win():
    hands = [["white rock"], ["white paper"], ["white scissors"]]
    env = started("black_janken", 0, {"hands": hands, "turn": 0}, num_players=3)
    assert {choice("black_janken", env, seed=seed) for seed in range(5)} == {10}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "against", "games"), [("kyuuri", "scripted:dog", 120), ("black_janken", "random", 120)]
)
def test_it_beats_the_plain_baselines(game, against, games):
    assert kyuuri_agents.evaluate(game, "search:100", against, games=games).low > 0.25


@pytest.mark.slow
@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_it_beats_the_heuristic_that_it_plays_on_with(game):
    baseline = get_game(game).search.rollout_policy
    assert kyuuri_agents.evaluate(game, "search", baseline, games=240).low > 0.28


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_it_is_the_one_search_on_the_games_baseline(game):
    same = f"{get_game(game).search.rollout_policy}+search:8"
    for env in positions(started(game), limit=12):
        assert choice(game, env, "search:8") == choice(game, env, same)


class Lowest:
    """Has no probabilities, and reads its view."""

    name, needs_views = "scripted:lowest", True

    def act(self, observation, action_mask, rng, views):
        return np.array([view["legal_actions"][0] for view in views])


def test_any_baseline_can_play_on():
    plan = SearchPlan(Lowest.name)
    game = dataclasses.replace(get_game("kyuuri"), name="low", baselines=[Lowest()], search=plan)
    assert kyuuri_agents.evaluate(game, "search:8", Lowest(), games=60, **SMALL_KYUURI).low > 0.6


@pytest.mark.parametrize(
    ("game", "name", "message"),
    [
        ("karuta", "search", "cannot play karuta"),
        ("kyuuri", "search:0", "samples must be"),
        ("kyuuri", "search:many", "samples must be"),
        ("kyuuri", "search:999999999", "samples must be"),
    ],
)
def test_mistakes(game, name, message):
    with pytest.raises(ValueError, match=message):
        kyuuri_agents.load(name, game)
