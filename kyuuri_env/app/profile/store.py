"""The profile: one SQLite file and a folder of replays, in the user's data folder."""

import contextlib
import json
import os
import secrets
import sqlite3
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import filelock
import platformdirs

from kyuuri_env.app.profile import history
from kyuuri_env.app.sqlite import Damaged, Schema, prepare, transaction
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.game import Game
from kyuuri_env.match.replay import Replay, read_replay, write_replay

Result = TypeVar("Result")

FILE = "profile.sqlite3"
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
SCHEMA = Schema(0x4B595550, [_VERSION_1])


def home() -> Path:
    given = os.environ.get("KYUURI_HOME")
    return Path(given).expanduser() if given else platformdirs.user_data_path("kyuuri", False)


class Profile:
    """Any number of threads and processes may use one profile at once."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or home()
        self.replays = self.folder / "replays"
        self._path = self.folder / FILE
        # Where damaged files were moved. The caller tells the user.
        self.set_aside: list[Path] = []
        if self.folder.is_file():
            raise InputError(f"{self.folder} is a file; name a folder in KYUURI_HOME")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.replays.mkdir(exist_ok=True)
        self._open()

    def _open(self) -> None:
        with filelock.FileLock(self.folder / "profile.lock"):
            os.close(os.open(self._path, os.O_CREAT, 0o600))  # It holds tokens.
            try:
                prepare(self._path, SCHEMA)
            except Damaged:
                self._start_afresh()
            self._adopt_replays()

    def _start_afresh(self) -> None:
        name = f"profile.damaged-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}.sqlite3"
        for ending in ("-journal", ""):
            with contextlib.suppress(FileNotFoundError):
                self._path.with_name(FILE + ending).rename(self.folder / (name + ending))
        self._path.touch(0o600)
        prepare(self._path, SCHEMA)
        self._salvage(self.folder / name)
        self.set_aside.append(self.folder / name)

    def _salvage(self, damaged: Path) -> None:
        """Copies as much as can still be read of what no replay holds."""
        source = sqlite3.connect(f"{damaged.absolute().as_uri()}?immutable=1", uri=True)
        with contextlib.closing(source), transaction(self._path) as database:
            for table in ("tokens", "settings", "drills", "unlocked"):
                with contextlib.suppress(sqlite3.Error):
                    for row in source.execute(f"SELECT * FROM {table}"):
                        marks = ", ".join("?" * len(row))
                        database.execute(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", row)

    def _adopt_replays(self) -> None:
        """A replay is written before its row, so this mends a kill and rebuilds a lost history.

        One of a game that is not registered now waits until it is.
        """
        with transaction(self._path) as database:
            known = {row["file"] for row in database.execute("SELECT file FROM matches")}
            for path in sorted(self.replays.glob("*.json")):
                if path.name not in known:
                    with contextlib.suppress(InputError, OSError):
                        history.add(database, read_replay(path), path.name)

    def use(self, work: Callable[[sqlite3.Connection], Result], *, writing: bool = True) -> Result:
        """Runs `work` in one transaction."""
        try:
            with transaction(self._path, writing=writing) as database:
                return work(database)
        except Damaged:
            self._open()
        with transaction(self._path, writing=writing) as database:
            return work(database)

    def rows(self, query: str, *values: object) -> list[dict[str, Any]]:
        return self.use(lambda db: [dict(row) for row in db.execute(query, values)], writing=False)

    def settings(self) -> dict[str, object]:
        found = {}
        for row in self.rows("SELECT name, value FROM settings"):
            with contextlib.suppress(ValueError):
                found[row["name"]] = json.loads(row["value"])
        return found

    def set(self, name: str, value: object) -> None:
        pair = (name, json.dumps(value))
        self.use(lambda db: db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", pair))

    def open_opponents(self, game: Game) -> list[str]:
        return self.use(lambda db: history.open_opponents(db, game), writing=False)

    def record(self, replay: Replay) -> tuple[Path, str | None]:
        """Keeps a finished match, once. Returns its file, and the opponent that it unlocked."""
        path = self.replays / replay.file_name
        self.replays.mkdir(exist_ok=True)
        # Two seats of one online match may be played from the same profile. The first is kept.
        if not path.exists():
            write_replay(path, replay)
        return path, self.use(lambda db: history.add(db, replay, path.name))

    def keep_for_program(self, replay: Replay) -> None:
        """Apart from the person's matches, and out of their history."""
        folder = self.replays / "programs"
        folder.mkdir(parents=True, exist_ok=True)
        write_replay(folder / replay.file_name, replay)

    def record_drill(self, drill: str, poem: int, correct: bool, ms: int | None) -> None:
        row = (drill, datetime.now(UTC).isoformat(timespec="seconds"), poem, correct, ms)
        self.use(lambda db: db.execute("INSERT INTO drills VALUES (?, ?, ?, ?, ?)", row))

    def token(self, server: str, name: str) -> str:
        """The secret of an account, made and kept before the server ever hears of it."""

        def kept(database: sqlite3.Connection) -> str:
            fresh = (server, name, secrets.token_urlsafe(32))
            database.execute("INSERT OR IGNORE INTO tokens VALUES (?, ?, ?)", fresh)
            query = "SELECT token FROM tokens WHERE server = ? AND name = ?"
            return str(database.execute(query, (server, name)).fetchone()[0])

        return self.use(kept)

    def keep_token(self, server: str, name: str, token: str) -> None:
        row = (server, name, token)
        self.use(lambda db: db.execute("INSERT OR REPLACE INTO tokens VALUES (?, ?, ?)", row))

    def servers_of(self, name: str) -> list[str]:
        query = "SELECT server FROM tokens WHERE name = ? ORDER BY server"
        return [row["server"] for row in self.rows(query, name)]
