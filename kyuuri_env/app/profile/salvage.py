"""Copies the rows of a damaged profile that still make sense into a fresh one."""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from kyuuri_env.app.profile.schema import SCHEMA
from kyuuri_env.app.sqlite import readable_rows, row_test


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
