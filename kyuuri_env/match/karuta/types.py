"""The dicts of a live match of Karuta: its view, its moves and the lines of its log."""

from typing import Literal, TypeAlias

from typing_extensions import TypedDict

from kyuuri_env.games.karuta.view import KarutaView, Stroke
from kyuuri_env.match.types import LogLine, Move

HandMoveType: TypeAlias = Literal["hand", "touch", "sweep"]


class PoemResult(TypedDict):
    poem: int
    place: int | None  # None for a dead poem, as are the next three
    taker: int | None
    way: str | None
    ms: int | None
    kimariji: int
    decided_ms: int
    margin_ms: int | None
    fouls: list[list[int]]  # each as [seat, territory]
    sender: int | None
    sends: int


class LiveVerdict(PoemResult):
    touches: list[Stroke]


class LiveView(KarutaView, total=False):
    """A match's views have all these keys, a replay's the first, and an environment's none."""

    verdict: LiveVerdict | None
    stage: str
    unready: list[int]
    reader: str
    cadence: str
    lengths: list[int]
    cue: int | None


class Signal(Move):
    type: Literal["ready", "wait", "lay_out"]


class Place(Move):
    type: Literal["place"]
    cards: list[list[int]]  # each as [poem, place]


class Send(Move):
    type: Literal["send"]
    poem: int


class HandMove(Move):
    type: HandMoveType
    index: int  # of the poem in the match
    ms: int
    x: int
    y: int


class DealLine(LogLine):
    type: Literal["deal"]
    territories: list[list[int]]


class PlaceLine(LogLine):
    type: Literal["place"]
    seat: int
    cards: list[list[int]]


class SendLine(LogLine):
    type: Literal["send"]
    seat: int
    poem: int


class PoemLine(LogLine, PoemResult):
    type: Literal["poem"]
    onsets: list[int]
    touches: list[list[int]]  # each as the values of `referee.TOUCH_KEYS`


def delay_ms(result: PoemResult) -> int | None:
    """From the kimariji to the take, if a hand took the card."""
    if result["ms"] is None or result["way"] == "default":
        return None
    return result["ms"] - result["decided_ms"]
