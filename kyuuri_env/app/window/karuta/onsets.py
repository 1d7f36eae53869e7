"""Reads a reader's onsets.csv, as a person types it or a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from kyuuri_env.app.window.problems import Translated
from kyuuri_env.core.errors import shown
from kyuuri_env.games.karuta.referee import VERSE_MS
from kyuuri_env.match.karuta.reading import READ_ALOUD
from kyuuri_env.render.words import Words

ONSETS = "onsets.csv"
_MAX_BYTES, _MOST_COLUMNS, _LATEST_ONSET_MS = 2**20, 64, VERSE_MS - 1000
_POEM_HEADINGS = ("poem", "歌", "歌番号")
# Not 1.000 or 1,000, which may be a second or a thousand.
_NUMBER = re.compile(r"[0-9]{1,6}([.,]0{1,2})?|[0-9]([.,][0-9]+)?[eE]\+?0*[0-5]")

Cells = Sequence[str]


def read_onsets(path: Path, say: Words) -> dict[int, list[int]]:
    """Rows of a poem's number and the milliseconds at which its first morae begin in its file."""
    lines = _lines(path, say)
    rows = {number: cells for number, cells in lines.items() if _is_data(cells)}
    if not rows:
        raise Translated(say("recordings.no_rows", path=path))
    first = min(rows)
    above = [cells for number, cells in lines.items() if number < first and any(cells)]
    columns = _columns(above[-1] if above else [], list(rows.values()))
    onsets: dict[int, list[int]] = {}
    for number, cells in rows.items():
        try:
            poem, times = _row([cells[each] for each in columns], say)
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
    content = path.read_bytes()
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    text = unicodedata.normalize("NFKC", content.decode(encoding, "replace")).replace("\0", "")
    # A title, a note or a decimal comma may hold another, but not before a digit on more lines.
    separator = max("\t;|,", key=lambda each: len(re.findall(f'[{each}] *"?[0-9].*', text)))
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, row[:_MOST_COLUMNS]) for row in reader if any(row)]
    except csv.Error as error:
        raise Translated(say("recordings.no_rows", path=path)) from error
    width = max((len(row) for _, row in rows), default=0)
    return {number: [*map(str.strip, row), *[""] * (width - len(row))] for number, row in rows}


def _is_data(cells: Cells) -> bool:
    """A heading may number its columns, but a row of times is never passed over."""
    filled = [each for each in cells if each]
    numbers = [each for each in filled if _NUMBER.fullmatch(each)]
    is_numbering = numbers == [f"{count}" for count, _ in enumerate(numbers, 1)]
    return bool(filled) and (filled[0][0].isdecimal() or not is_numbering)


def _columns(heading: Cells, rows: Sequence[Cells]) -> list[int]:
    """The poem's column, and then those of the times in their order."""
    used = [n for n in range(len(rows[0])) if any(row[n] for row in rows)]
    named = [n for n in used if heading and heading[n].casefold() in _POEM_HEADINGS]
    # Under a heading, a column in which nothing begins with a digit holds notes.
    notes = [
        n for n in used if heading and heading[n] and not any(r[n][:1].isdigit() for r in rows)
    ]
    poem = (named or [n for n in used if n not in notes] or used)[0]
    times = [n for n in range(used[0], used[-1] + 1) if n != poem and n not in notes]
    if times and times[0] < poem:  # The columns were moved about, and a row's times must rise.
        fullest = max(rows, key=lambda row: sum(bool(row[n]) for n in times))
        times.sort(key=lambda n: (not fullest[n], _whole(fullest[n]) or 0))
    return [poem, *times]


def _whole(cell: str) -> int | None:
    number = Decimal(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None
    return int(number) if number is not None and number == int(number) else None


def _row(cells: list[str], say: Words) -> tuple[int, list[int]]:
    while cells and not cells[-1]:
        cells.pop()
    numbers = []
    for cell in cells:
        if (number := _whole(cell)) is None:
            fault = "recordings.not_whole" if cell else "recordings.empty_cell"
            raise Translated(say(fault, cell=shown(cell)))
        numbers.append(number)
    if len(numbers) < 2 or numbers[0] not in READ_ALOUD:
        raise Translated(say("recordings.not_a_row"))
    poem, *times = numbers
    if times != sorted(set(times)) or times[:6][-1] - times[0] > _LATEST_ONSET_MS:
        raise Translated(say("recordings.not_rising", seconds=_LATEST_ONSET_MS // 1000))
    return poem, times
