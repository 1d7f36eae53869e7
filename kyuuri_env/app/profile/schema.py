"""The tables of the profile, what their rows may hold, and the salvage of a damaged one's rows."""

import json
import math
import re
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from kyuuri_env.app.sqlite import Schema, readable_rows, row_test
from kyuuri_env.games.karuta.geometry import PLACES
from kyuuri_env.games.karuta.poems import LONGEST_KIMARIJI, POEMS
from kyuuri_env.match.replay import MODES

_VERSION_1 = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE unlocked (animal TEXT PRIMARY KEY)",
    """CREATE TABLE matches (id TEXT PRIMARY KEY, file TEXT NOT NULL, game TEXT NOT NULL,
        played_at TEXT NOT NULL, mode TEXT NOT NULL, opponents TEXT NOT NULL, share REAL)""",
    """CREATE TABLE poems (match TEXT NOT NULL REFERENCES matches, poem INTEGER NOT NULL,
        kimariji INTEGER NOT NULL, place INTEGER, take_ms INTEGER, fouls INTEGER NOT NULL)""",
    """CREATE TABLE drills (drill TEXT NOT NULL, played_at TEXT NOT NULL, poem INTEGER NOT NULL,
        correct INTEGER NOT NULL, ms INTEGER)""",
    """CREATE TABLE tokens (server TEXT NOT NULL, name TEXT NOT NULL, token TEXT NOT NULL,
        PRIMARY KEY (server, name))""",
)
_VERSION_2 = (
    "CREATE TABLE reviews (match TEXT PRIMARY KEY REFERENCES matches, accuracy REAL, luck REAL)",
    """CREATE TABLE puzzles (match TEXT NOT NULL REFERENCES matches, step INTEGER NOT NULL,
        cost REAL NOT NULL, tries INTEGER NOT NULL, solved INTEGER NOT NULL,
        PRIMARY KEY (match, step))""",
)
_VERSION_3 = (
    """CREATE TABLE confusions (played_at TEXT NOT NULL, poem INTEGER NOT NULL,
        taken_for INTEGER NOT NULL)""",
    """CREATE TABLE runs (drill TEXT NOT NULL, conditions TEXT NOT NULL, played_at TEXT NOT NULL,
        misses INTEGER NOT NULL, ms INTEGER NOT NULL)""",
    """CREATE TABLE lost_races (match TEXT NOT NULL REFERENCES matches, poem INTEGER NOT NULL,
        ms INTEGER NOT NULL, PRIMARY KEY (match, poem))""",
)


def _is_setting(row: sqlite3.Row) -> bool:
    json.loads(row["value"])
    return True


def _is_match(row: sqlite3.Row) -> bool:
    datetime.fromisoformat(row["played_at"]).astimezone()
    opponents = json.loads(row["opponents"])
    return (
        row["mode"] in MODES
        and row["game"].isprintable()
        and 0 <= (row["share"] or 0) <= 1
        and isinstance(opponents, list)
        and all(isinstance(each, str) for each in opponents)
    )


def _is_poem(row: sqlite3.Row) -> bool:
    return (
        row["poem"] in POEMS
        and 1 <= row["kimariji"] <= LONGEST_KIMARIJI
        and 0 <= (row["place"] or 0) < PLACES
        and row["fouls"] >= 0
    )


def _is_review(row: sqlite3.Row) -> bool:
    return 0 <= (row["accuracy"] or 0) <= 1 and math.isfinite(row["luck"] or 0)


def _is_puzzle(row: sqlite3.Row) -> bool:
    return min(row["step"], row["tries"]) >= 0 and 0 <= row["cost"] <= 1 and row["solved"] in (0, 1)


SCHEMA = Schema(
    0x4B595550,
    [_VERSION_1, _VERSION_2, _VERSION_3],
    {
        "settings": _is_setting,
        "unlocked": lambda row: row["animal"],
        "matches": _is_match,
        "poems": _is_poem,
        "drills": lambda row: row["poem"] in POEMS and row["correct"] in (0, 1),
        "tokens": lambda row: re.fullmatch(r"[\w-]+", row["token"], re.ASCII),
        "reviews": _is_review,
        "puzzles": _is_puzzle,
        "confusions": lambda row: row["poem"] in POEMS and row["taken_for"] in POEMS,
        "lost_races": lambda row: row["poem"] in POEMS,
        "runs": lambda row: min(row["misses"], row["ms"]) >= 0,
    },
)


def salvage(damaged: Path, fresh: sqlite3.Connection) -> None:
    """`fresh` already has the matches that have a replay, which is trusted over their rows."""

    def sound(table: str) -> Iterator[sqlite3.Row]:
        return filter(row_test(fresh, SCHEMA, table), readable_rows(damaged, table))

    for table in ("tokens", "settings", "drills", "unlocked", "confusions", "runs"):
        _insert(fresh, table, sound(table))
    rebuilt = {cell for row in fresh.execute("SELECT id, file FROM matches") for cell in row}
    others = {row["id"]: row for row in sound("matches") if not {row["id"], row["file"]} & rebuilt}
    _insert(fresh, "matches", others.values())
    _insert(fresh, "poems", (row for row in sound("poems") if row["match"] in others))
    kept = {row["id"] for row in fresh.execute("SELECT id FROM matches")}
    for table in ("reviews", "puzzles", "lost_races"):
        _insert(fresh, table, (row for row in sound(table) if row["match"] in kept))


def _insert(database: sqlite3.Connection, table: str, rows: Iterable[sqlite3.Row]) -> None:
    for row in rows:
        marks = ", ".join("?" * len(row))
        database.execute(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", tuple(row))
