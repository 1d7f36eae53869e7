"""Who waits for a ranked match, and who is near enough in rating to play whom."""

import itertools
from typing import NamedTuple

from kyuuri_env.app.online.peer import Peer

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

    def pairs(self, now: float) -> list[list[Peer]]:
        """Takes from the queue those who are near enough, the nearest first."""
        queue, found = self._waiting, []
        ladder = sorted(queue, key=lambda peer: queue[peer].rating)
        gaps = {(a, b): queue[b].rating - queue[a].rating for a, b in itertools.pairwise(ladder)}
        for pair in sorted(gaps, key=gaps.__getitem__):
            if all(peer in queue for peer in pair):
                waited = (now - min(queue[peer].since for peer in pair)) / 1000
                if gaps[pair] <= FIRST_GAP + GAP_PER_SECOND * waited:
                    del queue[pair[0]], queue[pair[1]]
                    found.append(list(pair))
        return found
