"""A synthetic reader's file: a clip of every mora on each of two notes, and how one is drawn out.

Every poem is put together from the same clips, so none can be told by its intonation.
"""

from pathlib import Path

import numpy as np

from kyuuri_env.core.types import Floats
from kyuuri_env.games.karuta.poems import split_morae
from kyuuri_env.match.karuta.reading import READ_ALOUD, Sound, Voice

FOLDER = Path(__file__).with_name("voices")
RATE = 22_050
# A clip begins at its slot's first sample, and holds a steady vowel by its end.
SLOT, CLIP = round(0.5 * RATE), round(0.42 * RATE)
MORAE = sorted(
    {
        mora
        for poem in READ_ALOUD.values()
        for mora in split_morae(poem.upper_reading + poem.lower_reading)
    }
)
SLOTS = {key: index for index, key in enumerate((m, low) for low in (False, True) for m in MORAE)}

_LOW_NOTE = 2 ** (-3 / 12)
_LOOP, _FADE, _GAP = (round(seconds * RATE) for seconds in (0.16, 0.03, 0.01))
_VIBRATO_HZ, _VIBRATO_DEPTH, _DYING_SECONDS = 5.0, 0.008, 2.2


def period(voice: Voice, low: bool) -> int:
    """In whole samples, so that a steady vowel can be looped without a seam."""
    return round(RATE / (voice.pitch_hz * (_LOW_NOTE if low else 1)))


def sung(bank: Floats, voice: Voice, sound: Sound) -> Floats:
    """The samples of one mora. It fades just before the next, whose onset so stays crisp."""
    start, wanted = SLOTS[sound.mora, sound.low] * SLOT, sound.length * RATE // 1000 - _GAP
    samples = bank[start : start + min(wanted, CLIP)].copy()
    if wanted > CLIP:
        cycle = period(voice, sound.low)
        loop = samples[-(_LOOP // cycle) * cycle :]
        seconds = np.arange(wanted - CLIP, dtype=np.float32) / RATE
        turn = 2 * np.pi * _VIBRATO_HZ
        at = (seconds + _VIBRATO_DEPTH / turn * (1 - np.cos(turn * seconds))) * RATE
        held = np.interp(at % len(loop), np.arange(len(loop) + 1), np.append(loop, loop[0]))
        samples = np.concatenate([samples, held * np.exp(-seconds / _DYING_SECONDS)], dtype="f4")
    fade = min(max(_FADE, wanted // 6), len(samples))
    samples[-fade:] *= np.linspace(1, 0, fade, dtype=np.float32)
    return samples
