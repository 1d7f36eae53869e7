"""The synthetic readers, checked against their waveforms."""

import itertools

import numpy as np
import pygame
import pytest
import waveforms
from waveforms import sung

from kyuuri_env.app.voice.bank import RATE
from kyuuri_env.games.karuta.hearing import SOUNDS_OF
from kyuuri_env.games.karuta.poems import POEMS, SHARED
from kyuuri_env.match.karuta.reading import VOICES, Sound, SyntheticReading

# Each of its phrases begins with a vowel or a voiced consonant, in which a glide can be measured.
VOICED = 57


@pytest.mark.parametrize("reader", VOICES)
def test_an_upper_verse_has_a_real_readers_figures(reader):
    sounds = SyntheticReading(reader).upper(VOICED)
    samples = sung(reader, sounds)
    pitch, levels = (
        waveforms.semitones(samples, VOICES[reader].pitch_hz),
        waveforms.decibels(samples),
    )
    assert 6.8 <= waveforms.audible_seconds(samples) <= 7.8
    assert 1.5 <= waveforms.audible_seconds(samples) - sounds[-1].ms / 1000 <= 2
    assert -12 < np.nanmin(pitch[:10]) < -7.5 and abs(np.nanmedian(pitch[22:32])) < 0.5
    assert -10 < np.nanmin(pitch[400:415]) < -8 and abs(np.nanmedian(pitch[428:440])) < 0.5
    held = pitch[590:690]
    assert 0.3 < np.ptp(held) / 2 < 1 and np.abs(np.fft.rfft(held - held.mean())).argmax() == 4
    for sound in sounds[1:]:
        is_voiceless = SOUNDS_OF[sound.mora][0] in ("k", "s", "sh", "t")
        assert (levels[sound.ms // 10 :][:8].min() < -10) == is_voiceless, sound


def test_a_round_takes_5_3_1_and_6_seconds():
    for poem, reader in zip(POEMS, itertools.cycle(VOICES)):
        reading = SyntheticReading(reader)
        lower, upper = reading.lead_in(poem), reading.upper(poem)
        assert (lower[-1].ms - lower[0].ms, lower[-1].ms + lower[-1].length) == (5000, -1000)
        assert upper[-1].ms < 6000 < upper[-1].ms + upper[-1].length
        assert min(each.length for each in (*lower, *upper)) >= 160
    assert 8.1 <= waveforms.audible_seconds(sung(reader, lower)) <= 8.7


@pytest.mark.parametrize("reader", ["sakura", "kiri"])
def test_a_verse_is_heard_within_20_ms_of_its_start(reader):
    openings = {poem.morae[0]: number for number, poem in POEMS.items()}
    for poem in openings.values():
        samples = sung(reader, SyntheticReading(reader).upper(poem)[:1])
        assert np.argmax(np.abs(samples) > 0.01) < RATE // 50, poem


@pytest.mark.parametrize(("reader", "mora_ms"), [("sakura", 200), ("kiri", 200), ("ume", 300)])
def test_poems_sound_the_same_until_they_part(reader, mora_ms):
    reading = SyntheticReading(reader, mora_ms=mora_ms)
    openings = {poem: sung(reader, reading.upper(poem)[: SHARED[poem].max() + 1]) for poem in POEMS}
    for one, other in itertools.combinations(POEMS, 2):
        if shared := SHARED[one, other]:
            a, b = openings[one], openings[other]
            assert reading.upper(one)[:shared] == reading.upper(other)[:shared]
            parting = reading.upper(one)[shared].ms * RATE // 1000
            assert np.array_equal(a[:parting], b[:parting])
            assert not np.array_equal(a[parting:][: RATE // 50], b[parting:][: RATE // 50])


def test_the_readers_differ_in_pitch_timbre_and_tempo():
    spectra = []
    for reader, voice in VOICES.items():
        vowels = sung(reader, [Sound(mora, 200 * n, 200) for n, mora in enumerate("あいうえお")])
        assert abs(np.nanmedian(waveforms.semitones(vowels, voice.pitch_hz))) < 0.2
        power = np.abs(np.fft.rfft(vowels)[:6000]) ** 2
        bands = 10 * np.log10([each.sum() for each in np.array_split(power, 12)])
        spectra.append(bands - bands.mean())
    pitches = sorted(voice.pitch_hz for voice in VOICES.values())
    assert min(np.diff(np.log2(pitches))) * 12 > 2  # semitones
    assert min(np.std(a - b) for a, b in itertools.combinations(spectra, 2)) > 1.5  # decibels
    assert len({voice.mora_ms for voice in VOICES.values()}) == len(VOICES)


@pytest.mark.parametrize(("mora_ms", "heard_ms"), [(200, 180), (400, 400)])
def test_the_mixer_plays_the_verse_that_was_measured(window, mora_ms, heard_ms):
    window.app.settings["reader"], window.app.settings["mora_ms"] = "ume", mora_ms
    window.press("karuta-v1", "single", "karuta.usual", "karuta.ready", "karuta.start_now")
    window.hear(0)
    sounds = SyntheticReading("ume", mora_ms=mora_ms).upper(window.poem())
    window.wait(1000)
    assert window.scene.latest["onsets"][:3] == [0, heard_ms, 2 * heard_ms]
    window.wait(sounds[-1].ms + sounds[-1].length - 1100)
    played, wanted = pygame.sndarray.array(window.app.speaker._verse), sung("ume", sounds)
    assert played[: len(wanted)] / 32767 == pytest.approx(0.8 * wanted, abs=1e-4)
