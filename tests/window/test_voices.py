"""The readers, checked against their waveforms."""

import itertools
import os
import wave

import numpy as np
import pytest
from match_support import MURASAME

from kyuuri_env.app.window.karuta import bank
from kyuuri_env.app.window.karuta.bank import RATE
from kyuuri_env.app.window.karuta.onsets import read_onsets
from kyuuri_env.app.window.karuta.reciter import load_bank
from kyuuri_env.app.window.karuta.recordings import load_recordings
from kyuuri_env.core.errors import InputError
from kyuuri_env.games.karuta.poems import POEMS, SHARED
from kyuuri_env.match.karuta.reading import VOICES, Sound, SyntheticReading
from kyuuri_env.render.words import Words


def verse(reader, poem):
    samples, sounds = np.zeros(7 * RATE), SyntheticReading(reader).upper(poem)
    for sound in sounds:
        sung = bank.sung(load_bank(reader), VOICES[reader], sound)
        samples[sound.ms * RATE // 1000 :][: len(sung)] += sung
    return samples, sounds


def test_the_voice_data_is_small():
    assert sum(path.stat().st_size for path in bank.FOLDER.iterdir()) < 8_000_000


@pytest.mark.slow
@pytest.mark.parametrize("reader", VOICES)
def test_every_mora_begins_within_20_ms_of_its_onset(window, reader):
    for poem in POEMS:
        samples, sounds = verse(reader, poem)
        # A sound begins where the wave rises to -24 dB of a vowel, after 5 ms of silence.
        loud, silent = (
            np.flatnonzero(np.abs(samples) > 0.01),
            np.flatnonzero(np.abs(samples) > 1e-4),
        )
        gaps = silent[np.diff(silent, prepend=-RATE) > RATE // 200]
        heard = loud[np.searchsorted(loud, gaps)] * 1000 / RATE
        assert heard == pytest.approx([each.ms for each in sounds], abs=20), poem


def test_poems_sound_the_same_until_they_part(window):
    for reader in ("sakura", "kiri"):
        verses = {poem: verse(reader, poem) for poem in POEMS}
        for one, other in itertools.combinations(POEMS, 2):
            if shared := SHARED[one, other]:
                (a, sounds), (b, _) = verses[one], verses[other]
                parting = sounds[shared].ms * RATE // 1000
                assert np.array_equal(a[:parting], b[:parting])
                assert not np.array_equal(a[parting:][: RATE // 20], b[parting:][: RATE // 20])


def test_the_readers_differ_in_pitch_timbre_and_tempo(window):
    pitches, spectra = [], []
    for reader, voice in VOICES.items():
        vowel = bank.sung(load_bank(reader), voice, Sound("あ", 0, 420))[RATE // 7 : RATE // 3]
        likeness = np.correlate(vowel, vowel, "full")[len(vowel) - 1 :]
        pitches.append(RATE / (45 + likeness[45:260].argmax()))
        assert pitches[-1] == pytest.approx(voice.pitch_hz, rel=0.02)
        power = np.abs(np.fft.rfft(load_bank(reader)[: 2**19])) ** 2
        bands = 10 * np.log10([each.sum() for each in np.array_split(power[: 2**17], 12)])
        spectra.append(bands - bands.mean())
    assert min(np.diff(np.log2(sorted(pitches)))) * 12 > 2  # semitones
    assert min(np.std(a - b) for a, b in itertools.combinations(spectra, 2)) > 1.5  # decibels
    assert len({voice.mora_ms for voice in VOICES.values()}) == len(VOICES)


def listen(window, monkeypatch, level="single"):
    """Starts a match, and returns when each sound was played, from the upper verse's start."""
    for name in ("karuta", level, "karuta.usual", "karuta.ready", "karuta.start_now"):
        window.until(lambda name=name: name in window.spots)
        if name == "karuta.start_now":
            break
        window.click(name)
    played, scene = [], window.scene
    monkeypatch.setattr(window.app.speaker, "effect", lambda name: None)
    monkeypatch.setattr(
        window.app.speaker, "play", lambda samples: played.append((scene.ms, len(samples)))
    )
    window.click("karuta.start_now")
    window.until(lambda: scene.latest["stage"] == "reading" and scene.ms > 5000, step=5)
    return played


def test_the_window_plays_each_mora_at_its_time(window, monkeypatch):
    window.app.settings["reader"] = "ume"
    played, reading = listen(window, monkeypatch), SyntheticReading("ume")
    due = [*reading.lead_in(0), *reading.upper(window.poem())]
    assert [ms for ms, _ in played] == pytest.approx([each.ms + 2.5 for each in due], abs=3)
    assert all(length > 1000 for _, length in played)


def write_tone(path, silence=0.25, seconds=0.5):
    tone = 9000 * np.sin(np.arange(int(seconds * 8000)) / 3 + 1)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.pad(tone, int(silence * 8000)).astype("<i2").tobytes())


@pytest.fixture
def recordings(home):
    folder = home / "readers" / "先生"
    folder.mkdir(parents=True)
    for poem in range(101):
        write_tone(folder / f"{poem:03}_upper.wav")
        write_tone(folder / f"{poem}_LOWER.WAV", seconds=1)
    return folder


def test_a_real_readers_recordings_are_played_from_their_first_sound(
    window, recordings, monkeypatch
):
    window.app.settings["reader"] = "先生/"
    played = [(ms, samples * 1000 / RATE) for ms, samples in listen(window, monkeypatch)]
    assert np.array(played) == pytest.approx(
        np.array([(-4700, 500), (-3600, 1000), (-2000, 1000), (0, 500)]), abs=30
    )


def test_given_onsets_set_the_times(window, recordings):
    (recordings / "Onsets.csv").write_text("87,300,550,900\n")
    loaded = load_recordings(recordings, Words())
    assert [each.ms for each in loaded.reading("full").upper(MURASAME)[:4]] == [0, 250, 600, 800]
    assert len(loaded.samples[MURASAME, "upper"]) * 1000 / RATE == pytest.approx(450, abs=5)


def test_a_readers_folder_may_have_any_name_and_hold_anything(window, recordings):
    folder = recordings.rename(recordings.with_name(os.fsdecode("先生".encode("shift_jis"))))
    assert len(load_recordings(folder, Words()).samples) == 202
    for name, make in (("001_upper.wav", os.mkfifo), ("002_upper.wav", os.mkdir)):
        (folder / name).unlink()
        make(folder / name)
    with pytest.raises(InputError, match=r"001_upper.wav \(not a file\), 002_upper.wav \(not a"):
        load_recordings(folder, Words())
    (folder / "onsets.csv").symlink_to("nowhere")
    with pytest.raises(InputError, match=r"onsets\.csv: not a file"):
        load_recordings(folder, Words())


def test_missing_and_unreadable_recordings_are_named(window, recordings):
    (recordings / "017_upper.wav").unlink()
    (recordings / "5_LOWER.WAV").write_bytes(b"RIFF junk")
    write_tone(recordings / "042_upper.wav", seconds=0)
    window.app.settings["reader"] = "先生/"
    window.click("karuta")
    window.click("easy")
    [notice] = window.app.notices
    assert "Missing: 017_upper. Unreadable: 5_LOWER.WAV, 042_upper.wav (silent)." in notice
    window.click("ok")
    window.app.switch_language()
    window.click("easy")
    assert "足りないファイル：017_upper。" in window.app.notices[0] and not window.layout_faults()


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfpoem,1,2\r\n1,120,340\r\n\r\n87,90,,\r\n",
        b"Onsets\n\npoem;ms\n1; 120; 340,0\n87;90\n",
        "1\t120\t340\r８７\t９０\r".encode("utf-16"),
        '歌,音\n"1","120","340"\n087,90.0'.encode("cp932"),
        b"second,poem,first\n340,1,120\n,87,90\n",
        b'poem,first,second,note\n1,120,340,"checked; twice,\nby ear"\n87,90,,\n',
        b",1E+00,1.2E+02,3.4E+02\n,8.7E+01,9E+01\n",
    ],
)
def test_onsets_as_people_save_them(tmp_path, content):
    (tmp_path / "onsets.csv").write_bytes(content)
    assert read_onsets(tmp_path / "onsets.csv", Words()) == {1: [120, 340], 87: [90]}


@pytest.mark.parametrize(
    "row", ["1,0.25,0.5", "1,300,200", "101,5", "2,5", "7", "1,5,,9", "x,5", "-1,5", ",90,340"]
)
def test_a_bad_row_of_onsets_is_named(tmp_path, row):
    (tmp_path / "onsets.csv").write_text(f"2,100\n{row}\n")
    with pytest.raises(InputError, match=r"onsets\.csv, line 2"):
        read_onsets(tmp_path / "onsets.csv", Words())


@pytest.mark.parametrize(("content", "message"), [("poem,ms\n", "no row"), ("n/a,120", "line 1")])
def test_no_onsets_are_dropped_in_silence(tmp_path, content, message):
    (tmp_path / "onsets.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_onsets(tmp_path / "onsets.csv", Words())
