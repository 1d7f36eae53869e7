"""The readers, and when each of their sounds falls. Times count from the upper verse's start."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, Self, cast

from kyuuri_env.core.errors import one_of
from kyuuri_env.core.types import OptionValues
from kyuuri_env.games.karuta.options import USUAL_MORA_MS
from kyuuri_env.games.karuta.poems import POEMS, Poem, split_morae

OPENING = Poem(
    0,
    "王仁",
    "難波津に 咲くやこの花 冬ごもり",
    "今を春べと 咲くやこの花",
    "なにはづに さくやこのはな ふゆごもり",
    "なにわずに さくやこのはな ふゆごもり",
    "いまおはるべと さくやこのはな",
    "",
)
READ_ALOUD = {0: OPENING, **POEMS}

# The standard is 5-3-1-6 seconds: the lower verse, its drawn-out end, silence and the upper verse.
# The end is given a little more, in which it fades out of hearing.
LOWER_MS, DRAWN_OUT_MS, SILENCE_MS, BREATH_MS = 5000, 3450, 1000, 600
SHORT_LOWER_MS = 2600
# What comes before an upper verse: all of the last poem's lower verse, its end, or only silence.
CADENCES = ("full", "short", "bare")
# When a verse's last phrase begins, after a held vowel.
_UPPER_TURN_MS, _LOWER_TURN_MS = 4000, 3000
_LAST_PHRASE_MS, _LAST_VOWEL_MS = 1400, 2000
_FIRST_PHRASE_END_BEATS, _LEAST_HELD_BEATS = 2, 3


class Voice(NamedTuple):
    mora_ms: int
    pitch_hz: int
    # Scales the resonances: below 1 is a larger throat.
    throat: float
    # Decibels an octave added above 1 kHz, and the part of the sound that is breath.
    brightness: float
    breath: float


VOICES = {
    "sakura": Voice(200, 262, 1.00, 0.0, 0.02),
    "matsu": Voice(220, 110, 0.80, -1.0, 0.02),
    "ume": Voice(180, 330, 1.08, 2.0, 0.01),
    "take": Voice(170, 147, 0.86, 3.0, 0.01),
    "fuji": Voice(230, 196, 0.95, -3.0, 0.12),
    "kiri": Voice(240, 92, 0.74, 1.0, 0.06),
    "momiji": Voice(160, 392, 1.17, -1.5, 0.05),
    "yanagi": Voice(190, 170, 0.90, -2.0, 0.22),
}


class Sound(NamedTuple):
    mora: str
    ms: int
    length: int
    glides: bool = False  # up to the reciting note
    fades: bool = False


class Reading(Protocol):
    """The times of one reader's sounds, which is all that a match needs of a reader."""

    @property
    def reader(self) -> str: ...

    @property
    def cadence(self) -> str: ...

    def lead_ms(self, previous: int) -> int:
        """From the start of a round to its upper verse, after the poem `previous` or 0."""

    def upper(self, poem: int) -> Sequence[Sound]: ...

    def cue(self, poem: int) -> int | None:
        """The poem, if the listener's machine must know it beforehand to play it."""

    def paced(self, options: OptionValues) -> "Reading":
        """At the pace that a match's options ask for, if the reader can change it."""


def _phrase(text: str, start: float, beat: float, end: float, glides: bool = True) -> list[Sound]:
    """Its last mora is held until `end`."""
    morae = split_morae(text)
    edges = [*(round(start + index * beat) for index in range(len(morae))), round(end)]
    return [
        Sound(mora, ms, until - ms, glides and ms == edges[0])
        for mora, (ms, until) in zip(morae, itertools.pairwise(edges), strict=True)
    ]


def _beats(text: str) -> int:
    """Before a phrase's last mora."""
    return len(split_morae(text)) - 1


def _fading(sounds: Sequence[Sound]) -> tuple[Sound, ...]:
    return (*sounds[:-1], sounds[-1]._replace(fades=True))


@functools.cache
def _upper(poem: int, mora_ms: int) -> Sequence[Sound]:
    """Until the kimariji, a mora's time depends only on those before it, and so betrays nothing."""
    first, second, third = READ_ALOUD[poem].upper_reading.split()
    onward = (_beats(first) + _FIRST_PHRASE_END_BEATS) * mora_ms
    turn = max(onward + (_beats(second) + _LEAST_HELD_BEATS) * mora_ms, _UPPER_TURN_MS)
    beat = max(_LAST_PHRASE_MS / _beats(third), mora_ms)
    return _fading(
        _phrase(first, 0, mora_ms, onward)
        + _phrase(second, onward, mora_ms, turn, glides=False)
        + _phrase(third, turn, beat, turn + _beats(third) * beat + _LAST_VOWEL_MS)
    )


