"""Which forms stand up. A form is a number for each column of the grid, with a bit for each storey.

A cell *stands* if every cell below it is built. Any other cell must hang beside one that stands.
"""

from typing import Any

import numpy as np

from design_envs.core.arrays import Array, Ints
from design_envs.core.compiled import inlined


@inlined
def standing(column: Any) -> Any:
    """The cells that stand, of a column or of each of several."""
    return column & ~(column + 1)


@inlined
def supported(form: Array, beside: Ints, column: int) -> int:
    """The storeys of a column at which a cell, built or not, has support."""
    storeys = 2 * standing(form[column]) + 1
    for side in range(4):
        storeys |= standing(form[np.uint64(beside[column, side])])
    return int(storeys)


@inlined
def can_go(form: Array, beside: Ints, column: int, storey: int) -> bool:
    """Whether the rest of a form keeps its support without one of its cells."""
    form[column] ^= 1 << storey
    loose = form[column] & ~supported(form, beside, column)
    for side in range(4):
        loose |= form[beside[column, side]] & ~supported(form, beside, beside[column, side])
    form[column] ^= 1 << storey
    return bool(loose == 0)


def building_order(form: Ints, storeys: int) -> Ints:
    """A form's cells in an order that can be built: storey by storey, and those that stand first."""
    built = form[:, None] >> np.arange(storeys) & 1
    cells, hangs = np.flatnonzero(built), built.cumprod(axis=1).ravel() == 0
    return cells[np.lexsort((hangs[cells], cells % storeys))]
