"""No seat can read what it should not know, and resampling redraws exactly that."""

import copy
import json

import pytest
from support import everything, is_over, legal_actions, perceived, positions, started

import kyuuri_env
from kyuuri_env.core.contract.registry import get_game


@pytest.mark.parametrize("seed", range(2))
def test_a_seat_perceives_nothing_of_what_resampling_changes(game, options, seed):
    changed = 0
    for step, env in enumerate(positions(started(game, seed, **options), seed, limit=150)):
        before = everything(env)
        for agent in env.agents[step % 2 :: 2]:
            other = env.resample(agent, seed=step)
            assert perceived(other, agent) == perceived(env, agent)
            assert other.agent_selection == env.agent_selection
            changed += other.state().tobytes() != env.state().tobytes()
        assert everything(env) == before
    assert changed


def test_resampled_games_vary_with_the_seed_and_play_to_an_end(game, options):
    *_, env = positions(started(game, **options), limit=3)

    def future(seed):
        *_, last = positions(env.resample("player_0", seed))
        assert is_over(last)
        return json.dumps(last.view("player_0"))

    assert future(0) == future(0)
    assert len({future(seed) for seed in range(6)}) >= 5


def test_a_resampled_game_owes_nothing_to_the_true_one(game, options):
    """Whatever the hidden part was, the same seed must draw the same new one."""
    for step, env in enumerate(positions(started(game, **options), limit=90)):
        if step % 6 == 1:
            agent = env.agents[step // 6 % len(env.agents)]
            direct, roundabout = env.resample(agent, 1), env.resample(agent, 2).resample(agent, 1)
            assert everything(direct) == everything(roundabout)
            (*_, direct), (*_, roundabout) = (
                positions(each, limit=60) for each in (direct, roundabout)
            )
            assert everything(direct) == everything(roundabout)


def test_a_view_alone_rebuilds_the_resampled_game(game, options):
    if get_game(game).restore is None:
        with pytest.raises(ValueError, match="use resample"):
            kyuuri_env.from_view(game, started(game, **options).view("player_0"))
        return
    for step, env in enumerate(positions(started(game, **options))):
        if step % 5 and not is_over(env):
            continue
        agent = env.agents[step // 5 % len(env.agents)]
        rebuilt = kyuuri_env.from_view(game, json.loads(json.dumps(env.view(agent))), seed=step)
        resampled = env.resample(agent, seed=step)
        assert everything(rebuilt)[:3] == everything(resampled)[:3]
        assert (rebuilt.terminations, rebuilt.truncations) == (env.terminations, env.truncations)
        (*_, rebuilt), (*_, resampled) = (
            positions(each, limit=40) for each in (rebuilt, resampled)
        )
        assert everything(rebuilt)[:3] == everything(resampled)[:3]


def test_a_damaged_view_is_refused(game):
    if get_game(game).restore is None:
        pytest.skip("no view rebuilds this game")
    *_, env = positions(started(game), limit=9)
    view = env.view(env.agent_selection)
    for key in view:
        for junk in ("junk", -1, 10**30, [[99, 99]], {"a": None}):
            with pytest.raises(ValueError, match="view"):
                kyuuri_env.from_view(game, {**view, key: junk})
    for junk in (None, {}, []):
        with pytest.raises(ValueError, match=f"not a view of {game}"):
            kyuuri_env.from_view(game, junk)


def test_positions_that_differ_in_public_are_observed_differently(game, options):
    """Each legal move leads to a sibling position. Siblings that look different must read so."""
    if get_game(game).restore is None:
        pytest.skip("this game's observation is a perception, which loses detail by design")
    compared = 0
    for env in positions(started(game, **options), limit=60):
        siblings = []
        for action in legal_actions(env):
            siblings.append(copy.deepcopy(env))
            siblings[-1].step(action)
        for agent in env.agents:
            views = {}
            for sibling in siblings:
                observation, _, view = perceived(sibling, agent)
                del view["events"]
                assert views.setdefault(observation, view) == view
            compared += len(views) > 1
    assert compared
