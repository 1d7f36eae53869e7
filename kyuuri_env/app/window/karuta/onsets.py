"""Reads a reader's onsets.csv, as a person types it or a spreadsheet saves it."""

import csv
import re
import unicodedata
from pathlib import Path

from kyuuri_env.core.errors import InputError, shown
from kyuuri_env.games.karuta.referee import VERSE_MS
from kyuuri_env.match.karuta.reading import READ_ALOUD
from kyuuri_env.render.words import Words

ONSETS = "onsets.csv"
_MAX_BYTES, _LATEST_ONSET_MS = 2**20, VERSE_MS - 1000


def read_onsets(path: Path, say: Words) -> dict[int, list[int]]:
    """Rows of a poem's number and the milliseconds at which its first morae begin in its file."""
    with path.open("rb") as file:
        content = file.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise InputError(f"{path}: {say('recordings.too_large', mib=_MAX_BYTES >> 20)}")
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    lines = unicodedata.normalize("NFKC", content.decode(encoding, "replace")).splitlines()
    onsets: dict[int, list[int]] = {}
    for number, cells in enumerate(map(_cells, lines), 1):
        # A heading may number its columns, but a row of times is never passed over.
        times_given = [each for n, each in enumerate(cells) if each.isdecimal() and each != f"{n}"]
        if not re.match(r"[0-9]", cells[0]) and not times_given:
            continue
        try:
            poem, times = _row(cells, say)
            if poem in onsets:
                raise InputError(say("recordings.twice", poem=poem))
        except InputError as error:
            raise InputError(say("recordings.line", path=path, line=number, fault=error)) from error
        onsets[poem] = times
    if not onsets:
        raise InputError(say("recordings.no_rows", path=path))
    return onsets


def _cells(line: str) -> list[str]:
    """Without the empty ones at either end."""
    separator = next((each for each in "\t;|" if each in line), ",")
    [row] = csv.reader([line.replace("\0", "")[:4096]], delimiter=separator, skipinitialspace=True)
    return "\0".join(cell.strip() for cell in row).strip("\0").split("\0")


def _row(cells: list[str], say: Words) -> tuple[int, list[int]]:
    for cell in cells:
        if not re.fullmatch(r"[0-9]{1,6}([.,]0{1,2})?", cell):
            raise InputError(say("recordings.not_whole", cell=shown(cell)))
    poem, *times = (int(re.split("[.,]", cell)[0]) for cell in cells)
    if poem not in READ_ALOUD or not times:
        raise InputError(say("recordings.not_a_row"))
    if times != sorted(set(times)) or times[:6][-1] - times[0] > _LATEST_ONSET_MS:
        raise InputError(say("recordings.not_rising", seconds=_LATEST_ONSET_MS // 1000))
    return poem, times
