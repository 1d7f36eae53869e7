"""What a synthetic reader hands to the speaker, and its pitch and level."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kyuuri_env.app.voice.bank import RATE, load_filters
from kyuuri_env.app.window.karuta.reciter import Chant

HOP_MS = 10
_HOP = RATE * HOP_MS // 1000


class Tape(list):
    def speak(self, samples, at=0):
        assert at == sum(map(len, self)), "the pieces of a verse must join"
        self.append(samples)


def sung(reader, sounds):
    chant = Chant(tape := Tape())
    chant.voice = reader, load_filters(reader)
    chant.add_sounds(sounds)
    for ms in range(sounds[0].ms, sounds[-1].ms + sounds[-1].length, 20):
        chant.advance(ms)
    return np.concatenate(tape)


def _windows(samples, size):
    return sliding_window_view(np.pad(samples, size // 2), size)[::_HOP]


def decibels(samples):
    """From the peak."""
    power = _windows(samples**2, 4 * _HOP) @ np.hanning(4 * _HOP) + 1e-12
    return 10 * np.log10(power / power.max())


def audible_seconds(samples):
    return np.flatnonzero(decibels(samples) > -30)[-1] * HOP_MS / 1000


def falls(samples):
    """How often the level drops by 12 dB, before the last vowel fades."""
    is_low = decibels(samples)[:-150] < -12
    return np.count_nonzero(is_low[1:] & ~is_low[:-1])


def semitones(samples, note_hz):
    """From that note, by autocorrelation. NaN where there is no clear pitch."""
    period = RATE / note_hz
    shortest, longest = int(0.8 * period), int(2.1 * period)
    frames = _windows(samples, 3 * longest // 2 * 2)
    taper = np.hanning(frames.shape[1])

    def likeness(rows):
        return np.fft.irfft(np.abs(np.fft.rfft(rows, 2 * len(taper))) ** 2)[..., : longest + 1]

    alike = likeness(frames * taper) / likeness(taper)
    alike /= alike[:, :1] + 1e-12
    # A sound is as like itself after two periods as after one.
    lags = shortest + (
        alike[:, shortest:longest] - np.linspace(0, 0.15, longest - shortest)
    ).argmax(1)
    before, peak, after = (alike[np.arange(len(lags)), lags + step] for step in (-1, 0, 1))
    exact = lags + np.clip((before - after) / (2 * (before - 2 * peak + after) - 1e-12), -1, 1)
    return np.where(peak > 0.6, 12 * np.log2(period / exact), np.nan)
