"""`gym_env` and `vector_env`, for every game."""

import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_array_equal
from support import is_over, started

import kyuuri_agents
import kyuuri_env
from kyuuri_env.core.contract.registry import get_game


class Lowest:
    """Plays in Python, where scripted players and `random` play inside the batch."""

    def act(self, observation, action_mask, rng):
        return action_mask.argmax(axis=1)


def pick(masks, rng):
    return (rng.random(masks.shape) * masks).argmax(axis=-1)


@pytest.mark.filterwarnings("ignore:An illegal action")
def test_gymnasiums_checker(game, options):
    check_env(gymnasium.make(f"kyuuri/{get_game(game).full_id}", **options))


def test_a_seat_gets_what_the_aec_environment_would_give_it(game, options):
    env, rng = (
        kyuuri_env.gym_env(game, Lowest(), **options, reward="dense"),
        np.random.default_rng(0),
    )
    observation, info = env.reset(seed=4, options={"seat": 0})
    table, paid, gathered = started(game, 4, **options, reward="dense"), 0, 0
    while True:
        while not is_over(table) and table.agent_selection != "player_0":
            table.step(table.observe(table.agent_selection)["action_mask"].argmax())
            gathered += table.rewards["player_0"]
        assert_array_equal(observation, table.observe("player_0")["observation"])
        assert_array_equal(info["action_mask"], table.observe("player_0")["action_mask"])
        assert_array_equal(env.action_masks(), info["action_mask"])
        if is_over(table):
            break
        action = pick(env.action_masks(), rng)
        observation, reward, terminated, truncated, info = env.step(action)
        table.step(action)
        paid, gathered = paid + reward, gathered + table.rewards["player_0"]
    assert paid == pytest.approx(gathered, abs=1e-5)
    assert (terminated, truncated) == (
        table.terminations["player_0"],
        table.truncations["player_0"],
    )
    assert env.view() == table.view("player_0")
    with pytest.raises(kyuuri_env.GameNotRunning, match="the game is over"):
        env.step(0)


def test_the_seat_changes_from_game_to_game(game):
    env = kyuuri_env.gym_env(game)
    env.reset(seed=0)
    assert {env.reset()[1]["seat"] for _ in range(40)} == set(
        range(kyuuri_env.env(game).max_num_agents)
    )


def test_an_illegal_action_forfeits_and_warns_once(game):
    env = kyuuri_env.gym_env(game)
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        for seed in range(3):
            env.reset(seed=seed)
            _, reward, terminated, _, info = env.step(env.action_masks().argmin())
            assert (reward < 0, terminated, info["win_share"]) == (True, True, 0)
    assert [str(each.message)[:17] for each in warned] == ["An illegal action"]


@pytest.mark.filterwarnings("ignore:the reset option")
def test_bad_input_changes_nothing(game):
    env = kyuuri_env.gym_env(game, on_illegal="raise")
    with pytest.raises(kyuuri_env.GameNotRunning):
        env.step(0)
    env.reset(seed=0)
    before = env.view()
    for bad in (env.action_masks().argmin(), -1, 0.5, None, [0], 10**30):
        with pytest.raises(kyuuri_env.IllegalAction, match="legal actions"):
            env.step(bad)
    for fixed in ({"seat": 9}, {"hands": 0, "territories": 0}, [1]):
        with pytest.raises(ValueError, match="must be"):
            env.reset(seed=1, options=fixed)
    assert env.view() == before
    with pytest.raises(ValueError, match="no policy 'nobody'"):
        kyuuri_env.gym_env(game, ["random", "nobody"])
    with pytest.raises(ValueError, match="num_envs must be"):
        kyuuri_env.vector_env(game, 10**12)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_continues_alike(game, clone):
    env = kyuuri_env.vector_env(game, 8, ["random", kyuuri_agents.names(game)[1]])
    env.reset(seed=0)
    twin, rng = clone(env), np.random.default_rng(0)
    for _ in range(100):
        actions = pick(env.action_masks(), rng)
        for mine, theirs in zip(env.step(actions)[:4], twin.step(actions)[:4], strict=True):
            assert_array_equal(mine, theirs)


def test_both_autoreset_modes_show_the_same_games(game, options):
    def episodes(mode):
        env = gymnasium.make_vec(
            f"kyuuri/{get_game(game).full_id}", 1, **options, autoreset_mode=mode
        )
        assert env.metadata["autoreset_mode"].value == mode
        observations, infos = env.reset(seed=0)
        seen, ends, rng = [observations[0].tobytes()], 0, np.random.default_rng(0)
        while ends < 3:
            assert env.observation_space.contains(observations)
            assert_array_equal(infos["action_mask"], env.action_masks())
            observations, rewards, terminated, truncated, infos = env.step(
                pick(env.action_masks(), rng)
            )
            seen.append((rewards[0], terminated[0], truncated[0]))
            if terminated[0] or truncated[0]:
                ends += 1
                if mode == "SameStep":
                    seen += [infos["final_obs"][0].tobytes(), infos["final_info"]["win_share"][0]]
                else:
                    seen += [observations[0].tobytes(), infos["win_share"][0]]
                    observations, *ignored, infos = env.step([0])
                    assert not np.any(ignored)
            seen.append(observations[0].tobytes())
        return seen

    assert episodes("NextStep") == episodes("SameStep")


def test_opponents_are_drawn_for_each_seat_and_kept_for_a_game():
    met = {}

    class Marked(Lowest):
        needs_views = True

        def act(self, observation, action_mask, rng, views):
            for view in views:
                met.setdefault((episode, view["seat"]), set()).add(id(self))
            return super().act(observation, action_mask, rng)

    env = kyuuri_env.gym_env("kyuuri", [Marked(), Marked()])
    for number in range(8):
        episode = None
        env.reset(seed=number)
        episode = number
        # Two deals cannot end a game, so no move of the next one is counted.
        for _ in range(11):
            env.step(env.action_masks().argmax())
    assert all(len(policies) == 1 for (number, _), policies in met.items() if number is not None)
    tables = [
        set().union(*(met.get((number, seat), ()) for seat in range(4))) for number in range(8)
    ]
    assert {len(table) for table in tables} == {1, 2}


def test_a_scripted_player_plays_the_same_inside_the_batch_as_outside():
    class Outside:
        act = staticmethod(kyuuri_agents.load("scripted:dog", "kyuuri").act)

    results = [
        kyuuri_agents.evaluate("kyuuri", Lowest(), dog, games=400)
        for dog in ("scripted:dog", Outside())
    ]
    assert results[0].win_share == results[1].win_share
    inside = kyuuri_agents.evaluate("kyuuri", "scripted:frog", "random", games=4000)
    assert inside.low < 0.25 < inside.high


def test_each_karuta_opponent_brings_its_body_and_the_learner_keeps_its_own():
    env = kyuuri_env.gym_env("karuta", ["random@expert", "random"], bodies=("novice", "club"))
    tables = set()
    for seed in range(40):
        seat = env.reset(seed=seed)[1]["seat"]
        bodies = env.view()["options"]["bodies"]
        tables.add((seat, bodies[seat], bodies[1 - seat]))
    assert tables == {(seat, "novice", body) for seat in (0, 1) for body in ("expert", "club")}
