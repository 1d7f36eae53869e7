"""Reads the numbers, words and lists that people type, wherever they type them."""

import math
import re
import unicodedata

_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,30}(\.[0-9]{0,30})?|(\.[0-9]{1,30}))(e[+-]?[0-9]{1,3})?")
_GROUPING = re.compile(r"(?<=[0-9])_(?=[0-9])")
# NFKC leaves these, which an input method or a word processor gives for the keys `,` and `-`.
_PUNCTUATION = str.maketrans({"、": ",", "−": "-", "‐": "-", "–": "-"})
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
