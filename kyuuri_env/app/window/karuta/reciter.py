"""Reads aloud, each sound at its time: in a match as views bring them, or one poem on its own."""

import functools
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.app.voice.bank import RATE, Filters, load_filters
from kyuuri_env.app.voice.recordings import Recordings
from kyuuri_env.app.voice.singer import Singer
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.sound import Samples, Speaker
from kyuuri_env.games.karuta.poems import POEMS
from kyuuri_env.match.karuta.reading import BREATH_MS, VOICES, Sound, SyntheticReading
from kyuuri_env.match.karuta.types import LiveView

# A held vowel is sung in pieces, so that none keeps the window from its input for long.
_LONGEST_PIECE_MS = 240
_SUNG_AHEAD_MS = 250  # A sound device may fetch its samples well before they are heard.
# A verse that is later than this loses its beginning, or all of it would be late.
_TOLERATED_MS = 20


class _Piece(NamedTuple):
    ms: int
    joins: bool
    samples: Callable[[], Samples]


class Chant:
    def __init__(self, speaker: Speaker) -> None:
        self._speaker = speaker
        # The synthetic reader's name and filters. Until they are loaded it is silent.
        self.voice: tuple[str, Filters] | None = None
        self._due: deque[_Piece] = deque()
        self._singer: Singer | None = None
        self._last: Sound | None = None
        self._began_ms = 0

    def hush(self) -> None:
        self._due.clear()
        self._last = None
        self._speaker.hush()

    def add_recording(self, ms: int, samples: NDArray[np.int16]) -> None:
        self._due.append(_Piece(ms, False, lambda: samples * np.float32(2**-15)))

    def add_sounds(self, sounds: Iterable[Sound]) -> None:
        for sound in sounds:
            joins = self._last is not None and self._last.ms + self._last.length == sound.ms
            count = max(-(-sound.length // _LONGEST_PIECE_MS), 1)
            for index in range(count):
                start, end = (each * sound.length // count for each in (index, index + 1))
                sing = functools.partial(self._sing, sound, start, end, joins or index > 0)
                self._due.append(_Piece(sound.ms + start, joins or index > 0, sing))
            self._last = sound

    def break_off(self) -> None:
        """No more of this verse will come."""
        if (last := self._last) and not last.fades:
            ending = functools.partial(self._die_away, last)
            self._due.append(_Piece(last.ms + last.length, True, ending))
        self._last = None

    def advance(self, ms: float) -> None:
        while self._due and self._due[0].ms - _SUNG_AHEAD_MS * self._due[0].joins <= ms:
            piece = self._due.popleft()
            if not piece.joins:
                self._began_ms = piece.ms if ms - piece.ms <= _TOLERATED_MS else round(ms)
                self._speaker.speak(piece.samples()[(self._began_ms - piece.ms) * RATE // 1000 :])
                continue
            at = (piece.ms - self._began_ms) * RATE // 1000
            skipped = max(1 - at, 0)
            self._speaker.speak(piece.samples()[skipped:], at + skipped)

    def _sing(self, sound: Sound, start_ms: int, end_ms: int, joins: bool) -> Samples:
        if self.voice is None or end_ms <= start_ms:
            return np.zeros(0)
        if self._singer is None or not joins:
            self._singer = Singer(self.voice[1], VOICES[self.voice[0]].pitch_hz)
        return self._singer.sing(sound, start_ms, end_ms)

    def _die_away(self, sound: Sound) -> Samples:
        return self._singer.break_off(sound) if self._singer else np.zeros(0)


@functools.cache
def _poem_opening(morae: tuple[str, ...]) -> int | None:
    """Any poem that begins so. All of them are chanted alike that far."""
    openings = ((number, tuple(poem.morae[: len(morae)])) for number, poem in POEMS.items())
    return next((number for number, opening in openings if opening == morae), None)


def _heard(view: LiveView, reading: SyntheticReading) -> list[Sound]:
    """The view has the times, which hold even if a server of another release has set them."""
    poem = _poem_opening(tuple(view["heard"]))
    known = reading.upper(poem) if poem else ()
    times = zip(known, view["onsets"], view["lengths"], strict=False)
    return [sound._replace(ms=ms, length=length) for sound, ms, length in times]


class Reciter:
    def __init__(self, app: App, recordings: Recordings | None = None) -> None:
        self._app, self._recordings, self._chant = app, recordings, Chant(app.speaker)
        self._reader = ""
        self._round: int | None = None  # the poem's index in the match
        self._heard, self._is_judged = 0, False
        self.lead_in: list[Sound] = []

    def advance(self, ms: float) -> None:
        """`ms` counts from the start of the upper verse."""
        self._chant.advance(ms)

    def prepare(self, reader: str) -> None:
        if reader != self._reader and reader in VOICES and self._app.speaker.works:
            self._reader, loaded = reader, functools.partial(setattr, self._chant, "voice")
            self._app.later(lambda: (reader, load_filters(reader)), loaded)

    def read_whole(self, poem: int, reading: SyntheticReading) -> None:
        """Both verses, from time 0. The recordings come before the synthetic reader."""
        self._chant.hush()
        if recordings := self._recordings:
            upper, lower = (recordings.samples[poem, verse] for verse in ("upper", "lower"))
            self._chant.add_recording(0, upper)
            self._chant.add_recording(len(upper) * 1000 // RATE + BREATH_MS, lower)
        else:
            self._chant.add_sounds(reading.whole(poem))

    def see(self, view: LiveView) -> None:
        self.prepare(view["reader"])
        is_synthetic = not self._recordings and view["reader"] in VOICES
        reading = None
        if is_synthetic:
            reading = SyntheticReading(view["reader"], view["cadence"]).paced(view["options"])
        if view["stage"] == "reading" and self._round != len(view["read"]):
            self._round, self._heard, self._is_judged = len(view["read"]), 0, False
            self._chant.hush()
            self._begin(view, reading)
        if self._round is None or self._is_judged:
            return
        if verdict := view["verdict"]:
            self._is_judged = True
            self._finish(verdict["poem"], reading, breaks_off=view["cadence"] != "full")
        elif reading and len(view["heard"]) > self._heard:
            self._chant.add_sounds(_heard(view, reading)[self._heard :])
            self._heard = len(view["heard"])

    def _begin(self, view: LiveView, reading: SyntheticReading | None) -> None:
        previous = view["read"][-1] if view["read"] else 0
        if reading:
            self.lead_in = reading.lead_in(previous)
            self._chant.add_sounds(self.lead_in)
        elif (recordings := self._recordings) and (cue := view["cue"]):
            for verse, ms, skipped in recordings.reading(view["cadence"]).lead_in(previous):
                samples = recordings.samples[previous, verse][skipped * RATE // 1000 :]
                self._chant.add_recording(ms, samples)
            self._chant.add_recording(0, recordings.samples[cue, "upper"])

    def _finish(self, poem: int, reading: SyntheticReading | None, breaks_off: bool) -> None:
        if reading and breaks_off:
            self._chant.break_off()
        elif reading:
            self._chant.add_sounds(reading.upper(poem)[self._heard :])
        elif breaks_off:
            self._chant.hush()
