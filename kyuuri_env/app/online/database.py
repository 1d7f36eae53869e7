"""The server's database: accounts with their ratings, and finished matches."""

import contextlib
import hashlib
import hmac
import json
import logging
import re
import sqlite3
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple, cast

from openskill.models import PlackettLuce

from kyuuri_env.app.online.config import ServerConfig
from kyuuri_env.app.online.lookalikes import check_visible, looks_of
from kyuuri_env.app.online.messages import Account, End, PublicAccount
from kyuuri_env.app.online.protocol import Refusal, display_name, encode
from kyuuri_env.app.sqlite import Damaged, Schema, prepare, transaction
from kyuuri_env.match.replay import Replay, ReplayData

_MODEL = PlackettLuce()
_START, _POINTS_PER_MU = 1500, 40
# The classes of club karuta, each with the rating at which it begins.
RANKS = {"E": -(10**9), "D": 1400, "C": 1650, "B": 1850, "A": 2050, "Meijin": 2300}


class Skill(NamedTuple):
    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma

    @property
    def rating(self) -> int:
        return round(_START + _POINTS_PER_MU * (self.mu - _MODEL.mu))

    @property
    def rank(self) -> str:
        return [name for name, lowest in RANKS.items() if self.rating >= lowest][-1]


def after_match(skills: list[Skill], winners: list[int]) -> list[Skill]:
    teams = [[_MODEL.rating(*each)] for each in skills]
    places = [0.0 if seat in winners else 1.0 for seat in range(len(skills))]
    return [Skill(rated.mu, rated.sigma) for [rated] in _MODEL.rate(teams, ranks=places)]


# Nothing is written for a match until it is over, so a kill leaves no payment to give back.


_VERSION_1 = (
    """CREATE TABLE accounts (key TEXT PRIMARY KEY, name TEXT NOT NULL, token_hash TEXT NOT NULL,
        program INTEGER NOT NULL, mu REAL NOT NULL, sigma REAL NOT NULL, points INTEGER NOT NULL,
        free_day TEXT NOT NULL DEFAULT '', matches INTEGER NOT NULL DEFAULT 0,
        wins INTEGER NOT NULL DEFAULT 0)""",
    "CREATE TABLE matches (id TEXT PRIMARY KEY, replay TEXT NOT NULL)",
    """CREATE TABLE seats (account TEXT NOT NULL REFERENCES accounts,
        match TEXT NOT NULL REFERENCES matches, seat INTEGER NOT NULL, paid INTEGER NOT NULL,
        earned INTEGER NOT NULL, rating_change INTEGER NOT NULL,
        received INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (account, match))""",
)
# The weights that each of the server's own policies had, since a name may get new ones.
_VERSION_2 = (
    """CREATE TABLE weights (match TEXT NOT NULL REFERENCES matches, seat INTEGER NOT NULL,
        fingerprint TEXT NOT NULL, PRIMARY KEY (match, seat))""",
)
LEADERS, _MOST_OWED = 50, 20
_MOST_SKILL = 10**6
_log = logging.getLogger(__name__)


def _is_account(row: sqlite3.Row) -> bool:
    date.fromisoformat(row["free_day"] or date.min.isoformat())
    return bool(
        display_name(row["name"])
        and re.fullmatch("[0-9a-f]{64}", row["token_hash"])
        and abs(row["mu"]) < _MOST_SKILL
        and 0 < row["sigma"] < _MOST_SKILL
    )


# Replays are too many to read at every start, so each is checked when it is sent.
SCHEMA = Schema(
    0x4B595553,
    [_VERSION_1, _VERSION_2],
    {"accounts": _is_account, "seats": lambda row: row["seat"] >= 0},
)


@contextlib.contextmanager
def naming_a_server(path: Path) -> Iterator[None]:
    try:
        yield
    except Damaged as error:
        raise Damaged(f"not a sound server database: {error}", path, error.fault) from error


