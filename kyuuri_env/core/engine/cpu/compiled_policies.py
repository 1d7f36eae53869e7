"""Lets a compiled loop ask a compiled policy for moves, without returning to Python.

The policy is reached through a function pointer, so the loop is compiled once for all of them.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.ccallback import CFunc
from numba.extending import intrinsic
from numba.np.numpy_support import carray

from kyuuri_env.core.contract.chance import uniform
from kyuuri_env.core.engine.cpu.intrinsics import (
    Builder,
    Context,
    Emitter,
    NumbaType,
    Signature,
    Value,
)
from kyuuri_env.core.engine.masks import mark_best, weighted_index
from kyuuri_env.core.jit.compiled import c_function
from kyuuri_env.core.types import Floats, Key, Mask

# In place of an address: the caller moves for this seat; it plays uniformly at random.
CALLER, UNIFORM = 0, -1

_floats = types.CPointer(types.float32)
_SIGNATURE = types.int64(_floats, types.CPointer(types.int8), _floats, types.int64, types.uint64)


class Script(NamedTuple):
    """What a policy's `_kyuuri_script()` returns. The policy must keep `settings` alive."""

    address: int
    settings_address: int = 0
    settings_size: int = 0


class Compiled(Protocol):
    """A policy that can move inside a compiled step."""

    def _kyuuri_script(self) -> Script: ...


def script_of(policy: object) -> Script:
    """Not an inherited one, since a subclass may act otherwise."""
    is_compiled = "_kyuuri_script" in vars(type(policy))
    script = cast(Compiled, policy)._kyuuri_script() if is_compiled else None
    return script if isinstance(script, Script) else Script(CALLER)


def compile_script(
    score: Callable[[Floats, Mask, Floats, Floats], None],
    features: int,
    actions: int,
) -> CFunc:
    """A function that draws among the best legal actions, to be reached by its `.address`.

    `score(observation, mask, settings, scores)` is jitable.
    """

    def script(observation: Value, legal: Value, settings: Value, size: int, key: Key) -> int:
        mask, scores = carray(legal, actions), carray(_stack_floats(actions), actions)
        scores[:] = 0
        score(carray(observation, features), mask, carray(settings, size), scores)
        mark_best(mask, scores)
        return weighted_index(scores, uniform(key, 0))

    return c_function(script, _SIGNATURE)


@intrinsic
def _alloca(typing_context: Context, count: NumbaType) -> Emitter:
    def generate(
        context: Context, builder: Builder, signature: Signature, arguments: list[Value]
    ) -> Value:
        return builder.alloca(ir.FloatType(), arguments[0])

    return _floats(count), generate


@intrinsic
def _run_script(
    typing_context: Context,
    script: NumbaType,
    observation: NumbaType,
    mask: NumbaType,
    key: NumbaType,
) -> Emitter:
    def generate(
        context: Context, builder: Builder, signature: Signature, arguments: list[Value]
    ) -> Value:
        address, settings, size = cgutils.unpack_tuple(builder, arguments[0])
        data = [
            context.make_array(signature.args[index])(context, builder, arguments[index]).data
            for index in (1, 2)
        ]
        given = [*data, builder.inttoptr(settings, data[0].type), size, arguments[3]]
        kind = ir.FunctionType(ir.IntType(64), [each.type for each in given])
        return builder.call(builder.inttoptr(address, kind.as_pointer()), given)

    return types.int64(script, observation, mask, key), generate


# (the three numbers of a Script, observation, mask, key) -> action
run_script: Value = _run_script
_stack_floats: Value = _alloca
