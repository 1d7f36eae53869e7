import pytest

import kyuuri_env

# The generic suite runs on each of these. A game without an entry runs with its defaults.
TABLES = {
    "kyuuri": [{"num_players": 3}, {}, {"num_players": 7, "follow": "previous"}],
    "black_janken": [{"num_players": 3}, {}, {"num_players": 5}, {"max_turns": 6}],
    "karuta": [
        {"cards_per_side": 3},
        {"cards_per_side": (2, 4), "bodies": ("expert", "novice"), "auto_layout": True},
        {"cards_per_side": 2, "dead_cards": 1, "memorize_seconds": 0, "solo": True},
    ],
}


def pytest_generate_tests(metafunc):
    """A test that takes `game` runs for every game, and with `options` for each of its tables."""
    if "options" in metafunc.fixturenames:
        tables = [(game, each) for game in kyuuri_env.GAMES for each in TABLES.get(game, [{}])]
        metafunc.parametrize(
            ("game", "options"),
            [
                pytest.param(*each, id="-".join([each[0], *map(str, each[1].values())]))
                for each in tables
            ],
        )
    elif "game" in metafunc.fixturenames:
        metafunc.parametrize("game", kyuuri_env.GAMES)
