"""The room's three objectives, interpolated in the tables of one window. A design is twelve *shares*,
each from 0 to 1 of its parameter's range.
"""

import functools
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.core.compiled import inlined, kernel
from design_envs.light.rays import aligned_zeros
from design_envs.parametric.room import geometry
from design_envs.parametric.room.geometry import HIGH, LOW, SENSORS, SENSORS_A_SIDE, TARGET_LUX, WINDOW_HEIGHT
from design_envs.parametric.room.tables import NODES, shipped

# A sensor stands for the floor around it, over which the light varies by about this share of the target.
SPREAD = 0.2
# A row of sensors is stored twice over, so that the row of a turned window is a slice of it.
ROW = 2 * SENSORS
BARE_COST = geometry.WIDTH * (4 * geometry.HEIGHT * geometry.WALL_COST + geometry.WIDTH * geometry.ROOF_COST)
_SPAN = HIGH - LOW

Corners = tuple[tuple[int, int, int, int], tuple[float, float, float, float]]
_vectorised = functools.partial(inlined, fastmath=True)


class Light(NamedTuple):
    lux: Array  # flat: a `ROW` for each node
    mean: Array  # by node
    escape: Array  # one `ROW`


def light_tables() -> Light:
    """The shipped tables, laid out for `performance`."""
    tables = shipped()
    return Light(_twice(tables.lux), tables.lux.mean(axis=1), _twice(tables.escape))


def _twice(rows: Array) -> Array:
    flat = aligned_zeros(2 * rows.size)
    flat[:] = np.tile(rows, 2).ravel()
    return flat


@inlined
def _cell(share: float, nodes: int) -> tuple[int, float]:
    place = share * (nodes - 1)
    node = min(int(place), nodes - 2)
    return node, place - node


@inlined
def corners(shares: Array, side: int) -> Corners:
    """The nodes and weights of the tetrahedron around a window: half the reads of a whole cell."""
    i, x = _cell(shares[3 * side], NODES[0])
    j, y = _cell(shares[3 * side + 1], NODES[1])
    k, z = _cell(shares[3 * side + 2], NODES[2])
    wider, deeper = NODES[1] * NODES[2], NODES[2]
    most, least = max(x, y, z), min(x, y, z)
    middle = x + y + z - most - least
    first = i * wider + j * deeper + k
    last = first + wider + deeper + 1
    second = first + (wider if x == most else deeper if y == most else 1)
    third = last - (1 if z == least else deeper if y == least else wider)
    return (first, second, third, last), (1 - most, most - middle, middle - least, least)


@_vectorised
def blend(table: Array, around: Corners, stride: int = 1, offset: int = 0) -> np.float32:
    """A table's value at a window."""
    (a, b, c, d), weights = around
    at, single = np.uint64, np.float32
    value: np.float32 = (
        single(weights[0]) * table[at(a * stride + offset)]
        + single(weights[1]) * table[at(b * stride + offset)]
        + single(weights[2]) * table[at(c * stride + offset)]
        + single(weights[3]) * table[at(d * stride + offset)]
    )
    return value


@inlined
def _metres(shares: Array, place: int) -> float:
    return float(LOW[place] + _SPAN[place] * shares[place])


@_vectorised
def _from_side(light: Light, around: Corners, escaping: np.float32, side: int, sensor: int) -> np.float32:
    place = SENSORS - side * SENSORS_A_SIDE + sensor
    lux: np.float32 = blend(light.lux, around, ROW, place) - escaping * light.escape[np.uint64(place)]
    return lux


@_vectorised
def _escaping(light: Light, shares: Array, around: Corners, side: int, total: np.float32) -> np.float32:
    return np.float32(_metres(shares, 3 * side)) * (total - blend(light.mean, around))


@_vectorised
def performance(light: Light, loads: Array, shares: Array, lux: Array) -> tuple[float, float, float]:
    """Load, cost and daylight. `loads` is by side and node. `lux` is filled too, unless it is empty."""
    north, east, south, west = corners(shares, 0), corners(shares, 1), corners(shares, 2), corners(shares, 3)
    load = blend(loads[0], north) + blend(loads[1], east) + blend(loads[2], south) + blend(loads[3], west)

    cost = BARE_COST
    for side in range(4):
        window = _metres(shares, 3 * side)
        shades = window * _metres(shares, 3 * side + 1) + 2 * WINDOW_HEIGHT * _metres(shares, 3 * side + 2)
        cost += window * WINDOW_HEIGHT * (geometry.GLASS_COST - geometry.WALL_COST)
        cost += shades * geometry.SHADE_COST

    mean, single = light.mean, np.float32
    total = blend(mean, north) + blend(mean, east) + blend(mean, south) + blend(mean, west)
    out_north, out_east = _escaping(light, shares, north, 0, total), _escaping(light, shares, east, 1, total)
    out_south, out_west = _escaping(light, shares, south, 2, total), _escaping(light, shares, west, 3, total)
    lit = single(0)
    for sensor in range(SENSORS):
        level = _from_side(light, north, out_north, 0, sensor) + _from_side(light, east, out_east, 1, sensor)
        level += _from_side(light, south, out_south, 2, sensor) + _from_side(light, west, out_west, 3, sensor)
        if len(lux):
            lux[sensor] = level
        share = single(0.5) + (level - single(TARGET_LUX)) * single(1 / (SPREAD * TARGET_LUX))
        lit += min(max(share, single(0)), single(1))
    return float(load), cost, float(lit) / SENSORS


@kernel
def appraise(light: Light, loads: Array, designs: Floats, objectives: Floats, lux: Floats) -> None:
    """Write the `performance` of each row of shares."""
    for row, shares in enumerate(designs):
        figures = performance(light, loads, shares, lux[row])
        objectives[row, 0], objectives[row, 1], objectives[row, 2] = figures


@kernel
def by_side(table: Array, designs: Floats) -> Floats:
    """For each row of shares and each side, the value of a table that is by side and node."""
    values = np.empty((len(designs), 4))
    for row, shares in enumerate(designs):
        for side in range(4):
            values[row, side] = blend(table[side], corners(shares, side))
    return values
