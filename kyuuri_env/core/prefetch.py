"""Asks the CPU for a record ahead of its turn.

Records lie too far apart for the hardware to guess the next one, so without this a batch that has
outgrown the cache spends most of its time waiting for memory.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from kyuuri_env.core.types import State

_CACHE_LINE = 64
_MOST_BYTES = 1024


def prefetch(state: State) -> None:
    """Starts loading the fields that come before the rarely used ones. Uncompiled, does nothing."""


@overload(prefetch, strict=False, jit_options={"forceinline": True})
def _compiled_prefetch(state: State) -> Any:
    return lambda state: _prefetch_lines(state)  # type: ignore[call-arg]


@intrinsic
def _prefetch_lines(typing_context: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, number = cgutils.voidptr_t, cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        start = builder.bitcast(arguments[0], pointer)
        for offset in range(
            0, min(record.offset("shares"), _MOST_BYTES) + _CACHE_LINE, _CACHE_LINE
        ):
            # For writing, into every cache level, as data.
            line = builder.gep(start, [number(offset)])
            builder.call(function, [line, number(1), number(3), number(1)])
        return context.get_dummy_value()

    return types.void(record), generate
