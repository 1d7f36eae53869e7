"""What passes between the window and the local service, besides the protocol's own messages."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple, Self, TypeAlias, TypedDict

from kyuuri_env.app.online.messages import ClientMessage, Reconnecting, ServerMessage
from kyuuri_env.app.problems import Problem
from kyuuri_env.core.seats.familiarity import Unfamiliar
from kyuuri_env.core.types import OptionValues, ResetOptions, View
from kyuuri_env.match.base import Player
from kyuuri_env.match.coach import Analysis, TypicalLines
from kyuuri_env.match.format import MatchFormat
from kyuuri_env.match.grading import Decision, Review
from kyuuri_env.match.replay import Replay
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
    # A match that the person left, and goes on with.
    continued: Replay | None = None
    # A copy keeps it, and so meets the same players, who remember the games before.
    table: uuid.UUID = field(default_factory=uuid.uuid4, compare=False, repr=False)

    @classmethod
    def continuing(cls, so_far: Replay) -> Self:
        others = [so_far.players[seat] for seat in so_far.programs]
        return cls(so_far.game_id, others, so_far.options, continued=so_far)

    def again(self) -> Self:
        """With the same players and new cards."""
        return replace(self, seed=None, continued=None)

    @property
    def seat(self) -> int:
        """The person's, or the one from which they watch."""
        return self.resumed.seat if self.resumed else 0

    @property
    def seats(self) -> int:
        return (not self.watching) + len(self.policies) + len(self.other_players)


# By seat: the name of its policy, or None for a person or one that cannot be had.
Known: TypeAlias = Sequence[str | None]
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
    known: Known


class Imagine(TypedDict):
    """Asks for a typical line after each of two moves."""

    type: Literal["imagine"]
    view: View
    known: Known
    played: int
    better: int


class Think(TypedDict):
    """Asks what these policies make of their seats' moves in a replay."""

    type: Literal["think"]
    path: Path
    policies: Known


class PlayBack(TypedDict):
    type: Literal["play_back"]
    path: Path
    seat: int
    seated: Sequence[str]  # the policies that the person has ever chosen


class Grade(TypedDict):
    """Asks for each of a seat's decisions in a replay, and then for the review of them all."""

    type: Literal["grade"]
    path: Path
    seat: int
    seated: Sequence[str]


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


class Imagined(TypedDict):
    type: Literal["imagined"]
    lines: TypicalLines


class Thoughts(TypedDict):
    type: Literal["thoughts"]
    chances: dict[int, list[float]]  # of each action, by step


class SoFar(TypedDict):
    """The match as it stands, to be kept in case it is left."""

    type: Literal["so_far"]
    replay: Replay


class Graded(TypedDict):
    type: Literal["decision"]
    decision: Decision
    progress: float


class Reviewed(TypedDict):
    type: Literal["review"]
    review: Review


class Steps(TypedDict):
    type: Literal["steps"]
    steps: list[ReplayStep]
    known: Known
    has_coach: bool


class Offline(TypedDict):
    """The window's own notice that it has given up on a server."""

    type: Literal["offline"]
    problem: Problem


class Failure(TypedDict):
    """The local service could not do what was asked."""

    type: Literal["failure"]
    problem: Problem


Request: TypeAlias = (
    ClientMessage
    | Start
    | Check
    | Analyze
    | Imagine
    | Think
    | PlayBack
    | Grade
    | Hurry
    | Pause
    | Lag
    | Close
)
Answer: TypeAlias = (
    ServerMessage
    | Reconnecting
    | Offline
    | Failure
    | Checked
    | Unfamiliarity
    | Analyzed
    | Imagined
    | Thoughts
    | SoFar
    | Steps
    | Graded
    | Reviewed
)
