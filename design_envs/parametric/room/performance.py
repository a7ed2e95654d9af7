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
from design_envs.parametric.room.load_fit import DEGREE, POWERS, Fit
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

_SIDE = 3 * math.prod(NODES)
_TERM = np.full((DEGREE + 1,) * 3, -1)
_TERM[tuple(POWERS.T)] = np.arange(len(POWERS))

Single = np.float32
Corners = tuple[tuple[int, int, int, int], tuple[Single, Single, Single, Single]]
_vectorised = functools.partial(inlined, fastmath=True)


class Light(NamedTuple):
    lux: Array  # flat: a `ROW` for each node
    mean: Array  # by node
    escape: Array  # one `ROW`


class Heat(NamedTuple):
    """A row for each site."""

    sums: Array  # flat: by side and node, the three sums of a `Fit`
    quartic: Array  # a factor for each of `POWERS`


def heat_tables(fits: Sequence[Fit], heating: bool = False) -> Heat:
    """The fits of the load, or of its `heating` part, laid out for `performance`."""
    sums = [fit.sums[..., [3 if heating else 0, 1, 2]].ravel() for fit in fits]
    return Heat(np.array(sums, Single), np.array([fit.quartics[int(heating)] for fit in fits], Single))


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
def _total(sums: Array, windows: Any, place: int) -> Single:
    north, east = blend(sums, windows[0], 3, place), blend(sums, windows[1], 3, _SIDE + place)
    south, west = blend(sums, windows[2], 3, 2 * _SIDE + place), blend(sums, windows[3], 3, 3 * _SIDE + place)
    total: Single = north + east + south + west
    return total


@_vectorised
def _horner(factors: Array, first: int, degree: int, x: Single) -> Single:
    value: Single = factors[first + degree]
    for power in range(degree - 1, -1, -1):
        value = value * x + factors[first + power]
    return value


@_vectorised
def _in_two(factors: Array, power: int, y: Single, z: Single) -> Single:
    """What multiplies one `power` of the glass. Written out, since the compiler would keep uneven loops."""
    degree, starts = DEGREE - power, _TERM[power, :, 0]
    value = _horner(factors, starts[4], degree - 4, z) if degree >= 4 else Single(0)
    value = value * y + (_horner(factors, starts[3], degree - 3, z) if degree >= 3 else Single(0))
    value = value * y + (_horner(factors, starts[2], degree - 2, z) if degree >= 2 else Single(0))
    value = value * y + (_horner(factors, starts[1], degree - 1, z) if degree >= 1 else Single(0))
    return value * y + _horner(factors, starts[0], degree, z)


@_vectorised
def _load(heat: Heat, site: int, shares: Array, windows: Any) -> float:
    sums, factors = heat.sums[site], heat.quartic[site]
    x = Single(shares[0] + shares[3] + shares[6] + shares[9] - 2)
    y, z = _total(sums, windows, 1), _total(sums, windows, 2)
    value = _in_two(factors, 2, y, z) + x * (_in_two(factors, 3, y, z) + x * _in_two(factors, 4, y, z))
    value = _in_two(factors, 0, y, z) + x * (_in_two(factors, 1, y, z) + x * value)
    return float(_total(sums, windows, 0) + value)


@_vectorised
def performance(
    light: Light, heat: Heat, site: int, shares: Array, lux: Array | None
) -> tuple[float, float, float]:
    """Load, cost and daylight. `lux`, if given, is filled too."""
    north, east, south, west = corners(shares, 0), corners(shares, 1), corners(shares, 2), corners(shares, 3)
    load = _load(heat, site, shares, (north, east, south, west))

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
        figures[3, row] = _load(heating, 0, shares, windows)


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
