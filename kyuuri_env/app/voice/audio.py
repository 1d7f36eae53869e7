"""Decodes one audio file as a player would, but refuses one whose sound is partly lost."""

import contextlib
import io
import itertools
import math
import re
import struct
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from kyuuri_env.app.problems import Translated
from kyuuri_env.app.voice.bank import RATE
from kyuuri_env.render.words import Words

# FFmpeg takes tags for sound, stops where a chained Ogg changes its format, and quietly fits a
# stated length to a file that has been cut off.


_ID3V2 = rb"ID3[\x02-\x04]\0[\0\x10\x20\x40\x80\xc0][\0-\x7f]{4}"
_APE = rb"APETAGEX(?:\xe8\x03|\xd0\x07)\0\0.{20}"
_TAG = re.compile(b"|".join((_ID3V2, _APE)), re.DOTALL)
_ID3V1_BYTES, _APE_HEAD_BYTES, _IS_APE_HEADER = 128, 32, 0x20
_OGG_PAGE = re.compile(rb"OggS\0[\0-\x07].{21}", re.DOTALL)
_BEGINS_STREAM, _ENDS_STREAM = 2, 4
_XING = re.compile(rb"(?:Xing|Info)\0\0\0[\x01\x03\x05\x07\x09\x0b\x0d\x0f](.{4})", re.DOTALL)
_ASF_PROPERTIES = uuid.UUID("8cabdca1-a947-11cf-8ee4-00c00c205365").bytes_le


def _id3v2_bytes(head: bytes) -> int:
    return 10 + sum(each << 7 * n for n, each in enumerate(reversed(head[6:10])))


def untagged(content: bytes) -> bytes:
    """Taggers put ID3 and APE tags around a file of any format."""
    while re.match(_ID3V2, content):
        content = content[_id3v2_bytes(content) :]
    if content[-_ID3V1_BYTES:].startswith(b"TAG"):
        content = content[:-_ID3V1_BYTES]
    if re.fullmatch(_APE, footer := content[-_APE_HEAD_BYTES:], re.DOTALL):
        size, _, flags = struct.unpack_from("<III", footer, 12)
        content = content[: -size - _APE_HEAD_BYTES * (flags >> 31) or None]
    return content


def between_tags(content: bytes) -> list[bytes]:
    """The files that were joined into one stream of MP3 or AAC frames."""
    parts, start = [], 0
    while found := _TAG.search(content, start):
        tag = found[0]
        if tag.startswith(b"ID3"):
            end, after = found.start(), found.start() + _id3v2_bytes(tag)
        else:
            size = int.from_bytes(tag[12:16], "little")
            is_header = tag[23] & _IS_APE_HEADER
            end = found.start() if is_header else found.end() - size
            after = found.end() + size if is_header else found.end()
        parts.append(untagged(content[start : max(end, start)]))
        start = after
    return [each for each in (*parts, content[start:]) if each.strip(b"\0")]


