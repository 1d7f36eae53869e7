"""What the server does for signed-in players: rooms, the queue, matches and results."""

import asyncio
import gc
import logging
import secrets
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import TypeVar, TypeVarTuple

import numpy as np

from kyuuri_env.app.online.config import ServerConfig
from kyuuri_env.app.online.database import ServerDatabase
from kyuuri_env.app.online.match_session import Clock, MatchSession
from kyuuri_env.app.online.matchmaking import RankedQueue, Rooms, Terms, filling
from kyuuri_env.app.online.messages import ServerMessage
from kyuuri_env.app.online.offers import Offers
from kyuuri_env.app.online.peer import Peer
from kyuuri_env.app.online.protocol import RANKED_GAME, Refusal, error_message, now_ms, password_key
from kyuuri_env.app.sqlite import Unusable
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.errors import BadFile, InputError, short_repr
from kyuuri_env.core.seats.random_policy import RandomPolicy
from kyuuri_env.match import factory
from kyuuri_env.match.base import Player
from kyuuri_env.match.format import format_of
from kyuuri_env.match.replay import Replay
from kyuuri_env.match.turns import remark_on
from kyuuri_env.match.types import Remark, Unchecked

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_PAIRING_SECONDS, _SAVING_TRIES = 0.5, 4
_VOID = error_message(
    "failed", "the match failed on the server; it does not count, and nobody has paid"
)
_COUNTED = error_message(
    "failed", "the match counts, but its result will only come when you sign in again", "counted"
)
_log = logging.getLogger(__name__)


def log_failure(what: str, error: Exception) -> None:
    """A full disk or a damaged file is no bug, and gets one line."""
    _log.error("%s failed: %s", what, error, exc_info=None if isinstance(error, BadFile) else error)


def _game_named(game_id: object) -> Game:
    if not isinstance(game_id, str):
        raise InputError(f"game must be a name, not {short_repr(game_id)}")
    return factory.offered_game(game_id)


def _terms_in(message: Unchecked, password: str | None) -> Terms:
    game, given = _game_named(message.get("game", "")), message.get("options", {})
    if not isinstance(given, dict):
        raise InputError(f"options must be an object, not {short_repr(given)}")
    options = game.options.parse(given)
    if options.num_players < 2:
        raise InputError("an online match cannot be played solo")
    for name, most in options.ONLINE_LIMITS.items():
        if (value := getattr(options, name)) is None or value > most:
            raise InputError(f"in an online match, {name} is at most {most}")
    return Terms(game, given, password)


