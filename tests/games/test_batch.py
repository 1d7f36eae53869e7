"""The batch, for every game."""

import copy
import dataclasses
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import is_over, started

import kyuuri_env
from kyuuri_env.core.contract.chance import below
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.engine.cpu.sampling import sample_legal


def assert_same(step, other):
    for mine, theirs in zip(step.arrays(), other.arrays(), strict=True):
        assert_array_equal(mine, theirs)


@pytest.mark.parametrize("reward", ["win", "dense"])
def test_batch_and_aec_agree_move_for_move(game, options, reward):
    seeds = [11, 2**63 + 5]
    games = kyuuri_env.batch(game, len(seeds), seeds, **options, reward=reward)
    envs = [started(game, seed, **options, reward=reward) for seed in seeds]
    step, ended = games.reset(), 0
    while ended < 4:
        for row, env in enumerate(envs):
            assert env.agent_selection == f"player_{step.seat[row]}"
            seen = env.observe(env.agent_selection)
            assert seen["observation"].tobytes() == step.observation[row].tobytes()
            assert seen["action_mask"].tobytes() == step.action_mask[row].tobytes()
        assert games.state()[0].tobytes() == envs[0].state().tobytes()
        assert games.observe(0)[1].tobytes() == envs[1].observe("player_0")["observation"].tobytes()

        actions = games.sample()
        step = games.step(actions)
        for row, env in enumerate(envs):
            env.step(actions[row])
            assert list(env.rewards.values()) == step.rewards[row].tolist()
            assert env.terminations["player_0"] == step.terminated[row]
            assert env.truncations["player_0"] == step.truncated[row]
            assert is_over(env) == step.done[row]
            if not step.done[row]:
                assert not step.shares[row].any()
                continue
            if env.max_num_agents > 1:
                assert step.shares[row].sum() == pytest.approx(1)
            finals = [env.observe(agent)["observation"] for agent in env.agents]
            assert_array_equal(games.final_observations([row])[0], finals)
            env.reset()
            assert games.views([row]) == [env.view(env.agent_selection)]
            ended += 1


def test_threads_change_no_result(game):
    one, three = (kyuuri_env.batch(game, 1000, 0, threads=threads) for threads in (1, 3))
    assert_same(one.reset(), three.reset())
    for _ in range(120):
        assert_same(one.step(one.sample()), three.step(three.sample()))


def test_out_is_reused_and_other_steps_are_left_alone(game):
    games = kyuuri_env.batch(game, 8, 0)
    first = games.reset()
    kept = copy.deepcopy(first)
    second = games.step(games.sample())
    assert_same(first, kept)
    twin = pickle.loads(pickle.dumps(games))
    second.action_mask[:] = 0
    assert games.step(games.sample(), out=second) is second
    assert_same(second, twin.step(twin.sample()))


def test_some_games_can_step_while_the_others_wait(game):
    games, whole = kyuuri_env.batch(game, 6, 0), kyuuri_env.batch(game, 6, 0)
    before, _ = games.reset(), whole.reset()
    actions = whole.sample()
    part, after = games.step(actions[[1, 4]], games=[1, 4]), whole.step(actions)
    assert_array_equal(part.observation, after.observation[[1, 4]])
    assert_array_equal(games.current([0, 2, 3, 5]).observation, before.observation[[0, 2, 3, 5]])


def test_skipping_forced_moves_plays_the_same_game(game, options):
    plain, quick = (
        kyuuri_env.batch(game, 1, 0, skip_forced=skip, **options, reward="dense")
        for skip in (False, True)
    )
    plain.reset(), quick.reset()
    for _ in range(200):
        action = quick.sample()
        jumped, step = quick.step(action), plain.step(action)
        paid = step.rewards.copy()
        while not step.done[0] and step.action_mask.sum() == 1:
            step = plain.step(plain.sample())
            paid += step.rewards
        assert_array_equal(jumped.observation, step.observation)
        assert jumped.rewards == pytest.approx(paid, abs=1e-6)


def test_table_sizes_can_be_mixed(game):
    counts = list(get_game(game).options.PLAYERS)[-3:]
    if 1 in counts:
        pytest.skip("this game has one table size")
    games = kyuuri_env.batch(game, 6, list(range(6)), num_players=counts)
    step = games.reset()
    assert step.rewards.shape == (6, max(counts))
    for row, count in enumerate(games.num_players):
        env = started(game, row, num_players=count)
        assert games.views([row]) == [env.view(env.agent_selection)]
    assert set(games.num_players) == set(counts)


