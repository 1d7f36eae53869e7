# mypy: allow-untyped-calls
"""Keeps machine code on disk. A cache that is damaged or cannot be written only costs time."""

import contextlib
import pickle
import zlib
from collections.abc import Callable
from typing import Any

from numba.core import caching, serialize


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
