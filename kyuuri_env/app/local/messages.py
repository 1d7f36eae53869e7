"""What passes between the window and the local service, besides the protocol's own messages."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, TypedDict

from kyuuri_env.app.online.messages import ClientMessage, Reconnecting, ServerMessage
from kyuuri_env.app.problems import Problem
from kyuuri_env.core.seats.familiarity import Unfamiliar
from kyuuri_env.core.types import OptionValues, ResetOptions, View
from kyuuri_env.match.base import Player
from kyuuri_env.match.coach import Analysis
from kyuuri_env.match.format import MatchFormat
from kyuuri_env.match.grading import Decision, Review
from kyuuri_env.match.types import Changes, Unchecked


class Resumed(NamedTuple):
    """A position in a replay, and the seat that the person takes there."""

    log: Sequence[Unchecked]
    step: int
    seat: int


@dataclass(frozen=True)
class Setup:
    """The policies take, in order, the seats that the person does not."""

    game_id: str
    policies: Sequence[str]
    options: OptionValues = field(default_factory=dict)
    watching: bool = False
    seed: int | None = None
    fixed: ResetOptions | None = None
    # In place of the game's usual one.
    match_format: MatchFormat | None = None
    # Programs that are no policies, by name. They take the last seats.
    other_players: Mapping[str, Player] = field(default_factory=dict)
    # Such a match is practice, and is not kept.
    resumed: Resumed | None = None
    # A copy keeps it, and so meets the same players, who remember the games before.
    table: uuid.UUID = field(default_factory=uuid.uuid4, compare=False, repr=False)

    @property
    def seat(self) -> int:
        """The person's, or the one from which they watch."""
        return self.resumed.seat if self.resumed else 0

    @property
    def seats(self) -> int:
        return (not self.watching) + len(self.policies) + len(self.other_players)


# One step of a replay: its view, and the action that the seat chose there.
ReplayStep: TypeAlias = tuple[Changes, int | None]


class Start(TypedDict):
    type: Literal["start"]
    setup: Setup


class Check(TypedDict):
    """Whether a policy loads."""

    type: Literal["check"]
    policy: str
    game: str


class Analyze(TypedDict):
    type: Literal["analyze"]
    view: View


class PlayBack(TypedDict):
    type: Literal["play_back"]
    path: Path
    seat: int


class Grade(TypedDict):
    """Asks for each of a seat's decisions in a replay, and then for the review of them all."""

    type: Literal["grade"]
    path: Path
    seat: int


class Hurry(TypedDict):
    """Puts that grading before the others."""

    type: Literal["hurry"]


class Pause(TypedDict):
    type: Literal["pause"]
    paused: bool
    at: float


class Lag(TypedDict):
    type: Literal["lag"]
    ms: float


class Close(TypedDict):
    type: Literal["close"]


class Checked(TypedDict):
    type: Literal["checked"]


class Unfamiliarity(TypedDict):
    type: Literal["unfamiliar"]
    notes: list[Unfamiliar]


class Analyzed(TypedDict):
    type: Literal["analysis"]
    analysis: Analysis


class Graded(TypedDict):
    type: Literal["decision"]
    decision: Decision
    count: int  # of all the decisions


class Reviewed(TypedDict):
    type: Literal["review"]
    review: Review


class Steps(TypedDict):
    type: Literal["steps"]
    steps: list[ReplayStep]
    # Who would play on in each seat. Empty in a game without a coach.
    stand_ins: list[str]


class Offline(TypedDict):
    """The window's own notice that it has given up on a server."""

    type: Literal["offline"]
    problem: Problem


class Failure(TypedDict):
    """The local service could not do what was asked."""

    type: Literal["failure"]
    problem: Problem


Request: TypeAlias = (
    ClientMessage | Start | Check | Analyze | PlayBack | Grade | Hurry | Pause | Lag | Close
)
Answer: TypeAlias = (
    ServerMessage
    | Reconnecting
    | Offline
    | Failure
    | Checked
    | Unfamiliarity
    | Analyzed
    | Steps
    | Graded
    | Reviewed
)
