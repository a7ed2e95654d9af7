"""The rays of a plot, which are traced once and then serve every site and every form.

A *sensor* sends a ray in each of the 64 directions, so a set of its rays is one 64-bit word. Cell `c` has the
sensors `2c` and `2c + 1`, for the middles of its walls that are normal to x and to y. The neighbours'
windows follow. Cells are numbered by x, then y, then storey. A box is `(x0, x1, y0, y1, height)`, in metres.
"""

from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.compiled import inlined, kernel
from design_envs.shading.massing.sunshine import DIRECTIONS, RAYS

MAX_WINDOWS = 30_000
PARTY_WALL = 1.0  # a wall that is nearer to the plot than this many metres has no windows
_HAIR = 1e-6


class Rays(NamedTuple):
    """Two sparse tables: the cells that each ray crosses, and the rays that cross each cell."""

    kinds: Array  # of each sensor: the axis of its wall, plus 2 for a neighbour's window
    path_starts: Array  # where the cells of ray `64 * sensor + direction` start in `paths`
    paths: Array
    shaded_starts: Array  # where each cell's entries start in the next two
    shaded_sensors: Array
    shaded_rays: Array  # the set of that sensor's rays that cross the cell


class Windows(NamedTuple):
    """One for each bay and storey of the neighbours' walls that face the whole plot."""

    middles: Floats
    axes: Ints
    boxes: Ints  # the neighbour that each belongs to


def windows_of(boxes: Floats, plot: Floats, cell: Floats) -> Windows:
    """The windows below the top of a plot, whose width, depth and height are `plot`."""
    rows = []
    for number, box in enumerate(boxes):
        heights = np.arange(cell[2] / 2, min(box[4], plot[2]), cell[2])
        for axis in range(2):
            (low, high), (first, last) = box[2 * axis :][:2], box[2 - 2 * axis :][:2]
            if max(-high, low - plot[axis]) >= PARTY_WALL:
                plane, bays = high if high < 0 else low, max(round((last - first) / cell[1 - axis]), 1)
                for along in first + (np.arange(bays) + 0.5) * (last - first) / bays:
                    x, y = (along, plane) if axis else (plane, along)
                    rows += [(x, y, z, axis, number) for z in heights]
        if len(rows) > MAX_WINDOWS:
            raise ValueError(f"the neighbours have over {MAX_WINDOWS:,} windows, which is the limit")
    table = np.array(rows, float).reshape(-1, 5)
    for number, (x0, x1, y0, y1, height) in enumerate(boxes):  # a podium and its tower may share a wall
        within = ((table[:, :3] >= (x0, y0, 0)) & (table[:, :3] <= (x1, y1, height))).all(axis=1)
        table = table[~within | (table[:, 4] <= number)]
    return Windows(table[:, :3], table[:, 3].astype(np.int64), table[:, 4].astype(np.int64))


def origins_of(shape: tuple[int, int, int], cell: Floats, windows: Windows) -> Floats:
    """The point from which each ray starts, by sensor and direction."""
    middles = (np.indices(shape).reshape(3, -1).T + 0.5) * cell
    to_walls = np.eye(3)[:2, None] * np.sign(DIRECTIONS) * cell / 2
    own = (middles[:, None, None] + to_walls).reshape(-1, RAYS, 3)
    return np.concatenate([own, windows.middles[:, None].repeat(RAYS, axis=1)])


def trace(shape: tuple[int, int, int], cell: Floats, windows: Windows) -> Rays:
    """Follow every ray through the grid."""
    origins, cells = origins_of(shape, cell, windows) / cell, int(np.prod(shape))
    starts, paths, crossed, sensors, sets = _trace(origins, DIRECTIONS / cell, np.array(shape))
    kinds = np.concatenate([np.tile([0, 1], cells), 2 + windows.axes]).astype(np.uint8)
    order = np.argsort(crossed, kind="stable")
    shaded_starts = np.searchsorted(crossed[order], np.arange(cells + 1)).astype(np.uint32)
    return Rays(kinds, starts, paths, shaded_starts, sensors[order], sets[order])


