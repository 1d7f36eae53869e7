"""Hearing: each mora arrives late, as four noisy impressions of its consonant and its vowel.

An impression is right with a chance that depends on the body. A wrong one is usually a similar
sound. The body knows those odds, and keeps the likelihood of all that it has heard for each poem.
"""

import numpy as np

from kyuuri_env.core.contract.chance import below, draw, uniform
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Key, Record
from kyuuri_env.games.karuta.poems import MORAE, VERSES

IMPRESSIONS = 4
_IMPRESSION_MS = 50
_CONSONANT, _VOWEL = range(2)
# How clear each is in the four impressions. A mora opens with its consonant.
_CLEARNESS = np.array([[0.8, 1.0, 0.7, 0.4], [0.3, 0.7, 1.0, 1.0]])
_SIMILAR_SHARE = 0.8

_FAMILIES = [
    ["-", "h", "f", "w", "y"],
    ["k", "ky", "t", "ch", "ts"],
    ["s", "sh", "z", "j"],
    ["g", "d", "b", "r"],
    ["m", "n", "N"],
    ["a"],
    ["i", "e"],
    ["u", "o", "hum"],
]
_SOUNDS = [sound for family in _FAMILIES for sound in family]
_FIRST_SOUND = np.array([0, _SOUNDS.index("a"), len(_SOUNDS)])  # of consonants, of vowels, the end
_FAMILY_START = np.array([_SOUNDS.index(each[0]) for each in _FAMILIES for _ in each], np.int8)
_FAMILY_SIZE = np.array([len(each) for each in _FAMILIES for _ in each])

_ROWS = {
    "-": "あいうえお", "k": "かきくけこ", "g": "がぎぐげご", "s": "さしすせそ", "z": "ざじずぜぞ",
    "t": "たちつてと", "d": "だ＿＿でど", "n": "なにぬねの", "h": "はひふへほ", "b": "ばびぶべぼ",
    "m": "まみむめも", "y": "や＿ゆ＿よ", "r": "らりるれろ", "w": "わ＿＿＿＿",
}  # fmt: skip
SOUNDS_OF = {
    **{kana: (row, v) for row in _ROWS for kana, v in zip(_ROWS[row], "aiueo", strict=True)},
    "し": ("sh", "i"), "じ": ("j", "i"), "ち": ("ch", "i"), "つ": ("ts", "u"), "ふ": ("f", "u"),
    "しょ": ("sh", "o"), "ちょ": ("ch", "o"), "きょ": ("ky", "o"), "ん": ("N", "hum"),
}  # fmt: skip

# [mora, consonant or vowel]. The extra last entry serves NO_MORA, and matches nothing.
_MORA_SOUNDS = np.array(
    [*([_SOUNDS.index(each) for each in SOUNDS_OF[mora]] for mora in MORAE), [-1, -1]], np.int8
)
# [index in the verse, poem, consonant or vowel]
_VERSE_SOUNDS = np.ascontiguousarray(_MORA_SOUNDS[VERSES.T])
_VERSE_FAMILIES = np.append(_FAMILY_START, np.int8(-1))[_VERSE_SOUNDS]


@jitable
def listen(body: Record, field: Record, key: Key) -> bool:
    """Weighs the poems in mind by the next impression. False if that has not reached the body."""
    index, moment = wide(body.impressions) // IMPRESSIONS, wide(body.impressions) % IMPRESSIONS
    if index >= field.heard:
        return False
    if field.onsets[index] + (moment + 1) * _IMPRESSION_MS + body.delay_ms > field.now:
        return False
    for part in (_CONSONANT, _VOWEL):
        right = body.clarity * _CLEARNESS[part, moment]
        sound = wide(_MORA_SOUNDS[field.morae[index], part])
        heard = _impression(draw(key, 2 * body.impressions + part), part, sound, right)
        _weigh(body, part, index, heard, right)
    body.impressions += 1
    return True


@jitable
def _impression(key: Key, part: int, sound: int, right: float) -> int:
    luck = uniform(key, 0)
    if luck < right:
        return sound
    if luck < right + (1 - right) * _SIMILAR_SHARE:
        return wide(_FAMILY_START[sound] + below(key, 1, _FAMILY_SIZE[sound]))
    return wide(_FIRST_SOUND[part] + below(key, 1, _FIRST_SOUND[part + 1] - _FIRST_SOUND[part]))


@jitable
def _weigh(body: Record, part: int, index: int, heard: int, right: float) -> None:
    """Multiplies by the chance of this impression under each poem."""
    stray = (1 - right) * (1 - _SIMILAR_SHARE) / (_FIRST_SOUND[part + 1] - _FIRST_SOUND[part])
    similar = (1 - right) * _SIMILAR_SHARE / _FAMILY_SIZE[heard]
    sounds, families, family = _VERSE_SOUNDS[index], _VERSE_FAMILIES[index], _FAMILY_START[heard]
    for entry in range(body.in_mind):
        poem = body.mind[entry].poem
        chance = (
            stray
            + similar * (families[poem, part] == family)
            + right * (sounds[poem, part] == heard)
        )
        body.mind[entry].likelihood *= chance
