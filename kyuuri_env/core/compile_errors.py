"""Turns Numba's pages about a rule that it cannot compile into the author's line and one reason."""

import contextlib
import linecache
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FunctionType

from kyuuri_env.core.errors import RuleError

_CORE = Path(__file__).parent
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r'File "(?P<file>[^"\n]+)", line (?P<line>\d+)')
_NESTED = "raised a specific error:"
_PREAMBLE = re.compile(r"^(\w+Error: )?(Failed in nopython mode pipeline.*)?", re.MULTILINE)

_NO_ALLOCATION = (
    "A rule cannot create arrays, lists, dicts or strings. Use a tuple, a global array, or a field"
    " of the record as scratch space."
)
_ADVICE = {
    r"Cannot determine Numba type of <class 'function'>": "Mark that function with @jitable.",
    r"Untyped global name": "A rule can read only numbers, tuples and NumPy arrays from outside.",
    r"NRT required|returning of array|_allocate": _NO_ALLOCATION,
    r"Unknown attribute .* of type Record|Field '\w+' was not found": (
        "The record has no such field: add it to record_dtype."
    ),
    r"readonly|immutable": "A global array is constant. Keep what changes in the record.",
}


@contextlib.contextmanager
def blaming_the_rule(functions: Sequence[FunctionType]) -> Iterator[None]:
    """Raises RuleError if compiling fails in one of `functions` that is not the core's own."""
    try:
        yield
    except RuleError:
        raise
    except Exception as error:
        report = _COLOURS.sub("", str(error))
        # The innermost failure is reported first, and then each caller.
        for place in _PLACE.finditer(report):
            if file := _authors_file(place["file"], functions):
                raise RuleError(_explained(report, file, int(place["line"]))) from None
        raise


def _authors_file(reported: str, functions: Sequence[FunctionType]) -> str | None:
    """Numba reports a path relative to the current folder."""
    for function in functions:
        file = function.__code__.co_filename
        is_same = Path(file).resolve() == Path(reported).resolve()
        if is_same and not Path(file).is_relative_to(_CORE):
            return file
    return None


def _explained(report: str, file: str, line: int) -> str:
    innermost = report[: report.index('File "')].rpartition(_NESTED)[2]
    lines = [each.strip() for each in _PREAMBLE.sub("", innermost.strip()).splitlines()]
    said = [each for each in lines if each]
    # A failed call is named on one line, and its argument types on the next.
    reason = " ".join(said[: 2 if said and said[0].endswith(":") else 1]).replace(">>> ", "")
    reason = re.sub(r"Record\(.*;\d+;(True|False)\)", "Record", reason)
    advice = next((text for sign, text in _ADVICE.items() if re.search(sign, report)), "")
    source = linecache.getline(file, line).strip()
    parts = [f'Numba cannot compile the rule in "{file}", line {line}:', source and f"    {source}"]
    return "\n".join(filter(None, [*parts, reason, advice]))
