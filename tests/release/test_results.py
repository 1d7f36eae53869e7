"""The documented names, keys and seeds still give what a release gave."""

import json

import pytest
import released

import kyuuri_agents
import kyuuri_env
from kyuuri_env.core.contract.versions import short_id, stored_id


def test_the_games_and_the_policies_keep_their_names(promised):
    assert tuple(promised("names")) == kyuuri_env.GAMES
    for game, names in promised("names").items():
        assert set(names) <= set(kyuuri_agents.names(game))


@pytest.mark.slow
@pytest.mark.parametrize("command", released.JSON_COMMANDS)
def test_printed_json_keeps_its_keys(command, kyuuri, promised, assert_keeps):
    printed = kyuuri(*released.JSON_COMMANDS[command].split(), "--json").stdout
    assert_keeps(released.shape(json.loads(printed)), promised("json_keys")[command])


@pytest.mark.parametrize("release", ["0.1"])
@pytest.mark.parametrize("game", kyuuri_env.GAMES)
def test_a_seed_gives_the_games_of_the_first_release(game, promised, assert_keeps):
    games = promised("trajectories")[game]
    # The one correction: a vector environment now plays the games of `gym_env`, as Gymnasium asks.
    del games["vector"]
    for view in (view for each in games["aec"] for view in each["views"]):
        view["game"] = short_id(view["game"])
    assert_keeps(released.trajectories(stored_id(game)), games)


@pytest.mark.parametrize("release", ["0.3"])
@pytest.mark.parametrize("game", ["kyuuri-v0", "black_janken-v0", "karuta-v0", "karuta-v1"])
def test_a_seed_gives_the_released_games(game, promised, assert_keeps):
    found = json.loads(json.dumps(released.trajectories(game)))
    assert_keeps(found, promised("trajectories")[game])
