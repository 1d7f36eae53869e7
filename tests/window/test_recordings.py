"""A real reader's files, as players have them."""

import functools
import io
import os
import shutil
from pathlib import Path

import av
import numpy as np
import pygame
import pytest
from match_support import MURASAME

from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.voice.bank import RATE
from kyuuri_env.app.voice.onsets import read_onsets
from kyuuri_env.app.voice.recordings import load_recordings, recorded_readers, with_folder
from kyuuri_env.core.errors import InputError
from kyuuri_env.render.words import Words

CODECS = {
    ".wav": ("wav", "pcm_s16le"),
    ".m4a": ("ipod", "aac"),
    ".mp3": ("mp3", "mp3"),
    ".ogg": ("ogg", "libopus"),
}
NAMINGS = {
    "wasuramoti": lambda poem, verse: f"Inaba/Inaba_{poem:03}_{verse + 1}.ogg",
    "shuffle100": lambda poem, verse: f"{poem:03}{'ab'[verse]}.m4a" if poem else "序歌.m4a",
    "karuta_srs": lambda poem, verse: f"{('first', 'second')[verse]}-verse/poem-{poem}.mp3",
    "ours": lambda poem, verse: (f"{poem:03}_upper.wav", f"{poem}_LOWER.WAV")[verse],
}


