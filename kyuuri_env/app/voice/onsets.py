"""Reads a reader's onsets.csv, as a person types it or a spreadsheet, pandas or R saves it."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from kyuuri_env.app.problems import Translated
from kyuuri_env.core import typed
from kyuuri_env.core.errors import short_repr
from kyuuri_env.games.karuta.referee import VERSE_MS
from kyuuri_env.match.karuta.reading import READ_ALOUD
from kyuuri_env.render.words import Words

_MAX_BYTES, _MOST_COLUMNS, _LATEST_ONSET_MS = 2**20, 64, VERSE_MS - 1000
# No mora is this short in milliseconds, and no file this long in seconds.
_SHORTEST_MORA_MS = 30
_POEM_HEADINGS = ("poem", "歌", "歌番号")
# What pandas, R and people write above the numbers of the rows.
_INDEX = re.compile(r"index|level_0|unnamed: 0(\.\d)?|x|\.\.\.1|row(id|name)?|id|no\.?|#")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_NO_VALUE = ("na", "nan", "<na>", "#n/a")

Cells = Sequence[str]


def read_onsets(path: Path, say: Words) -> dict[int, list[int]]:
    """Rows of a poem's number and the milliseconds at which its first morae begin in its file."""
    lines = _lines(path, say)
    first = next((n for n, cells in lines.items() if _is_data(cells) and not _counts(cells)), None)
    if first is None:
        raise Translated(say("recordings.no_rows", path=path))
    rows = {number: cells for number, cells in lines.items() if number >= first and _is_data(cells)}
    # A title may stand above the heading, and a row of units below it.
    above = [[*map(typed.word, cells)] for number, cells in lines.items() if number < first]
    headings = [each for each in above if set(each) & set(_POEM_HEADINGS)] or above
    try:
        titles = headings[-1] if headings else [""] * len(rows[first])
        columns = _columns(titles, list(rows.values()), say)
    except Translated as error:
        raise Translated(f"{path}: {error}") from error
    onsets: dict[int, list[int]] = {}
    for number, cells in rows.items():
        try:
            poem, times = _row(_values([cells[each] for each in columns]), say)
            if poem in onsets:
                raise Translated(say("recordings.twice", poem=poem))
        except Translated as error:
            raise Translated(say("recordings.line", path=path, line=number, fault=error)) from error
        onsets[poem] = times
    return onsets


def _lines(path: Path, say: Words) -> dict[int, Cells]:
    """The cells of each line that has any, by its number. All have the same length."""
    if not path.is_file():
        raise Translated(f"{path}: {say('recordings.not_a_file')}")
    if path.stat().st_size > _MAX_BYTES:
        raise Translated(f"{path}: {say('recordings.too_large', mib=_MAX_BYTES >> 20)}")
    try:
        text = unicodedata.normalize("NFKC", path.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise Translated(say("recordings.not_utf8", path=path)) from error
    if "\0" in text:
        raise Translated(say("recordings.not_utf8", path=path))
    # A title, a note or a decimal comma may hold another, but not before a digit on more lines.
    separator = max("\t;|,", key=lambda each: len(re.findall(f'[{each}] *"?[0-9].*', text)))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [*map(typed.folded, row[:_MOST_COLUMNS])]) for row in reader]
    except csv.Error as error:
        raise Translated(say("recordings.no_rows", path=path)) from error
    width = max((len(row) for _, row in rows), default=0)
    return {number: row + [""] * (width - len(row)) for number, row in rows if any(row)}


def _values(cells: Cells) -> list[str]:
    return ["" if typed.word(each) in _NO_VALUE else each for each in cells]


def _whole(cell: str) -> int | None:
    """Not 0.31, which is in seconds, nor 1.000 or 1,000, which may be a second or a thousand."""
    number = typed.number(cell.replace(",", "."))
    if number is None or number < 0:
        return None
    is_plain = number == int(number) and not re.search(r"[1-9][.,]000$", cell)
    return round(number) if is_plain or number >= _SHORTEST_MORA_MS else None


