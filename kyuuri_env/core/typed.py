"""Reads the numbers, words and lists that people type, wherever they type them."""

import contextlib
import json
import math
import re
import unicodedata

_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,30}(\.[0-9]{0,30})?|(\.[0-9]{1,30}))(e[+-]?[0-9]{1,3})?")
_GROUPING = re.compile(r"(?<=[0-9])_(?=[0-9])")
# NFKC leaves these, which an input method or a word processor gives for the keys `,` and `-`.
_PUNCTUATION = str.maketrans({"、": ",", "−": "-", "‐": "-", "–": "-"})
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
COMMAS = ",，、､"


def folded(text: str) -> str:
    """With full-width letters, digits, signs and spaces as plain ones, and no space around it."""
    return unicodedata.normalize("NFKC", text).translate(_PUNCTUATION).strip()


def word(text: str) -> str:
    """The form in which two spellings of a name are compared."""
    return " ".join(folded(text).casefold().split())


def number(text: str) -> int | float | None:
    """None if it is no finite number. Only one without a point or an exponent is an int."""
    plain = _GROUPING.sub("", word(text))
    if not (found := _NUMBER.fullmatch(plain)):
        return None
    if not any(found.groups()):
        return int(plain)
    return value if math.isfinite(value := float(plain)) else None


def items(text: str) -> list[str]:
    """The parts between its commas. They are not folded, since they may name files."""
    return [each.strip() for each in re.split(f"[{COMMAS}]", text)]


def words(text: str) -> list[str]:
    """In lower case. Any separator that people use counts as a space."""
    return re.findall(r"[^\s,;/|]+", word(text))


def option_value(text: str) -> object:
    """A number, a flag, none or a word; several with commas between them; or JSON."""
    text = folded(text)
    if text.startswith(("{", "[", '"')):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(text)
    values = [_plain_value(each.strip("'\"")) for each in items(text.strip("[]()"))]
    return values if values[1:] else values[0]


def _plain_value(text: str) -> object:
    value = number(text)
    return _CONSTANTS.get(word(text), text) if value is None else value


def as_typed(value: object) -> str:
    """What `option_value` reads as that value."""
    plain = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return plain if option_value(plain) == value else json.dumps(value)
