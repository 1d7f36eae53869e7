"""How functions become machine code, and how that code is cached on disk."""

import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled, `int()` leaves a record's int8 as narrow as it was. This widens it.
wide = cast(Callable[[Any], int], np.int64)


def jitable(function: Function) -> Function:
    """Lets kernels call `function`. From Python it still runs uncompiled, on an `np.record`."""
    return register_jitable(error_model="numpy", forceinline=True)(function)


def kernel(
    function: Function, *, variant: str = "", uses: tuple[str, ...] = (), allocates: bool = False
) -> Function:
    """Compiles `function` on its first call, and keeps the result on disk.

    Numba's cache notices neither a closure's variant nor an edit to a callee in another file, so
    both go into the cached name. `uses` names the packages that hold callees, besides the core and
    the function's own. A kernel that never `allocates` runs without reference counts, which are
    atomic and would make threads wait for each other.
    """
    return cast(Function, _compile(numba.njit, function, variant, uses, nogil=True, _nrt=allocates))


def c_function(function: Any, signature: Any, *, variant: str, uses: tuple[str, ...]) -> Any:
    """As `kernel`, but compiled at once, and called through its `.address`."""
    return _compile(functools.partial(numba.cfunc, signature), function, variant, uses)


def _compile(
    compiler: Any, function: Any, variant: str, uses: tuple[str, ...], **flags: bool
) -> Any:
    own_package = sys.modules[function.__module__].__package__
    digests = "".join(_source_digest(name) for name in (__package__, own_package, *uses))
    digest = hashlib.sha256(digests.encode()).hexdigest()[:12]
    function.__qualname__ = f"{function.__name__}_{variant}_{digest}"
    try:
        return compiler(cache=True, error_model="numpy", **flags)(function)
    except RuntimeError:  # Neither the install nor the user's cache folder is writable.
        return compiler(error_model="numpy", **flags)(function)


@functools.cache
def _source_digest(package: str) -> str:
    folder = Path(sys.modules[package].__path__[0])
    digest = hashlib.sha256()
    # Tables count too: compiled code holds a frozen copy of them.
    for path in sorted(folder.iterdir()):
        if path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()
