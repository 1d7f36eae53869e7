"""The hundred poems of the Ogura Hyakunin Isshu, their kimariji, and the decks to learn."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kyuuri_env.core.errors import InputError, short_repr, whole
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Int8s

POEM_COUNT = 100
NO_POEM = 0
# Arrays by poem are indexed by its number, so they have an unused slot for NO_POEM.
POEM_SLOTS = POEM_COUNT + 1
LONGEST_KIMARIJI = 6


@dataclass(frozen=True)
class Poem:
    number: int
    poet: str
    upper: str
    lower: str
    upper_kana: str  # in the classical spelling
    upper_reading: str  # as pronounced
    lower_reading: str
    card: str  # The torifuda: the lower verse in the classical spelling, without voicing marks.

    @property
    def morae(self) -> list[str]:
        """Of the upper verse, as pronounced."""
        return split_morae(self.upper_reading)


def split_morae(reading: str) -> list[str]:
    return re.findall(r"\S[ゃゅょ]?", reading)


def _read_table() -> dict[int, Poem]:
    with Path(__file__).with_name("poems.tsv").open(encoding="utf-8", newline="") as file:
        rows: list[dict[str, Any]] = list(csv.DictReader(file, delimiter="\t"))
    return {int(row["number"]): Poem(**{**row, "number": int(row["number"])}) for row in rows}


POEMS = _read_table()

# Every mora of an upper verse. Compiled code knows a mora by its index here.
MORAE = sorted({mora for poem in POEMS.values() for mora in poem.morae})
NO_MORA = -1
LONGEST_VERSE = max(len(poem.morae) for poem in POEMS.values())


def _tables() -> tuple[Int8s, Int8s]:
    verses = np.full((POEM_SLOTS, LONGEST_VERSE + 1), NO_MORA, np.int8)
    for number, poem in POEMS.items():
        verses[number, : len(poem.morae)] = [MORAE.index(mora) for mora in poem.morae]
    shared = np.cumprod(verses[:, None] == verses[None, :], axis=2).sum(axis=2).astype(np.int8)
    np.fill_diagonal(shared, 0)
    return verses, shared


# VERSES[poem] holds its morae, and SHARED[a, b] how many two different poems open with alike.
VERSES, SHARED = _tables()


@jitable
def kimariji_length(poem: int, unread: Int8s) -> int:
    """`unread` holds 1 for each poem that might still be read."""
    longest = np.int8(0)
    for other in range(POEM_SLOTS):
        longest = max(longest, np.int8(SHARED[poem, other] * unread[other]))
    return wide(longest) + 1


def kimariji(poem: int, unread: Iterable[int] | None = None, *, written: bool = False) -> str:
    """The shortest opening of a poem that no other of `unread` (by default, all) shares.

    It is spelt as pronounced. With `written`, it is spelt as players write it.
    """
    poem = whole("a poem", poem, 1, POEM_COUNT)
    flags = np.zeros(POEM_SLOTS, np.int8)
    if unread is not None and not isinstance(unread, Iterable):
        raise InputError(f"unread must be a list of poem numbers, not {short_repr(unread)}")
    for other in POEMS if unread is None else unread:
        flags[whole("a poem", other, 1, POEM_COUNT)] = 1
    sound = "".join(POEMS[poem].morae[: kimariji_length(poem, flags)])
    return _WRITTEN.get(sound, sound) if written else sound


# Players write these five with their particles は and を.
_WRITTEN = {
    "ひとわ": "ひとは",
    "いまわ": "いまは",
    "よのなかわ": "よのなかは",
    "かぜお": "かぜを",
    "よお": "よを",
}


_FIRST_SOUNDS = (
    "むすめふさほせ",
    "うつしもゆ",
    "いちひき",
    "はやよか",
    "み",
    "たこ",
    "おわ",
    "な",
    "あ",
)
_BY_READING = sorted(POEMS, key=lambda poem: POEMS[poem].upper_reading)

# By their first sounds. The first holds the seven cards that one mora decides.
DECKS = {
    sounds: [poem for sound in sounds for poem in _BY_READING if POEMS[poem].morae[0] == sound]
    for sounds in _FIRST_SOUNDS
}
LEARNING_ORDER = [poem for deck in DECKS.values() for poem in deck]
