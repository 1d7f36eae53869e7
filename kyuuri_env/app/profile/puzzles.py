"""What a review leaves in the profile: its figures, and its mistakes as puzzles.

Every profile also has the starter puzzles, which tools/build_puzzles.py chose.
"""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from kyuuri_env.app.profile.store import Profile
from kyuuri_env.core.contract.registry import get_game, known_games
from kyuuri_env.core.contract.versions import stored_id
from kyuuri_env.match.coach import can_be_searched
from kyuuri_env.match.grading import Review
from kyuuri_env.match.replay import read_replay

# Replays in which the person resigns at the puzzle's move, named NUMBER-GAME-STEP.json.
STARTERS = Path(__file__).with_name("starters")
# The setting that holds the tries of each starter, or this once it is solved.
_STARTERS_TRIED, _SOLVED = "starters_tried", -1
_UNSOLVED = """SELECT match, step, file, game FROM puzzles JOIN matches ON match = id
    WHERE NOT solved ORDER BY tries, cost DESC"""
_NEWEST = """SELECT file, game, match IS NULL AS is_unreviewed FROM matches
    LEFT JOIN reviews ON match = id WHERE mode != 'policies' ORDER BY played_at DESC LIMIT 3"""


class Puzzle(NamedTuple):
    match: str
    step: int
    path: Path

    @property
    def is_starter(self) -> bool:
        return self.path.parent == STARTERS


def keep_review(profile: Profile, path: Path, seat: int, review: Review) -> None:
    """Only that of the person's own seat, in a match of their history."""
    replay = read_replay(path)
    if replay.seat != seat or path.resolve().parent != profile.replays.resolve():
        return
    puzzles = [(replay.id, each.step, each.played.cost) for each in review.costliest]

    def keep(database: sqlite3.Connection) -> None:
        if database.execute("SELECT 1 FROM matches WHERE id = ?", (replay.id,)).fetchone():
            figures = (replay.id, review.accuracy, review.luck if review.decisions else None)
            database.execute("INSERT OR REPLACE INTO reviews VALUES (?, ?, ?)", figures)
            database.executemany("INSERT OR IGNORE INTO puzzles VALUES (?, ?, ?, 0, 0)", puzzles)

    profile.use(keep)


def unreviewed(profile: Profile) -> list[tuple[Path, int]]:
    """The path and the seat of those among the newest matches that may still get a review."""
    paths, games = profile.replay_paths(), known_games()
    missed = [
        paths[row["file"]]
        for row in profile.rows(_NEWEST)
        if row["is_unreviewed"] and row["file"] in paths and stored_id(row["game"]) in games
        if can_be_searched(get_game(stored_id(row["game"])))
    ]
    return [(path, read_replay(path).seat or 0) for path in missed]


def unsolved(profile: Profile) -> list[Puzzle]:
    """The least tried first, and of those the costliest. A puzzle needs its replay and its game."""
    paths, games = profile.replay_paths(), known_games()
    return [
        Puzzle(row["match"], row["step"], paths[row["file"]])
        for row in profile.rows(_UNSOLVED)
        if row["file"] in paths and stored_id(row["game"]) in games
    ]


def waiting(profile: Profile) -> list[Puzzle]:
    """The person's own mistakes come before the starters."""
    tries = _starters_tried(profile)
    paths = sorted(STARTERS.glob("*.json"), key=lambda path: (tries.get(path.stem, 0), path))
    starters = (Puzzle(each.stem, int(each.stem.split("-")[-1]), each) for each in paths)
    return [*unsolved(profile), *(each for each in starters if tries.get(each.match) != _SOLVED)]


def _starters_tried(profile: Profile) -> dict[str, int]:
    stored = profile.settings().get(_STARTERS_TRIED)
    pairs = stored.items() if isinstance(stored, dict) else ()
    return {name: tries for name, tries in pairs if type(tries) is int}


def record_try(profile: Profile, puzzle: Puzzle, solved: bool) -> None:
    if puzzle.is_starter:
        tries = _starters_tried(profile)
        tries[puzzle.match] = _SOLVED if solved else tries.get(puzzle.match, 0) + 1
        profile.set(_STARTERS_TRIED, tries)
        return
    query = "UPDATE puzzles SET tries = tries + 1, solved = ? WHERE match = ? AND step = ?"
    profile.use(lambda database: database.execute(query, (solved, puzzle.match, puzzle.step)))
