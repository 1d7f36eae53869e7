"""A program that was written against the release still works."""

import json

import pytest
import released

import kyuuri_agents
import kyuuri_env

_POSITIONAL, _VARIADIC = "POSITIONAL_OR_KEYWORD", ("VAR_POSITIONAL", "VAR_KEYWORD")


def test_every_released_call_is_still_accepted(promised):
    current = released.signatures()
    for function, old in promised("signatures").items():
        assert function in current
        new = current[function]
        positional = [each for each in old if each[1] == _POSITIONAL]
        assert new[: len(positional)] == positional, function
        by_name = {name: default for name, kind, default in new if kind not in _VARIADIC}
        for name, kind, default in old:
            if kind in _VARIADIC:
                assert kind in [each[1] for each in new], function
            else:
                assert by_name.pop(name, "missing") == default, (function, name)
        assert None not in by_name.values(), f"{function} has a new argument without a default"


def test_every_released_command_and_flag_is_still_there(promised):
    current = released.commands()
    for command, parameters in promised("commands").items():
        for name, old in parameters.items():
            new = current[command].pop(name)
            assert set(old.pop("spellings")) <= set(new.pop("spellings")), (command, name)
            assert new.pop("required") <= old.pop("required"), (command, name)
            assert new == old, (command, name)
        assert not any(each["required"] for each in current[command].values()), command


def test_the_games_and_the_policies_keep_their_names(promised):
    assert tuple(promised("names")) == kyuuri_env.GAMES
    for game, names in promised("names").items():
        assert set(names) <= set(kyuuri_agents.names(game))


@pytest.mark.slow
@pytest.mark.parametrize("command", released.JSON_COMMANDS)
def test_printed_json_keeps_its_keys(command, kyuuri, promised, assert_keeps):
    printed = kyuuri(*released.JSON_COMMANDS[command].split(), "--json").stdout
    assert_keeps(released.shape(json.loads(printed)), promised("json_keys")[command])


@pytest.mark.parametrize("game", kyuuri_env.GAMES)
def test_a_seed_gives_the_released_games(game, promised, assert_keeps):
    games = promised("trajectories")[game]
    # The one correction: a vector environment now plays the games of `gym_env`, as Gymnasium asks.
    del games["vector"]
    assert_keeps(released.trajectories(game), games)
