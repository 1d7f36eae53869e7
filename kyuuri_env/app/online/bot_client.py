"""A program's side of one online match: it asks for a seat, plays, and returns the result."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kyuuri_env.app.online.alarm import Alarm
from kyuuri_env.app.online.client import Client, Login
from kyuuri_env.app.online.messages import (
    End,
    PrivateRequest,
    RankedRequest,
    Reconnecting,
    ServerMessage,
)
from kyuuri_env.app.online.protocol import RANKED_GAME, Refusal, now_ms
from kyuuri_env.core.contract.versions import asked_id, stored_id
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.types import View
from kyuuri_env.match import stream
from kyuuri_env.match.base import NEVER, Player
from kyuuri_env.match.replay import Replay

# These answer a move that crossed with the end of a turn, a poem or the match.
_HARMLESS_CODES = ("illegal", "no_match", "not_host")


class Filling(NamedTuple):
    """What the host seats in the places that are still empty after `seconds`."""

    policies: Sequence[str]
    seconds: float = 0


class MatchResult(NamedTuple):
    view: View
    replay: Replay
    ending: End


class BotClient:
    def __init__(
        self,
        login: Login,
        request: PrivateRequest | RankedRequest,
        new_player: Callable[[], Player],
        keep: Callable[[Replay], object],
        filling: Filling | None = None,
        on_message: Callable[[ServerMessage | Reconnecting], object] = lambda message: None,
    ) -> None:
        """`keep` is given every replay."""
        self._client, self._request, self._filling = Client(login), request, filling
        self._new_player, self._keep, self._on_message = new_player, keep, on_message
        self._player: Player | None = None
        self._match: str | None = None
        self._view: View | None = None
        self._alarm = Alarm()

    async def play(self) -> MatchResult:
        try:
            async with asyncio.TaskGroup() as tasks:
                self._tasks, self._background = tasks, [tasks.create_task(self._act())]
                outcome = await self._listen()
                for task in self._background:
                    task.cancel()
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        return outcome

    async def _listen(self) -> MatchResult:
        async with contextlib.aclosing(self._client.messages()) as messages:
            async for message in messages:
                self._on_message(message)
                if message["type"] != "end":
                    await self._take(message)
                    continue
                is_this = message["replay"]["id"] == self._match
                # An old replay that this release cannot read must not lock the account out.
                with contextlib.suppress(*(() if is_this else (InputError,))):
                    replay = Replay.parse(message["replay"])
                    self._keep(replay)
                    await self._client.send({"type": "received", "id": replay.id})
                if is_this:
                    return MatchResult(self._final_view(replay), replay, message)
        raise Refusal("dropped", "the connection was lost")

    async def _take(self, message: ServerMessage | Reconnecting) -> None:
        if message["type"] == "welcome" and not message["match"]:
            await self._client.send(self._request)
        elif message["type"] == "welcome":
            self._match = message["match"]
        elif message["type"] == "preparing":
            self._match = message["id"]
        elif message["type"] == "room" and message["host"] and self._filling:
            # It may be the host more than once, if a rematch that it was drawn into is off.
            self._background.append(self._tasks.create_task(self._fill(self._filling)))
        elif message["type"] == "match":
            if stored_id(message["game"]) != asked_id(self._request.get("game", RANKED_GAME)):
                raise Refusal("busy", f"this account is still in a match of {message['game']}")
            if self._player and message["id"] == self._match:
                self._player.rejoin()  # A policy with memory keeps it.
            else:
                self._player = self._new_player()
            self._match, self._view = message["id"], None
        elif message["type"] == "view" and self._player:
            self._view = stream.merged(self._view, message["changes"])
            self._player.see(self._view, now_ms())
            self._alarm.ring()
        elif message["type"] == "error" and message["code"] not in _HARMLESS_CODES:
            raise Refusal(message["code"], message["message"])

    async def _fill(self, filling: Filling) -> None:
        await asyncio.sleep(filling.seconds)
        await self._client.send({"type": "fill", "policies": list(filling.policies)})

    async def _act(self) -> None:
        while True:
            player = self._player
            for move in player.moves(now_ms()) if player and player.wake_at <= now_ms() else ():
                await self._client.send({"type": "move", "move": move})
                # A program could finish a card game faster than the server lets anyone send.
                await asyncio.sleep(0.02 * (move["type"] == "action"))
            await self._alarm.sleep(self._player.wake_at if self._player else NEVER)

    def _final_view(self, replay: Replay) -> View:
        if self._view and self._view["to_act"] is None:
            return self._view
        return replay.views(replay.seat or 0)[-1][0]  # It ended while the connection was down.
