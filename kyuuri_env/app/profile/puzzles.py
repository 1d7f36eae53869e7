"""What a review leaves in the profile: its figures, and its mistakes as puzzles."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from kyuuri_env.app.profile.store import Profile
from kyuuri_env.core.registry import known_games
from kyuuri_env.match.grading import Review
from kyuuri_env.match.replay import read_replay

_UNSOLVED = """SELECT match, step, file, game FROM puzzles JOIN matches ON match = id
    WHERE NOT solved ORDER BY tries, cost DESC"""


class Puzzle(NamedTuple):
    match: str
    step: int
    path: Path


def keep_review(profile: Profile, path: Path, seat: int, review: Review) -> None:
    """Only that of the person's own seat, in a match of their history."""
    replay = read_replay(path)
    if (
        not review.decisions
        or replay.seat != seat
        or path.resolve().parent != profile.replays.resolve()
    ):
        return
    puzzles = [(replay.id, each.step, each.played.cost) for each in review.costliest]

    def keep(database: sqlite3.Connection) -> None:
        if database.execute("SELECT 1 FROM matches WHERE id = ?", (replay.id,)).fetchone():
            figures = (replay.id, review.accuracy, review.luck)
            database.execute("INSERT OR REPLACE INTO reviews VALUES (?, ?, ?)", figures)
            database.executemany("INSERT OR IGNORE INTO puzzles VALUES (?, ?, ?, 0, 0)", puzzles)

    profile.use(keep)


def unsolved(profile: Profile) -> list[Puzzle]:
    """The least tried first, and of those the costliest. A puzzle needs its replay and its game."""
    paths, games = profile.replay_paths(), known_games()
    return [
        Puzzle(row["match"], row["step"], paths[row["file"]])
        for row in profile.rows(_UNSOLVED)
        if row["file"] in paths and row["game"] in games
    ]


def record_try(profile: Profile, puzzle: Puzzle, solved: bool) -> None:
    query = "UPDATE puzzles SET tries = tries + 1, solved = ? WHERE match = ? AND step = ?"
    profile.use(lambda database: database.execute(query, (solved, puzzle.match, puzzle.step)))
