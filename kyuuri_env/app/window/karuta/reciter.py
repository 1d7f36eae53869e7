"""Reads aloud in a match, as views bring the sounds, or one poem on its own."""

import functools

from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.karuta.bank import RATE, load_filters
from kyuuri_env.app.window.karuta.chant import Chant
from kyuuri_env.app.window.karuta.recordings import Recordings
from kyuuri_env.games.karuta.poems import POEMS
from kyuuri_env.match.karuta.reading import BREATH_MS, VOICES, Sound, SyntheticReading
from kyuuri_env.match.karuta.types import LiveView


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
