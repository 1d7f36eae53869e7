"""A real reader's recordings. docs/playing_karuta.md says where they go and how they are named."""

import contextlib
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

import av
import numpy as np

from kyuuri_env.app.problems import Translated
from kyuuri_env.app.voice.audio import SUFFIXES, Samples, decoded
from kyuuri_env.app.voice.bank import RATE
from kyuuri_env.app.voice.onsets import read_onsets
from kyuuri_env.core import typed
from kyuuri_env.match.karuta.reading import READ_ALOUD, RecordedReading
from kyuuri_env.render.words import Words

VERSES = ("upper", "lower")
Verse = tuple[int, str]

# A converter may add its suffix to the one that is there.
_SUFFIX = rf"(?:\.(?:{'|'.join(SUFFIXES)}))+"
_MOST_ENTRIES, _DEEPEST = 5000, 2
_WHOLE_OPENING = "序歌"


class Naming(NamedTuple):
    # Matches the end of a path in lower case. What comes before it tells one reader from another.
    pattern: str
    # What stands for the upper and for the lower verse.
    marks: tuple[str, str]
    example: str


_NUMBER = "0*(?P<poem>[0-9]{1,3})"
_NAMINGS = (
    Naming(f"(?<=/){_NUMBER}[-_ ](?P<mark>upper|lower)", VERSES, "{poem:03}_{mark}"),
    # Wasuramoti
    Naming(f"_{_NUMBER}_(?P<mark>[12])", ("1", "2"), "{reader}_{poem:03}_{mark}"),
    # Shuffle100
    Naming(f"(?<=/)(?:{_NUMBER}(?P<mark>[ab])|{_WHOLE_OPENING})", ("a", "b"), "{poem:03}{mark}"),
    # KarutaSRS
    Naming(
        f"(?<=/)(?P<mark>first|second)-verse/poem-{_NUMBER}",
        ("first", "second"),
        "{mark}-verse/poem-{poem}",
    ),
)


class ReaderFiles(NamedTuple):
    paths: dict[Verse, Path]
    naming: Naming
    reader: str  # the name with which its files begin, if they do
    depth: int  # of its files below the folder

    @property
    def has_whole_opening(self) -> bool:
        """Whether its naming keeps the opening poem in one file."""
        return _WHOLE_OPENING in self.naming.pattern

    def name_of(self, poem: int, verse: str) -> str:
        """What that file would be called, without its suffix."""
        if poem == 0 and self.has_whole_opening:
            return _WHOLE_OPENING
        mark = self.naming.marks[VERSES.index(verse)]
        return self.naming.example.format(reader=self.reader, poem=poem, mark=mark)


def _entries(folder: Path, depth: int = 0) -> Iterator[Path]:
    # macOS leaves a hidden file beside each that it copies.
    for path in sorted(each for each in folder.iterdir() if not each.name.startswith(".")):
        yield path
        if depth < _DEEPEST:
            # It is a file, or a folder that is closed to us, such as one of a drive's own.
            with contextlib.suppress(OSError):
                yield from _entries(path, depth + 1)


def readers_in(folder: Path) -> list[ReaderFiles]:
    """The one with the most files first. Of equals, the one that lies least deep."""
    found: dict[tuple[str, Naming], dict[Verse, Path]] = defaultdict(dict)
    for path in itertools.islice(_entries(folder), _MOST_ENTRIES):
        name = typed.word(f"/{path.relative_to(folder).as_posix()}")
        for naming in _NAMINGS:
            match = re.search(f"{naming.pattern}{_SUFFIX}$", name)
            if match and (poem := int(match["poem"] or 0)) in READ_ALOUD:
                verse = VERSES[naming.marks.index(match["mark"] or naming.marks[0])]
                found[name[: match.start()], naming].setdefault((poem, verse), path)
    readers = [
        ReaderFiles(
            paths, naming, next(iter(paths.values())).stem.rsplit("_", 2)[0], start.count("/")
        )
        for (start, naming), paths in found.items()
    ]
    return sorted(readers, key=lambda each: (-len(each.paths), each.depth))


def only_reader_in(folder: Path, say: Words) -> ReaderFiles:
    """Stray files and deeper copies are passed over. Raises Translated for none, or several."""
    readers = readers_in(folder)
    if not readers:
        raise Translated(say("recordings.none", folder=folder))
    whole = [each for each in readers if len(each.paths) > len(READ_ALOUD)]
    readers = [each for each in whole if each.depth == min(w.depth for w in whole)] or readers[:1]
    if len(readers) > 1:
        one, other = (min(each.paths.values()).relative_to(folder) for each in readers[:2])
        raise Translated(say("recordings.several", folder=folder, one=one, other=other))
    return readers[0]


MAX_SECONDS, MAX_OPENING_SECONDS = 30, 90
# Windows hides the suffix that a file already has, or that Notepad adds.
_ONSETS = re.compile(r"onsets\.csv(\.csv|\.txt)?")
_NAMED_AT_MOST = 12
_AUDIBLE, _DITHER = 0.04, 4  # of the loudest sample, and the level that silence may have
_LONGEST_CLICK, _PAUSE = RATE * 30 // 1000, RATE * 150 // 1000
_HOLDS_BOTH_VERSES, _MOSTLY_LOST = 1.6, 0.5  # times the reader's usual verse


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


def reader_name(folder: Path, depth: int = 1) -> str:
    """The end of its path. It ends in a slash, which no synthetic reader's does."""
    return "".join(f"{each}/" for each in folder.parts[-depth:])


