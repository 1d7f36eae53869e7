"""What a finished match adds to the profile: its row, its poems, and perhaps an animal."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from kyuuri_env.core.errors import InputError, whole
from kyuuri_env.games.karuta.geometry import PLACES, turned
from kyuuri_env.games.karuta.poems import LONGEST_KIMARIJI, POEM_COUNT
from kyuuri_env.match.replay import Replay

# From the weakest to the strongest.
ANIMALS = ("frog", "catfish", "dog", "tiger", "owl", "elephant")
_OPEN_AT_FIRST = 2


def open_animals(database: sqlite3.Connection) -> list[str]:
    unlocked = {row["animal"] for row in database.execute("SELECT animal FROM unlocked")}
    return [
        name for index, name in enumerate(ANIMALS) if index < _OPEN_AT_FIRST or name in unlocked
    ]


def add(database: sqlite3.Connection, replay: Replay, file: str) -> str | None:
    """Returns the animal that the match unlocks. A match that is already there changes nothing."""
    seat, winners = replay.seat, replay.winners
    opponents = [name for each, name in enumerate(replay.players) if each != seat]
    # Watching, and playing alone against the clock, neither win nor lose.
    share = None if seat is None or not opponents else (seat in winners) / max(len(winners), 1)
    mode = "policies" if seat is None else replay.mode
    poems = [] if seat is None else list(_poems(replay, seat))
    when = replay.time.isoformat(timespec="milliseconds")
    row = (replay.id, file, replay.game, when, mode, json.dumps(opponents), share)
    if not database.execute("INSERT OR IGNORE INTO matches VALUES (?,?,?,?,?,?,?)", row).rowcount:
        return None
    database.executemany("INSERT INTO poems VALUES (?, ?, ?, ?, ?, ?)", poems)

    opened = open_animals(database)
    beaten = {replay.players[each] for each in replay.programs} if share else set()
    if (replay.game, mode) != ("kyuuri", "local") or opened[-1] not in beaten - {ANIMALS[-1]}:
        return None
    animal = ANIMALS[ANIMALS.index(opened[-1]) + 1]
    database.execute("INSERT INTO unlocked VALUES (?)", (animal,))
    return animal


def _poems(replay: Replay, seat: int) -> Iterator[tuple[Any, ...]]:
    try:
        for line in (each for each in replay.log if each["type"] == "poem"):
            took = line["taker"] == seat and line["way"] != "default"
            place = line["place"]
            yield (
                replay.id,
                whole("a poem", line["poem"], 1, POEM_COUNT),
                whole("a kimariji's length", line["kimariji"], 1, LONGEST_KIMARIJI),
                None
                if place is None
                else int(turned(whole("a place", place, 0, PLACES - 1), seat)),
                whole("a delay", line["ms"] - line["decided_ms"], -60_000, 60_000)
                if took
                else None,
                sum(who == seat for who, _ in line["fouls"]),
            )
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"the replay's log is damaged: {error}") from error
