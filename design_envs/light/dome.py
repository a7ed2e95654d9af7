"""Tregenza's division of the sky into 145 patches, in Radiance's order. Patch 0 is the distant ground."""

import functools

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.compiled import inlined

IN_ROW = np.array([30, 30, 24, 24, 18, 12, 6, 1])  # from the horizon up, each row clockwise from north
ROW_HEIGHT = np.radians(12)
FIRST = 1 + np.cumsum(IN_ROW) - IN_ROW
PATCHES = 1 + int(IN_ROW.sum())
MAP_SIZE = 256

_ROW = np.repeat(np.arange(len(IN_ROW)), IN_ROW)
_ALTITUDE = (_ROW + 0.5) * ROW_HEIGHT
_BEARING = 2 * np.pi * (np.arange(1, PATCHES) - FIRST[_ROW]) / IN_ROW[_ROW]
_TOP = np.minimum((_ROW + 1) * ROW_HEIGHT, np.pi / 2)
# These two leave out the ground.
CENTRES = np.column_stack(
    [np.cos(_ALTITUDE) * np.sin(_BEARING), np.cos(_ALTITUDE) * np.cos(_BEARING), np.sin(_ALTITUDE)]
)
SOLID_ANGLES = 2 * np.pi * (np.sin(_TOP) - np.sin(_ROW * ROW_HEIGHT)) / IN_ROW[_ROW]


def spread(directions: Floats) -> Floats:
    """Share each upward direction among the four patches around it. The result is by patch and direction."""
    east, north, up = directions.T
    turn = np.arctan2(east, north) / (2 * np.pi)
    lower, upward = np.divmod((np.arcsin(up.clip(0, 1)) / ROW_HEIGHT - 0.5).clip(0, len(IN_ROW) - 1.001), 1)
    shares = np.zeros((PATCHES, len(directions)))
    for row, row_share in (lower.astype(int), 1 - upward), (lower.astype(int) + 1, upward):
        before, onward = np.divmod(turn * IN_ROW[row], 1)
        for place, share in (before, 1 - onward), (before + 1, onward):
            shares[FIRST[row] + place.astype(int) % IN_ROW[row], np.arange(len(up))] += row_share * share
    return shares


def patch_map(rotation: float) -> Array:
    """The table that `patch_towards` reads, for a scene that is turned `rotation` degrees clockwise."""
    turn, in_row, first = _map_cells()
    place = (turn + np.float32(rotation / 360 % 1)) * in_row + np.float32(0.5)
    return np.asarray(first + place - in_row * np.floor(place / in_row), np.uint8)


@inlined
def patch_towards(table: Array, x: float, y: float, z: float) -> int:
    """The patch in a direction. The table is the sky projected onto an octahedron, seen from above."""
    if z <= 0:
        return 0
    half = np.float32(MAP_SIZE / 2)
    scale = (half - np.float32(1e-3)) / (abs(x) + abs(y) + z)
    return int(table[np.uint32(half + x * scale), np.uint32(half + y * scale)])


@functools.cache
def _map_cells() -> tuple[Array, Array, Array]:
    """For each cell of the map: its bearing in turns, and the length and first patch of its row."""
    x, y = (np.indices((MAP_SIZE, MAP_SIZE)) + 0.5) * 2 / MAP_SIZE - 1
    altitude = np.arctan2((1 - abs(x) - abs(y)).clip(0), np.hypot(x, y))
    row: Ints = (altitude / ROW_HEIGHT).astype(int)
    turn = np.arctan2(x, y) / (2 * np.pi) % 1
    return turn.astype(np.float32), IN_ROW[row].astype(np.float32), FIRST[row].astype(np.float32)
