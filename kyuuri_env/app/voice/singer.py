"""Sings one verse, a piece at a time: glottal pulses and breath, through the filters of each mora.

A piece depends only on its own mora and on those before it.
"""

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.app.voice import bank
from kyuuri_env.app.voice.bank import FFT_SIZE, FRAME_MS, HERTZ, RATE, Filters
from kyuuri_env.match.karuta.reading import Sound

Curve = NDArray[np.float64]

_PER_MS = RATE // 1000
_HOP = FRAME_MS * _PER_MS
_VOWEL_LEVEL, _CEILING = 0.14, 0.9
_GLIDE_SEMITONES, _GLIDE_MS, _DIP_MS = 9.5, 200, 40
_VIBRATO_HZ, _VIBRATO_SEMITONES, _VIBRATO_SETS_IN_MS = 4, 0.6, (200, 450)
_FADE_MS, _FADE_DECIBELS, _ATTACK_MS, _RELEASE_MS = 1500, 42, 10, 60
# From one vowel into the next sound. The voice stops quicker than the mouth moves.
_BLEND_MS, _VOICELESS_BLEND_MS = 30, 10
_NO_GLIDE = (-4e6, -3e6, -2e6, -1e6)
_INDEX = {mora: index for index, mora in enumerate(bank.MORAE)}


def _vibrato(sound: Sound, ms: Curve) -> Curve:
    """In semitones."""
    swing = np.interp(ms, _VIBRATO_SETS_IN_MS, (0, _VIBRATO_SEMITONES))
    swing *= np.clip((sound.length - ms) / _RELEASE_MS, 0, 1)
    return np.asarray(swing * np.sin(2 * np.pi * _VIBRATO_HZ * ms / 1000))


def _gain(sound: Sound, ms: Curve, is_first: bool) -> Curve:
    gain = np.minimum(ms / _ATTACK_MS, 1) if is_first else np.ones_like(ms)
    if sound.fades:
        left = sound.length - ms
        faded = np.maximum(1 - left / min(_FADE_MS, sound.length), 0)
        gain *= 10 ** (-_FADE_DECIBELS * faded**2 / 20) * np.minimum(left / _RELEASE_MS, 1)
    return gain