class ServerDatabase:
    """Its methods block, so the server calls them on a thread."""

    def __init__(self, path: Path, config: ServerConfig) -> None:
        self._path, self._config = path, config
        with naming_a_server(path):
            if copy := prepare(path, SCHEMA):
                _log.info("%s has been upgraded; earlier releases can open %s", path, copy)
        with transaction(path, writing=False) as database:
            names = database.execute("SELECT name FROM accounts")
            self._taken_looks = {look for [name] in names for look in looks_of(name)}

    def knows(self, key: str, token: str) -> bool:
        """Whether this is an account together with its token."""
        with transaction(self._path, writing=False) as database:
            query = "SELECT token_hash FROM accounts WHERE key = ?"
            account = database.execute(query, (key,)).fetchone()
        return account is not None and hmac.compare_digest(account["token_hash"], _hash(token))

    def register(self, key: str, name: str, token: str) -> None:
        if self.knows(key, token):  # Two of its connections came at once.
            return
        check_visible(name)
        row = (key, name, _hash(token), *Skill(), self._config.starting_points)
        taken = f"the name {name}, or one just like it, belongs to someone else on this server"
        if (looks := looks_of(name)) & self._taken_looks:
            raise Refusal("name_taken", taken)
        with transaction(self._path) as database:
            if not database.execute(
                "INSERT OR IGNORE INTO accounts (key, name, token_hash, program, mu, sigma, points)"
                " VALUES (?, ?, ?, 0, ?, ?, ?)",
                row,
            ).rowcount:
                raise Refusal("name_taken", taken)
        self._taken_looks |= looks

    def mark_program(self, key: str) -> None:
        """For good: a rating that a program helped to earn stays marked."""
        with transaction(self._path) as database:
            database.execute(
                "UPDATE accounts SET program = 1 WHERE key = ? AND NOT program", (key,)
            )

    def standing(self, key: str) -> Account:
        with transaction(self._path, writing=False) as database:
            account = _account(database, key)
        cost = self._cost(account, self._config.today())
        return {**_public(account), "points": account["points"], "next_cost": cost}

    def leaderboard(self) -> list[PublicAccount]:
        query = "SELECT * FROM accounts WHERE matches ORDER BY mu DESC, key LIMIT ?"
        with transaction(self._path, writing=False) as database:
            return [_public(each) for each in database.execute(query, (LEADERS,))]

    def finish(
        self, replay: Replay, keys: Mapping[int, str], began: date, weights: Mapping[int, str]
    ) -> None:
        """The result, the ratings and the points, in one transaction. The mappings are by seat."""
        with transaction(self._path) as database:
            row = (replay.id, encode(replay.as_dict()))
            database.execute("INSERT INTO matches VALUES (?, ?)", row)
            rows = [(replay.id, *each) for each in weights.items()]
            database.executemany("INSERT INTO weights VALUES (?, ?, ?)", rows)
            ranked = replay.mode == "ranked"
            changes = self._settle(database, replay, keys, began) if ranked else {}
            for seat, key in keys.items():
                database.execute(
                    "INSERT INTO seats VALUES (?, ?, ?, ?, ?, ?, 0)",
                    (key, replay.id, seat, *changes.get(seat, (0, 0, 0))),
                )

    def _settle(
        self, database: sqlite3.Connection, replay: Replay, keys: Mapping[int, str], began: date
    ) -> dict[int, tuple[int, int, int]]:
        accounts = [_account(database, keys[seat]) for seat in sorted(keys)]
        before, changes = [_skill(each) for each in accounts], {}
        for seat, skill in enumerate(after_match(before, replay.winners)):
            won = seat in replay.winners
            paid, earned = self._cost(accounts[seat], began), self._config.win_points * won
            database.execute(
                "UPDATE accounts SET mu = ?, sigma = ?, points = points + ?,"
                " free_day = max(free_day, ?), matches = matches + 1, wins = wins + ?"
                " WHERE key = ?",
                (*skill, earned - paid, began.isoformat(), won, keys[seat]),
            )
            changes[seat] = paid, earned, skill.rating - before[seat].rating
        return changes

    def _cost(self, account: sqlite3.Row, day: date) -> int:
        return 0 if account["free_day"] < day.isoformat() else self._config.match_cost

    def endings(self, key: str, match: str | None = None) -> list[End]:
        """The `end` messages that the account has not confirmed, or that of one match."""
        query = (
            "SELECT seats.*, CAST(replay AS BLOB) AS replay FROM seats JOIN matches ON match = id"
            " WHERE account = ? AND NOT received"
            " AND match = coalesce(?, match) ORDER BY seats.rowid DESC LIMIT ?"
        )
        with transaction(self._path, writing=False) as database:
            rows = database.execute(query, (key, match, _MOST_OWED)).fetchall()
        return [
            {
                "type": "end",
                "replay": replay | {"seat": row["seat"]},
                "paid": row["paid"],
                "earned": row["earned"],
                "rating_change": row["rating_change"],
            }
            for row in reversed(rows)
            if (replay := self._replay_in(row))
        ]

    def _replay_in(self, row: sqlite3.Row) -> ReplayData | None:
        """A damaged one stays where it is, and must not lock its players out."""
        with contextlib.suppress(TypeError, ValueError):
            replay = json.loads(row["replay"])
            if isinstance(replay, dict) and replay.get("id") == row["match"]:
                return cast(ReplayData, replay)
        _log.error("%s: the replay of match %s is damaged", self._path, row["match"])
        return None

    def confirm(self, key: str, match: str) -> None:
        query = "UPDATE seats SET received = 1 WHERE account = ? AND match = ? AND NOT received"
        with transaction(self._path) as database:
            database.execute(query, (key, match))


def _hash(token: str) -> str:
    """A token is random and long, so it needs neither salt nor a slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()


def _account(database: sqlite3.Connection, key: str) -> sqlite3.Row:
    """Of one that is known to exist."""
    [account] = database.execute("SELECT * FROM accounts WHERE key = ?", (key,))
    return cast(sqlite3.Row, account)


def _skill(account: sqlite3.Row) -> Skill:
    return Skill(account["mu"], account["sigma"])


def _public(account: sqlite3.Row) -> PublicAccount:
    return {
        "name": account["name"],
        "program": bool(account["program"]),
        "rating": _skill(account).rating,
        "rank": _skill(account).rank,
        "matches": account["matches"],
        "wins": account["wins"],
    }
