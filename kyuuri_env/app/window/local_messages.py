"""What passes between the window and the local service, besides the protocol's own messages."""

from pathlib import Path
from typing import Literal, TypeAlias, TypedDict

from kyuuri_env.app.online.messages import ClientMessage, Reconnecting, ServerMessage
from kyuuri_env.app.window.match_setup import Setup
from kyuuri_env.app.window.problems import Problem
from kyuuri_env.core.types import View
from kyuuri_env.match.coach import Advice
from kyuuri_env.match.types import Changes

# One step of a replay: its view, the coach's advice there, and the action that was chosen.
ReplayStep: TypeAlias = tuple[Changes, Advice | None, int | None]


class Start(TypedDict):
    type: Literal["start"]
    setup: Setup


class Check(TypedDict):
    """Whether a policy loads."""

    type: Literal["check"]
    policy: str
    game: str


class Advise(TypedDict):
    type: Literal["advise"]
    view: View


class PlayBack(TypedDict):
    type: Literal["play_back"]
    path: Path
    seat: int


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


class AdviceAnswer(TypedDict):
    type: Literal["advice"]
    advice: Advice


class Steps(TypedDict):
    type: Literal["steps"]
    steps: list[ReplayStep]


class Offline(TypedDict):
    """The window's own notice that it has given up on a server."""

    type: Literal["offline"]
    problem: Problem


class Failure(TypedDict):
    """The local service could not do what was asked."""

    type: Literal["failure"]
    problem: Problem


Request: TypeAlias = ClientMessage | Start | Check | Advise | PlayBack | Pause | Lag | Close
Answer: TypeAlias = (
    ServerMessage | Reconnecting | Offline | Failure | Checked | AdviceAnswer | Steps
)
