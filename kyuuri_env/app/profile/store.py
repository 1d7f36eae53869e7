"""The profile: one SQLite file and a folder of replays, in the user's data folder."""

import contextlib
import json
import os
import secrets
import sqlite3
import stat
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import filelock
import platformdirs

from kyuuri_env.app.profile import history
from kyuuri_env.app.profile.schema import SCHEMA, salvage
from kyuuri_env.app.sqlite import Damaged, Unusable, prepare, transaction
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.errors import BadFile, InputError
from kyuuri_env.core.files import damaged_name, input_path, remove_partial_files, replace_patiently
from kyuuri_env.match.replay import Replay, read_replay, write_replay

Result = TypeVar("Result")
Row = dict[str, Any]

FILE = "profile.sqlite3"


class RunScore(NamedTuple):
    """Of two, the lesser is the better: no speed makes up for a miss."""

    misses: int
    ms: int


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def home() -> Path:
    given = os.environ.get("KYUURI_HOME")
    return input_path(given) if given else platformdirs.user_data_path("kyuuri", False)


def _storable(text: str) -> str:
    """SQLite and JSON hold only Unicode, and a file's name need not be that."""
    return text.encode(errors="backslashreplace").decode()


class Profile:
    """Any number of threads and processes may use one profile at once."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or home()
        self.replays = self.folder / "replays"
        self._path = self.folder / FILE
        # Where damaged files were moved. The caller tells the user.
        self.set_aside: list[Path] = []
        # The copy that was made before an upgrade of the format. The caller tells that too.
        self.before_upgrade: Path | None = None
        # The files in `replays` that are not in the history, each with a line that says why.
        self.left_out: dict[Path, str] = {}
        if os.path.lexists(self.folder) and not self.folder.is_dir():
            raise InputError(f"{self.folder} is not a folder; name a folder in KYUURI_HOME")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._open()

    def _open(self) -> None:
        lock = self.folder / "profile.lock"
        self._clear_place(lock, stat.S_ISREG)
        with filelock.FileLock(lock):
            self._clear_place(self._path, stat.S_ISREG)
            self._clear_place(self.replays, stat.S_ISDIR)
            self.replays.mkdir(exist_ok=True)
            for folder in (self.folder, self.replays):
                remove_partial_files(folder)
            try:
                self._prepare(self._path)
            except Damaged:
                self._rebuild()

    def _clear_place(self, path: Path, fits: Callable[[int], bool]) -> None:
        """Of a folder in a file's place, a file in a folder's, or a link that leads nowhere."""
        try:
            is_in_the_way = not fits(path.stat().st_mode)
        except OSError:
            is_in_the_way = path.is_symlink()
        if is_in_the_way:
            self._move_aside(path)

    def _move_aside(self, path: Path) -> None:
        aside = damaged_name(path)
        with contextlib.suppress(FileNotFoundError):  # SQLite pairs a journal by its name.
            replace_patiently(Path(f"{path}-journal"), Path(f"{aside}-journal"))
        replace_patiently(path, aside)
        self.set_aside.append(aside)

    def _prepare(self, path: Path) -> None:
        os.close(os.open(path, os.O_CREAT, 0o600))  # It holds tokens.
        self.before_upgrade = prepare(path, SCHEMA)
        with transaction(path) as database:
            self._adopt_replays(database)

    def _rebuild(self) -> None:
        """The damaged file stays in place until its successor is whole, as the disk may be full."""
        fresh = self.folder / f".{FILE}.partial"
        try:
            fresh.unlink(missing_ok=True)  # A kill may have left one.
            self._prepare(fresh)
            with transaction(fresh) as database:
                salvage(self._path, database)
            self._move_aside(self._path)
            replace_patiently(fresh, self._path)
        except Unusable as error:
            cause = f"{self._path} is damaged, and cannot be rebuilt: {error.__cause__}"
            raise Unusable(cause, self._path, error.fault) from error
        finally:
            fresh.unlink(missing_ok=True)

    def _adopt_replays(self, database: sqlite3.Connection) -> None:
        """A replay is written before its row, so this mends a kill and rebuilds a lost history.

        One of a game that is not registered now waits until it is.
        """
        paths = self.replay_paths()
        known = dict(database.execute("SELECT file, id FROM matches").fetchall())
        without_file = {match for name, match in known.items() if name not in paths}
        for name in sorted(paths.keys() - known):
            path = paths[name]
            try:
                if not path.is_file():  # Reading a pipe would wait for ever.
                    raise InputError("it is not a file")
                replay = read_replay(path)
                history.add(database, replay, name)
                if replay.id in without_file:  # It has been renamed.
                    database.execute("UPDATE matches SET file = ? WHERE id = ?", (name, replay.id))
            except BadFile as error:
                self.left_out[path] = str(error)
            except (InputError, OSError) as error:
                self.left_out[path] = f"cannot open {path}: {getattr(error, 'strerror', error)}"

    def use(self, work: Callable[[sqlite3.Connection], Result], *, writing: bool = True) -> Result:
        """Runs `work` in one transaction."""
        try:
            with transaction(self._path, writing=writing) as database:
                return work(database)
        except Damaged:
            self._open()
        with transaction(self._path, writing=writing) as database:
            return work(database)

    def rows(self, query: str, *values: object) -> list[Row]:
        found = self.use(lambda db: db.execute(query, values).fetchall(), writing=False)
        return list(map(dict, found))

    def settings(self) -> dict[str, object]:
        return {
            row["name"]: json.loads(row["value"]) for row in self.rows("SELECT * FROM settings")
        }

    def set(self, name: str, value: object) -> None:
        pair = (name, json.dumps(value))
        self.use(lambda db: db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", pair))

    def open_opponents(self, game: Game) -> list[str]:
        return self.use(lambda db: history.open_opponents(db, game), writing=False)

    def records_against(self, game: Game) -> dict[str, tuple[int, int]]:
        return self.use(lambda db: history.records_against(db, game), writing=False)

    def record(self, replay: Replay) -> tuple[Path, str | None]:
        """Keeps a finished match, once. Returns its file, and the opponent that it unlocked."""
        path = self.replays / replay.file_name
        self.replays.mkdir(exist_ok=True)
        # Two seats of one online match may be played from the same profile. The first is kept.
        if not path.exists():
            write_replay(path, replay)
        return path, self.use(lambda db: history.add(db, replay, path.name))

    def replay_paths(self) -> dict[str, Path]:
        """By the names that the history lists."""
        return {_storable(path.name): path for path in self.replays.glob("*.json")}

    def replay_path(self, name: str) -> Path:
        return self.replay_paths().get(name, self.replays / name)

    def keep_for_program(self, replay: Replay) -> None:
        """Apart from the person's matches, and out of their history."""
        folder = self.replays / "programs"
        folder.mkdir(parents=True, exist_ok=True)
        write_replay(folder / replay.file_name, replay)

    def record_drill(self, drill: str, poem: int, correct: bool, ms: int | None) -> None:
        row = (drill, _now(), poem, correct, ms)
        self.use(lambda db: db.execute("INSERT INTO drills VALUES (?, ?, ?, ?, ?)", row))

    def record_confusion(self, poem: int, taken_for: int) -> None:
        row = (_now(), poem, taken_for)
        self.use(lambda db: db.execute("INSERT INTO confusions VALUES (?, ?, ?)", row))

    def record_run(self, drill: str, conditions: str, run: RunScore) -> RunScore | None:
        """Keeps a run against the clock. Returns the best before it, under the same conditions."""
        conditions = _storable(conditions)  # They may name a reader's folder.
        query = "SELECT misses, ms FROM runs WHERE drill = ? AND conditions = ?"
        earlier = [RunScore(**row) for row in self.rows(query, drill, conditions)]
        row = (drill, conditions, _now(), *run)
        self.use(lambda db: db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", row))
        return min(earlier, default=None)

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
