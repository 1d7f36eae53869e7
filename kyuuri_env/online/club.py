"""What the server does for signed-in players: rooms, the queue, matches and results."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np

from kyuuri_env.core.errors import InputError, listed, one_of, shown
from kyuuri_env.core.game import Game
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import Policy, RandomPolicy
from kyuuri_env.games import get_game
from kyuuri_env.match import kinds
from kyuuri_env.match.base import Message
from kyuuri_env.match.karuta.reading import VOICES, SyntheticReading
from kyuuri_env.online.config import ServerConfig
from kyuuri_env.online.ledger import Ledger
from kyuuri_env.online.lobby import Lobby, Room
from kyuuri_env.online.peer import Peer
from kyuuri_env.online.protocol import Refusal, now_ms, password_key
from kyuuri_env.online.sitting import Sitting

Result = TypeVar("Result")

# So that a replay stays within its limit of lines.
MOST_TURNS = 2000
_PAIRING_SECONDS = 0.5
_log = logging.getLogger(__name__)


class Policies(NamedTuple):
    """The server loads only what `names` lists, so no client can make it open a file."""

    names: Callable[[str], Sequence[str]]
    load: Callable[[str, str], Policy]


class Club:
    def __init__(self, ledger: Ledger, config: ServerConfig, policies: Policies) -> None:
        self.ledger, self._config, self._policies = ledger, config, policies
        self._lobby = Lobby()
        self._peers: dict[str, Peer] = {}
        self._sittings: dict[str, Sitting] = {}  # by account
        self._prepared: dict[tuple[str, str], asyncio.Future[Policy]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._disk, self._workshop = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._spawn(self._pair_now_and_then())

    async def on_disk(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._disk, work, *arguments)

    def close(self) -> None:
        """Matches in progress are dropped, and nobody pays for them."""
        for task in self._tasks:
            task.cancel()
        self._workshop.shutdown(wait=False, cancel_futures=True)
        self._disk.shutdown()

    async def arrive(self, peer: Peer) -> None:
        if older := self._peers.get(peer.key):
            older.refuse("replaced", "this account has signed in from somewhere else")
            self.depart(older)
            self._spawn(older.socket.close())
        self._peers[peer.key] = peer
        for ending in await self.on_disk(self.ledger.endings, peer.key):
            peer.send(ending)
        standing = await self.on_disk(self.ledger.standing, peer.key)
        peer.name, peer.program = standing["name"], standing["program"]
        sitting = self._sittings.get(peer.key)
        peer.send({"type": "welcome", "account": standing, "match": sitting and sitting.id})
        if sitting and self._is_current(peer):
            sitting.rejoin(peer)

    def depart(self, peer: Peer) -> None:
        self._leave(peer)
        if self._is_current(peer):
            del self._peers[peer.key]
        if sitting := self._sittings.get(peer.key):
            sitting.drop(peer)

    async def handle(self, peer: Peer, message: Message, arrived: float) -> None:
        kind, sitting = message["type"], self._sittings.get(peer.key)
        if not self._is_current(peer):
            return
        if kind == "move":
            if sitting is None:
                raise Refusal("no_match", "you are not in a match")
            sitting.move(peer, message.get("move"), arrived)
        elif kind == "private":
            self._enter_room(peer, message)
        elif kind == "fill":
            self._fill(peer, message.get("policies"))
        elif kind == "ranked":
            await self._queue(peer)
        elif kind == "leave":
            self._leave(peer)
        elif kind == "leaderboard":
            peer.send({"type": "leaderboard", "rows": await self.on_disk(self.ledger.leaderboard)})
        elif kind == "received" and isinstance(message.get("id"), str) and message["id"].isalnum():
            await self.on_disk(self.ledger.confirm, peer.key, message["id"])
        else:
            raise Refusal("malformed", f"there is no such message as this {shown(kind)}")

    def _is_current(self, peer: Peer) -> bool:
        return self._peers.get(peer.key) is peer

    def _leave(self, peer: Peer) -> None:
        if room := self._lobby.leave(peer):
            self._describe(room)

    def _free(self, peer: Peer) -> None:
        if peer.key in self._sittings:
            raise Refusal("busy", "you are still in a match")
        self._leave(peer)

    def _enter_room(self, peer: Peer, message: Message) -> None:
        game, given = get_game(message.get("game", "")), message.get("options", {})
        if not isinstance(given, dict):
            raise InputError(f"options must be an object, not {shown(given)}")
        options, password = game.options.parse(given), password_key(message.get("password"))
        if options.num_players < 2 or getattr(options, "max_turns", 0) > MOST_TURNS:
            raise InputError(f"an online match has opponents, and at most {MOST_TURNS} turns")
        self._free(peer)
        room = self._lobby.enter(peer, game, password, options)
        if room.empty_seats:
            self._describe(room)
        else:
            self._start_room(room, [])

    def _describe(self, room: Room) -> None:
        about = {
            "type": "room",
            "game": room.game.name,
            "options": room.options.as_dict(),
            "players": [peer.name for peer in room.peers],
            "policies": list(self._policies.names(room.game.name)),
        }
        for peer in room.peers:
            peer.send({**about, "host": peer is room.peers[0]})

    def _fill(self, peer: Peer, given: Any) -> None:
        room = self._lobby.room_of(peer)
        if room is None or peer is not room.peers[0]:
            raise Refusal("not_host", "only the host of a room that is waiting may fill it")
        offered = self._policies.names(room.game.name)
        names = [one_of("a policy", each, offered) for each in listed("policies", given, 1, 6)]
        self._start_room(room, (names * room.empty_seats)[: room.empty_seats])

    def _start_room(self, room: Room, fill: Sequence[str]) -> None:
        self._lobby.close(room)
        self._start(room.peers, fill, "private", room.game, room.options)

    async def _queue(self, peer: Peer) -> None:
        self._free(peer)
        standing = await self.on_disk(self.ledger.standing, peer.key)
        cost, points = standing["next_cost"], standing["points"]
        if cost > points:
            raise Refusal(
                "no_points",
                f"another ranked match today costs {cost} points, and you have {points};"
                " tomorrow's first is free",
            )
        if self._is_current(peer):
            self._lobby.queue(peer, standing["rating"], now_ms())
            peer.send({"type": "queued", "account": standing})

    async def _pair_now_and_then(self) -> None:
        while True:
            await asyncio.sleep(_PAIRING_SECONDS)
            for pair in self._lobby.pairs(now_ms()):
                secrets.SystemRandom().shuffle(pair)
                self._start(pair, [], "ranked", get_game("karuta"), self._config.ranked_options)

    def _start(
        self, peers: Sequence[Peer], fill: Sequence[str], mode: str, game: Game, options: Options
    ) -> None:
        sitting = Sitting(peers, fill, mode)
        for peer in peers:
            self._sittings[peer.key] = sitting
            peer.send({"type": "preparing"})
        self._spawn(self._run(sitting, fill, game, options))

    async def _run(
        self, sitting: Sitting, fill: Sequence[str], game: Game, options: Options
    ) -> None:
        try:
            endings = await self._play(sitting, fill, game, options)
        except Exception:
            _log.exception("match %s failed", sitting.id)
            failure = "the match failed on the server; it does not count, and nobody has paid"
            told = [{"type": "error", "code": "failed", "message": failure}]
            endings = dict.fromkeys(sitting.keys.values(), told)
        for key, messages in endings.items():
            del self._sittings[key]
            for message in messages if key in self._peers else ():
                self._peers[key].send(message)

    async def _play(
        self, sitting: Sitting, fill: Sequence[str], game: Game, options: Options
    ) -> dict[str, list[Message]]:
        began = self._config.today()
        await self._prepare(game, RandomPolicy.name)
        policies = [await self._prepare(game, name) for name in fill]
        players = {
            seat: kinds.new_player(game, policy, np.random.default_rng(), kinds.body_of(policy))
            for seat, policy in enumerate(policies, len(sitting.keys))
        }
        cadence = self._config.cadence if sitting.has_people else "bare"
        reading = SyntheticReading(secrets.choice(list(VOICES)), cadence)
        match = kinds.new_match(game, options, reading=reading)
        replay = await sitting.play(match, players, self._config)
        await self.on_disk(self.ledger.finish, replay, sitting.keys, began)
        _log.info("%s %s match %s is over", sitting.mode, game.name, sitting.id)
        endings = {}
        for key in sitting.keys.values():
            account = {"account": await self.on_disk(self.ledger.standing, key)}
            ending = await self.on_disk(self.ledger.endings, key, sitting.id)
            endings[key] = [each | account for each in ending]
        sitting.reveal_result()
        return endings

    def _prepare(self, game: Game, name: str) -> "asyncio.Future[Policy]":
        """Loads and compiles on a thread, once, while other matches go on."""

        def prepared() -> Policy:
            policy = self._policies.load(name, game.name)
            kinds.warm_up(game, policy)
            return policy

        if (game.name, name) not in self._prepared:
            loop = asyncio.get_running_loop()
            self._prepared[game.name, name] = loop.run_in_executor(self._workshop, prepared)
        return self._prepared[game.name, name]

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
