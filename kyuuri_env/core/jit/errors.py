"""Turns Numba's pages about a rule that it cannot compile into the author's line and one reason."""

import contextlib
import linecache
import re
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

from numba.core import event, ir

from kyuuri_env.core.errors import RuleError

_CORE = Path(__file__).parents[1]
_NOISE = re.compile(
    r"\x1b\[[0-9;]*m|Failed in nopython mode pipeline.*|>>> |Record\(.*(True|False)\)"
)
_LONGEST_REASON = 300

# The first that matches the report replaces its reason.
_PLAINER = {
    r"Untyped global name '(\w+)': .* <class 'function'>": "Mark `{}` with @jitable.",
    r"(?:Untyped global name|assigned to variable) '(\w+)'": (
        "A rule cannot use `{}`. From outside it may use only numbers, tuples, NumPy arrays,"
        " @jitable functions and the functions of `math`."
    ),
    r"NRT required|returning of array|etitem\(.*(list\(|range_state)": (
        "A rule cannot create an array, a list, a dict or a string, and some operations on whole"
        " arrays do. Loop over the elements, with a field of the record as scratch space."
    ),
    r"^KeyError: '(\w+)'|Field '(\w+)' was not found": (
        "The record has no field `{}`. Declare it in record_dtype."
    ),
    r"Cannot bind": "The call's arguments do not fit the function.",
}


class _Failures(event.Listener):
    """Notes each function that fails. Its callers would get only a text that is hard to search."""

    def __init__(self) -> None:
        self.errors: dict[object, BaseException] = {}  # the innermost first

    def on_start(self, event: Any) -> None:
        pass

    def on_end(self, event: Any) -> None:
        function, error = event.data["dispatcher"].py_func, event._exc_details
        if error:
            self.errors.setdefault(function, error[1])
        else:  # Numba tries more than one set of types.
            self.errors.pop(function, None)


@contextlib.contextmanager
def blaming_the_rule(functions: Sequence[FunctionType]) -> Iterator[None]:
    """Raises RuleError if compiling fails in one of `functions` that is not the core's own."""
    failures = _Failures()
    try:
        with event.install_listener("numba:compile", failures):
            yield
    except RuleError:
        raise
    except Exception:
        authors = [each for each in functions if _CORE not in Path(_file_of(each)).parents]
        for function, error in failures.errors.items():
            if isinstance(function, FunctionType) and function in authors:
                raise RuleError(_explained(function, error)) from None
        raise


def _file_of(function: FunctionType) -> str:
    return function.__code__.co_filename


def _explained(function: FunctionType, error: BaseException) -> str:
    file, line = _file_of(function), _line_of(function, error)
    lines = [f'Numba cannot compile `{function.__name__}` ("{file}", line {line}):']
    if source := linecache.getline(file, line).strip():
        lines.append(f"    {source}")
    return "\n".join([*lines, _reason(error)])


def _line_of(function: FunctionType, error: BaseException) -> int:
    """Where Numba was working when it failed. Only some of its errors say so themselves."""
    if stated := re.search(rf"Raised from {re.escape(_file_of(function))} \((\d+)\)", str(error)):
        return int(stated[1])
    places = [getattr(error, "loc", None)]
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        places.append(getattr(frame.f_locals.get("self"), "loc", None))
    for place in places:
        if isinstance(place, ir.Loc) and place.filename == _file_of(function):
            return int(place.line)
    return function.__code__.co_firstlineno


def _reason(error: BaseException) -> str:
    report = _NOISE.sub("", f"{type(error).__name__}: {error}")
    for sign, plainer in _PLAINER.items():
        if found := re.search(sign, report):
            return plainer.format(*filter(None, found.groups()))
    said = [each.strip() for each in report.partition(": ")[2].splitlines() if each.strip()] or [""]
    # A failed call is named on one line, and its argument types on the next.
    return " ".join(said[: 1 + said[0].endswith(":")])[:_LONGEST_REASON]
