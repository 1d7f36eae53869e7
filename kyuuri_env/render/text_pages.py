"""Fits text that was written for a terminal into a panel, on as many pages as it needs."""

import functools
import re
from typing import NamedTuple

from kyuuri_env.render import fonts

_SIZES = (26, 23, 20, 18, 16)
LINE_SPACING = 1.3
_WORD = re.compile(r"[^\W\d_]{3}")


class Line(NamedTuple):
    text: str
    source: int  # the number of the line that it is a part of
    fixed: bool  # in pitch


class Pages(NamedTuple):
    size: int
    pages: list[list[Line]]


@functools.lru_cache(maxsize=16)
def paginated(text: str, width: float, height: float) -> Pages:
    """In the largest size that fits one page and breaks no row of a board, or the smallest."""
    sources = [fonts.printable(each.expandtabs().rstrip()) for each in text.splitlines()]
    for size in _SIZES:
        lines = [
            Line(part, number, _is_tabular(source))
            for number, source in enumerate(sources)
            for part in _wrapped(source, size, width)
        ]
        room = int(height / size / LINE_SPACING)
        if len(lines) <= room and sum(each.fixed for each in lines) == sum(
            map(_is_tabular, sources)
        ):
            break
    return Pages(size, [lines[first : first + room] for first in range(0, len(lines) or 1, room)])


def _is_tabular(line: str) -> bool:
    """A row of a board or of a table, whose columns would not line up in the usual font."""
    return "  " in line or not _WORD.search(line)


def _wrapped(line: str, size: int, width: float) -> list[str]:
    if not _is_tabular(line):
        return fonts.wrapped(line, fonts.font(size), width)
    parts, used = [""], 0.0
    for character in line:
        step = size * fonts.pitch(character)
        if used + step > width:
            parts, used = [*parts, ""], 0
        parts[-1], used = parts[-1] + character, used + step
    return parts
