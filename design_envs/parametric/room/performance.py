"""The room's three objectives, interpolated in the tables of one window. A design is twelve *shares*,
each from 0 to 1 of its parameter's range.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.core.compiled import inlined, kernel
from design_envs.light.rays import aligned_zeros
from design_envs.parametric.room import geometry
from design_envs.parametric.room.geometry import HIGH, LOW, SENSORS, SENSORS_A_SIDE, TARGET_LUX, WINDOW_HEIGHT
from design_envs.parametric.room.load_fit import DEGREE, RIDGES, Fit
from design_envs.parametric.room.tables import NODES, shipped

# A sensor stands for the floor around it, over which the light varies by about this share of the target.
SPREAD = 0.15
# Turning a window shifts its light by a quarter of the sensors. So that every read starts a cache line, a row
# holds a `BLOCK` of each quarter, and then the quarters' few `SPARE` sensors twice over.
BLOCK = 32
SPARE = SENSORS_A_SIDE - BLOCK
ROW = 4 * BLOCK + 8 * SPARE
BARE_COST = geometry.WIDTH * (4 * geometry.HEIGHT * geometry.WALL_COST + geometry.WIDTH * geometry.ROOF_COST)
_SPAN = HIGH - LOW
_WIDER, _DEEPER = NODES[1] * NODES[2], NODES[2]
# A cell is crossed along its axes, from the largest fraction to the least. These are the first two moves.
_MOVES = [
    (1, _DEEPER),
    (1, _WIDER),
    (_DEEPER, 1),
    (0, 0),
    (0, 0),
    (_WIDER, 1),
    (_DEEPER, _WIDER),
    (_WIDER, _DEEPER),
]
_PATHS = np.cumsum(_MOVES, axis=1)

_SIDE = RIDGES * math.prod(NODES)

Single = np.float32
Corners = tuple[tuple[int, int, int, int], tuple[Single, Single, Single, Single]]
_vectorised = functools.partial(inlined, fastmath=True)


class Light(NamedTuple):
    lux: Array  # flat: a `ROW` for each node
    mean: Array  # by node
    escape: Array  # one `ROW`


class Heat(NamedTuple):
    """A `Fit.as_ridges` for each site, in flat rows."""

    sums: Array  # by side, node and ridge; in 16 bits, so that all sites fit the processor's cache
    factors: Array  # by power and ridge


def heat_tables(fits: Sequence[Fit], heating: bool = False) -> Heat:
    """The fits of the load, or of its `heating` part, laid out for `performance`."""
    sums = aligned_zeros(len(fits) * 2 * _SIDE).view(np.int16).reshape(len(fits), -1)
    factors = np.empty((len(fits), DEGREE * RIDGES), Single)
    for site, fit in enumerate(fits):
        parts, by_power = fit.as_ridges(heating)
        unit = abs(parts).max(axis=(0, 1)).clip(1e-4) / np.iinfo(np.int16).max
        sums[site] = np.rint(parts / unit).ravel()
        factors[site] = (by_power * unit ** np.arange(DEGREE, 0, -1)[:, None]).ravel()
    return Heat(sums, factors)


@functools.cache
def light_tables() -> Light:
    """The shipped tables, laid out for `performance`."""
    tables = shipped()
    return Light(_as_rows(tables.lux), tables.lux.mean(axis=1), _as_rows(tables.escape))


def _as_rows(by_sensor: Array) -> Array:
    blocks, spares = (part.ravel() for part in np.hsplit(np.arange(SENSORS).reshape(4, -1), [BLOCK]))
    flat = aligned_zeros(by_sensor.size // SENSORS * ROW)
    flat[:] = by_sensor[..., np.concatenate([blocks, spares, spares])].ravel()
    return flat


@_vectorised
def _cell(share: float, nodes: int) -> tuple[int, Single]:
    place = Single(share) * Single(nodes - 1)
    node = min(int(place), nodes - 2)
    return node, place - Single(node)


@_vectorised
def corners(shares: Array, side: int) -> Corners:
    """The nodes and weights of the tetrahedron around a window: half the reads of a whole cell."""
    i, x = _cell(shares[3 * side], NODES[0])
    j, y = _cell(shares[3 * side + 1], NODES[1])
    k, z = _cell(shares[3 * side + 2], NODES[2])
    first = (i * NODES[1] + j) * NODES[2] + k
    # An index into a table, since branches would be guessed wrong.
    order = np.uint64((x >= y) + 2 * (y >= z) + 4 * (x >= z))
    most, least = max(x, y, z), min(x, y, z)
    middle = x + y + z - most - least
    nodes = first, first + _PATHS[order, 0], first + _PATHS[order, 1], first + _WIDER + _DEEPER + 1
    return nodes, (Single(1) - most, most - middle, middle - least, least)


@_vectorised
def blend(table: Array, around: Corners, stride: int = 1, offset: int = 0) -> Single:
    """A table's value at a window."""
    (a, b, c, d), weights = around
    at = np.uint64
    value: Single = (
        weights[0] * table[at(a * stride + offset)]
        + weights[1] * table[at(b * stride + offset)]
        + weights[2] * table[at(c * stride + offset)]
        + weights[3] * table[at(d * stride + offset)]
    )
    return value