def _is_data(cells: Cells) -> bool:
    """A heading may number its columns, but a row of times is never passed over."""
    numbers = [each for each in cells if typed.number(each.replace(",", ".")) is not None]
    begins_with_digit = next(filter(None, cells))[0].isdecimal()
    return begins_with_digit or (bool(numbers) and not _counts(numbers, fewest=1))


def _counts(cells: Cells, fewest: int = 2) -> bool:
    """Whether they go 0, 1, 2 or 1, 2, 3."""
    filled = [each for each in cells if each]
    return len(filled) >= fewest and any(
        filled == [f"{n}" for n, _ in enumerate(filled, start)] for start in (0, 1)
    )


def _ordinal(heading: str) -> int | None:
    """Which mora a heading names, as `second`, `mora_2` and `2音目` do."""
    words = re.findall("[a-z]+", heading)
    named = [n for n, each in enumerate(_ORDINALS, 1) if each in words]
    return next(iter(named or map(int, re.findall(r"[0-9]{1,2}", heading))), None)


def _columns(titles: Cells, rows: Sequence[Cells], say: Words) -> list[int]:
    """The poem's column, and then those of the times in their order."""
    used = [n for n in range(len(titles)) if any(row[n] for row in rows)]
    # Under a heading, a column in which nothing begins with a digit holds notes.
    notes = [n for n in used if titles[n] and not any(row[n][:1].isdigit() for row in rows)]
    columns = [n for n in range(used[0], used[-1] + 1) if n not in notes] or used
    named = [n for n in columns if titles[n] in _POEM_HEADINGS]
    poem = (named or columns)[0]
    times = [n for n in columns if n not in (poem, *named) and not _INDEX.fullmatch(titles[n])]
    # R leaves out the heading of its index, so that the others stand one column too far left.
    is_sure = named and (poem != used[0] or titles[used[-1]])
    if not is_sure and _may_be_indexed([_values([row[n] for n in (poem, *times)]) for row in rows]):
        raise Translated(say("recordings.index_column"))

    ordinals = {n: each for n in times if (each := _ordinal(titles[n])) is not None}
    firsts = [n for n, each in ordinals.items() if each < 2]
    times = [n for n in times if titles[n] or n > max(poem, *firsts, 0)]  # An index has no title.
    for n in times:
        if titles[n] and n not in ordinals and (firsts or n < poem):
            raise Translated(say("recordings.unknown_column", heading=short_repr(titles[n])))
    return [poem, *(sorted(times, key=ordinals.__getitem__) if times == [*ordinals] else times)]


def _may_be_indexed(rows: Sequence[Cells]) -> bool:
    """Whether the first times could just as well be the poems, after a column of row numbers."""
    if not all(any(row[2:]) for row in rows):
        return False
    poems = [_whole(row[1]) for row in rows]
    # Onsets that are this early repeat themselves, as poems do only by mistake.
    if not all(each in READ_ALOUD for each in poems) or len(set(poems)) < 0.8 * len(rows):
        return False
    return len(rows) > 1 or _whole(rows[0][0]) in (0, 1, poems[0], (poems[0] or 0) - 1)


def _row(cells: list[str], say: Words) -> tuple[int, list[int]]:
    while cells and not cells[-1]:
        cells.pop()
    numbers = []
    for cell in cells:
        if (number := _whole(cell)) is None:
            fault = "recordings.not_whole" if cell else "recordings.empty_cell"
            raise Translated(say(fault, cell=short_repr(cell)))
        numbers.append(number)
    if len(numbers) < 2 or typed.number(cells[0].replace(",", ".")) not in READ_ALOUD:
        raise Translated(say("recordings.not_a_row"))
    poem, *times = numbers
    steps = [later - earlier for earlier, later in itertools.pairwise(times)]
    if (
        min(steps, default=_SHORTEST_MORA_MS) < _SHORTEST_MORA_MS
        or sum(steps[:5]) > _LATEST_ONSET_MS
    ):
        limits = {"ms": _SHORTEST_MORA_MS, "seconds": _LATEST_ONSET_MS // 1000}
        raise Translated(say("recordings.not_rising", **limits))
    return poem, times
