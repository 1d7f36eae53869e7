"""Ctrl-C may land anywhere in a step. Afterwards a game is whole, or asks for a reset."""

import numpy as np
import pytest

import kyuuri_env
import kyuuri_training
from kyuuri_env.core.engine.episode import Episode


def interrupt_after(monkeypatch, owner, name):
    original = getattr(owner, name)

    def interrupted(*arguments):
        original(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(owner, name, interrupted)


def first_legal(env, agent):
    return env.observe(agent)["action_mask"].argmax()


@pytest.mark.parametrize("make", [kyuuri_env.env, kyuuri_env.parallel_env])
def test_a_step_that_was_cut_short_needs_a_reset(game, make, monkeypatch):
    def move():
        if make is kyuuri_env.env:
            return first_legal(env, env.agent_selection)
        return {agent: first_legal(env, agent) for agent in env.agents}

    env = make(game)
    env.reset(seed=0)
    first = move()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_after(patch, Episode, "step")
        env.step(first)
    with pytest.raises(kyuuri_env.GameNotRunning, match="cut the last step short"):
        env.step(first)
    env.reset(seed=0)
    assert move() == first
    env.step(first)


@pytest.mark.slow
def test_an_interrupted_frame_costs_no_episode(monkeypatch):
    quiet, cut = (kyuuri_training.sb3_env("black_janken", 2, seed=0) for _ in range(2))
    quiet.reset(), cut.reset()
    interrupt_after(monkeypatch, cut._games[0], "show")
    for _ in range(80):
        actions = quiet.action_masks().argmax(axis=1)
        quiet.step(actions)
        with pytest.raises(KeyboardInterrupt):
            cut.step(actions)
    for name in ("get_episode_rewards", "get_episode_lengths"):
        assert cut.env_method(name) == quiet.env_method(name) != [[], []]
    assert np.array_equal(cut.env_method("get_total_steps"), [80, 80])
