# mypy: allow-untyped-calls
"""Keeps machine code on disk, under a fingerprint of all that went into it.

Compiled code holds a frozen copy of every function, constant and table that it uses. They are found
by following the names in its bytecode, which works alike for a package, a file and a notebook cell.

A cache that is damaged or cannot be written only costs time.
"""

import contextlib
import hashlib
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from numba.core import caching, serialize

_LIBRARIES = {"numpy", "numba", "llvmlite", *sys.stdlib_module_names}
# Its files give functions a second implementation for the CPU, which no name leads to.
_CPU_FOLDER = Path(__file__).parents[1] / "engine" / "cpu"
_PLAIN = (bool, int, float, complex, str, bytes, range, slice, type(None), np.generic, np.dtype)


class Fingerprint(NamedTuple):
    digest: str
    # The same without the source files, which may be edited while a process runs.
    of_values: str
    functions: list[FunctionType]  # all that were reached, the first one first


def fingerprint(function: Callable[..., object]) -> Fingerprint:
    reached: dict[object, None] = {}
    digest = hashlib.sha256(np.__version__.encode())
    for part in _describe(function, (), reached):
        digest.update(part if isinstance(part, bytes) else part.encode(errors="replace"))
    of_values = digest.hexdigest()
    functions = [each for each in reached if isinstance(each, FunctionType)]
    files = {Path(each.__code__.co_filename) for each in functions} | set(_CPU_FOLDER.glob("*.py"))
    for content in sorted(path.read_bytes() for path in files if path.is_file()):
        digest.update(content)
    return Fingerprint(digest.hexdigest()[:16], of_values, functions)


def _describe(
    value: object, names: tuple[str, ...], reached: dict[object, None]
) -> Iterator[str | bytes]:
    """`names` are those that the code which uses `value` mentions, as attributes among others."""
    value = getattr(value, "py_func", value)  # Of a function under `numba.njit`.
    yield type(value).__name__
    if isinstance(value, _PLAIN):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield from (repr((value.dtype, value.shape)), value.tobytes())
    elif isinstance(value, tuple | list):
        yield repr((len(value), getattr(value, "_fields", ())))
        for item in value:
            yield from _describe(item, names, reached)
    elif isinstance(value, frozenset):
        yield from sorted(map(repr, value))
    elif isinstance(value, CodeType):
        yield from (value.co_code, repr(value.co_names))
        yield from _describe(value.co_consts, names, reached)
    elif isinstance(value, type):  # A named tuple or an enumeration.
        yield repr(
            (value.__name__, getattr(value, "_fields", ()), getattr(value, "__members__", 0))
        )
    elif isinstance(value, FunctionType):
        yield value.__name__
        yield from _describe_function(value, reached)
    elif isinstance(value, ModuleType):
        yield from _describe_module(value, names, reached)
    else:
        yield str(getattr(value, "__name__", ""))


def _describe_function(
    function: FunctionType, reached: dict[object, None]
) -> Iterator[str | bytes]:
    if function in reached or _is_library(function.__module__ or ""):
        return
    reached[function] = None
    names, scope = tuple(_names_in(function.__code__)), function.__globals__
    used = [scope[name] for name in names if name in scope]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    yield from _describe([function.__code__, function.__defaults__, used, enclosed], names, reached)


def _describe_module(
    module: ModuleType, names: tuple[str, ...], reached: dict[object, None]
) -> Iterator[str | bytes]:
    if _is_library(module.__name__):
        yield module.__name__
    elif (module, names) not in reached:
        reached[module, names] = None
        scope = vars(module)
        yield from _describe([scope[name] for name in names if name in scope], names, reached)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


class _Checked(caching.CompileResultCacheImpl):
    """Compressed for the checksum's sake: damaged machine code would crash or miscalculate."""

    def reduce(self, cres: object) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(cres)), 1)

    def rebuild(self, target_context: object, payload: bytes) -> object:
        return super().rebuild(target_context, pickle.loads(zlib.decompress(payload)))


class _Cache(caching.FunctionCache):
    _impl_class = _Checked

    def load_overload(self, sig: object, target_context: object) -> object:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: object, data: object) -> None:
        with contextlib.suppress(Exception):  # A full disk, or a damaged index that is read-only.
            super().save_overload(sig, data)

    def _index_key(self, sig: object, codegen: Any) -> object:
        # Numba would add a pickle of the closure, which for a notebook's functions never repeats.
        return sig, codegen.magic_tuple()


def disk_cache(function: Callable[..., object]) -> object:
    """The cache of a function whose qualified name holds its fingerprint."""
    try:
        return _Cache(function)
    except (RuntimeError, OSError):  # Neither the install nor the user's cache folder is writable.
        return caching.NullCache()
