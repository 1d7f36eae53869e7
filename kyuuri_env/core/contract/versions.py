"""How the versions of a game are named.

A full id is `NAME-vN`. A bare name that a user gives means the newest version. One that comes
from a file or a view means version 0, since no other version has ever been written that way.
"""

import re

_FULL_ID = re.compile(r"(.+)-v(0|[1-9][0-9]{0,5})")

# Of each game that the registry knows, by its name.
newest_versions: dict[str, int] = {}


def split_id(stored: str) -> tuple[str, int]:
    """The name and the version in an id that we wrote."""
    found = _FULL_ID.fullmatch(stored)
    return (found[1], int(found[2])) if found else (stored, 0)


def full_id(name: str, version: int) -> str:
    return f"{name}-v{version}"


def stored_id(stored: str) -> str:
    """The full id of the game that a file or a view names."""
    return full_id(*split_id(stored))


def asked_id(asked: str) -> str:
    """The full id of the game that a user names."""
    return full_id(asked, newest_versions[asked]) if asked in newest_versions else stored_id(asked)


def short_id(stored: str) -> str:
    """For people and views: without the number, while version 0 is the only one."""
    name, version = split_id(stored)
    return full_id(name, version) if version or newest_versions.get(name) else name


def note_version(stored: str) -> None:
    name, version = split_id(stored)
    newest_versions[name] = max(version, newest_versions.get(name, 0))
