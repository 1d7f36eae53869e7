"""Builds the eight readers in kyuuri_env/app/window/karuta/voices: `make voices`.

Open JTalk speaks each mora once with the HTS voice "Mei". The WORLD vocoder then sings it again on
each reader's two notes, with that reader's throat, brightness and breath.
"""

import io

import numpy as np
import pyopenjtalk
import pyworld
import soundfile
from scipy.signal import resample_poly

from kyuuri_env.app.window.karuta.bank import CLIP, FOLDER, MORAE, RATE, SLOT, SLOTS, period
from kyuuri_env.core.files import write_atomically
from kyuuri_env.games.karuta.hearing import SOUNDS_OF
from kyuuri_env.match.karuta.reading import VOICES

FRAME_MS = 5
LONGEST_CONSONANT_MS, HISS_MS, GLIDE_MS = 75, 100, 70
# Each with its loudness as a part of the vowel's.
FRICATIVES = {"s": 0.3, "sh": 0.4, "h": 0.18, "f": 0.16}
AFTER_A_VOWEL = ("r", *FRICATIVES)
VOWEL_LEVEL, AUDIBLE = 0.16, 0.008


def spoken(mora):
    """The spectrum, the noisiness and the voicing of a mora's frames, with its vowel held."""
    katakana = "".join(chr(ord(kana) + 0x60) for kana in mora)
    consonant, _ = SOUNDS_OF[mora]
    # Spoken first, an r comes out as a d and an h as a k.
    before = "ア" * (consonant in AFTER_A_VOWEL)
    labels = pyopenjtalk.extract_fullcontext(f"{before}{katakana}ー")
    # Open JTalk reports no times, but each label spoken alone is as long as within the whole.
    lengths = [
        len(wave) / rate * 1000
        for wave, rate in (pyopenjtalk.synthesize([each]) for each in labels)
    ]
    edges = np.round(np.cumsum(lengths) / FRAME_MS).astype(int)
    wave, rate = pyopenjtalk.synthesize(labels)
    wave = resample_poly(wave / 2**15, RATE, rate)
    pitch, spectrum, noise = pyworld.wav2world(wave, RATE, frame_period=FRAME_MS)

    begins, vowel, ends = edges[len(before)], edges[-4], edges[-2]
    hisses = consonant in FRICATIVES
    length = (
        HISS_MS if hisses else min(LONGEST_CONSONANT_MS, (vowel - begins) * FRAME_MS)
    ) // FRAME_MS
    steady = min(vowel + GLIDE_MS // FRAME_MS, (vowel + ends) // 2)
    parts = [
        np.linspace(begins + 3 * hisses, vowel, length),
        np.arange(vowel, steady),
        np.full(120, steady),
    ]
    frames = np.concatenate(parts).astype(int)
    voiced = (pitch[frames] > 0) | (frames >= vowel + 2)
    spectrum, noise = spectrum[frames], noise[frames]
    noise[frames >= vowel + 2] = noise[-1]
    if hisses:
        # A hiss that sets in at once is heard as ts or k, so it swells.
        voiced[: length - 2], noise[: length - 2] = False, 1 - 1e-6
        level = np.interp(np.arange(length), [0, 0.6 * length], [0.1, FRICATIVES[consonant]]) ** 2
        spectrum[:length] *= (level * spectrum[-1].sum() / spectrum[:length].sum(axis=1))[:, None]
    return spectrum, noise, voiced


def clip(frames, voice, low):
    spectrum, noise, voiced = frames
    hertz = np.linspace(0, RATE / 2, spectrum.shape[1])
    spectrum = np.exp([np.interp(hertz / voice.throat, hertz, np.log(row)) for row in spectrum])
    spectrum *= 10 ** (voice.brightness * np.log2(np.maximum(hertz / 1000, 1)) / 10)
    noise = np.maximum(noise, voice.breath**0.5 * np.clip(hertz / 2000, 0.02, 1))
    pitch = voiced * (RATE / period(voice, low))
    wave = pyworld.synthesize(pitch, spectrum, np.ascontiguousarray(noise), RATE, FRAME_MS)
    wave *= VOWEL_LEVEL / wave[CLIP // 2 : CLIP].std()
    wave = 0.9 * np.tanh(wave / 0.9)
    # What counts as the onset is the first audible sample, so the clip begins there.
    loudness = np.sqrt(np.convolve(wave**2, np.full(44, 1 / 44), "same"))
    first = max(int(np.argmax(loudness > AUDIBLE)) - 22, 0)
    wave = wave[first : first + SLOT - RATE // 25].copy()
    wave[:22] *= np.linspace(0, 1, 22)
    wave[CLIP:] *= np.linspace(1, 0, len(wave) - CLIP)
    return wave


if __name__ == "__main__":
    morae = {mora: spoken(mora) for mora in MORAE}
    for name, voice in VOICES.items():
        content = io.BytesIO()
        with soundfile.SoundFile(
            content, "w", RATE, 1, format="OGG", compression_level=0.35
        ) as file:
            for mora, low in SLOTS:
                wave = clip(morae[mora], voice, low)
                file.write(np.pad(wave, (0, SLOT - len(wave))))
        write_atomically(FOLDER / f"{name}.ogg", content.getvalue())
        print(f"{name}: {len(content.getvalue()):,} bytes")
