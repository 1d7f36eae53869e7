"""A mixture as a TOML file, which names its members. docs/formats.md describes it."""

import json
import tomllib
from pathlib import Path
from typing import NamedTuple

from kyuuri_env.core.errors import InputError, listed, short_repr, whole
from kyuuri_env.core.seats.population import MAX_MEMBERS

FORMAT_VERSION, SUFFIX = 1, ".toml"
_MAX_BYTES = 2**20


class MixtureFile(NamedTuple):
    game: str | None
    policies: list[str]  # A path is relative to the file.
    weights: list[float] | None

    def as_bytes(self) -> bytes:
        values = {"format_version": FORMAT_VERSION, **self._asdict()}
        # JSON's strings, numbers and lists are TOML's too.
        texts = {key: json.dumps(each, ensure_ascii=False) for key, each in values.items() if each}
        return "".join(f"{key} = {text}\n" for key, text in texts.items()).encode()


def read_mixture_file(path: Path) -> MixtureFile:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError("it is over 1 MiB")
    try:
        text = path.read_text(encoding="utf-8-sig")
        values = {key.lower(): each for key, each in tomllib.loads(text).items()}
    except UnicodeDecodeError:
        raise InputError("it is not saved as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"it is not TOML ({error}); put each name in quotes, write a path with /, and a"
            " weight as 0.5 or 50"
        ) from None
    version = whole("format_version", values.pop("format_version", 1), 1, 2**31)
    if version > FORMAT_VERSION:
        raise InputError(f"it has format version {version}; upgrade kyuuri to open it")
    if unknown := sorted(values.keys() - MixtureFile._fields):
        raise InputError(f"it has {short_repr(unknown[0])}, and not game, policies or weights")
    policies = listed("policies", values.get("policies", []), 1, MAX_MEMBERS)
    if not all(isinstance(each, str) for each in (*policies, values.get("game", ""))):
        raise InputError('it must have the form game = "kyuuri" and policies = ["owl", "dog"]')
    return MixtureFile(values.get("game"), policies, values.get("weights"))
