"""The Parallel environment, for every game."""

import copy

import numpy as np
import pettingzoo
import pytest
from support import is_over, started

import kyuuri_env
from kyuuri_env.core.contract.registry import get_game


def choose(observations, rng):
    masks = {agent: seen["action_mask"] for agent, seen in observations.items()}
    return {agent: rng.choice(np.flatnonzero(mask)) for agent, mask in masks.items() if mask.any()}


def test_it_plays_the_same_game_as_the_aec_environment(game, options):
    env = pettingzoo.make("parallel", f"kyuuri/{get_game(game).full_id}", **options, reward="dense")
    turns, rng = started(game, 2, **options, reward="dense"), np.random.default_rng(0)
    observations, _ = env.reset(seed=2)
    while env.agents:
        actions, paid = choose(observations, rng), np.zeros(env.max_num_agents)
        for agent, action in actions.items():
            assert turns.agent_selection == agent
            for key, array in turns.observe(agent).items():
                assert array.tobytes() == observations[agent][key].tobytes()
            assert env.view(agent)["legal_actions"] == turns.view(agent)["legal_actions"]
            turns.step(action)
            paid += list(turns.rewards.values())
        observations, rewards, terminations, truncations, _ = env.step(actions)
        assert list(rewards.values()) == pytest.approx(paid)
        assert (terminations, truncations) == (turns.terminations, turns.truncations)
    assert is_over(turns)
    assert not any(seen["action_mask"].any() for seen in observations.values())
    with pytest.raises(kyuuri_env.GameNotRunning, match="the game is over"):
        env.step({})


def test_a_refused_step_changes_nothing(game):
    env = kyuuri_env.parallel_env(game)
    with pytest.raises(kyuuri_env.GameNotRunning, match="reset"):
        env.step({})
    observations, _ = env.reset(seed=0)
    twin, actions = copy.deepcopy(env), choose(observations, np.random.default_rng(0))
    *_, last = actions
    masked = np.flatnonzero(observations[last]["action_mask"] == 0)[0]
    for bad, message in [
        ({**actions, last: masked}, f"{last}: action {masked} .* is illegal"),
        ({**actions, last: 0.5}, "0.5 is not an action"),
        ({agent: each for agent, each in actions.items() if agent != last}, f"{last}: None is not"),
        ({**actions, "player_9": 0}, "agent must be one of"),
        (list(actions.values()), "must be a dict"),
    ]:
        with pytest.raises(ValueError, match=message):
            env.step(bad)
    env.step({**dict.fromkeys(env.agents, 0), **actions})
    twin.step(actions)
    assert env.state().tobytes() == twin.state().tobytes()
    assert env.resample("player_0", 1).view("player_0") == env.view("player_0")
