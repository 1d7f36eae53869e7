"""All that the author of a game needs. docs/add_a_game.md shows how it fits together."""

from kyuuri_env.core.chance import below, draw, shuffle, uniform
from kyuuri_env.core.compiled import jitable, wide
from kyuuri_env.core.errors import one_of, whole
from kyuuri_env.core.events import EventKinds, log
from kyuuri_env.core.extensive_form import Draw, ExtensiveForm, Limits
from kyuuri_env.core.game import Game
from kyuuri_env.core.layout import Layout
from kyuuri_env.core.options import Options, option
from kyuuri_env.core.parts import Figure, Habit, SearchPlan
from kyuuri_env.core.record import (
    NOBODY,
    clear,
    finish,
    pay_progress,
    record_dtype,
    seat_after,
    steps_to,
    truncate,
)
from kyuuri_env.core.rules import Rules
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
    "Options",
    "Rules",
    "SearchPlan",
    "State",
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