@_vectorised
def _metres(shares: Array, place: int) -> float:
    return float(LOW[place] + _SPAN[place] * shares[place])


@_vectorised
def _from_side(light: Light, window: tuple[Corners, Single], place: int) -> Single:
    around, escaping = window
    lux: Single = blend(light.lux, around, ROW, place) - escaping * light.escape[np.uint64(place)]
    return lux


@_vectorised
def _level(light: Light, windows: Any, starts: tuple[int, int, int, int], offset: int) -> Single:
    """The lux at a sensor. It lies `offset` after each of `starts` in the four windows' rows."""
    level = _from_side(light, windows[0], starts[0] + offset) + _from_side(
        light, windows[1], starts[1] + offset
    )
    level += _from_side(light, windows[2], starts[2] + offset) + _from_side(
        light, windows[3], starts[3] + offset
    )
    return level


@_vectorised
def _lit_share(level: Single) -> Single:
    share = Single(0.5) + (level - Single(TARGET_LUX)) * Single(1 / (SPREAD * TARGET_LUX))
    return min(max(share, Single(0)), Single(1))


@_vectorised
def _escaping(light: Light, shares: Array, around: Corners, side: int, total: Single) -> Single:
    return Single(_metres(shares, 3 * side)) * (total - blend(light.mean, around))


@_vectorised
def _load(heat: Heat, site: int, windows: Any) -> float:
    sums, factors, load = heat.sums[site], heat.factors[site], Single(0)
    for ridge in range(RIDGES):
        total = blend(sums, windows[0], RIDGES, ridge) + blend(sums, windows[1], RIDGES, _SIDE + ridge)
        total += blend(sums, windows[2], RIDGES, 2 * _SIDE + ridge)
        total += blend(sums, windows[3], RIDGES, 3 * _SIDE + ridge)
        value = Single(0)
        for power in range(DEGREE):
            value = (value + factors[power * RIDGES + ridge]) * total
        load += value
    return float(load)


@_vectorised
def performance(
    light: Light, heat: Heat, site: int, shares: Array, lux: Array | None
) -> tuple[float, float, float]:
    """Load, cost and daylight. `lux`, if given, is filled too."""
    north, east, south, west = corners(shares, 0), corners(shares, 1), corners(shares, 2), corners(shares, 3)
    load = _load(heat, site, (north, east, south, west))

    cost = BARE_COST
    for side in range(4):
        window = _metres(shares, 3 * side)
        shades = window * _metres(shares, 3 * side + 1) + 2 * WINDOW_HEIGHT * _metres(shares, 3 * side + 2)
        cost += window * WINDOW_HEIGHT * (geometry.GLASS_COST - geometry.WALL_COST)
        cost += shades * geometry.SHADE_COST

    mean = light.mean
    total = blend(mean, north) + blend(mean, east) + blend(mean, south) + blend(mean, west)
    out_north, out_east = _escaping(light, shares, north, 0, total), _escaping(light, shares, east, 1, total)
    out_south, out_west = _escaping(light, shares, south, 2, total), _escaping(light, shares, west, 3, total)
    windows = (north, out_north), (east, out_east), (south, out_south), (west, out_west)
    lit = Single(0)
    for sensor in range(BLOCK):
        for quarter in range(4):
            turned = quarter, (quarter + 3) % 4, (quarter + 2) % 4, (quarter + 1) % 4
            starts = BLOCK * turned[0], BLOCK * turned[1], BLOCK * turned[2], BLOCK * turned[3]
            level = _level(light, windows, starts, sensor)
            lit += _lit_share(level)
            if lux is not None:
                lux[quarter * SENSORS_A_SIDE + sensor] = level
    for spare in range(4 * SPARE):
        starts = ROW - 4 * SPARE, ROW - 5 * SPARE, ROW - 6 * SPARE, ROW - 7 * SPARE
        level = _level(light, windows, starts, spare)
        lit += _lit_share(level)
        if lux is not None:
            lux[spare // SPARE * SENSORS_A_SIDE + BLOCK + spare % SPARE] = level
    return load, cost, float(lit) / SENSORS


@kernel
def appraise(light: Light, heat: Heat, heating: Heat, designs: Floats, figures: Floats) -> None:
    """Write a column for each row of shares: its `performance`, and its heating."""
    for row, shares in enumerate(designs):
        figures[0, row], figures[1, row], figures[2, row] = performance(light, heat, 0, shares, None)
        windows = corners(shares, 0), corners(shares, 1), corners(shares, 2), corners(shares, 3)
        figures[3, row] = _load(heating, 0, windows)


@kernel
def illuminances(light: Light, heat: Heat, designs: Floats) -> Floats:
    """For each row of shares, the lux at each sensor."""
    lux = np.empty((len(designs), SENSORS))
    for row, shares in enumerate(designs):
        performance(light, heat, 0, shares, lux[row])
    return lux


@kernel
def by_side(table: Array, designs: Floats) -> Floats:
    """For each row of shares and each side, the value of a table that is by side and node."""
    values = np.empty((len(designs), 4))
    for row, shares in enumerate(designs):
        for side in range(4):
            values[row, side] = blend(table[side], corners(shares, side))
    return values
