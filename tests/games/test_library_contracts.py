"""Our adapters behave as the libraries' own implementations do, and under their wrappers."""

import functools
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from numpy.testing import assert_array_equal
from pettingzoo.utils import conversions, wrappers
from support import assert_same, short

import kyuuri_env

POOLS = {"kyuuri": "owl", "black_janken": "champion", "karuta": "scripted:safe"}


def last_legal(masks):
    return np.shape(masks)[-1] - 1 - np.flip(masks, -1).argmax(axis=-1)


def both_vectors(game, mode, count=3, **more):
    given = {"opponents": ["random", POOLS[game]], **short(game), **more}
    theirs = SyncVectorEnv(
        [functools.partial(kyuuri_env.gym_env, game, **given)] * count, autoreset_mode=mode
    )
    return kyuuri_env.vector_env(game, count, autoreset_mode=mode, **given), theirs


@pytest.mark.parametrize("seed", [7, [5, 0, 2**63]])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_vector_env_plays_what_gymnasiums_own_would(game, mode, seed):
    ours, theirs = both_vectors(game, mode, render_mode="ansi")
    assert ours.metadata == theirs.metadata
    assert_same(ours.reset(seed=seed), theirs.reset(seed=seed))
    ends = 0
    while ends < 5:
        actions = last_legal(ours.action_masks())
        mine, expected = ours.step(actions), theirs.step(actions)
        ended = mine[2] | mine[3]
        if mode != AutoresetMode.SAME_STEP:  # Ours allows every action where it will be ignored.
            expected[4]["action_mask"][ended] = 1
        assert_same(mine, expected)
        assert ours.render() == theirs.render()
        assert_same(ours.call("action_masks"), theirs.call("action_masks"))
        ends += ended.sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            with pytest.raises(kyuuri_env.GameNotRunning, match="reset_mask"):
                ours.step(actions)
            assert_array_equal(
                *(each.reset(options={"reset_mask": ended})[0] for each in (ours, theirs))
            )
    assert_same(ours.reset(), theirs.reset())
    assert_same(ours.reset(seed=[None, 4, None]), theirs.reset(seed=[None, 4, None]))


def test_attributes_are_read_and_set_for_each_game():
    for envs in both_vectors("kyuuri", AutoresetMode.NEXT_STEP):
        envs.set_attr("label", ["a", "b", "c"])
        assert envs.get_attr("label") == ("a", "b", "c")
        assert envs.get_attr("action_space") == (envs.single_action_space,) * 3
        with pytest.raises(AttributeError):
            envs.call("nothing")
        with pytest.raises(ValueError, match="3"):
            envs.set_attr("label", [1, 2])
        with pytest.raises((ValueError, AssertionError), match="3"):  # Older Gymnasiums assert.
            envs.reset(seed=[1, 2])


def test_make_vec_plays_the_same_games_in_each_mode():
    modes = (None, "sync", "vector_entry_point")
    first, *others = (
        gymnasium.make_vec("kyuuri/black_janken-v0", 2, mode, num_players=3).reset(seed=1)
        for mode in modes
    )
    for each in others:
        assert_same(each, first)


@pytest.mark.parametrize("ignored", [None, -1, 0.5, float("nan"), "pass", [1, 2]])
@pytest.mark.parametrize("count", [1, 8])
def test_the_action_of_a_game_that_has_just_ended_may_be_anything(ignored, count):
    envs = kyuuri_env.vector_env("black_janken", count)
    envs.reset(seed=0)
    while not (ended := envs.step(last_legal(envs.action_masks()))[2]).any():
        pass
    legal = last_legal(envs.action_masks())
    _, rewards, terminated, *_ = envs.step(
        [ignored if over else each for over, each in zip(ended, legal, strict=True)]
    )
    assert not rewards[ended].any() and not terminated[ended].any()
    assert_array_equal(
        envs.call("action_masks")[ended.argmax()], envs.action_masks()[ended.argmax()]
    )