@functools.cache
def tone(suffix, seconds):
    """With a quarter of a second of silence on either side."""
    samples = np.pad(9000 * np.sin(np.arange(int(seconds * 16000)) / 6 + 1), 4000).astype("<i2")
    (kind, codec), content = CODECS[suffix.lower()], io.BytesIO()
    with av.open(content, "w", kind) as file:
        stream = file.add_stream(codec, 16000, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
        frame.rate = 16000
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return content.getvalue()


def write_reader(folder, naming):
    for poem in range(101):
        for verse, seconds in enumerate((0.5, 1)):
            path = folder / NAMINGS[naming](poem, verse)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(tone(path.suffix, seconds))
    return folder


@pytest.fixture
def recordings(home):
    return write_reader(home / "readers" / "先生", "ours")


@pytest.mark.parametrize("naming", NAMINGS)
def test_each_naming_loads_and_names_what_is_missing(tmp_path, naming):
    write_reader(tmp_path, naming)
    (tmp_path / "._Inaba_081_1.ogg").write_bytes(b"left by macOS")
    reading = load_recordings(tmp_path, Words()).reading("full")
    assert (reading.upper_ms[81], reading.lower_ms[81]) == pytest.approx((500, 1000), abs=40)
    played = [verse for verse, _, _ in reading.lead_in(0)]
    assert played == (["upper"] if naming == "shuffle100" else ["upper", "lower", "lower"])

    gone = [tmp_path / NAMINGS[naming](*each) for each in ((0, 0), (81, 0))]
    for path in gone:
        path.unlink()
    with pytest.raises(InputError, match=f"Missing: .*{gone[0].stem}, .*{gone[1].stem}\\.$"):
        load_recordings(tmp_path, Words("en"))


def test_an_opening_file_may_hold_both_verses(tmp_path):
    write_reader(tmp_path, "wasuramoti")
    (tmp_path / "Inaba/Inaba_000_1.ogg").write_bytes(tone(".ogg", 1.5))
    assert load_recordings(tmp_path / "Inaba", Words()).opening == ("upper", "lower")
    (tmp_path / "Inaba/Inaba_000_2.ogg").unlink()
    assert load_recordings(tmp_path, Words()).opening == ("upper",)


def test_a_folder_with_no_reader_or_two_is_refused(tmp_path):
    with pytest.raises(InputError, match="no recordings with a known name"):
        load_recordings(tmp_path, Words("en"))
    for name in ("one", "other"):
        write_reader(tmp_path / name, "ours")
    with pytest.raises(InputError, match="more than one reader"):
        load_recordings(tmp_path, Words("en"))


def test_a_deeper_copy_is_passed_over_and_onsets_lie_beside_the_files(tmp_path):
    write_reader(write_reader(tmp_path / "club", "ours") / "originals", "ours")
    (tmp_path / "club/onsets.csv").write_text("87,300,550\n")
    assert load_recordings(tmp_path, Words()).onsets == {87: [0, 250]}


def test_a_playlist_is_not_followed(recordings):
    (recordings / "001_upper.wav").write_text("ffconcat version 1.0\nfile 002_upper.wav\n")
    with pytest.raises(InputError, match=r"Unreadable: 001_upper\.wav\.$"):
        load_recordings(recordings, Words("en"))


def test_a_dropped_folder_is_played_from_each_first_sound(window, tmp_path, monkeypatch):
    window.press("karuta-v1")
    window.post(pygame.DROPFILE, file=str(write_reader(tmp_path / "club", "karuta_srs")))
    assert Profile().settings()["reader"] == "club/"
    window.press("common.back", "karuta-v1", "single", "karuta.usual", "karuta.ready")
    played, scene = [], window.scene

    def note(samples):
        played.append((scene.ms, len(samples) * 1000 / RATE))

    monkeypatch.setattr(window.app.speaker, "speak", note)
    window.click("karuta.start_now")
    window.until(lambda: scene.latest["stage"] == "reading" and scene.ms > 100, step=5)
    wanted = [(-4700, 500), (-3600, 1000), (-2000, 1000), (0, 500)]
    assert np.array(played) == pytest.approx(np.array(wanted), abs=60)


def test_readers_that_are_called_alike_keep_their_names(window, tmp_path):
    one, two, three = (write_reader(tmp_path / each / "audio", "ours") for each in "abc")
    settings = window.app.settings
    settings["reader_folders"], settings["reader"] = [str(one), str(two)], "audio/"
    window.press("karuta-v1")
    assert "b/audio" in window.text
    window.post(pygame.DROPFILE, file=str(three))
    assert settings["reader"] == "c/audio/" and "c/audio" in window.text
    named = {"a/audio/": one, "audio/": two, "c/audio/": three}
    assert recorded_readers(tmp_path, Profile().settings()["reader_folders"]) == named


def test_a_readers_name_goes_to_no_other_unless_it_has_moved(tmp_path):
    inside, one, two = (tmp_path / each / "audio" for each in ("readers", "a", "b"))
    for each in (inside, one, two):
        each.mkdir(parents=True)
    listed = with_folder(tmp_path, [], one)
    assert recorded_readers(tmp_path, listed) == {"audio/": inside, "a/audio/": one}
    shutil.rmtree(inside)
    assert recorded_readers(tmp_path, listed) == {"a/audio/": one}
    listed = with_folder(tmp_path, listed, two)
    assert recorded_readers(tmp_path, listed) == {"audio/": two, "a/audio/": one}


def test_a_closed_folder_beside_the_files_is_passed_over(recordings, monkeypatch):
    (closed := recordings / "System Volume Information").mkdir()

    def entries(folder, iterdir=Path.iterdir):
        if folder == closed:
            raise PermissionError
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", entries)
    assert len(load_recordings(recordings, Words()).samples) == 202


def test_a_verse_that_is_mostly_missing_is_named(recordings):
    (recordings / "5_LOWER.WAV").write_bytes(tone(".wav", 0.3))
    with pytest.raises(InputError, match=r"5_LOWER.WAV \(only 0.3 s, where this reader takes 1.0"):
        load_recordings(recordings, Words("en"))


def test_a_click_or_an_offset_is_not_the_first_sound(recordings):
    head, mark, rest = tone(".wav", 0.5).partition(b"data")
    samples = np.frombuffer(rest[4:], "<i2") + 1000
    samples[100:150] = 20_000
    (recordings / "001_upper.wav").write_bytes(head + mark + rest[:4] + samples.tobytes())
    reading = load_recordings(recordings, Words()).reading("full")
    assert reading.upper_ms[1] == pytest.approx(500, abs=5)


def test_an_input_method_shows_its_candidates_at_the_field(window, monkeypatch):
    places = []
    monkeypatch.setattr(pygame.key, "set_text_input_rect", places.append)
    window.press("karuta-v1", "own reader")
    assert places == [pygame.Rect(window.spots["folder"].rect)]
    assert os.environ["SDL_IME_SHOW_UI"] == "1"


def test_loading_reports_its_progress_file_by_file(recordings):
    parts = []
    load_recordings(recordings, Words(), parts.append)
    assert parts == pytest.approx(np.arange(1, 203) / 202)


def test_given_onsets_set_the_times(recordings):
    (recordings / "Onsets.csv").write_text("87,300,550,900\n")
    loaded = load_recordings(recordings, Words())
    assert [each.ms for each in loaded.reading("full").upper(MURASAME)[:4]] == [0, 250, 600, 800]
    assert len(loaded.samples[MURASAME, "upper"]) * 1000 / RATE == pytest.approx(450, abs=5)


def test_a_readers_folder_may_have_any_name_and_hold_anything(recordings):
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
    (recordings / "042_upper.wav").write_bytes(tone(".wav", 0))
    window.app.settings["reader"] = "先生/"
    window.click("karuta-v1")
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
        "1\t120\t340\r８７\t９０\r".encode(),
        '歌,音\n"1","120","340"\n087,90.0'.encode(),
        b"second,poem,first\n340,1,120\n,87,90\n",
        b'poem,first,second,note\n1,120,340,"checked; twice,\nby ear"\n87,90,,\n',
        b",1E+00,1.2E+02,3.4E+02\n,8.7E+01,9E+01\n",
        b",poem,first,second\n0,1,120,340.0\n1,87,90,\n",
        b"Unnamed: 0,index,poem,t0,t1\n0,5,1,120.00000000000001,339.6\n1,9,87,90,nan\n",
        b'"","poem","first","second"\n"1",1,120,340\n"2",87,90,NA\n',
        b"poem,poem,second,first,id\n1,1,340,120,2000\n87,87,,90,2001\n",
        b"poem,,first,second\nno.,,ms,ms\n1,0,120,340\n87,1,90,\n",
        b",0,1\n1,120,340\n87,90,\n",
    ],
)
def test_onsets_as_people_save_them(tmp_path, content):
    (tmp_path / "onsets.csv").write_bytes(content)
    assert read_onsets(tmp_path / "onsets.csv", Words()) == {1: [120, 340], 87: [90]}


