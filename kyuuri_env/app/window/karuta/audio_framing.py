"""What an audio file's own bytes say of its parts and their length, where FFmpeg does not.

FFmpeg takes tags for sound, stops where a chained Ogg changes its format, and quietly fits a
stated length to a file that has been cut off.
"""

import math
import re
import struct
import uuid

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
