"""Builds the eight readers in kyuuri_env/play/karuta/voices: `make voices`.

Open JTalk speaks each mora once with the HTS voice "Mei". The WORLD vocoder then sings it again on
each reader's two notes, with that reader's throat, brightness and breath.
"""

import io

import numpy as np
import pyopenjtalk
import pyworld
import soundfile
from scipy.signal import resample_poly

from kyuuri_env.core.files import write_atomically
from kyuuri_env.match.karuta.reading import VOICES
from kyuuri_env.play.karuta.bank import CLIP, FOLDER, MORAE, RATE, SLOT, SLOTS, period

FRAME_MS = 5
LONGEST_CONSONANT_MS, GLIDE_MS = 75, 70
VOWEL_LEVEL, AUDIBLE = 0.16, 0.012


def spoken(mora):
    """The spectrum, the noisiness and the voicing of a mora's frames, with its vowel held."""
    katakana = "".join(chr(ord(kana) + 0x60) for kana in mora)
    labels = pyopenjtalk.extract_fullcontext(katakana + "ー")
    # Open JTalk reports no times, but each label spoken alone is as long as within the whole.
    lengths = [
        len(wave) / rate * 1000
        for wave, rate in (pyopenjtalk.synthesize([each]) for each in labels)
    ]
    edges = np.round(np.cumsum(lengths) / FRAME_MS).astype(int)
    wave, rate = pyopenjtalk.synthesize(labels)
    wave = resample_poly(wave / 2**15, RATE, rate)
    pitch, spectrum, noise = pyworld.wav2world(wave, RATE, frame_period=FRAME_MS)

    begins, vowel, ends = edges[0], edges[-4], edges[-2]
    consonant = np.linspace(begins, vowel, min(vowel - begins, LONGEST_CONSONANT_MS // FRAME_MS))
    steady = min(vowel + GLIDE_MS // FRAME_MS, (vowel + ends) // 2)
    frames = np.concatenate([consonant, np.arange(vowel, steady), np.full(120, steady)]).astype(int)
    voiced = (pitch[frames] > 0) | (frames >= vowel + 2)
    noise = noise[frames]
    noise[frames >= vowel + 2] = noise[-1]
    return spectrum[frames], noise, voiced


def clip(frames, voice, low):
    spectrum, noise, voiced = frames
    hertz = np.linspace(0, RATE / 2, spectrum.shape[1])
    spectrum = np.exp([np.interp(hertz / voice.throat, hertz, np.log(row)) for row in spectrum])
    spectrum *= 10 ** (voice.brightness * np.log2(np.maximum(hertz / 1000, 1)) / 10)
    spectrum[~voiced] *= 2  # A chant's consonants are firmer than speech's.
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
