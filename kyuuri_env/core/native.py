"""Lets the compiled driver ask a compiled policy for moves, without returning to Python.

The policy is reached through a function pointer, so the driver is compiled once for all of them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.numpy_support import carray

from kyuuri_env.core.chance import uniform
from kyuuri_env.core.compiled import c_function
from kyuuri_env.core.sampling import mark_best, weighted_index
from kyuuri_env.core.types import Floats, Mask

# In place of an address: the caller moves for this seat; it plays uniformly at random.
CALLER, UNIFORM = 0, -1

_floats = types.CPointer(types.float32)
_SIGNATURE = types.int64(_floats, types.CPointer(types.int8), _floats, types.int64, types.uint64)


class Script(NamedTuple):
    """What a policy's `_kyuuri_script()` returns. The policy must keep `settings` alive."""

    address: int
    settings_address: int = 0
    settings_size: int = 0


def script_of(policy: Any) -> Script:
    """Not an inherited one, since a subclass may act otherwise."""
    script = policy._kyuuri_script() if "_kyuuri_script" in vars(type(policy)) else None
    return script if isinstance(script, Script) else Script(CALLER)


def compile_script(
    score: Callable[[Floats, Mask, Floats, Floats], None],
    features: int,
    actions: int,
    *,
    variant: str,
    uses: tuple[str, ...],
) -> Any:
    """A function that draws among the best legal actions, to be reached by its `.address`.

    `score(observation, mask, settings, scores)` is jitable.
    """

    def script(observation: Any, legal: Any, settings: Any, size: int, key: Any) -> int:
        mask, scores = carray(legal, actions), carray(_stack_floats(actions), actions)
        scores[:] = 0
        score(carray(observation, features), mask, carray(settings, size), scores)
        mark_best(mask, scores)
        return weighted_index(scores, uniform(key, 0))

    return c_function(script, _SIGNATURE, variant=variant, uses=uses)


@intrinsic
def _alloca(typing_context: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.alloca(ir.FloatType(), arguments[0])

    return _floats(count), generate


@intrinsic
def _run_script(typing_context: Any, script: Any, observation: Any, mask: Any, key: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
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
run_script: Any = _run_script
_stack_floats: Any = _alloca
