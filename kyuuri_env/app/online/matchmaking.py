"""Where players gather for a match: in a private room, in a rematch's, or in the ranked queue."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kyuuri_env.app.online.messages import RoomMessage
from kyuuri_env.app.online.peer import Peer
from kyuuri_env.app.online.protocol import Refusal
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.errors import listed, one_of
from kyuuri_env.core.types import OptionValues
from kyuuri_env.match.base import Player

_MOST_NAMED = 6
_NO_REMATCH = "that rematch is off; a player may have declined it, or begun another match"


@dataclass(frozen=True)
class Terms:
    """What is played. Only a private room has a password, and so have its rematches."""

    game: Game
    given: OptionValues
    password: str | None = None

    @property
    def address(self) -> tuple[Game, str | None]:
        return self.game, self.password

    @property
    def options(self) -> OptionValues:
        return self.game.options.parse(self.given).as_dict()

    def are_met_by(self, other: "Terms") -> bool:
        asked, held = self.options, other.options
        return self.address == other.address and all(asked[key] == held[key] for key in self.given)


@dataclass(eq=False)
class Room:
    terms: Terms
    # The first is the host, unless it is a rematch.
    peers: list[Peer] = field(default_factory=list)

    @property
    def empty_seats(self) -> int:
        return int(self.terms.options["num_players"]) - len(self.peers)


@dataclass(eq=False, kw_only=True)
class Rematch(Room):
    """Every seat is spoken for: by the accounts in `names`, and then by the policies in `fill`."""

    match: str
    names: Mapping[str, str]  # by account, in the order of the seats
    fill: Sequence[str]
    # Those policies in their seats, which go on with their series.
    programs: dict[int, Player]

    @property
    def awaited(self) -> list[str]:
        back = {peer.key for peer in self.peers}
        return [key for key in self.names if key not in back]


def filling(given: object, offered: Sequence[str], seats: int) -> list[str]:
    """The policies that a client has named, repeated or cut to fit."""
    asked = listed("policies", given, 1, max(_MOST_NAMED, seats))
    return ([one_of("a policy", each, offered) for each in asked] * seats)[:seats]


class Rooms:
    def __init__(
        self,
        signed_in: Mapping[str, Peer],
        policy_names: Callable[[Game], Sequence[str]],
        start: Callable[[Sequence[Peer], Sequence[str], Terms, dict[int, Player]], None],
    ) -> None:
        """`start` is given a full table: its people, the policies that follow them, and in a
        rematch those as they were seated.
        """
        self._signed_in, self._policy_names, self._start = signed_in, policy_names, start
        self._rooms: dict[tuple[Game, str | None], Room] = {}
        self._rematches: dict[str, Rematch] = {}  # of each account's last match
        self._room_of: dict[Peer, Room] = {}
        # What those who gave a password asked for. It holds again if a rematch comes to nothing.
        self._asked: dict[Peer, Terms] = {}
        # By account: hosts who keep their place, although their connection has dropped.
        self._dozing: dict[str, Peer] = {}

    def enter(self, peer: Peer, terms: Terms) -> None:
        """The options of whoever came first hold. The old password leads to an open rematch."""
        self._asked[peer], rematch = terms, self._rematches.get(peer.key)
        if rematch and rematch.peers and rematch.terms.address == terms.address:
            self._seat([peer], rematch)
        else:
            self._seat([peer], self._rooms.setdefault(terms.address, Room(terms)))

    def fill(self, peer: Peer, given: object) -> None:
        room = self._room_of.get(peer)
        if isinstance(room, Rematch):
            raise Refusal("not_host", "a rematch has no host, and seats only those who played")
        if room is None or peer is not room.peers[0]:
            raise Refusal("not_host", "only the host of a room that is waiting may fill it")
        names = filling(given, self._policy_names(room.terms.game), room.empty_seats)
        self._start(self._vacate(room), names, room.terms, {})

    def drop(self, peer: Peer) -> bool:
        """Whether its place is kept. A host's phone drops while it sends the room's link."""
        room = self._room_of.get(peer)
        if peer.DOZES and room and not isinstance(room, Rematch) and peer is room.peers[0]:
            self._dozing[peer.key] = peer
            return True
        self.release(peer)
        return False

    def come_back(self, peer: Peer, terms: Terms) -> bool:
        """Whether a place was being kept for it in that room."""
        kept = self._dozing.get(peer.key)
        if kept is None or (room := self._room_of[kept]).terms.address != terms.address:
            return False
        room.peers.insert(0, peer)
        self._room_of[peer], self._asked[peer] = room, terms
        self.release(kept)
        return True

    def leave(self, peer: Peer) -> None:
        self.release(self._dozing.get(peer.key, peer))

    def release(self, peer: Peer) -> None:
        if room := self._room_of.get(peer):
            self._unseat(peer)
            if isinstance(room, Rematch) and all(each in self._asked for each in room.peers):
                self._disperse(room)
            self._describe(room)

    def note_match(
        self,
        match: str,
        peers: Sequence[Peer],
        fill: Sequence[str],
        terms: Terms,
        programs: dict[int, Player],
    ) -> None:
        """From now on, this is the match that its players may ask to play again."""
        for peer in peers:
            if earlier := self._rematches.get(peer.key):
                self._call_off(earlier)
        names = {peer.key: peer.name for peer in peers}
        rematch = Rematch(terms, match=match, names=names, fill=fill, programs=programs)
        self._rematches |= dict.fromkeys(names, rematch)

    def note_presence(self, peer: Peer) -> None:
        """It has signed in or out, which those who wait for it are told."""
        if rematch := self._rematches.get(peer.key):
            self._describe(rematch)

    def accept(self, peer: Peer, match: object) -> None:
        """Its other players come along, if they wait for the same thing under the old password."""
        if (rematch := self._rematch_of(peer, match)) is None:
            raise Refusal("no_rematch", _NO_REMATCH)
        room = self._rooms.get(rematch.terms.address)
        others = [
            each
            for each in (room.peers if room else ())
            if each.key in rematch.names and self._asked[each].are_met_by(rematch.terms)
        ]
        for each in others:
            self._take_out(each)
        if room and others:
            self._describe(room)
        is_first = not rematch.peers
        self._seat([peer, *others], rematch)
        for key in rematch.awaited if is_first and rematch.peers else ():
            if key in self._signed_in:
                self._signed_in[key].hear_of_rematch(peer.name)

    def decline(self, peer: Peer, match: object) -> None:
        if rematch := self._rematch_of(peer, match):
            if peer in rematch.peers:
                self._unseat(peer)
            self._call_off(rematch)

    def _rematch_of(self, peer: Peer, match: object) -> Rematch | None:
        rematch = self._rematches.get(peer.key)
        return rematch if rematch and rematch.match == match else None

    def _call_off(self, rematch: Rematch) -> None:
        for key in rematch.names:
            del self._rematches[key]
        self._disperse(rematch)

    def _disperse(self, rematch: Rematch) -> None:
        asked = {peer: self._asked.get(peer) for peer in rematch.peers}
        for peer in self._vacate(rematch):
            if terms := asked[peer]:
                self.enter(peer, terms)
            else:
                peer.refuse("no_rematch", _NO_REMATCH)

    def _seat(self, peers: Sequence[Peer], room: Room) -> None:
        room.peers += peers
        self._room_of |= dict.fromkeys(peers, room)
        if isinstance(room, Rematch) and not room.awaited:
            back = {peer.key: peer for peer in self._vacate(room)}
            self._start([back[key] for key in room.names], room.fill, room.terms, room.programs)
        elif not room.empty_seats:
            self._start(self._vacate(room), [], room.terms, {})
        else:
            self._describe(room)

    def _vacate(self, room: Room) -> list[Peer]:
        peers = list(room.peers)
        for peer in peers:
            self._unseat(peer)
        return peers

    def _unseat(self, peer: Peer) -> None:
        self._take_out(peer)
        self._asked.pop(peer, None)

    def _take_out(self, peer: Peer) -> None:
        room = self._room_of.pop(peer)
        room.peers.remove(peer)
        self._dozing.pop(peer.key, None)
        if not room.peers and not isinstance(room, Rematch):
            del self._rooms[room.terms.address]

    def _describe(self, room: Room) -> None:
        about: RoomMessage = {
            "type": "room",
            "game": room.terms.game.id,
            "options": room.terms.options,
            "players": [peer.name for peer in room.peers],
            "policies": [],
            "host": False,
        }
        if isinstance(room, Rematch):
            about["rematch"] = {
                "id": room.match,
                "awaited": [room.names[key] for key in room.awaited],
                "offline": [room.names[key] for key in room.awaited if key not in self._signed_in],
                "policies": list(room.fill),
            }
        else:
            about["policies"] = list(self._policy_names(room.terms.game))
        for peer in room.peers:
            peer.send({**about, "host": "rematch" not in about and peer is room.peers[0]})


# The difference in rating that is accepted at once, and how it grows while a player waits.
FIRST_GAP, GAP_PER_SECOND = 150, 50


class _Entry(NamedTuple):
    rating: int
    since: float


class RankedQueue:
    def __init__(self) -> None:
        self._waiting: dict[Peer, _Entry] = {}

    def enter(self, peer: Peer, rating: int, now: float) -> None:
        self._waiting[peer] = _Entry(rating, now)

    def leave(self, peer: Peer) -> None:
        self._waiting.pop(peer, None)

    def pairs(self, now: float, most: float = math.inf) -> list[list[Peer]]:
        """Takes from the queue those who are near enough, the nearest first."""
        queue, found = self._waiting, list[list[Peer]]()
        ladder = sorted(queue, key=lambda peer: queue[peer].rating)
        gaps = {(a, b): queue[b].rating - queue[a].rating for a, b in itertools.pairwise(ladder)}
        for pair in sorted(gaps, key=gaps.__getitem__):
            if len(found) < most and all(peer in queue for peer in pair):
                waited = (now - min(queue[peer].since for peer in pair)) / 1000
                if gaps[pair] <= FIRST_GAP + GAP_PER_SECOND * waited:
                    del queue[pair[0]], queue[pair[1]]
                    found.append(list(pair))
        return found
