"""Goes through the log of a Karuta match again, and has the referee confirm each result."""

import collections
from collections.abc import Iterator, Sequence

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.errors import InputError, listed, one_of, whole
from kyuuri_env.games.karuta.geometry import SEATS
from kyuuri_env.games.karuta.judging import MOST_TOUCHES, Touch, checked_touch
from kyuuri_env.games.karuta.options import KarutaOptions
from kyuuri_env.games.karuta.poems import POEMS
from kyuuri_env.games.karuta.view import stroke_of
from kyuuri_env.match.karuta.board import KarutaBoard
from kyuuri_env.match.karuta.types import LiveView
from kyuuri_env.match.types import Unchecked


def play_back(
    game: Game, options: KarutaOptions, log: Sequence[Unchecked], seat: int
) -> Iterator[LiveView]:
    """The field before each poem and after it, and at the end."""
    board = _dealt_again(game, options, log, 0)
    yield from _replayed(board, log, seat)
    if log[-1]["type"] != "poem":
        yield board.view(seat) | {"verdict": None}


def board_after(game: Game, options: KarutaOptions, log: Sequence[Unchecked]) -> KarutaBoard:
    """The poems that are still to come are drawn afresh."""
    board = _dealt_again(game, options, log, None)
    collections.deque(_replayed(board, log, 0), maxlen=0)
    board.verdict = None
    return board


def _dealt_again(
    game: Game, options: KarutaOptions, log: Sequence[Unchecked], seed: int | None
) -> KarutaBoard:
    reading = [line["poem"] for line in log if line["type"] == "poem"]
    return KarutaBoard(
        game, options, seed, {"territories": log[0]["territories"], "reading": reading}
    )


def _replayed(board: KarutaBoard, log: Sequence[Unchecked], seat: int) -> Iterator[LiveView]:
    for line in log[1:]:
        if board.over:
            raise InputError("a move comes after the end")
        if line["type"] == "poem":
            yield from _poem(board, line, seat)
            continue
        mover = whole("seat", line["seat"], 0, SEATS - 1)
        kind = one_of("a move's type", line["type"], ("place", "send", "resign"))
        if kind == "place":
            board.place(mover, line["cards"])
        elif kind == "send":
            board.send(mover, line["poem"])
        else:
            board.resign(mover)


def _poem(board: KarutaBoard, line: Unchecked, seat: int) -> Iterator[LiveView]:
    if board.waiting_for:
        raise InputError(f"poem {line['poem']} is read before all cards are in place")
    yield board.view(seat) | {"verdict": None}
    board.begin_poem()
    morae = POEMS[board.poem].morae
    given = listed("onsets", line["onsets"], len(morae), len(morae))
    onsets = [whole("an onset", each, 0, 30_000) for each in given]
    strokes = [
        stroke_of(checked_touch(Touch(*each)))
        for each in listed("touches", line["touches"], 0, MOST_TOUCHES)
    ]
    board.end_poem(onsets, strokes)
    if any(line[key] != value for key, value in board.log[-1].items()):
        raise InputError(f"the touches of poem {line['poem']} do not lead to its result")
    yield board.view(seat) | {"heard": list(morae), "onsets": onsets}
