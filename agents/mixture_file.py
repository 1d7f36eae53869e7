"""A mixture as a TOML file, which names its members. docs/formats.md describes it."""

import json
from pathlib import Path
from typing import NamedTuple

from kyuuri_env.core.errors import InputError, listed, short_repr
from kyuuri_env.core.seats.population import MAX_MEMBERS
from kyuuri_env.core.toml_file import read_toml

FORMAT_VERSION, SUFFIX = 1, ".toml"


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
    values = read_toml(path, FORMAT_VERSION)
    if unknown := sorted(values.keys() - MixtureFile._fields):
        raise InputError(f"it has {short_repr(unknown[0])}, and not game, policies or weights")
    policies = listed("policies", values.get("policies", []), 1, MAX_MEMBERS)
    if not all(isinstance(each, str) for each in (*policies, values.get("game", ""))):
        raise InputError('it must have the form game = "kyuuri" and policies = ["owl", "dog"]')
    return MixtureFile(values.get("game"), policies, values.get("weights"))
