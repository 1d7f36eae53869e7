"""Every game, as PettingZoo's own tests and its conventions see it."""

import functools

import pettingzoo
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, render_test, seed_test
from pettingzoo.test.state_test import state_test
from support import is_over, positions, started

import kyuuri_env
from kyuuri_env.core.contract.registry import get_game

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


def test_api(game, options):
    api_test(kyuuri_env.env(game, **options), num_cycles=300)


def test_seeds(game, options):
    seed_test(functools.partial(kyuuri_env.env, game, **options), num_cycles=100)


def test_parallel_api(game, options):
    parallel_api_test(kyuuri_env.parallel_env(game, **options), num_cycles=300)


def test_those_that_ignore_masks(game, options):
    options = {**options, "on_illegal": "forfeit"}
    parallel_seed_test(functools.partial(kyuuri_env.parallel_env, game, **options))
    state_test(kyuuri_env.env(game, **options), kyuuri_env.parallel_env(game, **options))


def test_rendering(game, capsys):
    render_test(functools.partial(kyuuri_env.env, game))


def test_spaces_hold_every_position(game, options):
    for env in positions(started(game, **options)):
        assert env.state_space.contains(env.state())
        for agent in env.agents:
            assert env.observation_space(agent).contains(env.observe(agent))


def test_spaces_are_the_same_for_all_options(game, options):
    default, env = kyuuri_env.env(game), kyuuri_env.env(game, **options)
    for agent in env.possible_agents:
        assert env.observation_space(agent) == default.observation_space("player_0")
        assert env.action_space(agent) == default.action_space("player_0")


def test_registered(game, options):
    env = pettingzoo.make("aec", f"kyuuri/{get_game(game).full_id}", **options)
    env.reset(seed=3)
    assert env.unwrapped.view("player_0") == started(game, 3, **options).view("player_0")


@pytest.mark.parametrize("reward", ["win", "dense"])
def test_last_gives_all_that_was_paid_since_the_agent_acted(game, options, reward):
    env = started(game, **options, reward=reward)
    owed = dict.fromkeys(env.agents, 0.0)
    for _ in positions(env):
        for agent, paid in env.rewards.items():
            owed[agent] += paid
        assert env.agents == env.possible_agents
        if not is_over(env):
            assert env.last()[1] == pytest.approx(owed[env.agent_selection], abs=1e-6)
            owed[env.agent_selection] = 0.0
    left = []
    for agent in env.agent_iter():
        assert env.last()[1] == pytest.approx(owed[agent], abs=1e-6)
        env.step(None)
        left.append(agent)
    assert sorted(left) == env.possible_agents
