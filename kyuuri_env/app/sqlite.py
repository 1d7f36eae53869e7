"""SQLite files with a schema version, for the profile and for the server."""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kyuuri_env.core.errors import InputError

_PATIENCE_SECONDS = 20


class Schema(NamedTuple):
    application_id: int
    # Step N holds the statements that lead from version N to N + 1. Released steps never change.
    steps: Sequence[Sequence[str]]


class Damaged(Exception):
    """The file is not, or no longer, a database of this schema."""


class Unusable(InputError):
    """The file is locked, read-only, or on a full disk."""


@contextlib.contextmanager
def transaction(path: Path, *, writing: bool = True) -> Iterator[sqlite3.Connection]:
    """All or nothing. Each has a connection of its own, so any thread may open one."""
    try:
        connection = sqlite3.connect(path, timeout=_PATIENCE_SECONDS, isolation_level=None)
        with contextlib.closing(connection):
            connection.row_factory = sqlite3.Row
            connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield connection
            connection.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise Damaged(str(error)) from error
        if isinstance(error, sqlite3.OperationalError):
            raise Unusable(f"cannot use {path}: {error}") from error
        raise


def prepare(path: Path, schema: Schema) -> None:
    """Creates or upgrades the database, and checks it."""
    with transaction(path) as database:
        [version], [owner] = (
            database.execute(f"PRAGMA {name}").fetchone()
            for name in ("user_version", "application_id")
        )
        if owner == schema.application_id and version > len(schema.steps):
            raise InputError(f"{path} has schema version {version}; upgrade kyuuri to open it")
        if _layout(database) != _expected_layout(schema.steps[:version]):
            raise Damaged("its tables are not those of kyuuri")
        if (found := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise Damaged(found.splitlines()[-1])
        for number, step in enumerate(schema.steps[version:], version + 1):
            for statement in step:
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {number}")
            database.execute(f"PRAGMA application_id = {schema.application_id}")


def _layout(database: sqlite3.Connection) -> set[tuple[str, str]]:
    columns = database.execute(
        "SELECT each.name, col.name FROM sqlite_master AS each, pragma_table_info(each.name) AS col"
        " WHERE each.type = 'table' AND each.name NOT LIKE 'sqlite%'"
    )
    return {(table, column) for table, column in columns}


def _expected_layout(steps: Sequence[Sequence[str]]) -> set[tuple[str, str]]:
    with contextlib.closing(sqlite3.connect(":memory:")) as blank:
        for step in steps:
            for statement in step:
                blank.execute(statement)
        return _layout(blank)
