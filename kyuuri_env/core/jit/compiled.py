"""How functions become machine code."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any, SupportsFloat, TypeVar, cast
from weakref import WeakKeyDictionary, WeakSet

import numba
import numpy as np
from numba.core.ccallback import CFunc
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher
from numba.extending import overload, register_jitable

from kyuuri_env.core.errors import RuleError
from kyuuri_env.core.jit.cache import disk_cache, fingerprint
from kyuuri_env.core.jit.errors import blaming_the_rule

Function = TypeVar("Function", bound=Callable[..., object])

# Compiled, `int()` leaves a record's int8 as narrow as it was. This widens it to 64 bits.
wide = cast(Callable[[SupportsFloat], int], np.int64)

UNCOMPILED = bool(numba.config.DISABLE_JIT)  # type: ignore[attr-defined]
INLINED: Any = {"error_model": "numpy", "forceinline": True}

_MARK = "_kyuuri_jitable"
_registered = WeakSet[Callable[..., object]]()
# What each of a notebook's functions used when it was compiled.
_compiled_with = WeakKeyDictionary[Callable[..., object], str]()


def jitable(function: Function) -> Function:
    """Marks a function as one that compiled code may call.

    Args:
        function: A rule, or a helper of one. Called from Python it still runs uncompiled, which
            lets a debugger step through it.
    """
    if function not in _registered:
        register_jitable(**INLINED)(function)
        setattr(function, _MARK, True)
        _registered.add(function)
    return function


def pasted(function: Function) -> Function:
    """As `jitable`, for a thin wrapper round large functions. Its code is pasted into its callers.

    As a function of its own, it would have LLVM optimize all that it wraps once more.
    """
    # What Numba looks for on `njit(inline="always")`, which called from Python would run compiled.
    vars(function).update(py_func=function, targetoptions={"inline": "always"})
    return jitable(function)


def wrapping(function: Function) -> Function:
    """As `jitable`, for arithmetic that overflows on purpose. Uncompiled, NumPy would warn."""

    @functools.wraps(function)
    def quietly(*arguments: object, **keywords: object) -> object:
        with np.errstate(over="ignore"):
            return function(*arguments, **keywords)

    overload(quietly, strict=False, jit_options=INLINED)(lambda *_, **__: function)
    return cast(Function, quietly)


def is_jitable(function: object) -> bool:
    return hasattr(function, _MARK) or isinstance(function, Dispatcher)


def kernel(function: Function) -> Function:
    """Compiles `function` on its first call, and keeps the result on disk.

    A kernel runs without reference counts, which are atomic and would make threads wait for each
    other. So it cannot allocate.
    """
    if UNCOMPILED:
        return function
    flags: dict[str, Any] = {"error_model": "numpy", "nogil": True, "_nrt": False}
    dispatcher: Any = numba.njit(**flags)(function)
    compile_for = dispatcher.compile
    # Not at once, since a function's callees may be defined after it.
    prepared = functools.cache(lambda: _prepare(function, dispatcher))

    def compile_or_load(signature: object) -> object:
        with global_compiler_lock, blaming_the_rule(prepared()):
            return compile_for(signature)

    dispatcher.compile = compile_or_load
    return cast(Function, dispatcher)


def c_function(function: Callable[..., object], signature: Any) -> CFunc:
    """As `kernel`, but compiled at once, and called through its `.address`."""
    types = signature.args, signature.return_type
    compiled = CFunc(function, types, locals={}, options={"error_model": "numpy"})
    with blaming_the_rule(_prepare(function, compiled)):
        compiled.compile()
    return compiled


def check_current(function: Callable[..., object]) -> None:
    """Numba compiles a function once, so it would silently miss what another cell has changed."""
    if function in _compiled_with and _compiled_with[function] != fingerprint(function).of_values:
        raise RuleError(
            f"a constant or a function that `{function.__name__}` uses has changed since it was"
            " compiled; run the cells that define the game's rules again"
        )


def _prepare(function: Callable[..., object], compiled: Any) -> list[FunctionType]:
    """Gives `compiled` its cache, and returns all the functions that go into it."""
    digest, _, functions = fingerprint(function)
    for each in (each for each in functions if each.__module__ == "__main__"):
        check_current(each)
        _compiled_with[each] = fingerprint(each).of_values
    for each in filter(is_jitable, functions):
        jitable(each)  # One that was unpickled by value has its mark, but Numba does not know it.
    # Numba's own cache notices neither a closure's contents nor an edit in another file.
    function.__qualname__ = f"{function.__name__}_{digest}"
    compiled._cache = disk_cache(function)
    return functions