def _lower(poem: int, mora_ms: int, last_ms: int) -> Sequence[Sound]:
    first, second = READ_ALOUD[poem].lower_reading.split()
    beat = (LOWER_MS - _LOWER_TURN_MS) / _beats(second)
    # A real reader dips here in about half of the poems.
    closing = _phrase(second, _LOWER_TURN_MS, beat, LOWER_MS + last_ms, glides=poem % 2 == 0)
    return _fading(_phrase(first, 0, mora_ms, _LOWER_TURN_MS) + closing)


def _ending_at(ms: int, verse: Sequence[Sound]) -> list[Sound]:
    shift = ms - verse[-1].ms - verse[-1].length
    return [each._replace(ms=each.ms + shift) for each in verse]


@dataclass(frozen=True)
class SyntheticReading:
    reader: str = "sakura"
    cadence: str = "full"
    # Of the upper verse. At the usual pace, each reader keeps a tempo of its own.
    mora_ms: int = USUAL_MORA_MS

    def __post_init__(self) -> None:
        one_of("reader", self.reader, VOICES)
        one_of("cadence", self.cadence, CADENCES)

    def paced(self, options: OptionValues) -> Self:
        return replace(self, mora_ms=cast(int, options.get("mora_ms", USUAL_MORA_MS)))

    def cue(self, poem: int) -> None:
        return None

    def upper(self, poem: int) -> Sequence[Sound]:
        is_usual = self.mora_ms == USUAL_MORA_MS
        return _upper(poem, VOICES[self.reader].mora_ms if is_usual else self.mora_ms)

    def whole(self, poem: int) -> list[Sound]:
        """Both verses, one after the other."""
        upper = self.upper(poem)
        start = upper[-1].ms + upper[-1].length + BREATH_MS
        lower = _lower(poem, VOICES[self.reader].mora_ms, _LAST_VOWEL_MS)
        return [*upper, *(each._replace(ms=each.ms + start) for each in lower)]

    def lead_ms(self, previous: int) -> int:
        sounds = self.lead_in(previous)
        return -sounds[0].ms if sounds else SILENCE_MS

    def lead_in(self, previous: int) -> list[Sound]:
        """All that is chanted before the silence, at negative times."""
        mora_ms = VOICES[self.reader].mora_ms
        if self.cadence == "bare":
            return []
        if self.cadence == "short":
            phrase = READ_ALOUD[previous].lower_reading.split()[-1]
            return _ending_at(-SILENCE_MS, _fading(_phrase(phrase, 0, mora_ms, SHORT_LOWER_MS)))
        sounds = _ending_at(-SILENCE_MS, _lower(previous, mora_ms, DRAWN_OUT_MS))
        # The opening poem is read whole, and then its lower verse again.
        for verse in () if previous else (_lower(0, mora_ms, _LAST_VOWEL_MS), _upper(0, mora_ms)):
            sounds = _ending_at(sounds[0].ms - BREATH_MS, verse) + sounds
        return sounds


def synthetic_reading(reader: str, cadence: str) -> SyntheticReading:
    """The first reader stands in for one that is not synthetic."""
    return SyntheticReading(reader if reader in VOICES else next(iter(VOICES)), cadence)


@dataclass(frozen=True)
class RecordedReading:
    """A real reader's files. Only a local match can use them, since it gives the poem away."""

    reader: str
    cadence: str
    # By poem, with 0 for the opening one.
    upper_ms: Mapping[int, int]
    lower_ms: Mapping[int, int]
    # The first onsets of a verse, where they are known. The rest follow at the usual pace.
    onsets: Mapping[int, Sequence[int]]
    # The files that make up the opening poem, in the order in which they are played.
    opening: Sequence[str] = ("upper", "lower", "lower")

    def paced(self, options: OptionValues) -> Self:
        return self

    def cue(self, poem: int) -> int:
        return poem

    def upper(self, poem: int) -> Sequence[Sound]:
        onsets = list(self.onsets.get(poem) or [0])
        morae = POEMS[poem].morae
        while len(onsets) <= len(morae):
            onsets.append(onsets[-1] + USUAL_MORA_MS)
        onsets[len(morae)] = max(onsets[len(morae)], self.upper_ms[poem])
        spans = itertools.pairwise(onsets)
        return [Sound(mora, ms, end - ms) for mora, (ms, end) in zip(morae, spans, strict=False)]

    def lead_ms(self, previous: int) -> int:
        parts = self.lead_in(previous)
        return -parts[0][1] if parts else SILENCE_MS

    def lead_in(self, previous: int) -> list[tuple[str, int, int]]:
        """Which verse of `previous` is played when, and how much of its beginning is left out."""
        if self.cadence == "bare":
            return []
        verses = ["lower"] if previous else list(self.opening)
        parts, end = [], -SILENCE_MS
        for verse in reversed(verses[-1:] if self.cadence == "short" else verses):
            length = (self.upper_ms if verse == "upper" else self.lower_ms)[previous]
            skipped = max(length - SHORT_LOWER_MS, 0) if self.cadence == "short" else 0
            parts.append((verse, end - length + skipped, skipped))
            end -= length + BREATH_MS
        return parts[::-1]
