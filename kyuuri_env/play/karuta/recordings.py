"""A real reader's recordings, from a folder in the profile. docs/playing_karuta.md has its form."""

import csv
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pygame

from kyuuri_env.core.errors import InputError, shown
from kyuuri_env.games.karuta.referee import VERSE_MS
from kyuuri_env.match.karuta.reading import READ_ALOUD, RecordedReading
from kyuuri_env.play.karuta.bank import RATE
from kyuuri_env.play.sound import decoded

VERSES = ("upper", "lower")
ONSETS = "onsets.csv"
MAX_FILE_BYTES, MAX_SECONDS, _MAX_ONSETS_BYTES = 16 * 2**20, 30, 2**20
_FILE_NAME = re.compile(r"0*([0-9]{1,3})[-_ ](upper|lower)\.(?:wav|ogg|flac|mp3)")
_NAMED_AT_MOST, _LATEST_ONSET_MS = 12, VERSE_MS - 1000
_AUDIBLE = 0.04  # of the loudest sample


@dataclass(frozen=True)
class Recordings:
    name: str
    # By poem and verse, from the first sound to the last.
    samples: dict[tuple[int, str], Any]
    onsets: dict[int, list[int]]

    def reading(self, cadence: str) -> RecordedReading:
        upper, lower = (
            {poem: len(self.samples[poem, verse]) * 1000 // RATE for poem in READ_ALOUD}
            for verse in VERSES
        )
        return RecordedReading(self.name, cadence, upper, lower, self.onsets)


def recorded_readers(profile_folder: Path) -> dict[str, Path]:
    """By a name that ends in a slash, which no synthetic reader's does."""
    folders = sorted((profile_folder / "readers").glob("*"))
    return {f"{each.name}/": each for each in folders if each.is_dir()}


def load_recordings(folder: Path) -> Recordings:
    """Raises InputError that names the files that are missing or cannot be used."""
    if not pygame.mixer.get_init():
        raise InputError("recordings need a sound device")
    files = {unicodedata.normalize("NFKC", each.name).lower(): each for each in folder.iterdir()}
    given = read_onsets(files[ONSETS]) if ONSETS in files else {}
    found = {
        (int(m[1]), m[2]): path for name, path in files.items() if (m := _FILE_NAME.fullmatch(name))
    }
    samples, missing, unreadable = {}, [], []
    for poem, verse in ((poem, verse) for poem in READ_ALOUD for verse in VERSES):
        if (poem, verse) not in found:
            missing.append(f"{poem:03}_{verse}")
            continue
        start_ms = given[poem][0] if verse == "upper" and poem in given else None
        try:
            samples[poem, verse] = _trimmed(found[poem, verse], start_ms)
        except (pygame.error, OSError, InputError) as error:
            cause = f" ({error})" if isinstance(error, InputError) else ""
            unreadable.append(found[poem, verse].name + cause)
    faults = [
        _listed(what, names)
        for what, names in (("missing", missing), ("unreadable", unreadable))
        if names
    ]
    if faults:
        raise InputError(f"the reader in {folder} cannot be used. {' '.join(faults)}")
    onsets = {poem: [ms - times[0] for ms in times] for poem, times in given.items()}
    return Recordings(f"{folder.name}/", samples, onsets)


def _listed(what: str, names: list[str]) -> str:
    more = f" and {len(names) - _NAMED_AT_MOST} more" if len(names) > _NAMED_AT_MOST else ""
    return f"{what.capitalize()}: {', '.join(names[:_NAMED_AT_MOST])}{more}."


def _trimmed(path: Path, start_ms: int | None) -> Any:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"over {MAX_FILE_BYTES >> 20} MiB")
    samples = decoded(path)
    if len(samples) > MAX_SECONDS * RATE:
        raise InputError(f"over {MAX_SECONDS} seconds")
    level = np.abs(samples.astype(np.int32))
    audible = np.flatnonzero(level > _AUDIBLE * level.max(initial=0))
    first = start_ms * RATE // 1000 if start_ms is not None else audible[:1].sum()
    if not len(audible) or first > audible[-1]:
        raise InputError("silent")
    return samples[first : audible[-1] + 1]


def read_onsets(path: Path) -> dict[int, list[int]]:
    """Rows of a poem's number and the milliseconds at which its first morae begin in its file."""
    with path.open("rb") as file:
        content = file.read(_MAX_ONSETS_BYTES + 1)
    if len(content) > _MAX_ONSETS_BYTES:
        raise InputError(f"{path} is over {_MAX_ONSETS_BYTES >> 20} MiB")
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    lines = unicodedata.normalize("NFKC", content.decode(encoding, "replace")).splitlines()
    onsets: dict[int, list[int]] = {}
    for number, line in enumerate(lines, 1):
        separator = next((each for each in "\t;|" if each in line), ",")
        [row] = csv.reader(
            [line.replace("\0", "")[:4096]], delimiter=separator, skipinitialspace=True
        )
        cells = "\0".join(cell.strip() for cell in row).strip("\0").split("\0")
        # A heading may number its columns, but a row of times is never passed over.
        times_given = [each for n, each in enumerate(cells) if each.isdecimal() and each != f"{n}"]
        if not re.match(r"[0-9]", cells[0]) and not times_given:
            continue
        try:
            poem, times = _row(cells)
            if poem in onsets:
                raise InputError(f"poem {poem} stands twice")
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
        onsets[poem] = times
    if not onsets:
        raise InputError(f"{path} has no row of onsets")
    return onsets


def _row(cells: list[str]) -> tuple[int, list[int]]:
    for cell in cells:
        if not re.fullmatch(r"[0-9]{1,6}([.,]0{1,2})?", cell):
            raise InputError(f"{shown(cell)} is not a whole number, as poems and milliseconds are")
    poem, *times = (int(re.split("[.,]", cell)[0]) for cell in cells)
    if poem not in READ_ALOUD or not times:
        raise InputError("a row is a poem's number, from 0 to 100, and at least one time")
    if times != sorted(set(times)) or times[:6][-1] - times[0] > _LATEST_ONSET_MS:
        raise InputError("the times must rise, and the first six must lie within 5 seconds")
    return poem, times
