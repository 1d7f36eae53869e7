"""The profile's tables as CSV, for a spreadsheet."""

import csv
import io
from collections.abc import Sequence

from kyuuri_env.app.profile.store import Row

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def as_csv(rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    # Without the byte order mark, Excel reads Japanese as another encoding.
    return text.getvalue().encode("utf-8-sig", "replace")


def _cell(value: object) -> object:
    """A spreadsheet would run text that begins like a formula, so that gets an apostrophe."""
    if isinstance(value, list):
        return " / ".join(f"{_cell(each)}" for each in value)
    if not isinstance(value, str):
        return value
    # Where the separator is a semicolon, a spreadsheet begins a new cell after one.
    parts = on_one_line(value).split(";")
    return ";".join(
        f"'{each}" if each.lstrip(' "　').startswith(_FORMULA_STARTS) else each for each in parts
    )


def on_one_line(text: str) -> str:
    return "".join(each if each.isprintable() or each in "　\u200d" else " " for each in text)
