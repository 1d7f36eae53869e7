"""The spectra from which the synthetic readers are sung: each mora once, frame by frame.

Every poem is put together from the same morae, so none can be told by its intonation.
"""

import functools
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.games.karuta.hearing import SOUNDS_OF
from kyuuri_env.games.karuta.poems import split_morae
from kyuuri_env.match.karuta.reading import READ_ALOUD, VOICES

FILE = Path(__file__).with_name("voices") / "morae.npz"
RATE, FFT_SIZE = 24_000, 512
HERTZ = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
# A mora's last frame is its steady vowel.
FRAME_MS, FRAMES = 5, 40
MORAE = sorted(
    {
        mora
        for poem in READ_ALOUD.values()
        for mora in split_morae(poem.upper_reading + poem.lower_reading)
    }
)
# The file holds bytes, which count half decibels up to the loudest.
STEPS_A_DECIBEL, LOUDEST_DECIBELS = 2, 30

STOPS, FRICATIVES = ("k", "ky", "t", "ch", "ts"), ("s", "sh", "h", "f")
# A stop's frames begin with the silence in which the mouth is closed.
CLOSURE_FRAMES = 7

# [mora, frame, voiced or noisy part, frequency]: the logarithm of a minimum-phase filter.
Filters = NDArray[np.complex64]


def consonant_of(mora: str) -> str:
    return SOUNDS_OF[mora][0]


@functools.lru_cache(maxsize=2)
def load_filters(reader: str) -> Filters:
    """With that reader's throat, brightness and breath."""
    voice = VOICES[reader]
    with np.load(FILE) as file:
        decibels = (file["power"].astype(np.float32) - 255) / STEPS_A_DECIBEL + LOUDEST_DECIBELS
        noisy_share = (file["noise"] / np.float32(255)) ** 2
    levels = (10 ** (decibels / 10)).mean(axis=-1, keepdims=True)

    source = np.minimum(np.arange(len(HERTZ)) / voice.throat, len(HERTZ) - 1.001)
    below, part = source.astype(int), source % 1
    decibels = decibels[..., below] * (1 - part) + decibels[..., below + 1] * part
    decibels += voice.brightness * np.log2(np.maximum(HERTZ / 1000, 1))
    decibels[..., 0] -= 20  # A train of pulses would have a constant part.
    power = 10 ** (decibels / 10)
    power *= levels / power.mean(axis=-1, keepdims=True)

    noisy_share = np.maximum(noisy_share, voice.breath * np.clip(HERTZ / 2000, 0.02, 1) ** 2)
    parts = np.stack([power * np.maximum(1 - noisy_share, 1e-6), power * noisy_share], axis=2)
    cepstra = np.fft.irfft(np.log(parts.astype(np.float32)) / 2)
    cepstra[..., 1 : FFT_SIZE // 2] *= 2
    cepstra[..., FFT_SIZE // 2 + 1 :] = 0
    return np.fft.rfft(cepstra).astype(np.complex64)
