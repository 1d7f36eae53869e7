"""Who is waiting: in private rooms, by password, and in the ranked queue, by rating."""

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

from kyuuri_env.core.game import Game
from kyuuri_env.core.options import Options
from kyuuri_env.online.peer import Peer

# The difference in rating that is accepted at once, and how it grows while a player waits.
FIRST_GAP, GAP_PER_SECOND = 150, 50


@dataclass
class Room:
    game: Game
    password: str
    options: Options
    # The first is the host.
    peers: list[Peer] = field(default_factory=list)

    @property
    def empty_seats(self) -> int:
        return self.options.num_players - len(self.peers)


class Queued(NamedTuple):
    rating: int
    since: float


class Lobby:
    def __init__(self) -> None:
        self._rooms: dict[tuple[str, str], Room] = {}
        self._room_of: dict[Peer, Room] = {}
        self._queue: dict[Peer, Queued] = {}

    def room_of(self, peer: Peer) -> Room | None:
        return self._room_of.get(peer)

    def enter(self, peer: Peer, game: Game, password: str, options: Options) -> Room:
        """The options of whoever came first hold."""
        room = self._rooms.setdefault((game.name, password), Room(game, password, options))
        room.peers.append(peer)
        self._room_of[peer] = room
        return room

    def close(self, room: Room) -> None:
        del self._rooms[room.game.name, room.password]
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

    def queue(self, peer: Peer, rating: int, now: float) -> None:
        self._queue[peer] = Queued(rating, now)

    def pairs(self, now: float) -> list[list[Peer]]:
        """Takes from the queue those who are near enough, the nearest first."""
        queue, found = self._queue, []
        neighbours = itertools.pairwise(sorted(queue.items(), key=lambda each: each[1].rating))
        for (one, low), (other, high) in sorted(neighbours, key=lambda p: p[1][1][0] - p[0][1][0]):
            waited = (now - min(low.since, high.since)) / 1000
            is_near = high.rating - low.rating <= FIRST_GAP + GAP_PER_SECOND * waited
            if is_near and one in queue and other in queue:
                del queue[one], queue[other]
                found.append([one, other])
        return found
