"""Replays: a log of deals, moves and results, which plays back without any policy."""

import contextlib
import json
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self, TypedDict, cast

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.registry import get_game, known_games
from kyuuri_env.core.contract.versions import full_id, split_id
from kyuuri_env.core.errors import BadFile, FileFault, InputError, listed, one_of, short_repr, whole
from kyuuri_env.core.files import write_atomically
from kyuuri_env.core.types import OptionValues, View
from kyuuri_env.match.base import Match
from kyuuri_env.match.format import format_of
from kyuuri_env.match.types import Unchecked

FORMAT_VERSION = 1
# An unfinished game is stored as a replay is, with a log that stops early.
REPLAY, UNFINISHED = "replay", "unfinished game"
MAX_BYTES, MAX_LINES, MAX_NAME = 16 * 2**20, 200_000, 4096
MODES = ("local", "private", "ranked", "policies")


class _Newer(InputError):
    """A sound replay, from a later release."""


class _UnknownGame(InputError):
    """A replay of a game that is not registered."""


class ReplayData(TypedDict):
    """A `Replay` as JSON, in a file or in a message."""

    format: Literal["replay"]
    format_version: int
    id: str
    played_at: str
    mode: str
    game: str
    game_version: int
    options: OptionValues
    players: list[str]
    programs: list[int]
    seat: int | None
    winners: list[int]
    log: Sequence[Unchecked]


@dataclass(frozen=True)
class Replay:
    id: str
    played_at: str  # ISO 8601, in UTC
    mode: str
    game: str  # without its version
    game_version: int
    options: OptionValues
    players: list[str]
    programs: list[int]  # the seats that policies played
    seat: int | None  # of the person who keeps it
    winners: list[int]
    log: Sequence[Unchecked]

    @classmethod
    def of(
        cls,
        match: Match,
        players: Sequence[str],
        programs: Iterable[int],
        mode: str,
        seat: int | None = None,
    ) -> Self:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        game, options, winners = match.game, match.options.as_dict(), match.view(0)["winners"]
        about = (game.name, game.version, options, list(players), sorted(programs), seat, winners)
        return cls(uuid.uuid4().hex, now, mode, *about, match.log)

    @classmethod
    def parse(cls, data: object, kind: str = REPLAY) -> Self:
        """Checks all but the log, which `views` checks against the rules."""
        if not isinstance(data, dict) or data.get("format") != kind:
            raise InputError(f"it is not a kyuuri {kind}")
        version = whole("format_version", data.get("format_version"), 1, 2**31)
        if version > FORMAT_VERSION:
            raise _Newer(f"it has format version {version}; upgrade kyuuri to open it")
        if missing := [each.name for each in fields(cls) if each.name not in data]:
            raise InputError(f"it has no {', '.join(missing)}")
        replay = cls(**{each.name: data[each.name] for each in fields(cls)})
        replay._check()
        return replay

    def _check(self) -> None:
        game = self._registered_game()
        if not isinstance(self.id, str) or not re.fullmatch("[0-9a-f]{32}", self.id):
            raise InputError("its id is not 32 hexadecimal digits")
        if not isinstance(self.options, dict):
            raise InputError("its options are not an object")
        try:
            self.time.astimezone()
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"played_at is not a time: {short_repr(self.played_at)}") from error
        one_of("mode", self.mode, MODES)
        count = game.options.parse(self.options).num_players
        for name in listed("players", self.players, count, count):
            if not isinstance(name, str) or len(name) > MAX_NAME:
                raise InputError(f"a player's name must be text, not {short_repr(name)}")
        seats = listed("winners", self.winners, 0, count) + listed(
            "programs", self.programs, 0, count
        )
        for seat in seats if self.seat is None else [*seats, self.seat]:
            whole("a seat", seat, 0, count - 1)
        if not all(isinstance(line, dict) for line in listed("log", self.log, 1, MAX_LINES)):
            raise InputError("a line of its log is not an object")

    def _registered_game(self) -> Game:
        if not isinstance(self.game, str) or split_id(self.game)[0] != self.game:
            raise InputError(f"game must be a name without a version, not {short_repr(self.game)}")
        whole("game_version", self.game_version, 0, 999_999)
        try:
            return get_game(self.game_id)
        except InputError as error:
            if self.game not in (split_id(each)[0] for each in known_games()):
                raise _UnknownGame(str(error)) from error
            advice = "upgrade kyuuri, or import the module that registers that version"
            raise _Newer(f"it is of {self.game_id}; {advice}") from error

    @property
    def game_id(self) -> str:
        return full_id(self.game, self.game_version)

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.played_at).astimezone(UTC)

    @property
    def file_name(self) -> str:
        """Sorts by time."""
        return f"{self.time:%Y%m%d-%H%M%S}-{self.game_id}-{self.id[:8]}.json"

    def as_dict(self) -> ReplayData:
        heading = {"format": REPLAY, "format_version": FORMAT_VERSION}
        return cast(ReplayData, heading | vars(self))

    def views(self, seat: int) -> list[tuple[View, int | None]]:
        """What `seat` saw at each step, with the action that it chose there."""
        game = get_game(self.game_id)
        options, play_back = game.options.parse(self.options), format_of(game).play_back
        with checking_the_log():
            steps = list(play_back(game, options, self.log, seat))
        self.check_end(steps[-1][0])
        return steps

    def check_end(self, last: View) -> None:
        if last["to_act"] is not None or last["winners"] != self.winners:
            raise InputError("the replay's log is damaged: its moves do not lead to its result")


@contextlib.contextmanager
def checking_the_log() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"the replay's log is damaged: {cause}") from error


def write_replay(path: Path, replay: Replay, kind: str = REPLAY) -> None:
    """Refuses one that could not be opened again."""
    data = {**replay.as_dict(), "format": kind}
    content = json.dumps(data, separators=(",", ":")).encode() + b"\n"
    try:
        _parsed(content, kind)
    except InputError as error:
        raise InputError(f"this match cannot be kept as {path}: {error}") from error
    write_atomically(path, content)


def _parsed(content: bytes, kind: str) -> Replay:
    if len(content) > MAX_BYTES:
        raise InputError(f"it is over {MAX_BYTES >> 20} MiB")
    return Replay.parse(json.loads(content), kind)


def read_replay(path: Path, kind: str = REPLAY) -> Replay:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    try:
        return _parsed(content, kind)
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, InputError) else f"it is not a kyuuri {kind} ({error})"
        faults: dict[type, FileFault] = {_Newer: "newer", _UnknownGame: "unknown_game"}
        fault = faults.get(type(error), "damaged")
        raise BadFile(f"cannot open {path}: {cause}", path, fault) from error
