"""A real reader's recordings, from a folder in the profile. docs/playing_karuta.md has its form."""

import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pygame
from numpy.typing import NDArray

from kyuuri_env.app.window.karuta.bank import RATE
from kyuuri_env.app.window.karuta.onsets import ONSETS, read_onsets
from kyuuri_env.app.window.problems import Translated
from kyuuri_env.app.window.sound import decoded
from kyuuri_env.match.karuta.reading import READ_ALOUD, RecordedReading
from kyuuri_env.render.words import Words

VERSES = ("upper", "lower")
MAX_FILE_BYTES, MAX_SECONDS = 16 * 2**20, 30
_FILE_NAME = re.compile(r"0*([0-9]{1,3})[-_ ](upper|lower)\.(?:wav|ogg|flac|mp3)")
_NAMED_AT_MOST = 12
_AUDIBLE = 0.04  # of the loudest sample


@dataclass(frozen=True)
class Recordings:
    name: str
    # By poem and verse, from the first sound to the last.
    samples: dict[tuple[int, str], NDArray[np.int16]]
    onsets: dict[int, list[int]]

    def reading(self, cadence: str) -> RecordedReading:
        upper, lower = (
            {poem: len(self.samples[poem, verse]) * 1000 // RATE for poem in READ_ALOUD}
            for verse in VERSES
        )
        return RecordedReading(self.name, cadence, upper, lower, self.onsets)


def recorded_readers(profile_folder: Path) -> dict[str, Path]:
    """By a name that ends in a slash, which no synthetic reader's does."""
    # Path.is_dir would raise in a folder that may be listed but not entered.
    folders = sorted((profile_folder / "readers").glob("*"))
    return {f"{each.name}/": each for each in folders if os.path.isdir(each)}  # noqa: PTH112


def load_recordings(folder: Path, say: Words) -> Recordings:
    """Raises Translated that names the files that are missing or cannot be used."""
    if not pygame.mixer.get_init():
        raise Translated(say("recordings.no_device"))
    files = {
        unicodedata.normalize("NFKC", each.name).lower(): each for each in sorted(folder.iterdir())
    }
    given = read_onsets(files[ONSETS], say) if ONSETS in files else {}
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
            samples[poem, verse] = _trimmed(found[poem, verse], start_ms, say)
        except (pygame.error, OSError, Translated) as error:
            cause = f" ({error})" if isinstance(error, Translated) else ""
            unreadable.append(found[poem, verse].name + cause)
    faults = {"recordings.missing": missing, "recordings.unreadable": unreadable}
    if listed := [say(key, files=_listed(names, say)) for key, names in faults.items() if names]:
        raise Translated(" ".join([say("recordings.unusable", folder=folder), *listed]))
    onsets = {poem: [ms - times[0] for ms in times] for poem, times in given.items()}
    return Recordings(f"{folder.name}/", samples, onsets)


def _listed(names: list[str], say: Words) -> str:
    first, more = say("common.comma").join(names[:_NAMED_AT_MOST]), len(names) - _NAMED_AT_MOST
    return say("recordings.and_more", files=first, count=more) if more > 0 else first


def _trimmed(path: Path, start_ms: int | None, say: Words) -> NDArray[np.int16]:
    if not path.is_file():
        raise Translated(say("recordings.not_a_file"))
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Translated(say("recordings.too_large", mib=MAX_FILE_BYTES >> 20))
    samples = decoded(path)
    if len(samples) > MAX_SECONDS * RATE:
        raise Translated(say("recordings.too_long", seconds=MAX_SECONDS))
    level = np.abs(samples.astype(np.int32))
    audible = np.flatnonzero(level > _AUDIBLE * level.max(initial=0))
    first = start_ms * RATE // 1000 if start_ms is not None else audible[:1].sum()
    if not len(audible) or first > audible[-1]:
        raise Translated(say("recordings.silent"))
    return samples[first : audible[-1] + 1]
