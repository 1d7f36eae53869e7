"""Audio files as taggers, recorders and broken downloads leave them."""

import functools
import io
import struct

import av
import numpy as np
import pytest

from kyuuri_env.app.voice.audio import decoded
from kyuuri_env.app.voice.bank import RATE
from kyuuri_env.core.errors import InputError
from kyuuri_env.render.words import Words

SECONDS, PEAK = 3, 9000
FORMATS = {
    "wav": ("wav", "pcm_s16le"),
    "mp3": ("mp3", "libmp3lame"),
    "flac": ("flac", "flac"),
    "m4a": ("ipod", "aac"),
    "aac": ("adts", "aac"),
    "opus": ("ogg", "libopus"),
    "wma": ("asf", "wmav2"),
    "aiff": ("aiff", "pcm_s16be"),
    "webm": ("webm", "libopus"),
}
JUNK = np.random.default_rng(0).bytes(50_000)
ID3V1 = b"TAG" + b"x" * 125
ID3V2 = b"ID3\3\0\0" + bytes(len(JUNK) >> shift & 127 for shift in (21, 14, 7, 0)) + JUNK
APE = JUNK.join(
    struct.pack("<8s4I8x", b"APETAGEX", 2000, len(JUNK) + 32, 1, flags << 24)
    for flags in (0xA0, 0x80)
)


@functools.cache
def tone(suffix, rate=24000, gains=(1,), codec=None, **options):
    wave = PEAK * np.sin(np.arange(SECONDS * rate) * 1900 / rate)
    samples, layout = np.outer(wave, gains).astype("<i2").reshape(1, -1), f"{len(gains)}c"
    frame, content = av.AudioFrame.from_ndarray(samples, "s16", layout), io.BytesIO()
    frame.rate, frame.pts = rate, 0
    with av.open(content, "w", FORMATS[suffix][0], options=options) as file:
        stream = file.add_stream(codec or FORMATS[suffix][1], rate, layout=layout, bit_rate=64000)
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return content.getvalue()


def bare(**how):
    """An MP3 that does not state its length."""
    return tone("mp3", write_xing="0", id3v2_version="0", **how)


@pytest.fixture
def read(tmp_path):
    def samples(suffix, content):
        (path := tmp_path / f"verse.{suffix}").write_bytes(content)
        return decoded(path, 30, Words("en"))

    return samples


def is_the_tone(samples, times=1):
    level = np.sqrt(2 * np.mean(np.square(samples, dtype=float)))
    is_whole = len(samples) / RATE == pytest.approx(times * SECONDS, abs=0.15)
    return is_whole and level == pytest.approx(PEAK, rel=0.1)


@pytest.mark.parametrize("suffix", FORMATS)
def test_tags_and_padding_are_not_sound(read, suffix):
    plain = tone(suffix)
    for content in (plain, ID3V2 + plain + APE + ID3V1, plain + bytes(700), plain[:-20]):
        if suffix != "opus" or len(content) >= len(plain):  # Ogg would lose a whole page.
            assert is_the_tone(read(suffix, content))


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s24le", "pcm_f32le", "adpcm_ms"])
def test_each_kind_of_wav(read, codec):
    assert is_the_tone(read("wav", tone("wav", codec=codec)))


def test_channels_in_opposite_phase_do_not_cancel(read):
    assert is_the_tone(read("wav", tone("wav", gains=(1, -1))))


@pytest.mark.parametrize("size", [0, 2, 50_000, 145_000, 2**31 - 1, 2**32 - 1])
def test_a_wav_that_states_a_wrong_size(read, size):
    head, mark, rest = tone("wav").partition(b"data")
    assert is_the_tone(read("wav", head + mark + struct.pack("<I", size) + rest[4:]))


def test_a_chunk_after_the_samples_is_not_sound(read):
    assert is_the_tone(read("wav", tone("wav") + b"id3 " + struct.pack("<I", len(ID3V2)) + ID3V2))


def test_junk_around_the_frames_of_an_mp3(read):
    for plain in (tone("mp3"), bare()):
        assert is_the_tone(read("mp3", JUNK[:3000] + plain + JUNK[:3000]))


def test_joined_files_may_differ_in_format(read):
    other = {"rate": 48000, "gains": (1, 1)}
    assert is_the_tone(read("mp3", bare() + bare(**other)), 2)
    assert is_the_tone(read("mp3", bare() + APE + ID3V1 + ID3V2 + tone("mp3", **other)), 2)
    assert is_the_tone(read("opus", tone("opus") + tone("opus", **other)), 2)


@pytest.mark.parametrize("suffix", ["wav", "mp3", "flac", "opus", "wma", "aiff", "webm"])
def test_a_file_that_is_cut_off_is_refused(read, suffix):
    with pytest.raises(InputError, match="cut off"):
        read(suffix, tone(suffix)[: len(tone(suffix)) * 3 // 4])


@pytest.mark.parametrize("suffix", ["mp3", "bare", "flac", "m4a", "aac", "opus", "wma", "webm"])
def test_a_file_with_a_hole_is_refused(read, suffix):
    content = bytearray(bare() if suffix == "bare" else tone(suffix))
    fifth = len(content) // 5
    content[3 * fifth : 4 * fifth] = bytes(fifth)
    with pytest.raises(InputError, match="damaged"):
        read(suffix.replace("bare", "mp3"), content)
