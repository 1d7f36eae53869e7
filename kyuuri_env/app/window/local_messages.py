"""What passes between the window and the local service, besides the protocol's own messages."""

from pathlib import Path
from typing import Literal, TypeAlias, TypedDict

from kyuuri_env.app.online.messages import ClientMessage, Reconnecting, ServerMessage
from kyuuri_env.app.window.match_setup import Setup
from kyuuri_env.app.window.problems import Problem
from kyuuri_env.core.familiarity import Unfamiliar
from kyuuri_env.core.types import View
from kyuuri_env.match.coach import Analysis
from kyuuri_env.match.grading import Decision, Review
from kyuuri_env.match.types import Changes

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
