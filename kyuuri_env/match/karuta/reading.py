"""The readers, and when each of their sounds falls. Times count from the upper verse's start."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from kyuuri_env.core.errors import one_of
from kyuuri_env.games.karuta.poems import POEMS, Poem, split_morae
from kyuuri_env.games.karuta.referee import VERSE_MS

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

LOWER_MS, DRAWN_OUT_MS, SILENCE_MS, BREATH_MS = 5000, 3000, 1000, 600
SHORT_LOWER_MS = 2600
# What comes before an upper verse: all of the last poem's lower verse, its end, or only silence.
CADENCES = ("full", "short", "bare")
_PHRASE_END_BEATS, _VERSE_END_BEATS = 1.5, 3.5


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
    # A verse opens on the lower of the chant's two notes.
    low: bool = False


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


def chant(text: str, mora_ms: float, start: float, last_ms: float) -> list[Sound]:
    """A mora's time depends only on those before it, so it cannot betray the poem."""
    sounds: list[Sound] = []
    for phrase in text.split():
        morae = split_morae(phrase)
        for index, mora in enumerate(morae):
            length = mora_ms * (_PHRASE_END_BEATS if index == len(morae) - 1 else 1)
            sounds.append(Sound(mora, round(start), round(length), low=not sounds))
            start += length
    return [*sounds[:-1], sounds[-1]._replace(length=round(last_ms))]


@dataclass(frozen=True)
class SyntheticReading:
    reader: str = "sakura"
    cadence: str = "full"

    def __post_init__(self) -> None:
        one_of("reader", self.reader, VOICES)
        one_of("cadence", self.cadence, CADENCES)

    def cue(self, poem: int) -> None:
        return None

    def upper(self, poem: int) -> Sequence[Sound]:
        return _upper(poem, VOICES[self.reader].mora_ms)

    def lead_ms(self, previous: int) -> int:
        sounds = self.lead_in(previous)
        return -sounds[0].ms if sounds else SILENCE_MS

    def lead_in(self, previous: int) -> list[Sound]:
        """All that is chanted before the silence, at negative times."""
        text, mora_ms = READ_ALOUD[previous].lower_reading, VOICES[self.reader].mora_ms
        if self.cadence == "bare":
            return []
        if self.cadence == "short":
            sounds = chant(text.split()[-1], mora_ms, -SILENCE_MS - SHORT_LOWER_MS, 0)
            return [*sounds[:-1], sounds[-1]._replace(length=-SILENCE_MS - sounds[-1].ms)]
        start = -SILENCE_MS - DRAWN_OUT_MS - LOWER_MS
        beat = LOWER_MS / (len(split_morae(text)) + _PHRASE_END_BEATS - 1)
        sounds = chant(text, beat, start, beat + DRAWN_OUT_MS)
        if previous:
            return sounds
        # The opening poem is read whole, and then its lower verse again.
        start -= BREATH_MS + LOWER_MS
        first_time = chant(text, beat, start, beat)
        upper = chant(OPENING.upper_reading, mora_ms, 0, mora_ms * _VERSE_END_BEATS)
        start -= BREATH_MS + upper[-1].ms + upper[-1].length
        return [*(each._replace(ms=each.ms + start) for each in upper), *first_time, *sounds]


def synthetic_reading(reader: str, cadence: str) -> SyntheticReading:
    """The first reader stands in for one that is not synthetic."""
    return SyntheticReading(reader if reader in VOICES else next(iter(VOICES)), cadence)


@functools.cache
def _upper(poem: int, mora_ms: int) -> Sequence[Sound]:
    *sounds, last = chant(POEMS[poem].upper_reading, mora_ms, 0, mora_ms * _VERSE_END_BEATS)
    return (*sounds, last._replace(length=min(last.length, VERSE_MS - last.ms)))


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

    def cue(self, poem: int) -> int:
        return poem

    def upper(self, poem: int) -> Sequence[Sound]:
        onsets = list(self.onsets.get(poem) or [0])
        morae, usual_ms = POEMS[poem].morae, VOICES["sakura"].mora_ms
        while len(onsets) <= len(morae):
            onsets.append(onsets[-1] + usual_ms)
        onsets[len(morae)] = max(onsets[len(morae)], self.upper_ms[poem])
        spans = itertools.pairwise(onsets)
        return [Sound(mora, ms, end - ms) for mora, (ms, end) in zip(morae, spans, strict=False)]

    def lead_ms(self, previous: int) -> int:
        parts = self.lead_in(previous)
        return -parts[0][1] if parts else SILENCE_MS

    def lead_in(self, previous: int) -> list[tuple[str, int, int]]:
        """Which verse of `previous` is played when, and how much of its beginning is left out."""
        lower = self.lower_ms[previous]
        if self.cadence == "bare":
            return []
        skipped = max(lower - SHORT_LOWER_MS, 0) if self.cadence == "short" else 0
        parts = [("lower", -SILENCE_MS - lower + skipped, skipped)]
        if self.cadence == "full" and not previous:
            parts.insert(0, ("lower", parts[0][1] - BREATH_MS - lower, 0))
            parts.insert(0, ("upper", parts[0][1] - BREATH_MS - self.upper_ms[0], 0))
        return parts
