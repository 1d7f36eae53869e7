import numpy as np
import pytest
from support import positions, started

import kyuuri_agents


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


@pytest.mark.parametrize(
    ("game", "name", "message"),
    [
        ("karuta", "search", "cannot play karuta"),
        ("kyuuri", "search:0", "rollouts must be"),
        ("kyuuri", "search:many", "rollouts must be"),
        ("kyuuri", "search:999999999", "rollouts must be"),
    ],
)
def test_mistakes(game, name, message):
    with pytest.raises(ValueError, match=message):
        kyuuri_agents.load(name, game)
