"""Turns a short run of counts into floats with a few vector instructions.

LLVM will not do this to a loop of its own accord, since a record might overlap the output.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from kyuuri_env.core.types import Floats


def write_scaled(out: Floats, offset: int, counts: Any, size: int, scale: Any) -> None:
    """Writes the first `size` int8 counts, times a float32. `size` must be a constant."""
    out[offset : offset + size] = counts[:size] * scale


def add_scaled(out: Floats, offset: int, counts: Any, size: int, scale: Any) -> None:
    """As `write_scaled`, but adds to what is there."""
    out[offset : offset + size] += counts[:size] * scale


def _compile(function: Any, adds: bool) -> None:
    @overload(function, strict=False, prefer_literal=True, jit_options={"forceinline": True})
    def compiled(out: Any, offset: Any, counts: Any, size: Any, scale: Any) -> Any:
        if not isinstance(size, types.IntegerLiteral) or counts.dtype != types.int8:
            return None
        scaled, last = _intrinsic(size.literal_value, adds), size.literal_value - 1

        def checked(out: Any, offset: Any, counts: Any, size: Any, scale: Any) -> None:
            # Costs nothing, unless Numba's bounds checks are on.
            _ = out[offset + last], counts[last]
            scaled(out, offset, counts, scale)

        return checked


def _intrinsic(size: int, adds: bool) -> Any:
    @intrinsic
    def scaled(typing_context: Any, out: Any, offset: Any, counts: Any, scale: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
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
