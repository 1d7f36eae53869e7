"""Finds the mistakes in a game's declaration that would otherwise surface far from their cause."""

import dataclasses
import inspect
import re
from collections.abc import Callable

import numpy as np

from kyuuri_env.core.contract.game import Game, Rules, no_secrets, nothing_to_resample
from kyuuri_env.core.contract.layout import Layout
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.parts import ExtensiveForm, Summary
from kyuuri_env.core.errors import InputError, listed, short_repr, whole
from kyuuri_env.core.jit.compiled import check_current, is_jitable

MAX_ACTIONS, MAX_FEATURES = 100_000, 1_000_000
_ARGUMENTS = {
    "start": "state",
    "legal": "state, seat, mask",
    "apply": "state, action",
    "observe": "state, seat, out",
    "secrets": "state, seat, out",
    "resample": "state, seat",
}


def is_game_name(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", name))


def check_declaration(game: object) -> None:
    if not isinstance(game, Game):
        raise InputError(f"register takes an authoring.Game, not {short_repr(game)}")
    if not is_game_name(game.name):
        raise InputError(
            "a game's name is a letter and then up to 63 letters, digits, - or _,"
            f" not {short_repr(game.name)}"
        )
    try:
        _check_rules(game)
        _check_layouts(game)
        _check_options(game.options)
        _check_record(game)
        _check_form(game.extensive_form)
        _check_summary(game.summary)
        if game.search.rewind:
            _check_jitable("rewind", game.search.rewind)
    except InputError as error:
        raise InputError(f"cannot register {game.id}: {error}") from None


def _check_rules(game: Game) -> None:
    if not isinstance(game.rules, Rules):
        raise InputError(f"rules must be an authoring.Rules, not {short_repr(game.rules)}")
    for name, rule in game.rules._asdict().items():
        if not is_jitable(rule):
            raise InputError(f"its rule `{name}`{_place_of(rule)} must be marked with @jitable")
        if len(inspect.signature(rule).parameters) != len(_ARGUMENTS[name].split()):
            raise InputError(f"its rule `{name}`{_place_of(rule)} must take ({_ARGUMENTS[name]})")
        check_current(rule)
    names = listed("actions", game.actions, 1, MAX_ACTIONS)
    if not all(isinstance(each, str) for each in names) or len(set(names)) < len(names):
        raise InputError("actions must hold a different name for each action")


def _place_of(function: object) -> str:
    code = getattr(getattr(function, "py_func", function), "__code__", None)
    return f' ("{code.co_filename}", line {code.co_firstlineno})' if code else ""


def _check_layouts(game: Game) -> None:
    if not isinstance(game.observation, Layout) or not isinstance(game.secrets, Layout):
        raise InputError("observation and secrets must each be an authoring.Layout")
    whole("the observation's size", game.observation.size, 1, MAX_FEATURES)
    if (game.rules.secrets is no_secrets) == bool(game.secrets.size):
        raise InputError("the rule `secrets` and the layout `secrets=` must be given together")
    if game.secrets.size and game.rules.resample is nothing_to_resample:
        raise InputError("a game with secrets needs the rule `resample`, which draws them afresh")
    if game.dealt and not game.arrange:
        raise InputError("`dealt` needs `arrange`, which repeats the deal")


def _check_options(options: object) -> None:
    if not isinstance(options, type) or not issubclass(options, Options):
        raise InputError(
            f"options must be a subclass of authoring.Options, not {short_repr(options)}"
        )
    if any(isinstance(each, dataclasses.Field) for each in vars(options).values()):
        raise InputError(f"{options.__name__} needs the decorator @dataclass(frozen=True)")
    if not isinstance(options.PLAYERS, range) or not options.PLAYERS or options.PLAYERS[0] < 1:
        raise InputError(f"PLAYERS must be a range such as range(2, 5), not {options.PLAYERS!r}")
    options.parse({})


def _check_form(form: object) -> None:
    if form is None:
        return
    if not isinstance(form, ExtensiveForm):
        raise InputError(
            f"extensive_form must be an authoring.ExtensiveForm, not {short_repr(form)}"
        )
    _check_jitable("is_chance", form.is_chance)


def _check_summary(summary: object) -> None:
    if summary is None:
        return
    if not isinstance(summary, Summary):
        raise InputError(f"summary must be an authoring.Summary, not {short_repr(summary)}")
    for name, layout in (("tally", summary.tally), ("layout", summary.layout)):
        if not isinstance(layout, Layout):
            raise InputError(f"the summary's {name} must be an authoring.Layout")
        whole(f"the size of the summary's {name}", layout.size, 1, MAX_FEATURES)
    _check_jitable("note", summary.note)
    _check_jitable("write", summary.write)


def _check_jitable(name: str, function: Callable[..., object]) -> None:
    if not is_jitable(function):
        raise InputError(f"`{name}`{_place_of(function)} must be marked with @jitable")
    check_current(function)


def _check_record(game: Game) -> None:
    record = game.record
    if not isinstance(record, np.dtype) or "events" not in (record.names or ()):
        raise InputError(
            f"record must come from authoring.record_dtype, not be {short_repr(record)}"
        )
    [seats], most = record["shares"].shape, game.options.PLAYERS[-1]
    if seats < most:
        raise InputError(f"its record has seats={seats}, but its options admit {most} players")
    if seats > most and game.options is Options:
        raise InputError(
            f"for {seats} seats, give it options= with PLAYERS = range(2, {seats + 1})"
        )
    room = record["events"].shape[1] - 1
    for kind, values in game.events.kinds.items():
        if len(values) > room:
            raise InputError(
                f"the event {kind} has {len(values)} values, and record_dtype(events=...) has room"
                f" for {room}"
            )
