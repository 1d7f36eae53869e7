"""Safetensors files with a versioned JSON header. Reading one never runs code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from kyuuri_env.core.errors import InputError, as_whole, short_repr
from kyuuri_env.core.files import write_atomically

MAX_FILE_BYTES = 2**30
_HEADER_KEY = "kyuuri"

Tensors = dict[str, NDArray[Any]]
# As read from a file, so that any value may be anything.
StoredHeader = dict[str, Any]


def write_tensors(
    path: Path,
    kind: str,
    version: int,
    header: Mapping[str, object],
    tensors: Mapping[str, NDArray[Any]],
) -> None:
    text = json.dumps({"format": kind, "format_version": version, **header})
    arrays = {name: np.require(tensor, requirements="C") for name, tensor in tensors.items()}
    content = save(arrays, {_HEADER_KEY: text})
    if len(content) > MAX_FILE_BYTES:
        raise InputError(
            f"{path} would take {len(content) / 2**30:.1f} GiB, and could not be read back, since"
            f" the limit is {MAX_FILE_BYTES // 2**30} GiB: use a smaller model, or fewer snapshots"
        )
    write_atomically(path, content)


def read_tensors(path: Path, kind: str, newest: int) -> tuple[StoredHeader, Tensors]:
    """The header and the tensors of a file of that kind, in a version up to `newest`."""
    check_size(path)
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get(_HEADER_KEY, "null"))
            if not isinstance(header, dict) or header.get("format") != kind:
                raise InputError(f"{path} is a safetensors file, but not a kyuuri {kind}")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except InputError:
        raise
    # NumPy lacks some of the format's dtypes, which shows as one of the last two.
    except (SafetensorError, ValueError, RecursionError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is cut short, damaged, or not a kyuuri {kind} ({error})"
        ) from error
    check_version(path, header, newest)
    return header, tensors


def check_size(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**30} GiB")


def check_version(path: Path, header: Mapping[str, object], newest: int) -> None:
    version = as_whole(header.get("format_version"))
    if version is None or version < 1:
        stated = short_repr(header.get("format_version"))
        raise InputError(
            f"{path} is damaged or foreign: format_version must be a whole number from 1,"
            f" not {stated}"
        )
    if version > newest:
        raise InputError(
            f"{path} has format version {version}, and this release reads up to {newest}:"
            " upgrade kyuuri"
        )
