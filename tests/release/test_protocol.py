"""Released clients can play on this server, and this client on a released server."""

import json
import threading

import protocol_v1
import pytest
from online_support import ServerProcess
from websockets.sync.server import serve

import kyuuri_env


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("server") / "server.sqlite3") as running:
        yield running


def assert_reads_like(new, old, where):
    """A released client finds each key that it knows, with a value of the kind that it expects."""
    if new is None or old is None:
        return
    numbers = (int, float)
    assert type(new) is type(old) or (type(new) in numbers and type(old) in numbers), where
    if isinstance(old, dict):
        # Released clients refuse an option that they do not know.
        assert set(new) == set(old) if where.endswith("options") else set(new) >= set(old), where
        for key in old:
            assert_reads_like(new[key], old[key], f"{where}.{key}")
    elif isinstance(old, list) and old:
        is_typed = isinstance(old[0], dict) and "type" in old[0]
        samples = {each["type"]: each for each in old} if is_typed else {}
        for item in new:
            sample = samples.get(item["type"]) if is_typed else old[0]
            assert_reads_like(item, sample, f"{where}[]")


@pytest.mark.slow
@pytest.mark.parametrize("game", kyuuri_env.GAMES)
def test_a_released_client_plays_a_whole_match(game, server, promised):
    old, new = promised("online_matches")[game], protocol_v1.play_match(server.url, game)
    old_others, new_others = (
        [each for each in all if each["type"] != "view"] for all in (old, new)
    )
    assert {each["type"] for each in old_others} <= {each["type"] for each in new_others}
    assert_reads_like(new_others, old_others, game)
    assert {each["game"] for each in new_others if "game" in each} == {game}

    old_views, new_views = protocol_v1.views_in(old), protocol_v1.views_in(new)
    for view in new_views:
        assert view["game"] == game
        assert_reads_like({**view, "events": []}, old_views[-1], "view")
    assert_reads_like(new_views[-1]["events"], old_views[-1]["events"], "events")
    numbers = [event["number"] for event in new_views[-1]["events"]]
    assert numbers == list(range(len(numbers)))

    replay = new[-1]["replay"]
    assert (replay["format_version"], replay["game"], replay["game_version"]) == (1, game, 0)
    assert (new_views[-1]["to_act"], new_views[-1]["winners"]) == (None, replay["winners"])


@pytest.mark.parametrize("game", kyuuri_env.GAMES)
def test_this_client_follows_a_released_servers_match(game, kyuuri, promised, assert_keeps):
    welcome, *messages = promised("online_matches")[game]
    heard = []

    def recite(socket):
        heard.append(json.loads(socket.recv()))
        socket.send(json.dumps(welcome))
        heard.append(json.loads(socket.recv()))
        for message in messages:
            socket.send(json.dumps(message))
        heard.extend(map(json.loads, socket))

    with serve(recite, "127.0.0.1", 0) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{listener.socket.getsockname()[1]}"
        printed = kyuuri("join", url, game, "--password", "x", "--as", "random", "--json").stdout
    assert (heard[0]["protocol"], heard[1]["type"], heard[1]["game"]) == (1, "private", game)
    last = protocol_v1.views_in(messages)[-1]
    assert_keeps(json.loads(printed), {**last, "events": last["events"][-8:]})
