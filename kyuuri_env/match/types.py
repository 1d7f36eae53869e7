"""The dicts of a match. All are JSON-ready, and say what they are in `type`."""

from collections.abc import Mapping
from typing import Literal, NotRequired, TypeAlias

from typing_extensions import ReadOnly, TypedDict

from kyuuri_env.core.types import Floats, ResetOptions, View

# A JSON object from a client or a file. Each value must be checked before it is used.
Unchecked: TypeAlias = Mapping[str, object]
# The keys of a view that differ from the one before. See `stream.py`.
Changes: TypeAlias = dict[str, object]


class Move(TypedDict):
    """What a player does. Each kind of match has moves of its own."""

    type: ReadOnly[str]


class Resign(Move):
    type: Literal["resign"]


class ActionMove(Move):
    type: Literal["action"]
    action: int


class LogLine(TypedDict):
    """One step of a replay. Each kind of match has lines of its own."""

    type: ReadOnly[str]


class SeedLine(LogLine):
    """The deal of a game without `dealt`. With it, a `deal` line holds the keys that it gives."""

    type: Literal["deal"]
    seed: int
    reset_options: NotRequired[ResetOptions]


class ActionLine(LogLine):
    type: Literal["action"]
    seat: int
    action: int


class ResignLine(LogLine):
    type: Literal["resign"]
    seat: int


class TurnView(View):
    # What a policy is given: in a game without `restore`, and as an array in a `program_view`.
    observation: NotRequired[list[float] | Floats]


class Remark(TypedDict):
    """What the policy in `seat` has noticed about the player who is told."""

    seat: int
    habit: str
    times: int
    occasions: int


class ViewMessage(TypedDict):
    type: Literal["view"]
    changes: Changes
