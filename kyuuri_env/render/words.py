"""All that the window says, in English and Japanese. The texts are in words.toml."""

import functools
import locale
import os
import tomllib
from pathlib import Path

LANGUAGES = ("en", "ja")


@functools.cache
def catalogue() -> dict[str, list[str]]:
    """Each text in every language, by `section.name`."""
    sections = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
    return {
        f"{section}.{name}": texts
        for section, entries in sections.items()
        for name, texts in entries.items()
    }


def locale_language() -> str:
    names = (os.environ.get(each) for each in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.setlocale(locale.LC_CTYPE)
    return "ja" if name.lower().startswith("ja") else "en"


class Words:
    def __init__(self, language: str | None = None) -> None:
        self.language = language or locale_language()

    def __call__(self, key: str, /, **values: object) -> str:
        return catalogue()[key][LANGUAGES.index(self.language)].format(**values)

    def get(self, key: str) -> str:
        """Empty if there is no such text."""
        return self(key) if key in catalogue() else ""
