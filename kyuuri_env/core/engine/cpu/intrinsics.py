"""CPU instructions that Numba would not choose by itself: prefetches, and vector arithmetic."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from kyuuri_env.core.contract.layout import add_scaled, write_scaled
from kyuuri_env.core.contract.state import FIRST_RARE_FIELD
from kyuuri_env.core.jit.compiled import jitable
from kyuuri_env.core.types import Ints, States

NumbaType: TypeAlias = Any
Context: TypeAlias = Any
Builder: TypeAlias = Any
Signature: TypeAlias = Any
Value: TypeAlias = Any
# What an intrinsic returns: its signature, and the function that emits it.
Emitter: TypeAlias = tuple[Signature, object]


# Records lie too far apart for the hardware to guess the next one, so without this a batch that has
# outgrown the cache spends most of its time waiting for memory.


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


# LLVM will not do this to a loop of its own accord, since a record might overlap the output.


def _compile(function: Callable[..., None], adds: bool) -> None:
    @overload(function, {"forceinline": True}, strict=False, prefer_literal=True, target="cpu")
    def compiled(
        out: NumbaType, offset: NumbaType, counts: NumbaType, size: NumbaType, scale: NumbaType
    ) -> object:
        if not isinstance(size, types.IntegerLiteral) or counts.dtype != types.int8:
            return None
        scaled, last = _intrinsic(size.literal_value, adds), size.literal_value - 1

        def checked(out: Value, offset: Value, counts: Value, size: Value, scale: Value) -> None:
            # Costs nothing, unless Numba's bounds checks are on.
            _ = out[offset + last], counts[last]
            scaled(out, offset, counts, scale)

        return checked


def _intrinsic(size: int, adds: bool) -> Value:
    @intrinsic
    def scaled(
        typing_context: Context,
        out: NumbaType,
        offset: NumbaType,
        counts: NumbaType,
        scale: NumbaType,
    ) -> Emitter:
        def generate(
            context: Context, builder: Builder, signature: Signature, arguments: list[Value]
        ) -> Value:
            target, source = (
                context.make_array(signature.args[index])(context, builder, arguments[index]).data
                for index in (0, 2)
            )
            narrow, floats = ir.VectorType(ir.IntType(8), size), ir.VectorType(ir.FloatType(), size)
            loaded = builder.load(builder.bitcast(source, narrow.as_pointer()), align=1, typ=narrow)
            scales = floats(ir.Undefined)
            for lane in range(size):
                scales = builder.insert_element(scales, arguments[3], ir.IntType(32)(lane))
            values = builder.fmul(builder.sitofp(loaded, floats), scales)
            place = builder.bitcast(builder.gep(target, [arguments[1]]), floats.as_pointer())
            if adds:
                values = builder.fadd(builder.load(place, align=4, typ=floats), values)
            builder.store(values, place, align=4)
            return context.get_dummy_value()

        return types.void(out, types.int64, counts, types.float32), generate

    return scaled


_compile(write_scaled, adds=False)
_compile(add_scaled, adds=True)
