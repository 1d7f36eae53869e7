"""The messages of the protocol. docs/protocol.md says when each is sent."""

from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from kyuuri_env.core.types import OptionValues
from kyuuri_env.match.replay import ReplayData
from kyuuri_env.match.types import Move, Remark, ViewMessage

# From a client. The server reads them as `Unchecked`.


class Hello(TypedDict):
    type: Literal["hello"]
    protocol: int
    name: str
    token: str
    program: bool
    audio_delay_ms: int


class PrivateRequest(TypedDict):
    type: Literal["private"]
    game: str
    password: str
    options: OptionValues


class PlayRequest(TypedDict):
    type: Literal["play"]
    game: str
    policies: list[str]
    options: OptionValues


class RankedRequest(TypedDict):
    type: Literal["ranked"]
    game: NotRequired[str]


class RematchRequest(TypedDict):
    type: Literal["rematch"]
    id: str


class Decline(TypedDict):
    type: Literal["decline"]
    id: str


class Fill(TypedDict):
    type: Literal["fill"]
    policies: list[str]


class Leave(TypedDict):
    type: Literal["leave"]


class LeaderboardRequest(TypedDict):
    type: Literal["leaderboard"]


class MoveMessage(TypedDict):
    type: Literal["move"]
    move: Move


class Received(TypedDict):
    type: Literal["received"]
    id: str


SeatRequest: TypeAlias = PrivateRequest | PlayRequest | RankedRequest | RematchRequest
ClientMessage: TypeAlias = (
    Hello | SeatRequest | Decline | Fill | Leave | LeaderboardRequest | MoveMessage | Received
)

# From the server.


class PublicAccount(TypedDict):
    name: str
    program: bool
    rating: int
    rank: str
    matches: int
    wins: int


class Account(PublicAccount):
    points: int
    next_cost: int


class Welcome(TypedDict):
    type: Literal["welcome"]
    account: Account
    match: str | None


class RematchSeats(TypedDict):
    id: str
    awaited: list[str]
    offline: list[str]
    policies: list[str]


class RoomMessage(TypedDict):
    type: Literal["room"]
    game: str
    options: OptionValues
    players: list[str]
    policies: list[str]
    host: bool
    rematch: NotRequired[RematchSeats]


class Queued(TypedDict):
    type: Literal["queued"]
    account: Account


class Preparing(TypedDict):
    type: Literal["preparing"]
    id: str


class MatchMessage(TypedDict):
    type: Literal["match"]
    id: str
    game: str
    mode: str
    seat: int
    players: list[str]
    programs: list[int]
    coach: NotRequired[bool]  # Only a local match can have one.


class Absent(TypedDict):
    type: Literal["absent"]
    seats: list[int]


class End(TypedDict):
    type: Literal["end"]
    replay: ReplayData
    paid: int
    earned: int
    rating_change: int
    account: NotRequired[Account]  # Not in one that was owed from an earlier connection.
    remark: NotRequired[Remark]


class Leaderboard(TypedDict):
    type: Literal["leaderboard"]
    rows: list[PublicAccount]


class ErrorMessage(TypedDict):
    type: Literal["error"]
    code: str
    message: str
    reason: NotRequired[str]


ServerMessage: TypeAlias = (
    Welcome
    | RoomMessage
    | Queued
    | Preparing
    | MatchMessage
    | ViewMessage
    | Absent
    | End
    | Leaderboard
    | ErrorMessage
)


class Reconnecting(TypedDict):
    """The client's own notice that the connection has dropped."""

    type: Literal["reconnecting"]
