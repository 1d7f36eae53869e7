"""When a player who has dropped forfeits, on a clock that the test sets."""

import asyncio
from types import SimpleNamespace

import pytest

from kyuuri_env.app.online import match_session
from kyuuri_env.app.online.config import ServerConfig
from kyuuri_env.games.kyuuri import GAME
from kyuuri_env.match import factory


def peer(key, dozes):
    return SimpleNamespace(key=key, name=key, program=False, lag_ms=0, DOZES=dozes, send=id)


@pytest.mark.parametrize(
    ("dozes", "people", "away", "back"),
    [(False, 1, 60, 150), (False, 3, 60, 150), (True, 3, 170, 150), (True, 1, 1800, 180)],
)
def test_the_seconds_that_are_left(monkeypatch, dozes, people, away, back):
    clock = SimpleNamespace(seconds=0)
    monkeypatch.setattr(match_session, "now_ms", lambda: 1000 * clock.seconds)
    peers = [peer(f"{seat}", dozes) for seat in range(people)]

    async def left():
        session = match_session.MatchSession(
            peers, ["owl"] * (3 - people), "private", ServerConfig()
        )
        match = factory.new_match(GAME, GAME.options(num_players=3), 0, {"leader": 0})
        playing = asyncio.create_task(session.play(match, {}))
        await asyncio.sleep(0)
        found = [session.read_clock().seconds]
        for clock.seconds, change in ((10, session.drop), (30, session.rejoin)):
            change(peers[0])
            found.append(session.read_clock().seconds)
        playing.cancel()
        return found

    assert asyncio.run(left()) == [180, away, back]