def test_sample_is_uniform_over_the_legal_actions(game):
    games = kyuuri_env.batch(game, 6000, [7] * 6000)
    mask = games.reset().action_mask[0]
    counts = np.bincount(games.sample(), minlength=len(mask))
    expected = 6000 * mask.astype(float) / mask.sum()
    assert np.all(np.abs(counts - expected) <= 4 * np.sqrt(expected))


def test_one_bad_action_changes_no_game(game):
    games = kyuuri_env.batch(game, 5, 0)
    step = games.reset()
    twin, good, kept = copy.deepcopy(games), games.sample().tolist(), copy.deepcopy(step)
    masked = int(np.flatnonzero(step.action_mask[3] == 0)[0])
    for bad in (masked, -1, step.action_mask.shape[1], 2**70, 0.5, np.nan, None):
        with pytest.raises(
            kyuuri_env.IllegalAction, match=r"game 3, player_\d: .*legal actions: \d"
        ):
            games.step([*good[:3], bad, good[4]], out=step)
    for bad in (np.array(good, float), np.ones(5, bool), list("abcde"), [*good[:4], [1, 2]]):
        with pytest.raises(kyuuri_env.IllegalAction, match="is not an action"):
            games.step(bad)
    for bad in (good[:4], [good], 0, None, []):
        with pytest.raises(ValueError, match=r"shape \(5,\)"):
            games.step(bad)
    assert_same(step, kept)
    assert_same(games.step(np.array(good, np.uint16)), twin.step(good))


def test_a_forfeit_ends_only_the_offenders_game(game):
    games = kyuuri_env.batch(game, 3, 0, on_illegal="forfeit")
    before, actions = games.reset(), games.sample()
    actions[1] = np.flatnonzero(before.action_mask[1] == 0)[0]
    step = games.step(actions)
    assert step.terminated.tolist() == [False, True, False]
    assert step.shares[1, before.seat[1]] == 0
    assert step.rewards[1, before.seat[1]] < 0
    with pytest.raises(kyuuri_env.IllegalAction):
        games.step([-1, -1, -1])


def test_other_misuse_is_refused(game):
    games = kyuuri_env.batch(game, 4, 0)
    for early in (games.sample, games.state, lambda: games.step([0] * 4)):
        with pytest.raises(kyuuri_env.GameNotRunning, match="reset"):
            early()
    step, actions = games.reset(), games.sample()
    narrow = dataclasses.replace(step, observation=step.observation[:, :3])
    for call, message in [
        (lambda: games.step(actions, out=narrow), "out.observation must be"),
        (lambda: games.step(actions, out=kyuuri_env.batch(game, 2).reset()), "out.seat must be"),
        (lambda: games.step(actions, out=actions), "out must be a Step"),
        (lambda: games.step(actions[:2], games=[1, 1]), "ascending indices below 4"),
        (lambda: games.step(actions[:1], games=[4]), "ascending indices below 4"),
        (lambda: games.observe(7), "seat must be"),
        (lambda: games.observe(-1), "seat must be"),
        (lambda: games.final_observations([0]), "has not ended"),
        (lambda: games.reset([1, 2]), "one for each of 4 games"),
        (lambda: kyuuri_env.batch(game, 0), "num_envs must be"),
        (lambda: kyuuri_env.batch(game, 10**9), "GiB free: lower num_envs"),
        (lambda: kyuuri_env.batch(game, 4, threads=0), "threads must be"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


@pytest.mark.parametrize("size", [2, 8, 9, 13, 16, 17, 70])
def test_a_sample_is_the_drawn_one_among_the_legal_actions(size):
    rng, rows, actions = np.random.default_rng(size), np.arange(300), np.zeros(300, np.int64)
    masks = (rng.random((300, size)) < rng.random((300, 1))).astype(np.int8)
    masks[rows, rng.integers(size, size=300)] = 1
    sample_legal(masks, 5, rows, actions, 0, 300)
    with np.errstate(over="ignore"):
        drawn = [np.flatnonzero(mask)[below(5, row, mask.sum())] for row, mask in enumerate(masks)]
    assert actions.tolist() == drawn
