"""Who is waiting: in private rooms, by password, and in the ranked queue, by rating."""

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

from kyuuri_env.app.online.peer import Peer
from kyuuri_env.core.game import Game
from kyuuri_env.core.options import Options
from kyuuri_env.core.types import OptionValues

# The difference in rating that is accepted at once, and how it grows while a player waits.
FIRST_GAP, GAP_PER_SECOND = 150, 50


@dataclass
class Room:
    game: Game
    password: str
    given: OptionValues
    # The first is the host.
    peers: list[Peer] = field(default_factory=list)

    @property
    def options(self) -> Options:
        return self.game.options.parse(self.given)

    @property
    def empty_seats(self) -> int:
        return self.options.num_players - len(self.peers)


class QueueEntry(NamedTuple):
    game: Game
    rating: int
    since: float


class Lobby:
    def __init__(self) -> None:
        self._rooms: dict[tuple[str, str], Room] = {}
        self._room_of: dict[Peer, Room] = {}
        self._queue: dict[Peer, QueueEntry] = {}

    def room_of(self, peer: Peer) -> Room | None:
        return self._room_of.get(peer)

    def enter(self, peer: Peer, wanted: Room) -> Room:
        """The options of whoever came first hold."""
        room = self._rooms.setdefault((wanted.game.id, wanted.password), wanted)
        room.peers.append(peer)
        self._room_of[peer] = room
        return room

    def close(self, room: Room) -> None:
        del self._rooms[room.game.id, room.password]
        for peer in room.peers:
            del self._room_of[peer]

    def leave(self, peer: Peer) -> Room | None:
        """Returns its room, if others are still in it."""
        self._queue.pop(peer, None)
        if not (room := self._room_of.pop(peer, None)):
            return None
        room.peers.remove(peer)
        if not room.peers:
            self.close(room)
        return room if room.peers else None

    def queue(self, peer: Peer, game: Game, rating: int, now: float) -> None:
        self._queue[peer] = QueueEntry(game, rating, now)

    @property
    def queued_games(self) -> set[Game]:
        return {each.game for each in self._queue.values()}

    def pairs(self, game: Game, now: float) -> list[list[Peer]]:
        """Takes from that game's queue those who are near enough, the nearest first."""
        queue, found = self._queue, []
        waiting = (peer for peer in queue if queue[peer].game is game)
        ladder = sorted(waiting, key=lambda peer: queue[peer].rating)
        gaps = {(a, b): queue[b].rating - queue[a].rating for a, b in itertools.pairwise(ladder)}
        for pair in sorted(gaps, key=gaps.__getitem__):
            if all(peer in queue for peer in pair):
                waited = (now - min(queue[peer].since for peer in pair)) / 1000
                if gaps[pair] <= FIRST_GAP + GAP_PER_SECOND * waited:
                    del queue[pair[0]], queue[pair[1]]
                    found.append(list(pair))
        return found
