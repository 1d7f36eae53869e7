"""Rewards, copies and recorded play, for every game."""

import copy
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from support import ROOT, assert_recorded, everything, is_over, positions, random_action, started

from kyuuri_env.core.contract.registry import get_game


def contested(env):
    if env.max_num_agents == 1:
        pytest.skip("a game for one has a reward of its own")
    return env


@pytest.mark.parametrize("seed", range(3))
def test_the_win_is_paid_at_the_end_by_the_formula(game, options, seed):
    for env in positions(contested(started(game, seed, **options)), seed):
        assert is_over(env) or not any(env.rewards.values())
    seats, winners = env.max_num_agents, env.view("player_0")["winners"]
    assert bool(winners) == all(env.terminations.values()) != all(env.truncations.values())
    for seat, reward in enumerate(env.rewards.values()):
        share = (seat in winners) / len(winners) if winners else 1 / seats
        assert reward == pytest.approx((seats * share - 1) / (seats - 1), abs=1e-6)


def test_dense_rewards_come_along_the_way_and_sum_to_zero(game, options):
    env = contested(started(game, **options, reward="dense"))
    paid = np.array([list(env.rewards.values()) for _ in positions(env)])
    assert np.abs(paid.sum(axis=1)).max() < 1e-6
    assert paid[:-1].any()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_continues_like_the_original_and_apart_from_it(game, options, clone):
    *_, env = positions(started(game, **options), limit=7)
    twin, before = clone(env), everything(env)
    twins_future = [everything(twin) for _ in positions(twin, seed=1, limit=150)]
    assert everything(env) == before
    assert [everything(env) for _ in positions(env, seed=1, limit=150)] == twins_future
    env.reset()
    twin.reset()
    assert everything(env) == everything(twin)


def test_seeds_decide_the_game(game):
    def first_two_games(seed):
        env = started(game, seed)
        first = everything(env)
        env.reset()
        return first, everything(env)

    first, second = first_two_games(5)
    assert first_two_games(5) == (first, second)
    assert first != second
    assert first not in (first_two_games(6)[0], first_two_games(None)[0])


def test_views_are_plain_and_their_events_never_change(game, options):
    told = {}
    for env in positions(started(game, **options), limit=400):
        for seat, agent in enumerate(env.agents):
            view = env.view(agent)
            assert json.loads(json.dumps(view)) == view
            assert view["seat"] == seat
            assert view["to_act"] == (
                None if is_over(env) else env.agents.index(env.agent_selection)
            )
            assert (
                view["legal_actions"] == np.flatnonzero(env.observe(agent)["action_mask"]).tolist()
            )
            assert bool(view["legal_actions"]) == (view["to_act"] == seat)
            for event in view["events"]:
                assert told.setdefault(event["number"], event) == event
    assert list(told) == list(range(len(told)))
    assert told


def test_observations_belong_to_the_caller(game):
    env = started(game)
    before = everything(env)
    for array in env.observe(env.agent_selection).values():
        array[:] = 0
    assert everything(env) == before


def test_playthrough(game):
    """A readable game on record, so that any change to rules, deals or text shows in a diff."""
    short = {"kyuuri": {"num_players": 3}, "karuta": {"cards_per_side": 2, "bodies": "expert"}}
    env = started(game, 1, render_mode="ansi", **short.get(game, {}))
    rng, names, lines, told = np.random.default_rng(1), get_game(game).actions, [], 0
    while not is_over(env):
        action = random_action(env, rng)
        lines += [env.render(), f"=> {env.agent_selection}: {names[action]}"]
        env.step(action)
        events = [each for each in env.view("player_0")["events"] if each["number"] >= told]
        told += len(events)
        lines += [" ".join(f"{key}={value}" for key, value in each.items()) for each in events]
        lines.append("")
    lines += [env.render(), f"rewards: {[round(each, 3) for each in env.rewards.values()]}", ""]
    assert_recorded(ROOT / "tests/games/playthroughs" / f"{game}.txt", "\n".join(lines))


@pytest.mark.slow
def test_the_rules_give_the_same_game_uncompiled(game, monkeypatch):
    """So a debugger can step through them."""
    program = (
        "import hashlib, numpy; numpy.seterr(over='ignore'); from support import *;"
        f"views = [env.view('player_0') for env in positions(started({game!r}), limit=200)];"
        "print(hashlib.sha256(repr(views).encode()).hexdigest())"
    )
    digests = []
    for disabled in "01":
        monkeypatch.setenv("NUMBA_DISABLE_JIT", disabled)
        digests.append(subprocess.check_output([sys.executable, "-c", program], cwd=ROOT / "tests"))
    assert digests[0] == digests[1]
