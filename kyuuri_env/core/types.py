"""Names for the arrays and dicts that pass between modules."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from typing_extensions import ReadOnly, TypedDict

Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Int8s: TypeAlias = NDArray[np.int8]
Int16s: TypeAlias = NDArray[np.int16]
Bools: TypeAlias = NDArray[np.bool_]
Mask: TypeAlias = NDArray[np.int8]
Seeds: TypeAlias = NDArray[np.uint64]
# What selects one stream of random numbers. See `chance.py`.
Key: TypeAlias = int | np.uint64

# A record of a structured dtype. No type checker can see its fields.
Record: TypeAlias = Any
# The record that holds one game in progress, and an array of those.
State: TypeAlias = Record
States: TypeAlias = NDArray[np.record]

PathLike: TypeAlias = str | os.PathLike[str]

# A game's options by name, as a user gives them and as they are stored. Each game has its own.
OptionValues: TypeAlias = Mapping[str, Any]
# What `reset(options=...)` fixes about one episode, such as the hands.
ResetOptions: TypeAlias = Mapping[str, object]


class Event(TypedDict):
    """Something public that has happened. Each kind of event adds keys of its own."""

    number: int
    type: str


class View(TypedDict):
    """All that one seat may know. Each game adds keys of its own, in a subclass."""

    game: str
    seat: int
    to_act: int | None  # None once the game is over
    winners: list[int]
    truncated: bool
    options: dict[str, Any]
    legal_actions: list[int]
    events: ReadOnly[Sequence[Event]]