def recorded_readers(profile_folder: Path, elsewhere: Iterable[str] = ()) -> dict[str, Path]:
    """By the names that the chosen reader and the personal bests are stored under.

    Of folders that are called alike, the last has the shortest name. One that is out of reach
    keeps its own, so that no other reader is taken for it.
    """
    folders = [*sorted((profile_folder / "readers").glob("[!.]*")), *map(Path, elsewhere)]
    named: dict[str, Path] = {}
    for folder in dict.fromkeys(reversed(folders)):
        names = (reader_name(folder, depth) for depth, _ in enumerate(folder.parts, 1))
        named[next((each for each in names if each not in named), f"{folder}//")] = folder
    # Path.is_dir would raise in a folder that may be listed but not entered.
    return {name: each for name, each in reversed(named.items()) if os.path.isdir(each)}  # noqa: PTH112


def with_folder(profile_folder: Path, elsewhere: Sequence[str], folder: Path) -> list[str]:
    """`elsewhere` with one more, in an order that leaves the other readers their names."""
    present = list(recorded_readers(profile_folder, elsewhere).values())
    if folder in present:
        return list(elsewhere)
    listed = list(map(Path, elsewhere))
    if gone := [each for each in listed if each.name == folder.name and each not in present]:
        listed[listed.index(gone[-1])] = folder  # It has been moved, and keeps its bests.
        return list(map(str, listed))
    namesakes = [each for each in present if each.name == folder.name]
    return [str(each) for each in (*(e for e in listed if e not in namesakes), folder, *namesakes)]


def load_recordings(
    folder: Path,
    say: Words,
    on_progress: Callable[[float], object] = lambda part: None,
    name: str = "",
) -> Recordings:
    """Raises Translated that names the files that are missing or cannot be used."""
    files = only_reader_in(folder, say)
    near = [each for each in min(files.paths.values()).parents if each.is_relative_to(folder)]
    beside = (path for each in near for path in sorted(each.iterdir()))
    table = next((each for each in beside if _ONSETS.fullmatch(typed.word(each.name))), None)
    given = read_onsets(table, say) if table else {}
    samples: dict[Verse, Samples] = {}
    causes: dict[Verse, str] = {}
    for (poem, verse), path in files.paths.items():
        start_ms = given[poem][0] if verse == "upper" and poem in given else None
        try:
            whole = decoded(path, MAX_SECONDS if poem else MAX_OPENING_SECONDS, say)
            samples[poem, verse] = _trimmed(whole, start_ms, say)
        except Translated as error:
            causes[poem, verse] = f" ({error})"
        except (av.FFmpegError, OSError):
            causes[poem, verse] = ""
        on_progress((len(samples) + len(causes)) / len(files.paths))

    usual = {v: median([len(samples[e]) for e in samples if v in e] or [0]) for v in VERSES}
    for (poem, verse), each in samples.items():
        # Not every format states its length, so a file can be cut off without a trace.
        if len(each) < _MOSTLY_LOST * usual[verse]:
            seconds = {"seconds": len(each) / RATE, "usual": usual[verse] / RATE}
            causes[poem, verse] = f" ({say('recordings.too_short', **seconds)})"
    unreadable = [files.paths[e].relative_to(folder).as_posix() + causes[e] for e in sorted(causes)]
    opening = _opening(samples, files.has_whole_opening, usual["upper"])
    needed = [(poem, v) for poem in READ_ALOUD for v in VERSES if poem or v in opening]
    missing = [files.name_of(*each) for each in needed if each not in files.paths]
    faults = {"recordings.missing": missing, "recordings.unreadable": unreadable}
    if listed := [say(key, files=_listed(names, say)) for key, names in faults.items() if names]:
        raise Translated(" ".join([say("recordings.unusable", folder=folder), *listed]))
    onsets = {poem: [ms - times[0] for ms in times] for poem, times in given.items()}
    return Recordings(name or reader_name(folder), samples, onsets, opening)


def _opening(samples: dict[Verse, Samples], is_whole: bool, usual: float) -> tuple[str, ...]:
    """Which of the opening poem's files to play, so that its lower verse comes twice."""
    if is_whole or len(samples.get((0, "upper"), ())) > _HOLDS_BOTH_VERSES * usual:
        return ("upper", "lower") if (0, "lower") in samples else ("upper",)
    return "upper", "lower", "lower"


def _listed(names: list[str], say: Words) -> str:
    first, more = say("common.comma").join(names[:_NAMED_AT_MOST]), len(names) - _NAMED_AT_MOST
    return say("recordings.and_more", files=first, count=more) if more > 0 else first


def _trimmed(samples: Samples, start_ms: int | None, say: Words) -> Samples:
    # A recorder's constant offset is no sound.
    level = np.abs(samples - samples.sum() // max(len(samples), 1), dtype=np.int32)
    audible = np.flatnonzero(level > max(_AUDIBLE * level.max(initial=0), _DITHER))
    # The click of the recorder's button is not where the verse begins or ends.
    bursts = np.split(audible, np.flatnonzero(np.diff(audible) > _PAUSE) + 1)
    voiced = [each for each in bursts if len(each) and each[-1] - each[0] > _LONGEST_CLICK]
    if not voiced:
        raise Translated(say("recordings.silent"))
    first, last = voiced[0][0] if start_ms is None else start_ms * RATE // 1000, voiced[-1][-1]
    if first > last:
        raise Translated(say("recordings.late_onset", ms=start_ms))
    return samples[first : last + 1]
