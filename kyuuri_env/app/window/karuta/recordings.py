"""A real reader's recordings. docs/playing_karuta.md says where they go and how they are named."""

import io
import itertools
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import av
import numpy as np
from numpy.typing import NDArray

from kyuuri_env.app.window.karuta.bank import RATE
from kyuuri_env.app.window.karuta.onsets import ONSETS, read_onsets
from kyuuri_env.app.window.karuta.recording_files import VERSES, Verse, folded, only_reader_in
from kyuuri_env.app.window.problems import Translated
from kyuuri_env.match.karuta.reading import READ_ALOUD, RecordedReading
from kyuuri_env.render.words import Words

Samples = NDArray[np.int16]

MAX_FILE_BYTES, MAX_SECONDS, MAX_OPENING_SECONDS = 16 * 2**20, 30, 90
# FFmpeg would also follow a playlist to other files, whatever its suffix says.
_FORMATS = {"format_whitelist": "wav,ogg,flac,mp3,mov"}
_NAMED_AT_MOST = 12
_AUDIBLE = 0.04  # of the loudest sample
_HOLDS_BOTH_VERSES = 1.6  # times the usual upper verse


@dataclass(frozen=True)
class Recordings:
    name: str
    # By poem and verse, from the first sound to the last.
    samples: dict[Verse, Samples]
    onsets: dict[int, list[int]]
    opening: tuple[str, ...]

    def reading(self, cadence: str) -> RecordedReading:
        upper, lower = (
            {
                poem: len(each) * 1000 // RATE
                for (poem, v), each in self.samples.items()
                if v == verse
            }
            for verse in VERSES
        )
        return RecordedReading(self.name, cadence, upper, lower, self.onsets, self.opening)


def reader_name(folder: Path) -> str:
    """It ends in a slash, which no synthetic reader's does."""
    return f"{folder.name}/"


def recorded_readers(profile_folder: Path, elsewhere: Iterable[str] = ()) -> dict[str, Path]:
    # Path.is_dir would raise in a folder that may be listed but not entered.
    folders = [*sorted((profile_folder / "readers").glob("*")), *map(Path, elsewhere)]
    return {reader_name(each): each for each in folders if os.path.isdir(each)}  # noqa: PTH112


def load_recordings(
    folder: Path, say: Words, on_progress: Callable[[float], object] = lambda part: None
) -> Recordings:
    """Raises Translated that names the files that are missing or cannot be used."""
    files, samples, unreadable = only_reader_in(folder, say), {}, []
    near = [each for each in min(files.paths.values()).parents if each.is_relative_to(folder)]
    tables = [path for each in near for path in each.iterdir() if folded(path.name) == ONSETS]
    given = read_onsets(tables[0], say) if tables else {}
    for (poem, verse), path in sorted(files.paths.items(), key=lambda item: item[0][0]):
        start_ms = given[poem][0] if verse == "upper" and poem in given else None
        try:
            whole = _decoded(path, MAX_SECONDS if poem else MAX_OPENING_SECONDS, say)
            samples[poem, verse] = _trimmed(whole, start_ms, say)
        except (av.FFmpegError, OSError, Translated) as error:
            cause = f" ({error})" if isinstance(error, Translated) else ""
            unreadable.append(path.relative_to(folder).as_posix() + cause)
        on_progress((len(samples) + len(unreadable)) / len(files.paths))

    opening = _opening(samples, files.has_whole_opening)
    needed = [(poem, v) for poem in READ_ALOUD for v in VERSES if poem or v in opening]
    missing = [files.name_of(*each) for each in needed if each not in files.paths]
    faults = {"recordings.missing": missing, "recordings.unreadable": unreadable}
    if listed := [say(key, files=_listed(names, say)) for key, names in faults.items() if names]:
        raise Translated(" ".join([say("recordings.unusable", folder=folder), *listed]))
    onsets = {poem: [ms - times[0] for ms in times] for poem, times in given.items()}
    return Recordings(reader_name(folder), samples, onsets, opening)


def _opening(samples: dict[Verse, Samples], is_whole: bool) -> tuple[str, ...]:
    """Which of the opening poem's files to play, so that its lower verse comes twice."""
    usual = median([len(each) for (_, verse), each in samples.items() if verse == "upper"] or [0])
    if is_whole or len(samples.get((0, "upper"), ())) > _HOLDS_BOTH_VERSES * usual:
        return ("upper", "lower") if (0, "lower") in samples else ("upper",)
    return "upper", "lower", "lower"


def _listed(names: list[str], say: Words) -> str:
    first, more = say("common.comma").join(names[:_NAMED_AT_MOST]), len(names) - _NAMED_AT_MOST
    return say("recordings.and_more", files=first, count=more) if more > 0 else first


def _decoded(path: Path, most_seconds: int, say: Words) -> Samples:
    if not path.is_file():
        raise Translated(say("recordings.not_a_file"))
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Translated(say("recordings.too_large", mib=MAX_FILE_BYTES >> 20))
    resampler, pieces, count = av.AudioResampler("s16", "mono", RATE), [np.zeros(0, np.int16)], 0
    content = io.BytesIO(path.read_bytes())  # FFmpeg cannot open a path that is not Unicode.
    with av.open(content, "r", options=_FORMATS, metadata_errors="ignore") as container:
        frames = container.decode(audio=0) if container.streams.audio else ()
        for frame in itertools.chain(frames, [None]):
            for piece in resampler.resample(frame):
                pieces.append(piece.to_ndarray()[0])
                count += piece.samples
            if count > most_seconds * RATE:
                raise Translated(say("recordings.too_long", seconds=most_seconds))
    return np.concatenate(pieces)


def _trimmed(samples: Samples, start_ms: int | None, say: Words) -> Samples:
    level = np.abs(samples.astype(np.int32))
    audible = np.flatnonzero(level > _AUDIBLE * level.max(initial=0))
    first = start_ms * RATE // 1000 if start_ms is not None else audible[:1].sum()
    if not len(audible) or first > audible[-1]:
        raise Translated(say("recordings.silent"))
    return samples[first : audible[-1] + 1]