def test_gymnasiums_vector_wrappers_count_whole_episodes():
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(
        kyuuri_env.vector_env("black_janken", 8)
    )
    envs = gymnasium.wrappers.vector.DictInfoToList(envs)
    _, infos = envs.reset(seed=0)
    counted = 0
    while counted < 10:
        *_, infos = envs.step([info["action_mask"].argmax() for info in infos])
        for info in (each for each in infos if "episode" in each):
            assert info["episode"]["r"] == pytest.approx((4 * info["win_share"] - 1) / 3)
            counted += 1


def play_parallel(env, seed=0):
    """As generic code does: it samples from every mask that it is given."""
    seen, _ = env.reset(seed=seed)
    rng, paid = np.random.default_rng(seed), 0
    while True:
        chosen = {agent: rng.choice(np.flatnonzero(seen[agent]["action_mask"])) for agent in seen}
        if not env.agents:
            return paid
        seen, rewards, *_ = env.step(chosen)
        paid += np.abs(list(rewards.values())).sum()


def play_aec(env, seed=0):
    env.reset(seed=seed)
    rng, paid = np.random.default_rng(seed), 0
    for _ in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        action = rng.choice(np.flatnonzero(seen["action_mask"]))
        env.step(None if terminated or truncated else action)
        paid += abs(reward)
    return paid


def test_with_nonempty_masks_every_mask_can_be_sampled(game):
    given = {"nonempty_masks": True, **short(game)}
    assert play_parallel(kyuuri_env.parallel_env(game, **given))
    assert play_parallel(conversions.turn_based_aec_to_parallel(kyuuri_env.env(game, **given)))
    assert play_aec(conversions.parallel_to_aec(kyuuri_env.parallel_env(game, **given)))

    turns, rng = kyuuri_env.env(game, **given), np.random.default_rng(0)
    turns.reset(seed=0)
    for _ in turns.agent_iter():
        turns.step(rng.choice(np.flatnonzero(turns.last()[0]["action_mask"])))
    assert turns.view("player_0")["winners"] and not turns.view("player_0")["legal_actions"]

    for envs in both_vectors(game, AutoresetMode.SAME_STEP, nonempty_masks=True):
        _, infos = envs.reset(seed=0)
        while "final_info" not in infos:
            *_, infos = envs.step(last_legal(infos["action_mask"]))
        assert infos["final_info"]["action_mask"][infos["_final_info"]].any(axis=1).all()


def test_an_aec_environment_does_not_claim_that_it_can_be_made_parallel(game):
    with pytest.raises(AssertionError, match="not generally safe"):
        conversions.aec_to_parallel(kyuuri_env.env(game))
    rounds = kyuuri_env.parallel_env(game, nonempty_masks=True, **short(game))
    there_and_back = conversions.aec_to_parallel(conversions.parallel_to_aec(rounds))
    assert play_parallel(there_and_back) == play_parallel(rounds)


def test_a_wrapper_may_end_an_aec_episode(game):
    env = wrappers.TerminateIllegalWrapper(kyuuri_env.env(game), illegal_reward=-1)
    env.reset(seed=0)
    env.step(env.last()[0]["action_mask"].argmin())
    inner = env.unwrapped
    for _ in inner.agent_iter(10):
        inner.step(None)
    assert not env.agents
    with pytest.raises(kyuuri_env.GameNotRunning):
        inner.step(0)


@pytest.mark.parametrize("make", ["env", "parallel_env", "gym_env"])
@pytest.mark.parametrize(
    ("name", "advice"),
    [("Hand", "did you mean 'hands'"), ("num_players", "when you make"), (3, "kyuuri has hands, ")],
)
def test_a_reset_option_that_has_no_effect_is_warned_of(make, name, advice):
    with pytest.warns(UserWarning, match=f"reset option {name!r} is ignored: .*{advice}") as warned:
        getattr(kyuuri_env, make)("kyuuri").reset(options={name: 0, "leader": 1})
    assert [each.filename for each in warned] == [__file__]


