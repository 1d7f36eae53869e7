"""Builds the spectra of the synthetic readers, in kyuuri_env/app/voice/voices: `make voices`.

Open JTalk speaks each mora once with the HTS voice "Mei", and the WORLD vocoder analyses it.
"""

import io

import numpy as np
import pyopenjtalk
import pyworld
from scipy.signal import resample_poly

from kyuuri_env.app.voice import bank
from kyuuri_env.app.voice.bank import FRAME_MS, FRAMES, FRICATIVES, HERTZ, RATE, STOPS
from kyuuri_env.core.files import write_atomically

LONGEST_CONSONANT_MS, HISS_MS, GLIDE_MS = 65, 100, 70
# Amplitudes, as parts of the vowel's. The floor under a voiced consonant keeps the chant legato.
HISS_LEVELS = {"s": 0.3, "sh": 0.4, "h": 0.18, "f": 0.16}
BURST_LEVELS, VOICED_LEVELS, CLOSURE_LEVEL = (0.12, 0.45), (0.55, 1), 0.003
# Spoken first, an r comes out as a d, an h as a k, and a voiced stop without its voice.
AFTER_A_VOWEL = ("r", "g", "d", "b", "z", "j", *FRICATIVES)


def analysed(mora):
    """The power and the noisiness of each frame, and where the mora and its vowel begin and end."""
    katakana = "".join(chr(ord(kana) + 0x60) for kana in mora)
    before = "ア" if bank.consonant_of(mora) in AFTER_A_VOWEL else ""
    labels = pyopenjtalk.extract_fullcontext(f"{before}{katakana}ー")
    # Open JTalk reports no times, but each label spoken alone is as long as within the whole.
    lengths = [
        len(wave) / rate * 1000
        for wave, rate in (pyopenjtalk.synthesize([each]) for each in labels)
    ]
    edges = np.round(np.cumsum(lengths) / FRAME_MS).astype(int)
    wave, rate = pyopenjtalk.synthesize(labels)
    wave = resample_poly(wave / 2**15, RATE, rate)
    _, power, noise = pyworld.wav2world(wave, RATE, frame_period=FRAME_MS)
    hertz = np.linspace(0, RATE / 2, power.shape[1])
    power, noise = (np.array([np.interp(HERTZ, hertz, row) for row in x]) for x in (power, noise))
    return power, noise, edges[len(before)], edges[-4], edges[-2]


def frames_of(mora):
    """Its consonant, the glide into its vowel, and then that vowel held at a power of 1."""
    power, noise, begins, vowel, ends = analysed(mora)
    consonant = bank.consonant_of(mora)
    hisses, stops = consonant in FRICATIVES, consonant in STOPS
    spoken_ms = min(LONGEST_CONSONANT_MS, (vowel - begins) * FRAME_MS)
    length = (HISS_MS if hisses else spoken_ms) // FRAME_MS
    steady = min(vowel + GLIDE_MS // FRAME_MS, (vowel + ends) // 2)
    glide = np.arange(vowel, steady) if length else []
    first = min(begins + 3 * hisses + 2 * (not hisses and not stops), vowel)
    indices = np.concatenate([np.linspace(first, vowel, length), glide, np.full(FRAMES, steady)])
    power, noise = power[indices.astype(int)], noise[indices.astype(int)]

    spoken, levels = np.sqrt(power.mean(axis=1) / power[-1].mean()), np.ones(len(power))
    levels[:length] = np.clip(spoken[:length], *(BURST_LEVELS if stops else VOICED_LEVELS))
    if hisses:  # A hiss that sets in at once is heard as ts or k, so it swells.
        levels[:length] = np.interp(range(length), [0, 0.6 * length], [0.1, HISS_LEVELS[consonant]])
    levels[length : length + 3] = np.linspace(levels[max(length - 1, 0)], 1, 5)[1:-1]
    if hisses or stops:
        noise[: max(length - 2, 1)], noise[length:] = 1, noise[-1]
    else:  # The voice goes on, under whatever friction the consonant has.
        voiced = HERTZ < 2000 if consonant in ("z", "j") else HERTZ >= 0
        noise[:, voiced], noise[length:] = noise[-1, voiced], noise[-1]
    power *= (levels**2 / power.mean(axis=1))[:, None]

    closure = np.zeros(bank.CLOSURE_FRAMES * stops, int)
    power = np.concatenate([power[closure] * (CLOSURE_LEVEL / levels[0]) ** 2, power])
    return power[:FRAMES], np.concatenate([noise[closure], noise])[:FRAMES]


if __name__ == "__main__":
    power, noise = np.array([frames_of(mora) for mora in bank.MORAE]).transpose(1, 0, 2, 3)
    steps = 255 + (10 * np.log10(power) - bank.LOUDEST_DECIBELS) * bank.STEPS_A_DECIBEL
    content, arrays = io.BytesIO(), {"power": steps, "noise": noise * 255}
    np.savez_compressed(
        content, **{name: each.round().clip(0, 255).astype("u1") for name, each in arrays.items()}
    )
    write_atomically(bank.FILE, content.getvalue())
    print(f"{len(content.getvalue()):,} bytes")