class Service:
    def __init__(self, database: ServerDatabase, config: ServerConfig, offers: Offers) -> None:
        self.database, self._config, self.offers = database, config, offers
        self._peers: dict[str, Peer] = {}
        self._rooms, self._queue = Rooms(self._peers, offers.names, self._start), RankedQueue()
        self._sessions: dict[str, MatchSession] = {}  # by account
        self._tables: set[MatchSession] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._disk, self._compiler = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._spawn(self._pair_now_and_then())

    async def on_disk(self, work: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._disk, work, *arguments)

    def close(self) -> None:
        """Matches in progress are dropped, and nobody pays for them."""
        for task in self._tasks:
            task.cancel()
        self._compiler.shutdown(wait=False, cancel_futures=True)
        self._disk.shutdown()

    async def arrive(self, peer: Peer) -> None:
        if older := self._peers.get(peer.key):
            older.refuse("replaced", "this account has signed in from somewhere else")
            self.depart(older)
            self._spawn(older.socket.close())
        self._peers[peer.key] = peer
        for ending in await self.on_disk(self.database.endings, peer.key):
            peer.send(ending)
        standing = await self.on_disk(self.database.standing, peer.key)
        peer.name, peer.program = standing["name"], standing["program"]
        session = self._sessions.get(peer.key)
        peer.send(
            {"type": "welcome", "account": standing, "match": session.id if session else None}
        )
        if session and self._is_current(peer):
            session.rejoin(peer)
        self._rooms.note_presence(peer)

    def keeps_a_place_for(self, key: str) -> bool:
        return key in self._sessions or key in self._peers

    def clock_of(self, peer: Peer) -> Clock:
        return self._sessions[peer.key].read_clock() if peer.key in self._sessions else Clock()

    def depart(self, peer: Peer) -> None:
        self._queue.leave(peer)
        if self._rooms.drop(peer):
            asyncio.get_running_loop().call_later(
                self._config.idle_seconds, self._rooms.release, peer
            )
        if self._is_current(peer):
            del self._peers[peer.key]
            self._rooms.note_presence(peer)
        if session := self._sessions.get(peer.key):
            session.drop(peer)

    async def handle(self, peer: Peer, message: Unchecked, arrived: float) -> None:
        kind, session = message["type"], self._sessions.get(peer.key)
        if not self._is_current(peer):
            return
        if kind == "move":
            if session is None:
                raise Refusal("no_match", "you are not in a match")
            session.move(peer, message.get("move"), arrived)
        elif kind == "private":
            terms = _terms_in(message, password_key(message.get("password")))
            if not self._rooms.come_back(peer, terms):
                self._free(peer)
                self._rooms.enter(peer, terms)
        elif kind == "play":
            terms = _terms_in(message, None)
            offered, seats = self.offers.names(terms.game), terms.options["num_players"] - 1
            names = filling(message.get("policies"), offered, seats)
            self._free(peer)
            self._start([peer], names, terms, {})
        elif kind == "fill":
            self._check_for_a_table()
            self._rooms.fill(peer, message.get("policies"))
        elif kind == "rematch":
            self._free(peer)
            self._rooms.accept(peer, message.get("id"))
        elif kind == "decline":
            self._rooms.decline(peer, message.get("id"))
        elif kind == "ranked":
            await self._enter_queue(peer, _game_named(message.get("game", RANKED_GAME)))
        elif kind == "leave":
            self._leave(peer)
        elif kind == "leaderboard":
            peer.send(
                {"type": "leaderboard", "rows": await self.on_disk(self.database.leaderboard)}
            )
        elif kind == "received" and isinstance(match := message.get("id"), str) and match.isalnum():
            await self.on_disk(self.database.confirm, peer.key, match)
        else:
            raise Refusal("malformed", f"there is no such message as this {short_repr(kind)}")

    def _is_current(self, peer: Peer) -> bool:
        return self._peers.get(peer.key) is peer

    def _leave(self, peer: Peer) -> None:
        self._queue.leave(peer)
        self._rooms.leave(peer)

    def _free(self, peer: Peer) -> None:
        """For a new match."""
        if peer.key in self._sessions:
            raise Refusal("busy", "you are still in a match")
        self._check_for_a_table()
        self._leave(peer)

    def _check_for_a_table(self) -> None:
        if len(self._tables) >= self._config.max_tables and not self._abandoned():
            raise Refusal("full", "every table is taken; try again later", "tables")

    def _abandoned(self) -> MatchSession | None:
        """The table that has paused for longest, which gives way when all are taken."""
        longest = min(self._tables, key=lambda each: each.paused_at)
        return (
            longest if now_ms() >= longest.paused_at + 1000 * self._config.grace_seconds else None
        )

    async def _enter_queue(self, peer: Peer, game: Game) -> None:
        if game.name != RANKED_GAME:
            raise InputError(f"ranked matches are of {RANKED_GAME}, not of {game.id}")
        self._free(peer)
        standing = await self.on_disk(self.database.standing, peer.key)
        cost, points = standing["next_cost"], standing["points"]
        if cost > points:
            raise Refusal(
                "no_points",
                f"another ranked match today costs {cost} points, and you have {points};"
                " tomorrow's first is free",
            )
        if self._is_current(peer):
            self._queue.enter(peer, standing["rating"], now_ms())
            peer.send({"type": "queued", "account": standing})

    async def _pair_now_and_then(self) -> None:
        game = factory.offered_game(RANKED_GAME)
        terms = Terms(game, format_of(game).ranked_options(game, self._config.ranked))
        while True:
            await asyncio.sleep(_PAIRING_SECONDS)
            for pair in self._queue.pairs(now_ms(), self._config.max_tables - len(self._tables)):
                secrets.SystemRandom().shuffle(pair)
                self._start(pair, [], terms, {}, "ranked")

    def _start(
        self,
        peers: Sequence[Peer],
        fill: Sequence[str],
        terms: Terms,
        programs: dict[int, Player],
        mode: str = "private",
    ) -> None:
        if len(self._tables) >= self._config.max_tables and (abandoned := self._abandoned()):
            self._tables.remove(abandoned)
            abandoned.give_up()
        # A host whose place was kept may be away, or on a new connection.
        peers = [self._peers.get(peer.key, peer) for peer in peers]
        self._tables.add(session := MatchSession(peers, fill, mode, self._config))
        for peer in peers:
            self._sessions[peer.key] = session
            peer.send({"type": "preparing", "id": session.id})
        for peer in (each for each in peers if not self._is_current(each)):
            session.drop(peer)
        self._rooms.note_match(session.id, peers, fill, terms, programs)
        self._spawn(self._run(session, fill, terms, programs))

    async def _run(
        self, session: MatchSession, fill: Sequence[str], terms: Terms, programs: dict[int, Player]
    ) -> None:
        began, keys = self._config.today(), session.keys.values()
        fault = _VOID
        try:
            replay = await self._play(session, fill, terms, programs)
            seated = enumerate(fill, len(keys))
            weights = {seat: self.offers.fingerprint(terms.game, name) for seat, name in seated}
            await self._save(replay, session, began, weights)
            fault = _COUNTED
            _log.info("%s %s match %s is over", session.mode, terms.game.id, session.id)
            told = {
                key: await self.on_disk(self._ending, key, session.id, remark_on(seat, programs))
                for seat, key in session.keys.items()
            }
            session.reveal_result()
        except Exception as error:
            log_failure(f"match {session.id}", error)
            programs.clear()  # They may be in the middle of a game.
            told = {key: [fault] for key in keys}
        self._tables.discard(session)
        for key, messages in told.items():
            del self._sessions[key]
            for message in messages if key in self._peers else ():
                self._peers[key].send(message)

    async def _play(
        self, session: MatchSession, fill: Sequence[str], terms: Terms, programs: dict[int, Player]
    ) -> Replay:
        """It seats the policies in `programs`, unless they are there from the match before."""
        game = terms.game
        await self._prepare(game, RandomPolicy.name)
        policies = [await self._prepare(game, name) for name in fill]
        options = game.options.for_lineup(terms.given, [None] * len(session.keys) + policies)
        for seat, policy in enumerate(policies, len(session.keys)):
            if seat not in programs or format_of(game).REAL_TIME:
                programs[seat] = factory.new_player(game, policy, np.random.default_rng())
        match_format = format_of(game).on_server(self._config.cadence, session.has_people)
        match = match_format.new_match(game, options)
        return await session.play(match, programs)

    async def _save(
        self, replay: Replay, session: MatchSession, began: date, weights: Mapping[int, str]
    ) -> None:
        for tries_left in reversed(range(_SAVING_TRIES)):
            try:
                return await self.on_disk(
                    self.database.finish, replay, session.keys, began, weights
                )
            except Unusable:
                if not tries_left:
                    raise
                await asyncio.sleep(2)

    def _ending(self, key: str, match: str, remark: Remark | None) -> list[ServerMessage]:
        endings = self.database.endings(key, match)
        for each in endings:
            each["account"] = self.database.standing(key)
            if remark:
                each["remark"] = remark
        return [*endings]

    async def _prepare(self, game: Game, name: str) -> Policy:
        """Loads and compiles on a thread, once, while other matches go on."""
        if not self.offers.is_ready(game, name):
            loop = asyncio.get_running_loop()
            await loop.run_in_executor(self._compiler, self.offers.prepare, game, name)
            gc.freeze()  # Or a full collection would walk all of Numba, and delay every match.
        return self.offers.policy(game, name)

    def _spawn(self, work: Coroutine[object, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
