"""All that the author of a game needs. docs/add_a_game.md shows how it fits together."""

from kyuuri_env.core.contract.chance import below, draw, shuffle, uniform
from kyuuri_env.core.contract.events import EventKinds, log
from kyuuri_env.core.contract.game import Game, Rules
from kyuuri_env.core.contract.layout import Layout
from kyuuri_env.core.contract.options import Options, option
from kyuuri_env.core.contract.parts import (
    Draw,
    ExtensiveForm,
    Figure,
    Habit,
    Limits,
    Notice,
    Principle,
    SearchPlan,
    Stretch,
    Summary,
)
from kyuuri_env.core.contract.state import (
    NOBODY,
    clear,
    finish,
    pay_progress,
    record_dtype,
    seat_after,
    steps_to,
    truncate,
)
from kyuuri_env.core.errors import one_of, whole
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Floats, Mask, State, View
from kyuuri_env.registration import register

__all__ = [
    "NOBODY",
    "Draw",
    "EventKinds",
    "ExtensiveForm",
    "Figure",
    "Floats",
    "Game",
    "Habit",
    "Layout",
    "Limits",
    "Mask",
    "Notice",
    "Options",
    "Principle",
    "Rules",
    "SearchPlan",
    "State",
    "Stretch",
    "Summary",
    "View",
    "below",
    "clear",
    "draw",
    "finish",
    "jitable",
    "log",
    "one_of",
    "option",
    "pay_progress",
    "record_dtype",
    "register",
    "seat_after",
    "shuffle",
    "steps_to",
    "truncate",
    "uniform",
    "whole",
    "wide",
]