class Singer:
    def __init__(self, filters: Filters, pitch_hz: float) -> None:
        self._filters, self._pitch_hz = filters, pitch_hz
        self._breath = np.random.default_rng(0)
        self._cycles = 1 - 1e-9  # So that the first sample has a pulse.
        self._ringing = np.zeros(FFT_SIZE)
        # The last frame of the mora before, and the latest one of this.
        self._before: Filters | None = None
        self._latest: Filters | None = None
        self._glide = _NO_GLIDE

    def sing(self, sound: Sound, start_ms: int, end_ms: int) -> Curve:
        """That part of a sound, as samples between -1 and 1. Pieces must be asked for in order."""
        if start_ms == 0:
            self._before = self._latest
        ms, is_first = np.arange(start_ms * _PER_MS, end_ms * _PER_MS) / _PER_MS, not self.is_legato
        if start_ms == 0 and sound.glides:
            self._glide = self._glide_of(sound)
        risen = np.interp(sound.ms + ms, self._glide, (1, 0, 0, 1))
        semitones = _vibrato(sound, ms) - _GLIDE_SEMITONES * (1 + np.cos(np.pi * risen)) / 2
        hertz = self._pitch_hz * 2 ** (semitones / 12)
        frames = self._frames(sound, ms[::_HOP])
        self._latest = frames[-1]
        voiced, noisy = np.exp(frames).transpose(1, 0, 2)

        wave = np.concatenate([self._ringing, np.zeros(len(ms))])
        for starts, spectra in (self._pulses(hertz, voiced), self._noise(len(ms), noisy)):
            places = starts[:, None] + np.arange(FFT_SIZE)
            wave += np.bincount(places.ravel(), np.fft.irfft(spectra).ravel(), len(wave))
        self._ringing = wave[len(ms) :]
        sung = wave[: len(ms)] * _gain(sound, ms, is_first) * _VOWEL_LEVEL
        return np.asarray(_CEILING * np.tanh(sung / _CEILING))

    def break_off(self, sound: Sound) -> Curve:
        """Lets the vowel of the last sound die away, where the verse is not to be finished."""
        held_ms = bank.FRAMES * FRAME_MS
        dying = sound._replace(length=held_ms + _RELEASE_MS, ms=sound.ms + sound.length - held_ms)
        samples = self.sing(dying, held_ms, dying.length)
        return samples * np.linspace(1, 0, len(samples))

    @property
    def is_legato(self) -> bool:
        return self._before is not None

    def _glide_of(self, sound: Sound) -> tuple[float, float, float, float]:
        """When the pitch leaves the note, is lowest, begins to rise, and is back on the note."""
        voice = self._frames(sound, np.arange(0.0, bank.FRAMES * FRAME_MS, FRAME_MS))[:, :1]
        # It waits for the end of a voiceless consonant, in which nobody would hear it.
        silent = np.flatnonzero(_log_power(voice) < _log_power(voice[-1]) - 3)
        lowest = sound.ms + _DIP_MS * self.is_legato
        rises = max(sound.ms + FRAME_MS * (int(silent.max(initial=-1)) + 1), lowest + 1)
        return lowest - _DIP_MS, lowest, rises, rises + _GLIDE_MS

    def _frames(self, sound: Sound, ms: Curve) -> Filters:
        consonant = bank.consonant_of(sound.mora)
        # After silence, the mouth is closed already.
        skipped = bank.CLOSURE_FRAMES * (consonant in bank.STOPS and not self.is_legato)
        indices = np.minimum((ms // FRAME_MS).astype(int) + skipped, bank.FRAMES - 1)
        frames: Filters = self._filters[_INDEX[sound.mora], indices]
        if self._before is None:
            return frames
        is_voiceless = consonant in bank.STOPS + bank.FRICATIVES
        blend_ms = _VOICELESS_BLEND_MS if is_voiceless else _BLEND_MS
        old = np.clip(1 - (ms + FRAME_MS / 2) / blend_ms, 0, 1).astype(np.float32)[:, None, None]
        blended = frames + old * (self._before - frames)
        if not is_voiceless:  # Halfway between two spectra, the peaks of both would be low.
            wanted = _log_power(frames) + old * (_log_power(self._before) - _log_power(frames))
            blended += (wanted - _log_power(blended)) / 2
        return np.asarray(blended, np.complex64)

    def _pulses(self, hertz: Curve, filters: Filters) -> tuple[NDArray[np.intp], Filters]:
        cycles = self._cycles + np.cumsum(hertz / RATE)
        starts = np.flatnonzero(np.diff(np.floor(cycles), prepend=0))
        self._cycles = cycles[-1] % 1
        pitch, spectra = hertz[starts, None], filters[starts // _HOP]
        period = RATE / pitch
        # A pulse falls between two samples, or the voice would be rough.
        delay = 1 - cycles[starts, None] % 1 * period
        shift = np.exp((-2j * np.pi / RATE * HERTZ * delay).astype(np.complex64))
        # A note's harmonics may hit or miss the resonances, and its level must not depend on that.
        power = np.abs(spectra) ** 2
        near = np.maximum(1 - np.abs((HERTZ + pitch / 2) % pitch - pitch / 2) / HERTZ[1], 0)
        sampled = (power * near)[:, 1:].sum(axis=1, keepdims=True) * pitch / HERTZ[1]
        gain = np.sqrt(period * power.sum(axis=1, keepdims=True) / sampled)
        return starts, np.asarray(spectra * shift * gain, np.complex64)

    def _noise(self, samples: int, filters: Filters) -> tuple[NDArray[np.intp], Filters]:
        white = self._breath.standard_normal((len(filters), _HOP), np.float32)
        white.ravel()[samples:] = 0
        return np.arange(len(filters)) * _HOP, np.asarray(np.fft.rfft(white, FFT_SIZE) * filters)


def _log_power(frames: Filters) -> NDArray[np.float32]:
    return np.asarray(np.log(np.exp(2 * frames.real).sum(axis=(-2, -1), keepdims=True)))
