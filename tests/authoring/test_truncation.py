"""A truncated game is a draw, but a loss for a player who is alone."""

import numpy as np
import pytest
from tiny_games import DOORS

import kyuuri_agents
import kyuuri_env


class NeverFinds:
    def act(self, observation, action_mask, rng):
        return np.zeros(len(observation), int)

    def probabilities(self, observation, action_mask):
        return action_mask * [1.0, 0.0]


@pytest.mark.parametrize(
    ("options", "shares", "rewards"),
    [
        ({}, [0], [-1]),
        ({"reward": "dense"}, [0], [0]),
        ({"num_players": 3}, [1 / 3] * 3, [0] * 3),
    ],
)
def test_batches_and_environments(options, shares, rewards):
    batch, env = kyuuri_env.batch(DOORS, 1, seed=0, **options), kyuuri_env.env(DOORS, **options)
    batch.reset()
    env.reset(seed=0)
    for _ in range(2):
        step = batch.step([0])
        env.step(0)
    assert step.truncated[0] and env.truncations["player_0"]
    assert step.shares[0] == pytest.approx(shares)
    assert step.rewards[0].tolist() == list(env.rewards.values()) == rewards


def test_gymnasium():
    env = kyuuri_env.gym_env(DOORS)
    env.reset(seed=0)
    env.step(0)
    _, reward, terminated, truncated, info = env.step(0)
    assert (reward, terminated, truncated, info["win_share"]) == (-1, False, True, 0)


def test_evaluation_and_the_exact_answer():
    result = kyuuri_agents.evaluate(DOORS, NeverFinds(), games=20)
    assert (result.win_share, result.truncated) == (0, 20)
    exact = kyuuri_agents.nash_conv(DOORS, NeverFinds())
    assert (exact, exact.values) == (1, [-1])
