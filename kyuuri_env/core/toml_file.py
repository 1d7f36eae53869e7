"""Reads a TOML file that a person has written."""

import tomllib
from pathlib import Path
from typing import Any

from kyuuri_env.core.errors import InputError, whole

_MOST_BYTES = 2**20


def read_toml(path: Path, newest_version: int) -> dict[str, Any]:
    """Its keys as keywords, without `format_version`. The caller names the file in an error."""
    if path.stat().st_size > _MOST_BYTES:
        raise InputError("it is over 1 MiB")
    try:
        values = as_keywords(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise InputError("it is not saved as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"it is not TOML ({error}); put each name in quotes, write a path with /, a"
            " number as 0.5 or 50, and true and false in lower case"
        ) from None
    version = whole("format_version", values.pop("format_version", 1), 1, 2**31)
    if version > newest_version:
        raise InputError(f"it has format version {version}; upgrade kyuuri to open it")
    return values


def as_keywords(table: dict[str, Any]) -> dict[str, Any]:
    """A key may be in capitals, or spelled as a flag is."""
    keywords: dict[str, Any] = {}
    for key, value in table.items():
        keyword = key.lower().lstrip("-").replace("-", "_")
        if keyword in keywords:
            raise InputError(f"{keyword} is given twice")
        keywords[keyword] = value
    return keywords
