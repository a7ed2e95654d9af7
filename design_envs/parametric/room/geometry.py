"""The room's dimensions and materials, all assumptions of ours, and its faces. Lengths are in metres."""

import numpy as np
from numpy.typing import ArrayLike

from design_envs.core.arrays import Floats
from design_envs.light import Face, Glass, Shoebox, Window, fibonacci_lattice
from design_envs.light.parts import SIDES

WIDTH, HEIGHT, SILL, HEAD = 8.0, 3.2, 0.9, 2.7
FLOOR_AREA, WINDOW_HEIGHT = WIDTH**2, HEAD - SILL

PARTS = ("window", "overhang", "fin")
NAMES = tuple(f"{side}_{part}" for side in SIDES for part in PARTS)
# The width of a window, and the depths of its overhang and of its two fins.
LOW, HIGH = np.tile([1.2, 0.0, 0.0], 4), np.tile([7.2, 1.5, 0.9], 4)
# The room is square, so these few turns make every orientation, and each side keeps its name.
ROTATIONS = (-45.0, -30.0, -15.0, 0.0, 15.0, 30.0, 45.0)

TRANSMITTANCE = Glass().transmittance
WALL_COST, ROOF_COST, GLASS_COST, SHADE_COST = 160.0, 120.0, 250.0, 30.0  # a square metre

SKY_LUX, TARGET_LUX, SENSOR_HEIGHT = 5000.0, 300.0, 0.8
SENSORS_A_SIDE = 34
SENSORS = 4 * SENSORS_A_SIDE


def shoebox(design: ArrayLike, rotation: float = 0.0) -> Shoebox:
    """The room of one design. A window of no width is left out."""
    windows = [
        Window(side, width, WINDOW_HEIGHT, SILL, overhang=overhang, fins=fins)
        for side, (width, overhang, fins) in zip(SIDES, np.reshape(design, (4, 3)).tolist(), strict=True)
        if width
    ]
    return Shoebox(WIDTH, WIDTH, HEIGHT, windows, rotation=rotation)


def faces(design: ArrayLike) -> list[Face]:
    """The faces of one design's room, centred on the origin with y to the north."""
    return shoebox(design).faces()


def sensors() -> Floats:
    """A quarter of the floor's points, then its three turns, so that one window's light serves all four."""
    quarter = np.insert(fibonacci_lattice(SENSORS_A_SIDE) * WIDTH / 2, 2, SENSOR_HEIGHT, axis=1)
    return np.concatenate([_turned(quarter, side) for side in range(4)])


def _turned(points: Floats, quarters: int) -> Floats:
    """Clockwise, and exactly."""
    for _ in range(quarters):
        points = points[:, [1, 0, 2]] * [1, -1, 1]
    return points
