"""Matches, replays and history of a game that has none of the optional parts."""

import dataclasses
import json

import numpy as np
import pytest
from match_support import forget_other_games, register_kuhn, replay_of, runner_of

import kyuuri_env
from kyuuri_env.app.profile.analysis import analyse
from kyuuri_env.app.profile.store import FILE, Profile
from kyuuri_env.core.contract.registry import get_game, register
from kyuuri_env.core.errors import InputError
from kyuuri_env.match import factory, stream
from kyuuri_env.match.replay import Replay, read_replay
from kyuuri_env.match.runner import MatchRunner

PASS, BET = 0, 1
RANDOM = ["random", "random"]


def views_told(game_id, seed):
    """Seat 1's views as they come out of JSON, and the match."""
    seen = [None]

    def tell(seat, message):
        seen.append(stream.merged(seen[-1], json.loads(json.dumps(message))["changes"]))

    runner = runner_of(game_id, RANDOM, seed, tell)
    runner.follow(1)
    runner.play_out()
    return seen[1:], runner.match


def played(game, seed, actions, fixed=None):
    match = factory.new_match(game, game.options(), seed, fixed)
    for action in actions:
        match.play(match.waiting_for[0], {"type": "action", "action": action}, 0)
    return match


@pytest.mark.parametrize("seed", [0, 1, 2**64 - 1, None])
def test_a_replay_holds_the_seed_and_shows_what_was_seen(seed):
    register_kuhn()
    seen, match = views_told("kuhn", seed)
    replay = Replay.parse(json.loads(json.dumps(Replay.of(match, RANDOM, [], "local").as_dict())))
    assert replay.log[0] == {"type": "deal", "seed": seed or replay.log[0]["seed"]}
    assert [view for view, _ in replay.views(1)] == seen


@pytest.mark.parametrize("first", [[], [{"type": "deal"}], [{"type": "deal", "seed": -1}]])
def test_a_replay_without_its_seed_is_refused(first):
    register_kuhn()
    replay = replay_of("kuhn", RANDOM)
    with pytest.raises(InputError, match="damaged"):
        dataclasses.replace(replay, log=first + replay.log[1:]).views(0)


def test_a_fixed_deal_is_replayed():
    def arrange(state, fixed):
        state.cards[:] = fixed["cards"]

    game = register_kuhn(arrange=arrange, reset_options=["cards"])
    for cards in ([2, 0, 1], [0, 2, 1]):
        replay = Replay.of(played(game, 0, [BET, BET], {"cards": cards}), RANDOM, [], "local")
        assert replay.views(0)[-1][0]["winners"] == [cards.index(2)]


def test_a_policy_is_given_the_observation_of_the_environment():
    class Spy:
        def act(self, observation, action_mask, rng):
            given.append((observation.tolist(), action_mask.tolist(), observation.dtype))
            return np.array([PASS])

    game, given, env = register_kuhn(), [], kyuuri_env.env("kuhn")
    match = factory.new_match(game, game.options(), 3)
    rng = np.random.default_rng(0)
    MatchRunner(match, {seat: factory.new_player(game, Spy(), rng) for seat in (0, 1)}).play_out()
    env.reset(seed=3)
    assert len(given) == 2
    for observation, mask, dtype in given:
        seen = env.observe(env.agent_selection)
        assert (observation, mask) == ([seen["observation"].tolist()], [[1, 1]])
        assert dtype == np.float32
        env.step(PASS)


@pytest.mark.parametrize("name", kyuuri_env.GAMES)
def test_our_games_views_carry_no_observation(name):
    game = get_game(name)
    assert "observation" not in factory.new_match(game, game.options.parse({}), 0).view(0)


def test_the_higher_of_two_fractions_wins():
    match = played(register_kuhn(), 0, [BET, PASS])
    assert match._episode.record.shares.tolist() == [0.75, 0.25]
    assert Replay.of(match, RANDOM, [], "local").winners == [0]


def test_a_key_that_a_view_loses_is_lost_on_the_way_too():
    register_kuhn(describe=lambda state, seat: {} if state.moves else {"fresh": True}, text=None)
    seen, match = views_told("kuhn", 0)
    assert seen[0]["fresh"] and seen[-1] == match.view(1)


def test_a_seat_is_asked_again_when_its_move_changed_nothing():
    game, told = register_kuhn(), []
    runner = MatchRunner(played(game, 0, []), {}, lambda seat, message: told.append(seat))
    for seat in (0, 1):
        runner.follow(seat)
    runner.advance(0)
    told.clear()
    runner.match.changed.update((0, 1))
    runner.advance(0)
    assert told == [0]


def test_evaluate_saves_replays_of_the_version_asked_for(kyuuri, tmp_path):
    register_kuhn(), register_kuhn(version=1)
    for name, version in (("kuhn-v0", 0), ("kuhn", 1)):
        saving = ["--save-replays", tmp_path / name, "--replays", 1]
        kyuuri("evaluate", name, "random", "--games", 4, *saving)
        [path] = (tmp_path / name).iterdir()
        stored = json.loads(path.read_text())
        assert (stored["game"], stored["game_version"]) == ("kuhn", version)
        assert read_replay(path).views(0)[0][0]["game"] == f"kuhn-v{version}"


def test_stats_keeps_the_versions_apart(kyuuri):
    register_kuhn(), register_kuhn(version=1)
    for name in ("kuhn-v0", "kuhn-v1", "kuhn"):
        Profile().record(replay_of(name, RANDOM))
    summary = json.loads(kyuuri("stats", "--json").stdout)["summary"]
    counts = [(each["game"], each["matches"]) for each in summary]
    assert counts[2:] == [("karuta-v1", 0), ("kuhn-v0", 1), ("kuhn-v1", 2)]


def test_a_profile_loses_nothing_of_a_game_that_is_not_registered(kyuuri, home, monkeypatch):
    register_kuhn()
    path, _ = Profile().record(replay_of("kuhn", RANDOM))
    forget_other_games(monkeypatch)
    assert "kuhn" in kyuuri("stats").stdout
    assert "--import MODULE" in kyuuri("replay", path, status=2).stderr
    (home / FILE).unlink()
    assert not analyse(Profile())["matches"]
    register_kuhn()
    assert [each["replay"] for each in analyse(Profile())["matches"]] == [path.name]


def test_each_game_climbs_its_own_ladder():
    ours = get_game("kyuuri")
    game, profile = register_kuhn(ladder=ours.ladder), Profile()
    won = Replay.of(played(game, 0, [BET, PASS]), ["", "catfish"], [1], "local", 0)
    assert profile.record(won)[1] == "dog"
    assert profile.open_opponents(game) == ["frog", "catfish", "dog"]
    assert profile.open_opponents(ours) == ["frog", "catfish"]


def test_a_further_version_of_karuta_plays_in_real_time_as_itself():
    register(dataclasses.replace(get_game("karuta"), version=9))
    replay = replay_of("karuta-v9", RANDOM, cards_per_side=1)
    assert replay.game_version == 9 and replay.views(0)[-1][0]["game"] == "karuta-v9"
    assert any(line["type"] == "poem" for line in replay.log)


def test_a_format_of_the_wrong_class_is_named():
    game = register_kuhn(match=["turns"])
    with pytest.raises(InputError, match="the match of kuhn must be a MatchFormat"):
        factory.new_match(game, game.options())