@pytest.mark.parametrize(
    "row",
    [
        *("1,0.25,0.5", "1,300,200", "101,5", "2,5", "7", "1,5,,9", "x,5", "-1,5", ",90,340"),
        *("5,1,2", "5,1.000", "5,1.100", "50.5,100"),
    ],
)
def test_a_bad_row_of_onsets_is_named(tmp_path, row):
    (tmp_path / "onsets.csv").write_text(f"2,100\n{row}\n")
    with pytest.raises(InputError, match=r"onsets\.csv, line 2"):
        read_onsets(tmp_path / "onsets.csv", Words())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        *(("歌,音\n1,120".encode(each), "CSV UTF-8") for each in ("utf-16", "cp932")),
        ("1,120".encode("utf-16-le"), "CSV UTF-8"),
        (b"0,17,310,520\n", "number the rows"),
        (b"3,17,310,520\n9,87,900,\n", "number the rows"),
        (b",0,1,2\n0,17,310,520\n1,87,900,1100\n", "number the rows"),
        (b'"poem","first","second"\n"1",17,310,520\n"2",87,900,NA\n', "number the rows"),
        (b"poem,first,second\n1,17,310,NA\n2,87,900,NA\n", "number the rows"),
        (b"take,poem,ms\n2,17,310\n", "column 'take'"),
        (b"poem,morae,first\n17,3,310\n", "column 'morae'"),
    ],
)
def test_onsets_that_could_be_misread_are_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "onsets.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_onsets(tmp_path / "onsets.csv", Words("en"))


def test_early_onsets_under_a_heading_are_no_poems(tmp_path):
    (tmp_path / "onsets.csv").write_text("poem,first,second\n1,40,250\n2,60,300\n")
    assert read_onsets(tmp_path / "onsets.csv", Words()) == {1: [40, 250], 2: [60, 300]}


@pytest.mark.parametrize(("content", "message"), [("poem,ms\n", "no row"), ("n/a,120", "line 1")])
def test_no_onsets_are_dropped_in_silence(tmp_path, content, message):
    (tmp_path / "onsets.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_onsets(tmp_path / "onsets.csv", Words())
