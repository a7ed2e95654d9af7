"""The three sizes of plot, and the ranges from which their synthetic sites are drawn."""

from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Floats

CELL = (6.0, 6.0, 4.0)  # metres
STREET = 9.0  # metres from the plot to the neighbours
CLIMATES = ("greensboro", "sand-point", "miami")  # the last is for the shifted sites alone
ROTATION_STEP = 6  # degrees
OBJECTIVES = ("daylight", "solar_load", "sun_taken", "envelope")
# The least and the greatest weight that a client gives to each objective, in hundredths.
WEIGHT_RANGES = ((70, 130), (10, 70), (50, 250), (25, 55))
USUAL_WEIGHTS = tuple((least + most) // 2 for least, most in WEIGHT_RANGES)
TALLER = 2  # the storeys by which a neighbour may overtop the plot's height limit


class Level(NamedTuple):
    shape: tuple[int, int, int]
    cells: int  # to place
    lots_a_side: int

    def lots(self, plot: Floats, cell: Floats) -> Floats:
        """The boxes around a plot, at their greatest height, by x and then y. Each is two cells deep."""
        spans = []
        for length, depth in zip(plot[:2], 2 * cell[:2], strict=True):
            ends = np.linspace(-STREET, length + STREET, self.lots_a_side + 1)
            ends = np.concatenate([[-STREET - depth], ends, [length + STREET + depth]])
            spans.append(np.column_stack([ends[:-1], ends[1:]]))
        last, height = self.lots_a_side + 1, (self.shape[2] + TALLER) * cell[2]
        ring = [
            (i, j) for i in range(last + 1) for j in range(last + 1) if (i % last == 0) != (j % last == 0)
        ]
        return np.array([[*spans[0][i], *spans[1][j], height] for i, j in ring])


LEVELS = {
    "small": Level((3, 3, 3), 8, 2),
    "medium": Level((6, 6, 5), 54, 3),
    "large": Level((10, 10, 8), 240, 4),
}
