"""SQLite files with a schema version, for the profile and for the server."""

import contextlib
import itertools
import os
import sqlite3
import urllib.parse
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from kyuuri_env.core.errors import BadFile, FileFault
from kyuuri_env.core.files import opened_atomically

_PATIENCE_SECONDS = 20
_WRITE_VERSION_AT, _NEWEST_WRITE_VERSION = 18, 2  # in SQLite's header
_CELL_TYPES = {"TEXT": str, "INTEGER": int, "REAL": float}
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_FAULTS: dict[int, FileFault] = {
    sqlite3.SQLITE_BUSY: "locked",
    sqlite3.SQLITE_FULL: "full",
    sqlite3.SQLITE_READONLY: "denied",
}


class Schema(NamedTuple):
    application_id: int
    # Step N holds the statements that lead from version N to N + 1. Released steps never change.
    steps: Sequence[Sequence[str]]
    # SQLite checks its pages, but not what a cell holds. So the rows of these tables are read
    # at every start, and must have their columns' types and pass their table's test.
    row_tests: Mapping[str, Callable[[sqlite3.Row], object]]


class Damaged(BadFile):
    """The file is not, or no longer, a database of this schema."""


class Unusable(BadFile):
    """The file is locked, read-only, or on a full disk."""


def _damaged(path: Path, cause: object) -> Damaged:
    return Damaged(f"{path} is damaged, or is another program's: {cause}", path, "damaged")


@contextlib.contextmanager
def transaction(path: Path, *, writing: bool = True) -> Iterator[sqlite3.Connection]:
    """All or nothing. Each has a connection of its own, so any thread may open one."""
    try:
        connection = sqlite3.connect(path, timeout=_PATIENCE_SECONDS, isolation_level=None)
        with contextlib.closing(connection):
            # sqlite3's own decoding fails with an error that has no code to tell it by.
            connection.row_factory, connection.text_factory = sqlite3.Row, bytes.decode
            connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield connection
            connection.execute("COMMIT")
    except UnicodeDecodeError as error:
        raise _damaged(path, "it holds text that is not UTF-8") from error
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0)
        if code & 0xFF in _DAMAGE_CODES or (code == sqlite3.SQLITE_READONLY and _is_unknown(path)):
            raise _damaged(path, error) from error
        if isinstance(error, sqlite3.OperationalError):
            fault = _FAULTS.get(code & 0xFF, "inaccessible")
            raise Unusable(f"cannot use {path}: {error}", path, fault) from error
        raise


def _is_unknown(path: Path) -> bool:
    """SQLite also takes a file for read-only when its header names an unknown format."""
    with contextlib.suppress(OSError, IndexError), path.open("rb") as file:
        return file.read(_WRITE_VERSION_AT + 1)[_WRITE_VERSION_AT] > _NEWEST_WRITE_VERSION
    return False


def checked_version(database: sqlite3.Connection, path: Path, schema: Schema) -> int:
    """It changes nothing. An empty file has version 0."""
    [version], [owner] = (
        database.execute(f"PRAGMA {name}").fetchone() for name in ("user_version", "application_id")
    )
    if owner == schema.application_id and version > len(schema.steps):
        advice = "upgrade kyuuri to open it"
        raise BadFile(f"{path} has schema version {version}; {advice}", path, "newer")
    if not _has_layout(database, schema.steps[:version]):
        raise _damaged(path, "its tables are not those of kyuuri")
    return int(version)


def prepare(path: Path, schema: Schema) -> Path | None:
    """Creates or upgrades the database, and checks it. Returns its copy from before an upgrade."""
    with transaction(path) as database:
        version = checked_version(database, path, schema)
        if (found := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise _damaged(path, found.splitlines()[-1])
        original = database.serialize() if 0 < version < len(schema.steps) else None
        for number, step in enumerate(schema.steps[version:], version + 1):
            for statement in step:
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {number}")
            database.execute(f"PRAGMA application_id = {schema.application_id}")
        for table in schema.row_tests:
            is_sound = row_test(database, schema, table)
            if not all(map(is_sound, database.execute(f"SELECT * FROM {table}"))):
                raise _damaged(path, f"a row of its table {table} makes no sense")
        # Nothing is committed until the copy is whole, and nobody else can write meanwhile.
        return _keep_copy(path, version, original) if original else None


def _keep_copy(path: Path, version: int, content: bytes) -> Path:
    """Never over another file. An upgrade that was cut short may have left the same copy."""
    for number in itertools.count(1):
        mark = f"version-{version}" if number == 1 else f"version-{version}-{number}"
        copy = path.with_stem(f"{path.stem}.{mark}")
        if not os.path.lexists(copy):
            break
        with contextlib.suppress(OSError):
            if copy.is_file() and not copy.is_symlink() and copy.read_bytes() == content:
                return copy
    with opened_atomically(copy) as file:
        Path(file.name).chmod(0o600)  # It holds the secrets of accounts.
        file.write(content)
    return copy


def row_test(
    database: sqlite3.Connection, schema: Schema, table: str
) -> Callable[[sqlite3.Row], bool]:
    """Tells whether a row, from any file, may stand in that table of `database`."""
    columns = database.execute(f"PRAGMA table_info({table})").fetchall()
    names, own_test = [each["name"] for each in columns], schema.row_tests[table]
    types = [
        (_CELL_TYPES[each["type"]], *(() if each["notnull"] or each["pk"] else (type(None),)))
        for each in columns
    ]

    def is_sound(row: sqlite3.Row) -> bool:
        try:
            return row.keys() == names and all(map(isinstance, row, types)) and bool(own_test(row))
        # Windows raises OSError for the local time of a date before 1970.
        except (ValueError, OverflowError, RecursionError, OSError):
            return False

    return is_sound


def readable_rows(path: Path, table: str) -> Iterator[sqlite3.Row]:
    """Of a damaged file, which stays as it is. Text that is not UTF-8 comes as bytes."""

    def text(cell: bytes) -> str | bytes:
        with contextlib.suppress(UnicodeDecodeError):
            return cell.decode()
        return cell

    # Path.as_uri would name the host of a network share, which SQLite refuses.
    uri = f"file:{urllib.parse.quote(os.fsencode(path), safe='')}?immutable=1"
    # A file that cannot be opened is an error, or all its rows would be given up for lost.
    source = sqlite3.connect(uri, uri=True)
    with contextlib.closing(source), contextlib.suppress(sqlite3.Error, UnicodeDecodeError):
        source.row_factory, source.text_factory = sqlite3.Row, text
        # Or one damaged table's declaration would hide all the others.
        source.execute("PRAGMA writable_schema = ON")
        yield from source.execute(f"SELECT * FROM {table} NOT INDEXED")


def _has_layout(database: sqlite3.Connection, steps: Sequence[Sequence[str]]) -> bool:
    with contextlib.closing(sqlite3.connect(":memory:")) as blank:
        for step in steps:
            for statement in step:
                blank.execute(statement)
        try:
            return _layout(database) == _layout(blank)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                raise
            return False  # such as an unsupported file format


def _layout(database: sqlite3.Connection) -> set[tuple[object, ...]]:
    columns = database.execute(
        "SELECT each.name, col.* FROM sqlite_master AS each, pragma_table_info(each.name) AS col"
        " WHERE each.type = 'table' AND each.name NOT LIKE 'sqlite%'"
    ).fetchall()  # A cursor that lived on in a traceback would keep the file open.
    return set(map(tuple, columns))
