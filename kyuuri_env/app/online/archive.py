"""Reads a server's finished matches. It changes nothing, and the server may be running."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kyuuri_env.app.online.database import SCHEMA, naming_a_server
from kyuuri_env.app.sqlite import checked_version, transaction
from kyuuri_env.match.replay import Replay

_AT_ONCE = 200  # A server cannot save while they are being read.
_MATCHES = (
    "SELECT rowid, id, CAST(replay AS BLOB) FROM matches WHERE rowid > ? ORDER BY rowid LIMIT ?"
)
_SEATS = """SELECT match, seat, token_hash FROM seats JOIN accounts ON account = key
    JOIN matches ON match = id WHERE matches.rowid BETWEEN ? AND ?"""
_WEIGHTS = """SELECT match, seat, fingerprint FROM weights JOIN matches ON match = id
    WHERE matches.rowid BETWEEN ? AND ?"""


class StoredMatch(NamedTuple):
    # Its `seat` is that of the first person, if there was one.
    replay: Replay
    # By seat: who held the account. It is the same for all the names that one browser has used.
    holders: dict[int, str]
    # By seat: the fingerprint of the server's policy.
    weights: dict[int, str]


def stored_matches(path: Path, left_out: Callable[[str], object]) -> Iterator[StoredMatch]:
    """The oldest first. `left_out` is told why a match cannot be read."""
    with naming_a_server(path), transaction(path, writing=False) as database:
        version = checked_version(database, path, SCHEMA)
    last = 0
    while version:
        with transaction(path, writing=False) as database:
            if not (rows := database.execute(_MATCHES, (last, _AT_ONCE)).fetchall()):
                return
            span = rows[0][0], (last := rows[-1][0])
            holders = _by_match(database.execute(_SEATS, span))
            weights = _by_match(database.execute(_WEIGHTS, span)) if version > 1 else {}
        for _, match, content in rows:
            try:
                replay = Replay.parse(json.loads(content))
            except (TypeError, ValueError, RecursionError) as error:
                left_out(str(error))
                continue
            people = (seat for seat in range(len(replay.players)) if seat not in replay.programs)
            replay = replace(replay, seat=next(people, None))
            yield StoredMatch(replay, holders.get(match, {}), weights.get(match, {}))


def _by_match(rows: sqlite3.Cursor) -> dict[str, dict[int, str]]:
    found: dict[str, dict[int, str]] = {}
    for match, seat, value in rows:
        found.setdefault(match, {})[seat] = value
    return found
