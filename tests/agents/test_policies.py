import itertools

import numpy as np
import pytest
from janken_reference import CARDS
from support import started

import kyuuri_agents
import kyuuri_env

EVERY_POLICY = [
    (game, name)
    for game in kyuuri_env.GAMES
    for name in kyuuri_agents.names(game)
    if name != "search"
]


@pytest.mark.parametrize(("game", "name"), EVERY_POLICY)
def test_a_policy_plays_legally_by_its_probabilities(game, name):
    policy, rng = kyuuri_agents.load(name, game), np.random.default_rng(0)
    games = kyuuri_env.batch(game, 32, 0)
    step = games.reset()
    for _ in range(150):
        actions = policy.act(step.observation, step.action_mask, rng)
        chances = policy.probabilities(step.observation, step.action_mask)
        assert chances.sum(axis=1) == pytest.approx(1, abs=1e-5)
        assert not chances[step.action_mask == 0].any()
        assert chances[np.arange(32), actions].all()
        step = games.step(actions)


def choices(animal, hand, *before):
    """The ranks that an animal may play from `hand`, after those cards at a table of three."""
    hands = [[2, 3, 4, 6, 8, 10], [2, 3, 4, 6, 8, 10], [2, 3, 4, 6, 8, 10]]
    hands[len(before)] = hand
    env = started("kyuuri", 0, {"hands": hands, "leader": 0}, num_players=3)
    for rank in before:
        env.step(rank - 2)
    seen = env.observe(env.agent_selection)
    policy = kyuuri_agents.load(f"scripted:{animal}", "kyuuri")
    chances = policy.probabilities(seen["observation"][None], seen["action_mask"][None])[0]
    assert len(set(chances[chances > 0])) == 1
    return (np.flatnonzero(chances) + 2).tolist()


def test_each_animal_plays_in_character():
    hand = [3, 7, 7, 9, 13, 14]
    assert choices("frog", hand) == [3, 7, 9, 13, 14]
    assert choices("frog", hand, 8) == [3, 9, 13, 14]
    assert choices("catfish", hand) == [7, 9, 13]
    assert choices("dog", hand) == choices("dog", hand, 8, 8) == [14]
    assert choices("tiger", hand) == [13]
    assert choices("tiger", hand, 8, 8) == [9]
    assert choices("owl", hand, 8) == [13]


def test_the_animals_grow_stronger_in_order():
    animals = [
        f"scripted:{name}" for name in ("frog", "catfish", "dog", "tiger", "owl", "elephant")
    ]
    for weaker, stronger in itertools.pairwise(animals):
        games = 30_000 if stronger == "scripted:tiger" else 2000  # The tiger's lead is slight.
        assert kyuuri_agents.evaluate("kyuuri", stronger, weaker, games=games).low > 0.25, stronger


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"no policy 'scripted:cat': .*scripted:dog"):
        kyuuri_agents.load("scripted:cat", "kyuuri")
    with pytest.raises(ValueError, match="an object with act"):
        kyuuri_agents.load(3, "kyuuri")


def janken_choices(name, hands, *before):
    env = started("black_janken", 0, {"hands": hands, "turn": 0}, num_players=len(hands))
    for action in before:
        env.step(action)
    seen = env.observe(env.agent_selection)
    policy = kyuuri_agents.load(f"scripted:{name}", "black_janken")
    chances = policy.probabilities(seen["observation"][None], seen["action_mask"][None])[0]
    return [policy.game.actions[action] for action in np.flatnonzero(chances)]


def test_each_janken_player_plays_in_character():
    mine = ["yellow paper", "white paper", "black paper", "white scissors", "white rock"]
    hands = [mine, ["white rock"], ["white rock", "yellow rock", "white scissors"]]
    assert janken_choices("counter", hands, 9) == ["show white paper"]
    assert janken_choices("counter", hands, 9, 8, 3) == ["push the black card"]
    assert janken_choices("hunter", hands, 9) == ["show black paper"]

    hands = [["white paper"] * 2, ["white rock"], ["white rock"] * 2]
    assert janken_choices("counter", hands) == ["name the player 2 on"]
    assert janken_choices("hunter", hands) == ["name the player 1 on"]

    # So much rock invites paper, which scissors beat.
    hands = [["white rock"] * 2 + ["yellow scissors"], CARDS[3:6], ["yellow rock"]]
    assert janken_choices("counter", hands, 9) == ["show white rock"]
    assert janken_choices("bluffer", hands, 9) == ["show yellow scissors"]


def test_the_counter_beats_random_players_and_is_predictable():
    assert kyuuri_agents.evaluate("black_janken", "scripted:counter", games=4000).low > 0.5
    assert kyuuri_agents.evaluate("black_janken", "scripted:bluffer", "scripted:counter").low > 0.25
