"""Asks the CPU for a record ahead of its turn.

Records lie too far apart for the hardware to guess the next one, so without this a batch that has
outgrown the cache spends most of its time waiting for memory.
"""

from collections.abc import Iterator

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from kyuuri_env.core.compiled import jitable
from kyuuri_env.core.cpu.llvm import Builder, Context, Emitter, NumbaType, Signature, Value
from kyuuri_env.core.record import FIRST_RARE_FIELD
from kyuuri_env.core.types import Ints, States

_CACHE_LINE = 64
_ROWS_AHEAD = 3


@jitable
def prefetch_ahead(states: States, rows: Ints, index: int) -> None:
    """For a loop that has come to `rows[index]`."""
    last = len(rows) - 1
    prefetch(states[rows[min(index + 2 * _ROWS_AHEAD, last)]])
    # This record has arrived by now, and says where its next event will go.
    near = states[rows[min(index + _ROWS_AHEAD, last)]]
    prefetch(near.events[near.event_count % len(near.events)])


def prefetch(target: object) -> None:
    """Starts loading a record's fields but for the rare ones, or the start of an array.

    Uncompiled, it does nothing.
    """


@overload(prefetch, strict=False, jit_options={"forceinline": True})
def _compiled_prefetch(target: NumbaType) -> object:
    return lambda target: _prefetch_lines(target)  # type: ignore[call-arg]


@intrinsic
def _prefetch_lines(typing_context: Context, target: NumbaType) -> Emitter:
    def generate(
        context: Context, builder: Builder, signature: Signature, arguments: list[Value]
    ) -> Value:
        if isinstance(target, types.Record):
            lines = {each - each % _CACHE_LINE for each in _hot_bytes(target)}
            # A record need not start on a line, so a field may reach into the next one.
            start, offsets = arguments[0], lines | {each + _CACHE_LINE for each in lines}
        else:
            start, offsets = context.make_array(target)(context, builder, arguments[0]).data, {0}
        pointer, number = cgutils.voidptr_t, cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in sorted(offsets):
            line = builder.gep(builder.bitcast(start, pointer), [number(offset)])
            # For writing, into every cache level, as data.
            builder.call(function, [line, number(1), number(3), number(1)])
        return context.get_dummy_value()

    return types.void(target), generate


def _hot_bytes(record: NumbaType, start: int = 0) -> Iterator[int]:
    """The start of every field before the rare ones, those of nested records included."""
    for name, kind in record.members:
        offset = start + record.offset(name)
        if name == FIRST_RARE_FIELD:
            return
        if isinstance(kind, types.Record):
            yield from _hot_bytes(kind, offset)
        elif not isinstance(kind, types.NestedArray):
            yield offset
        elif isinstance(kind.dtype, types.Record) and kind.dtype.size > _CACHE_LINE:
            for index in range(kind.nitems):
                yield from _hot_bytes(kind.dtype, offset + index * kind.dtype.size)
        else:
            yield from range(
                offset, offset + min(kind.strides[0] * kind.shape[0], _CACHE_LINE + 1), _CACHE_LINE
            )
