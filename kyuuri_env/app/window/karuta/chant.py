"""Plays a reader's sounds at their times. Those that follow one another join without a gap."""

import functools
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.app.window.karuta.bank import RATE, Filters
from kyuuri_env.app.window.karuta.singer import Singer
from kyuuri_env.app.window.sound import Samples, Speaker
from kyuuri_env.match.karuta.reading import VOICES, Sound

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
