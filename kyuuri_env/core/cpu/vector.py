"""Gives the functions of `core/features.py` a version made of a few vector instructions.

LLVM will not do this to a loop of its own accord, since a record might overlap the output.
"""

from collections.abc import Callable

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from kyuuri_env.core.cpu.llvm import Builder, Context, Emitter, NumbaType, Signature, Value
from kyuuri_env.core.features import add_scaled, write_scaled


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