def ogg_links(content: bytes) -> list[bytes]:
    """The files that were chained into one."""
    starts, has_begun = [0], False
    for page in _OGG_PAGE.finditer(content):
        begins = page[0][5] & _BEGINS_STREAM
        if begins and has_begun:
            starts.append(page.start())
        has_begun = not begins
    return [content[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def ogg_bytes_lost(content: bytes) -> float:
    """At its end. A page is read whole or not at all, and only the last says that it is."""
    pages = list(_OGG_PAGE.finditer(content))
    if not pages:
        return math.inf
    last = pages[-1]
    lengths = content[last.end() : last.end() + last[0][-1]]
    end = last.end() + last[0][-1] + sum(lengths)
    if last[0][5] & _ENDS_STREAM:
        return end - last.start() if end > len(content) else 0
    return 0 if end == len(content) else math.inf  # A recorder may just stop after a page.


def _wav_samples(content: bytes) -> tuple[int, int] | None:
    """Where they begin, and their stated size."""
    at = 12
    while content.startswith(b"RIFF") and at + 8 < len(content):
        name, size = struct.unpack_from("<4sI", content, at)
        if name == b"data":
            return at + 8, size
        at += 8 + size + size % 2
    return None


def with_all_samples(wav: bytes) -> bytes:
    """A recorder that was stopped abruptly states the size that it had reached some time before."""
    start, size = _wav_samples(wav) or (0, len(wav))
    rest = wav[start + size :].lstrip(b"\0")
    is_chunk = re.match(rb"[ -~]{4}", rest) and int.from_bytes(rest[4:8], "little") < len(rest)
    if not rest or is_chunk:
        return wav
    return wav[: start - 4] + struct.pack("<I", len(wav) - start) + wav[start:]


def wav_seconds(content: bytes, present_seconds: float) -> float:
    start, size = _wav_samples(content) or (0, 0)
    return present_seconds * size / (len(content) - start)


def mp3_seconds(content: bytes, rate: int) -> float | None:
    """Most encoders count the frames in the first one."""
    found = _XING.search(content, 0, 64)
    return int.from_bytes(found[1]) * (1152 if rate >= 32000 else 576) / rate if found else None


def wma_seconds(content: bytes) -> float | None:
    properties = content.partition(_ASF_PROPERTIES)[2][48:72]
    if len(properties) < 24:
        return None
    ticks, _, preroll_ms = struct.unpack("<QQQ", properties)
    return float(ticks / 1e7 - preroll_ms / 1000)


Samples = NDArray[np.int16]

SUFFIXES = (
    *("wav", "ogg", "oga", "opus", "flac", "mp3", "m4a", "mp4", "aac"),
    *("wma", "aif", "aiff", "aifc", "caf", "webm"),
)
MAX_FILE_BYTES = 64 * 2**20
# FFmpeg would also follow a playlist to other files, whatever its suffix says.
_FORMATS = {"format_whitelist": "wav,ogg,flac,mp3,mov,aac,asf,aiff,caf,matroska"}
# These are frames in a row, with no container around them.
_BARE_FORMATS, _LARGEST_FRAME_BYTES = ("mp3", "aac"), 2048
# A frame or two, and less than a mora.
_MOST_LOST_SECONDS = 0.2
# A writer that cannot go back to its header states the longest length that fits there.
_PLACEHOLDER_SECONDS = 600


def decoded(path: Path, most_seconds: int, say: Words) -> Samples:
    """In one channel, at our rate. Raises Translated, OSError or FFmpegError."""
    if not path.is_file():
        raise Translated(say("recordings.not_a_file"))
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Translated(say("recordings.too_large", mib=MAX_FILE_BYTES >> 20))
    frames: list[av.AudioFrame] = []
    seconds = lost = 0.0
    for content in _parts(untagged(path.read_bytes()), path.suffix):
        with _opened(content, path.suffix) as container:
            if not container.streams.audio:
                raise Translated(say("recordings.silent"))
            part = _Part(container, content)
            for frame in part.frames():
                frames.append(frame)
                if seconds + part.seconds > most_seconds:
                    raise Translated(say("recordings.too_long", seconds=most_seconds))
            seconds, lost = seconds + part.seconds, lost + part.lost_seconds()
    sound = np.concatenate([np.zeros(0, np.float32), *_resampled(frames)])
    if lost > _MOST_LOST_SECONDS or not np.isfinite(sound).all():
        raise Translated(say("recordings.damaged"))
    # Floating-point samples may lie beyond 1, and would be clipped.
    return np.asarray((sound * (32767 / np.abs(sound).max(initial=1))).round(), np.int16)


_PYAV_VERSION = int(av.__version__.partition(".")[0])


def _opened(content: bytes, suffix: str) -> InputContainer:
    file = io.BytesIO(content)  # FFmpeg cannot open a path that is not Unicode.
    file.name = f"verse{suffix}"  # It decides where the first bytes do not.
    # Before PyAV 19, a tag that is not UTF-8 would raise.
    tags: dict[str, Any] = {"metadata_errors": "ignore"} if _PYAV_VERSION < 19 else {}
    container: InputContainer = av.open(file, "r", options=_FORMATS, **tags)
    return container


def _parts(content: bytes, suffix: str) -> list[bytes]:
    if content.startswith(b"OggS"):
        return ogg_links(content)
    if content.startswith(b"RIFF"):
        return [with_all_samples(content)]
    if _format_of(content, suffix) not in _BARE_FORMATS:
        return [content]
    parts = between_tags(content)  # Some may be mere junk.
    return [each for each in parts if each is content or _format_of(each, suffix)]


def _format_of(content: bytes, suffix: str) -> str | None:
    with contextlib.suppress(av.FFmpegError), _opened(content, suffix) as container:
        return container.format.name
    return None


class _Part:
    """One stream, which is decoded past any frame that cannot be."""

    def __init__(self, container: InputContainer, content: bytes) -> None:
        self._container, self._content = container, content
        self._stream, self._format = container.streams.audio[0], container.format.name
        self._sound: list[bytes] = []  # each frame that could be decoded
        self.seconds = 0.0

    def frames(self) -> Iterator[av.AudioFrame]:
        if self._stream.codec_context:  # Or a damaged frame of FLAC would come out as noise.
            self._stream.codec_context.options = {"err_detect": "crccheck+explode"}
        with contextlib.suppress(av.InvalidDataError):  # Stray bytes follow the last frame.
            for packet in self._container.demux(self._stream):
                try:
                    frames = self._stream.decode(packet)
                except av.FFmpegError:
                    continue
                if frames and packet.size:  # Any junk in a packet comes before its frame.
                    self._sound.append(bytes(packet)[-_LARGEST_FRAME_BYTES:])
                for frame in frames:
                    self.seconds += frame.samples / frame.rate
                    yield frame

    def lost_seconds(self) -> float:
        """Once its frames have been taken."""
        if not self.seconds:
            return 0
        stated = self._stated_seconds()
        if stated is not None and stated < _PLACEHOLDER_SECONDS:
            lost = max(stated - self.seconds, 0)
        elif self._format in _BARE_FORMATS and self._sound:
            # Whatever lies between the frames has taken the place of others.
            first, last = self._sound[0], self._sound[-1]
            span = self._content.rfind(last) + len(last) - self._content.find(first)
            lost = max(span / sum(map(len, self._sound)) - 1, 0) * self.seconds
        else:
            lost = 0
        if self._format == "ogg":
            lost += ogg_bytes_lost(self._content) / len(self._content) * self.seconds
        return lost

    def _stated_seconds(self) -> float | None:
        """Not FFmpeg's estimate from the size of the file, which junk and cuts both mislead."""
        stream, whole = self._stream, self._container.duration
        match self._format:
            case "wav":
                return wav_seconds(self._content, self.seconds)
            case "mp3":
                return mp3_seconds(self._content, stream.codec_context.sample_rate)
            case "asf":
                return wma_seconds(self._content)
            case "aac":
                return None
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        return whole / av.time_base if whole else None


def _resampled(frames: list[av.AudioFrame]) -> Iterator[NDArray[np.float32]]:
    """A resampler serves one format, and a file may change its own."""
    runs = itertools.groupby(frames, lambda each: (each.format.name, each.layout.name, each.rate))
    for _, run in runs:
        resampler = av.AudioResampler("flt", None, RATE, frame_size=RATE)
        pieces = [
            piece.to_ndarray().reshape(piece.samples, -1)
            for frame in (*run, None)
            for piece in resampler.resample(frame)
        ]
        if pieces:
            yield _mixed(np.concatenate(pieces))


def _mixed(channels: NDArray[np.float32]) -> NDArray[np.float32]:
    """A microphone that is wired to two channels in opposite phase would cancel itself."""
    mixed: NDArray[np.float32] = channels.mean(axis=1)
    return channels[:, 0] if np.abs(mixed).max() < np.abs(channels[:, 0]).max() / 10 else mixed
