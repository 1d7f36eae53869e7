"""Finds the verses in a reader's folder, under the names that Karuta programs give them."""

import contextlib
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kyuuri_env.app.window.karuta.audio import SUFFIXES
from kyuuri_env.app.window.problems import Translated
from kyuuri_env.core import typed
from kyuuri_env.match.karuta.reading import READ_ALOUD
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
