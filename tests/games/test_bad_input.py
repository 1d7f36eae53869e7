"""A mistake says what was wrong and what is allowed, and changes nothing."""

import numpy as np
import pytest
from support import everything, is_over, legal_actions, positions, started

import kyuuri_env


def masked_action(env):
    return int(np.flatnonzero(env.observe(env.agent_selection)["action_mask"] == 0)[0])


def test_an_illegal_action_is_named_beside_the_legal_ones(game, options):
    for env in positions(started(game, **options), limit=40):
        if is_over(env):
            break
        before, action = everything(env), masked_action(env)
        message = (
            rf"{env.agent_selection}: action {action} .*legal actions: {legal_actions(env)[0]}\b"
        )
        with pytest.raises(kyuuri_env.IllegalAction, match=message):
            env.step(action)
        assert everything(env) == before


@pytest.mark.parametrize("on_illegal", ["raise", "forfeit"])
def test_what_is_no_action_at_all_always_raises(game, on_illegal):
    env = started(game, on_illegal=on_illegal)
    before, legal = everything(env), legal_actions(env)[0]
    count = env.action_space("player_0").n
    for bad in (-1, count, 10**30, 0.5, float(legal), np.nan, None, True, str(legal), [legal]):
        with pytest.raises(kyuuri_env.IllegalAction, match=f"whole number from 0 to {count - 1}"):
            env.step(bad)
    assert everything(env) == before


@pytest.mark.parametrize("kind", [np.int32, np.int64, np.uint16, np.array])
def test_numpy_integers_are_actions(game, kind):
    env, twin = started(game), started(game)
    env.step(kind(legal_actions(env)[0]))
    twin.step(legal_actions(twin)[0])
    assert everything(env) == everything(twin)


@pytest.mark.parametrize("reward", ["win", "dense"])
def test_a_forfeit_gives_the_win_to_the_others(game, reward):
    env = started(game, on_illegal="forfeit", reward=reward)
    offender = env.agent_selection
    env.step(masked_action(env))
    assert all(env.terminations.values())
    assert env.rewards[offender] == pytest.approx(-1 / (env.num_agents - 1))
    assert sum(env.rewards.values()) == pytest.approx(0, abs=1e-6)
    view = env.view(offender)
    assert view["winners"] == [seat for seat in range(env.num_agents) if seat != view["seat"]]
    assert view["events"][-1]["type"] == "forfeit"
    env.reset(seed=4)
    assert everything(env) == everything(started(game, 4, reward=reward))


def test_nothing_works_before_reset(game):
    env = kyuuri_env.env(game, render_mode="ansi")
    for call in (env.last, env.state, env.render, env.agent_iter, lambda: env.step(0)):
        with pytest.raises(kyuuri_env.GameNotRunning, match=r"reset\(\)"):
            call()
    for call in (env.observe, env.view, env.resample):
        with pytest.raises(kyuuri_env.GameNotRunning, match=r"reset\(\)"):
            call("player_0")


def test_nothing_moves_after_the_end(game, options):
    *_, env = positions(started(game, **options))
    before = everything(env)
    with pytest.raises(kyuuri_env.IllegalAction, match="the game is over"):
        env.step(0)
    assert everything(env) == before
    for _ in env.agent_iter():
        env.step(None)
    for action in (0, None):
        with pytest.raises(kyuuri_env.GameNotRunning, match="the game is over"):
            env.step(action)
    assert everything(env)[:2] == before[:2]


@pytest.mark.parametrize(
    "make", [kyuuri_env.env, lambda game, **more: kyuuri_env.batch(game, 2, **more)]
)
def test_unknown_names_and_values(game, make):
    with pytest.raises(ValueError, match=f"game must be one of .*{game}.*, not 'poker'"):
        make("poker")
    for options_given, message in [
        ({"colour": 1}, "unknown option 'colour'; this game has num_players"),
        ({"num_players": 8}, r"num_players must be .* not 8"),
        ({"num_players": 4.5}, "num_players must be"),
        ({"reward": "fun"}, "reward must be one of win, dense"),
        ({"on_illegal": "ignore"}, "on_illegal must be one of raise, forfeit"),
    ]:
        with pytest.raises(ValueError, match=message):
            make(game, **options_given)


def test_bad_seeds_agents_and_render_modes(game):
    env = started(game)
    before = everything(env)
    for call, message in [
        (lambda: env.reset(seed=-1), "seed must be"),
        (lambda: env.reset(seed=1.5), "seed must be"),
        (lambda: env.reset(options=[1]), "must be a dict"),
        (lambda: env.observe("player_9"), "agent must be one of player_0"),
        (lambda: env.view(0), "agent must be one of player_0"),
        (env.render, "needs a render_mode"),
        (lambda: kyuuri_env.env(game, render_mode="film"), "render_mode must be one of ansi"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert everything(env) == before
    env.reset(seed=0, options={"unknown": "is ignored"})
    assert everything(env) == before
