"""A browser in a room, whose connection drops whenever its screen goes dark."""

import pytest
from online_support import Guest, ServerProcess
from page_support import BarePage


def invite(server, players):
    host = BarePage(server.url, first={"type": "invite", "game": "kyuuri", "players": players})
    room = host.until('data-screen="room"')["place"]["was_waiting"]
    return host, {"game": "kyuuri", "password": room["password"]}


def test_a_host_who_is_sending_the_link_keeps_the_room(server):
    (host, room), friend = invite(server, 4), Guest(server.url)
    host.socket.close()
    friend.send("private", **room)
    assert not friend.expect("room")["host"]
    host = host.again()
    host.until("Fill and start")
    about = friend.expect("room")
    assert (about["players"], about["host"]) == ([host.name, friend.name], False)
    host.send("fill", policies=[])
    assert friend.expect("match")["players"] == [host.name, friend.name, "mine", "mine"]


def test_a_match_that_began_and_ended_meanwhile_is_shown_and_not_the_room(server):
    (away, room), friends = invite(server, 3), [Guest(server.url), Guest(server.url)]
    away.socket.close()
    for friend in friends:
        friend.send("private", **room)
        friend.next()
    friends[0].until(bool)
    at_the_table = away.again()
    at_the_table.until('data-screen="table"')
    at_the_table.socket.close()
    friends[0].move("resign")
    friends[0].expect("end")
    away.again().until(f"{friends[0].name} resigned")


def test_a_host_who_plays_elsewhere_gives_the_room_up(server):
    (host, room), friend = invite(server, 3), Guest(server.url)
    friend.send("private", **room)
    friend.expect("room")
    BarePage(server.url, host.name, host.token, {"type": "play", "game": "kyuuri"})
    about = friend.expect("room")
    assert (about["players"], about["host"]) == ([friend.name], True)


@pytest.mark.slow
def test_a_host_who_stays_away_gives_the_room_up(tmp_path):
    with ServerProcess(tmp_path / "server.db", "--idle-seconds", 0.2) as server:
        (host, room), friend = invite(server, 3), Guest(server.url)
        friend.send("private", **room)
        assert not friend.expect("room")["host"]
        host.socket.close()
        assert friend.expect("room")["host"]
