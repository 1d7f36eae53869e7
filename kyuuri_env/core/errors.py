"""The package's errors, and the checks of user input that raise them."""

import difflib
import functools
import inspect
import operator
import reprlib
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, ParamSpec, TypeAlias, TypeGuard, TypeVar

import numpy as np

FileFault: TypeAlias = Literal[
    "damaged", "newer", "unknown_game", "missing", "denied", "locked", "full", "inaccessible"
]


class InputError(ValueError):
    """A caller's mistake. The command line shows its message without a traceback."""


class UnknownPolicy(InputError):
    """A name that is neither one of our policies nor a path."""


class IllegalAction(InputError):
    """An action that the rules do not allow now. The game is left as it was."""


class RuleError(InputError):
    """A game's rule that cannot be compiled. The message points to its line."""


class BadFile(InputError):
    """A file that cannot be used. With `path` and `fault`, a window says so in its own language."""

    def __init__(self, message: str, path: Path, fault: FileFault) -> None:
        super().__init__(message, path, fault)  # All of them, or it could not be unpickled.
        self.path, self.fault = path, fault

    def __str__(self) -> str:
        return str(self.args[0])


class GameNotRunning(RuntimeError):
    """A game was used before `reset()`, or stepped after its end."""


def short_repr(value: object) -> str:
    """A user's value, short enough for a message."""
    if isinstance(value, np.generic):
        value = value.item()
    return _SHORT.repr(value)


_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


def as_whole(value: object) -> int | None:
    """`value` as an int if it is one. True and 3.0 are not."""
    if isinstance(value, bool | np.bool_):
        return None
    try:
        return operator.index(value)  # type: ignore[arg-type]
    except TypeError:
        return None


def whole(name: str, value: object, low: int, high: int) -> int:
    """Returns `value` as an int, or raises a ValueError that names it.

    Args:
        name: What the message calls the value.
        value: What a user gave.
        low: The least that is allowed.
        high: The most that is allowed.
    """
    number = as_whole(value)
    if number is None or not low <= number <= high:
        raise InputError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {short_repr(value)}"
        )
    return number


def real(name: str, value: object, low: float, high: float) -> float:
    number = value if isinstance(value, float | np.floating) else as_whole(value)
    if number is None or not low <= number <= high:
        raise InputError(
            f"{name} must be a number from {low:g} to {high:g}, not {short_repr(value)}"
        )
    return float(number)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, not {short_repr(value)}")
    return bool(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """Returns `value`, or raises a ValueError that names it.

    Args:
        name: What the message calls the value.
        value: What a user gave.
        choices: The words that are allowed.
    """
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {short_repr(value)}")
    return value


def is_list(value: object) -> TypeGuard[Sequence[Any]]:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def listed(name: str, value: object, low: int, high: int) -> list[Any]:
    """`value` as a list of `low` to `high` items."""
    if not is_list(value) or not low <= len(value) <= high:
        count = low if low == high else f"{low} to {high}"
        raise InputError(f"{name} must be a list of {count} items, not {short_repr(value)}")
    return list(value)


Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def nearest(name: object, known: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(str(name).lower(), list(known), 1, 0.7)), None)


class UnknownKeyword(InputError):
    def __init__(self, kind: str, name: object, known: list[str], others: tuple[str, ...] = ()):
        super().__init__(kind, name, known, others)

    def __str__(self) -> str:
        kind, name, known, others = self.args
        near = nearest(name, [*known, *others])
        hint = f" (did you mean {near!r}?)" if near else ""
        owner = "this game has" if kind == "option" else "there are"
        return f"unknown {kind} {short_repr(name)}{hint}; {owner} {', '.join(known)}"


def suggesting_arguments(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function whose `**options` also catch its own arguments, when they are misspelt."""

    @functools.wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except UnknownKeyword as error:
            if error.args[1] in kwargs:
                parameters = inspect.signature(function).parameters.values()
                named = tuple(each.name for each in parameters if each.kind is not each.VAR_KEYWORD)
                error.args = (*error.args[:3], named)
            raise

    return call
