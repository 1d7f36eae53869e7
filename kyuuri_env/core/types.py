"""Names for the arrays and dicts that pass between modules."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Mask: TypeAlias = NDArray[np.int8]
Seeds: TypeAlias = NDArray[np.uint64]

# One record of a game's structured dtype, whose fields no type checker can see.
State: TypeAlias = Any
States: TypeAlias = NDArray[Any]
View: TypeAlias = dict[str, Any]