def unpacked(sets: Array) -> Array:
    """Sets of rays as 0s and 1s, along a new last axis."""
    return np.unpackbits(sets.astype("<u8")[..., None].view(np.uint8), axis=-1, bitorder="little")


def hidden_rays(origins: Floats, windows: Windows, boxes: Floats, heights: Floats) -> Array:
    """The rays that each neighbour stops, by neighbour, each of its possible `heights`, and sensor.

    A window that would lie above its own building's roof loses all its rays.
    """
    hidden = _stopped(origins, DIRECTIONS, np.ascontiguousarray(boxes), np.ascontiguousarray(heights))
    window, option = np.nonzero(windows.middles[:, 2:] > heights[windows.boxes])
    hidden[windows.boxes[window], option, len(origins) - len(windows.axes) + window] = ~np.uint64(0)
    return hidden


@inlined
def _entry(origin: Floats, direction: Floats, x0: float, x1: float, y0: float, y1: float) -> float:
    """How far along a ray it enters a rectangle of the plan, or infinity if it never does."""
    west, east = (x0 - origin[0]) / direction[0], (x1 - origin[0]) / direction[0]
    south, north = (y0 - origin[1]) / direction[1], (y1 - origin[1]) / direction[1]
    near = max(min(west, east), min(south, north), 0.0)
    return float(near if near + _HAIR < min(max(west, east), max(south, north)) else np.inf)


@kernel
def _stopped(origins: Floats, directions: Floats, boxes: Floats, heights: Floats) -> Array:
    stopped = np.zeros((len(boxes), heights.shape[1], len(origins)), np.uint64)
    for box in range(len(boxes)):
        x0, x1, y0, y1 = boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3]
        for sensor in range(len(origins)):
            for ray in range(RAYS):
                distance = _entry(origins[sensor, ray], directions[ray], x0, x1, y0, y1)
                if distance < np.inf:
                    level = origins[sensor, ray, 2] + distance * directions[ray, 2]
                    for option in range(heights.shape[1]):
                        stopped[box, option, sensor] |= np.uint64(level < heights[box, option]) << np.uint64(
                            ray
                        )
    return stopped


@kernel
def _trace(origins: Floats, directions: Floats, shape: Ints) -> tuple[Array, Array, Array, Array, Array]:
    """In units of cells. After the paths come the cell, the sensor and the set of each pair that meets."""
    room = len(origins) * RAYS * (shape[0] + shape[1] + shape[2])
    starts, paths = np.zeros(len(origins) * RAYS + 1, np.uint32), np.empty(room, np.uint16)
    cells, sensors, sets = np.empty(room, np.uint16), np.empty(room, np.uint32), np.empty(room, np.uint64)
    crossing, length, pairs = np.zeros(shape[0] * shape[1] * shape[2], np.uint64), 0, 0
    for sensor in range(len(origins)):
        for ray in range(RAYS):
            origin, direction = origins[sensor, ray], directions[ray]
            distance = _entry(origin, direction, 0.0, shape[0], 0.0, shape[1])
            while distance < np.inf:
                cell, onward, inside = 0, np.inf, True
                for axis in range(3):
                    place = int(np.floor(origin[axis] + (distance + _HAIR) * direction[axis]))
                    cell, inside = cell * shape[axis] + place, inside and 0 <= place < shape[axis]
                    onward = min(onward, (place + (direction[axis] > 0) - origin[axis]) / direction[axis])
                if not inside:
                    break
                paths[length], distance = cell, onward
                crossing[cell] |= np.uint64(1) << np.uint64(ray)
                length += 1
            starts[sensor * RAYS + ray + 1] = length
        for cell in paths[starts[sensor * RAYS] : length]:
            if crossing[cell]:
                cells[pairs], sensors[pairs], sets[pairs] = cell, sensor, crossing[cell]
                crossing[cell] = 0
                pairs += 1
    return starts, paths[:length].copy(), cells[:pairs], sensors[:pairs], sets[:pairs]
