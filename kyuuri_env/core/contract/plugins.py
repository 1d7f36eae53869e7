"""Brings in other people's games and models: by importing them, or from a worker's parent."""

import contextlib
import functools
import importlib
import multiprocessing
import os
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from kyuuri_env.core.contract.versions import split_id
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.files import input_path

GROUP = "kyuuri.plugins"
_attempted: set[str] = set()


def installed_plugins() -> list[EntryPoint]:
    return list(entry_points(group=GROUP))


def load_plugins() -> None:
    """Imports each installed plugin once. One that is broken must not take the others down."""
    for plugin in installed_plugins():
        if plugin.module in _attempted:
            continue
        try:
            importlib.import_module(plugin.module)
        except Exception as error:
            warnings.warn(f"the plugin {plugin.value} cannot be loaded: {error!r}", stacklevel=2)
        _attempted.add(plugin.module)


@functools.lru_cache(maxsize=256)
def load_plugins_of(name: str) -> None:
    """A plugin that is named after a version of this game may bring its newest."""
    if any(split_id(plugin.name)[0] == name for plugin in installed_plugins()):
        load_plugins()


def import_module(name: str) -> None:
    """Imports a module by its name, also from the current folder, or a `.py` file by its path."""
    path = input_path(name)
    is_file = path.suffix.lower() == ".py"
    if is_file and not path.is_file():
        raise InputError(f"cannot import {name}: there is no such file")
    folder, module = (path.resolve().parent, path.stem) if is_file else (Path.cwd(), name)
    if not all(part.isidentifier() for part in module.replace("-", "_").split(".")):
        raise InputError(f"cannot import {name!r}: name a module, such as my_game, or a .py file")
    if os.fspath(folder) not in sys.path:
        # Last, so that a stray file such as torch.py hides no installed package.
        sys.path.append(os.fspath(folder))
    try:
        found = getattr(importlib.import_module(module), "__file__", None)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        raise InputError(
            f"cannot import {name}: it is neither installed nor in the current folder"
        ) from None
    local = folder / f"{module}.py"
    if local.is_file() and not (found and local.samefile(found)):
        raise InputError(
            f"cannot import {local}: another module is named {module}; rename the file"
        )


# What a spawned worker, which starts blank, has from its parent: pickles by their kind and name.
# Each is opened when it is first asked for.
inherited: defaultdict[str, dict[str, bytes]] = defaultdict(dict)


class _Parcel(NamedTuple):
    kind: str
    entries: Callable[[], Mapping[str, object]]
    on_arrival: Callable[[], None] | None

    def __reduce__(self) -> tuple[object, ...]:
        pickles = dict(inherited[self.kind])
        for name, entry in self.entries().items():
            with contextlib.suppress(Exception):  # The worker may have nothing to do with it.
                pickles[name] = cloudpickle.dumps(entry)
        return _opened, (tuple(self), pickles)


def _opened(fields: tuple[Any, ...], pickles: dict[str, bytes]) -> _Parcel:
    parcel = _Parcel(*fields)
    inherited[parcel.kind].update(pickles)
    if parcel.on_arrival:
        parcel.on_arrival()
    return parcel  # For that worker's own workers.


def send_to_workers(
    kind: str,
    entries: Callable[[], Mapping[str, object]],
    on_arrival: Callable[[], None] | None = None,
) -> None:
    """As a worker starts, `entries` is called here, and `on_arrival` there."""
    # multiprocessing hands a worker this one dict of its parent's.
    config = vars(multiprocessing.current_process())["_config"]
    config[f"kyuuri.{kind}"] = _Parcel(kind, entries, on_arrival)
