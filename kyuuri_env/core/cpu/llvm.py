"""Names for the objects that Numba hands to code that emits LLVM. It gives none of them a type."""

from typing import Any, TypeAlias

NumbaType: TypeAlias = Any
Context: TypeAlias = Any
Builder: TypeAlias = Any
Signature: TypeAlias = Any
Value: TypeAlias = Any
# What an intrinsic returns: its signature, and the function that emits it.
Emitter: TypeAlias = tuple[Signature, object]
