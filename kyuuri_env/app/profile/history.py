"""What a finished match adds to the profile: its row, its poems, and perhaps an opponent."""

import json
import sqlite3
from collections.abc import Iterator
from typing import cast

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.contract.versions import split_id
from kyuuri_env.core.errors import InputError, whole
from kyuuri_env.games.karuta.geometry import PLACES, turned
from kyuuri_env.games.karuta.poems import LONGEST_KIMARIJI, POEM_COUNT
from kyuuri_env.match.karuta.scoring import first_try_ms
from kyuuri_env.match.karuta.types import PoemLine, delay_ms
from kyuuri_env.match.replay import Replay

_OPEN_AT_FIRST = 2


def open_opponents(database: sqlite3.Connection, game: Game) -> list[str]:
    """Those of the game's ladder that the person may seat. All its versions share them."""
    stored = [animal for [animal] in database.execute("SELECT animal FROM unlocked").fetchall()]
    # Profiles from release 0.1 hold Kyuuri's animals without the game's name.
    unlocked = {each if "/" in each else f"kyuuri/{each}" for each in stored}
    return [
        name
        for index, name in enumerate(game.ladder)
        if index < _OPEN_AT_FIRST or f"{game.name}/{name}" in unlocked
    ]


def records_against(database: sqlite3.Connection, game: Game) -> dict[str, tuple[int, int]]:
    """For each opponent: the local matches that were won at its table, and that were played."""
    query = "SELECT game, opponents, share FROM matches WHERE mode = 'local' AND share IS NOT NULL"
    records: dict[str, tuple[int, int]] = {}
    for game_id, opponents, share in database.execute(query).fetchall():
        for name in set(json.loads(opponents)) if split_id(game_id)[0] == game.name else ():
            won, played = records.get(name, (0, 0))
            records[name] = won + (share > 0), played + 1
    return records


def add(database: sqlite3.Connection, replay: Replay, file: str) -> str | None:
    """Returns the opponent that the match unlocks. One that is already there changes nothing."""
    seat, winners = replay.seat, replay.winners
    opponents = [name for each, name in enumerate(replay.players) if each != seat]
    # Watching, and playing alone against the clock, neither win nor lose.
    share = None if seat is None or not opponents else (seat in winners) / max(len(winners), 1)
    mode = "policies" if seat is None else replay.mode
    try:
        poems = [] if seat is None else list(_poems(replay, seat))
        lost_races = [] if seat is None else list(_lost_races(replay, seat))
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"the replay's log is damaged: {error}") from error
    when = replay.time.isoformat(timespec="milliseconds")
    row = (replay.id, file, replay.game_id, when, mode, json.dumps(opponents), share)
    if not database.execute("INSERT OR IGNORE INTO matches VALUES (?,?,?,?,?,?,?)", row).rowcount:
        return None
    database.executemany("INSERT INTO poems VALUES (?, ?, ?, ?, ?, ?)", poems)
    database.executemany("INSERT OR IGNORE INTO lost_races VALUES (?, ?, ?)", lost_races)
    return _unlock(database, replay) if share and mode == "local" else None


def _unlock(database: sqlite3.Connection, won: Replay) -> str | None:
    """A win against the strongest opponent that is open opens the next."""
    game = get_game(won.game_id)
    opened, beaten = open_opponents(database, game), {won.players[each] for each in won.programs}
    locked = [name for name in game.ladder if name not in opened]
    if not locked or opened[-1] not in beaten:
        return None
    database.execute("INSERT OR IGNORE INTO unlocked VALUES (?)", (f"{game.name}/{locked[0]}",))
    return locked[0]


def _poem_lines(replay: Replay) -> Iterator[PoemLine]:
    """Each value must be checked as it is used."""
    return (cast(PoemLine, each) for each in replay.log if each["type"] == "poem")


def _poems(replay: Replay, seat: int) -> Iterator[tuple[str | int | None, ...]]:
    for line in _poem_lines(replay):
        took, place = line["taker"] == seat and line["way"] != "default", line["place"]
        if replay.options.get("solo"):  # Against the clock, a guess is no take.
            took = first_try_ms(line, seat, [each[1] for each in line["touches"]]) is not None
        yield (
            replay.id,
            whole("a poem", line["poem"], 1, POEM_COUNT),
            whole("a kimariji's length", line["kimariji"], 1, LONGEST_KIMARIJI),
            None if place is None else int(turned(whole("a place", place, 0, PLACES - 1), seat)),
            whole("a delay", delay_ms(line), -60_000, 60_000) if took else None,
            sum(who == seat for who, _ in line["fouls"]),
        )


def _lost_races(replay: Replay, seat: int) -> Iterator[tuple[str, int, int]]:
    """The poems whose card the seat reached second, each with its own time."""
    for line in _poem_lines(replay):
        delay, margin = delay_ms(line), line["margin_ms"]
        if line["taker"] != seat and delay is not None and margin is not None:
            yield replay.id, line["poem"], whole("a delay", delay + margin, -60_000, 60_000)