class Failing:
    error = None

    def act(self, observation, action_mask, rng):
        if self.error:
            raise self.error
        return action_mask.argmax(axis=1)


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
@pytest.mark.parametrize("during", ["step", "reset"])
def test_the_learner_never_gets_the_seat_of_an_opponent_that_raised(game, error, during):
    opponent = Failing()
    envs = kyuuri_env.vector_env(game, 4, opponent, **short(game))
    expected = envs.reset(seed=0)
    opponent.error = error
    with pytest.raises(error):
        for _ in range(3):
            envs.step(last_legal(envs.action_masks())) if during == "step" else envs.reset(seed=0)
    opponent.error = None
    for call in (envs.action_masks, lambda: envs.call("view"), lambda: envs.step([0] * 4)):
        with pytest.raises(kyuuri_env.GameNotRunning, match=r"an exception .* call reset"):
            call()
    envs.reset()
    assert all(view["to_act"] == view["seat"] for view in envs.call("view"))
    assert_same(envs.reset(seed=0), expected)


@pytest.mark.parametrize("read_only", [True, False])
def test_an_environment_unpickled_from_foreign_buffers_plays_on_its_own(game, read_only):
    def advanced(env):
        if isinstance(env, kyuuri_env.Batch):
            return [env.step(env.sample()).observation for _ in range(80)]
        if hasattr(env, "action_masks"):
            return [env.step(last_legal(env.action_masks()))[0] for _ in range(80)]
        env.step(last_legal(env.last()[0]["action_mask"]))
        return env.state(), env.rewards

    pool = ["random", POOLS[game]]
    for env in (
        kyuuri_env.env(game),
        kyuuri_env.batch(game, 4),
        kyuuri_env.vector_env(game, 4, pool, **short(game)),
    ):
        env.reset(seed=0)
        buffers = []
        pickled = pickle.dumps(env, 5, buffer_callback=buffers.append)
        twin = pickle.loads(
            pickled, buffers=[bytes(each) if read_only else each for each in buffers]
        )
        assert_same(advanced(twin), advanced(env))


@pytest.mark.slow
def test_events_reach_back_to_the_seats_previous_decision(game, options):
    games, seen_at = kyuuri_env.batch(game, 8, seed=0, skip_forced=True, **options), {}
    games.reset()
    for _ in range(300):
        for row, view in enumerate(games.views()):
            key, numbers = (games.seeds[row], view["seat"]), [e["number"] for e in view["events"]]
            if numbers:
                assert numbers[0] <= seen_at.get(key, -1) + 1
                seen_at[key] = numbers[-1]
        games.step(games.sample())


def test_np_random_seed_repeats_an_unseeded_episode():
    env, again = kyuuri_env.gym_env("kyuuri"), kyuuri_env.gym_env("kyuuri")
    seed = env.np_random_seed
    assert np.array_equal(env.reset()[0], again.reset(seed=seed)[0])
    assert np.array_equal(env.reset()[0], again.reset()[0])


def test_an_assigned_generator_decides_the_episodes():
    def first_observation(seed):
        env = kyuuri_env.gym_env("kyuuri")
        env.reset()
        env.np_random = np.random.default_rng(seed)
        return env.reset()[0].tolist()

    assert first_observation(0) == first_observation(0) != first_observation(1)


def test_each_game_of_a_vector_is_a_gymnasium_env():
    ours = kyuuri_env.vector_env("kyuuri", 2)
    theirs = gymnasium.vector.SyncVectorEnv([lambda: kyuuri_env.gym_env("kyuuri")] * 2)

    def told(env):
        env.reset(seed=5)
        _, info = env.reset(options={"reset_mask": np.array([False, True])})
        seen = [observation.tolist() for observation, _ in env.call("reset")]
        modes = env.call("get_wrapper_attr", "render_mode")
        return env.get_attr("np_random_seed"), info["_seat"].tolist(), seen, modes

    assert told(ours) == told(theirs)


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        (lambda: kyuuri_env.gym_env("kyuuri", opponent="random"), "opponents"),
        (lambda: kyuuri_env.env("kyuuri", rendermode="ansi"), "render_mode"),
        (lambda: kyuuri_env.batch("kyuuri", 1, num_player=3), "num_players"),
        (lambda: gymnasium.make_vec("kyuuri/kyuuri-v0", 2, max_episode_steps=3), "sync"),
    ],
)
def test_a_wrong_keyword_is_answered_with_the_right_one(call, meant):
    with pytest.raises(ValueError, match=f"'{meant}'"):
        call()
