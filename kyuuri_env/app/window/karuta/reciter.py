"""Reads aloud: each sound is played at its time, as views bring it."""

import functools
import heapq
import itertools
from collections.abc import Callable

import numpy as np

from kyuuri_env.app.window.karuta import bank
from kyuuri_env.app.window.karuta.recordings import Recordings
from kyuuri_env.app.window.sound import Samples, Speaker, decoded
from kyuuri_env.core.types import Floats
from kyuuri_env.match.karuta.reading import VOICES, Sound, SyntheticReading
from kyuuri_env.match.karuta.types import LiveView

# A sound that could not be played in time is left out, not heaped on the next.
_TOO_LATE_MS = 120


@functools.lru_cache(maxsize=2)
def load_bank(reader: str) -> Floats:
    return np.asarray(decoded(bank.FOLDER / f"{reader}.ogg") / np.float32(2**15), np.float32)


class Reciter:
    def __init__(self, speaker: Speaker, recordings: Recordings | None = None) -> None:
        self._speaker, self._recordings = speaker, recordings
        # The synthetic reader's clips. Until they are loaded it is silent.
        self.clips: Floats | None = None
        self._due: list[tuple[int, int, Callable[[], Samples]]] = []
        self._order = itertools.count()
        self._poem: int | None = None  # its index in the match
        self._heard = 0
        self.lead_in: list[Sound] = []

    def see(self, view: LiveView) -> None:
        if view["stage"] == "reading" and self._poem != len(view["read"]):
            self._poem, self._heard, self._due = len(view["read"]), 0, []
            self._speaker.hush()
            self._begin(view, view["read"][-1] if view["read"] else 0)
        if self._recordings and view["verdict"] and view["cadence"] != "full" and not self._heard:
            self._heard = 1
            self._speaker.hush()  # The reader breaks off.
        if self._recordings or self._poem is None or view["reader"] not in VOICES:
            return
        sounds = [
            Sound(*each, low=not index)
            for index, each in enumerate(
                zip(view["heard"], view["onsets"], view["lengths"], strict=True)
            )
        ]
        if view["verdict"] and view["cadence"] == "full":  # The reader finishes the verse.
            sounds = list(SyntheticReading(view["reader"]).upper(view["verdict"]["poem"]))
        self._sing(view["reader"], sounds[self._heard :])
        self._heard = max(self._heard, len(sounds))

    def _begin(self, view: LiveView, previous: int) -> None:
        if (recordings := self._recordings) and (cue := view["cue"]):
            parts = recordings.reading(view["cadence"]).lead_in(previous)
            files = [
                (ms, recordings.samples[previous, verse][skip * bank.RATE // 1000 :])
                for verse, ms, skip in parts
            ]
            for ms, samples in (*files, (0, recordings.samples[cue, "upper"])):
                self._add(ms, functools.partial(np.multiply, samples, np.float32(2**-15)))
        elif view["reader"] in VOICES:
            self.lead_in = SyntheticReading(view["reader"], view["cadence"]).lead_in(previous)
            self._sing(view["reader"], self.lead_in)

    def _sing(self, reader: str, sounds: list[Sound]) -> None:
        def samples(sound: Sound) -> Samples:
            return (
                np.zeros(0) if self.clips is None else bank.sung(self.clips, VOICES[reader], sound)
            )

        for sound in sounds:
            self._add(sound.ms, functools.partial(samples, sound))

    def _add(self, ms: int, samples: Callable[[], Samples]) -> None:
        heapq.heappush(self._due, (ms, next(self._order), samples))

    def advance(self, ms: float) -> None:
        """`ms` counts from the start of the upper verse."""
        while self._due and self._due[0][0] <= ms:
            due, _, samples = heapq.heappop(self._due)
            if ms - due < _TOO_LATE_MS:
                self._speaker.play(samples())
