"""Names for the array types that annotations use, and the records that rules read by name."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def record_of(fields: dict[str, Any]) -> np.dtype[Any]:
    """A record type. Its arrays of truth values hold 0s and 1s, since numba takes no others in a record."""
    kinds = {name: np.dtype(kind) for name, kind in fields.items()}
    entries = [
        (name, np.int8 if kind.shape and kind.base.kind == "b" else kind.base, kind.shape)
        for name, kind in kinds.items()
    ]
    return np.dtype((np.record, np.dtype(entries, align=True)))
