"""Decodes one audio file as a player would, but refuses one whose sound is partly lost."""

import contextlib
import io
import itertools
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from kyuuri_env.app.window.karuta import audio_framing as framing
from kyuuri_env.app.window.karuta.bank import RATE
from kyuuri_env.app.window.problems import Translated
from kyuuri_env.render.words import Words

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
    for content in _parts(framing.untagged(path.read_bytes()), path.suffix):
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


def _opened(content: bytes, suffix: str) -> InputContainer:
    file = io.BytesIO(content)  # FFmpeg cannot open a path that is not Unicode.
    file.name = f"verse{suffix}"  # It decides where the first bytes do not.
    return av.open(file, "r", options=_FORMATS, metadata_errors="ignore")


def _parts(content: bytes, suffix: str) -> list[bytes]:
    if content.startswith(b"OggS"):
        return framing.ogg_links(content)
    if content.startswith(b"RIFF"):
        return [framing.with_all_samples(content)]
    if _format_of(content, suffix) not in _BARE_FORMATS:
        return [content]
    parts = framing.between_tags(content)  # Some may be mere junk.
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
            lost += framing.ogg_bytes_lost(self._content) / len(self._content) * self.seconds
        return lost

    def _stated_seconds(self) -> float | None:
        """Not FFmpeg's estimate from the size of the file, which junk and cuts both mislead."""
        stream, whole = self._stream, self._container.duration
        match self._format:
            case "wav":
                return framing.wav_seconds(self._content, self.seconds)
            case "mp3":
                return framing.mp3_seconds(self._content, stream.rate)
            case "asf":
                return framing.wma_seconds(self._content)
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
