"""The sunshine on one side of the room, at each node of the tables. No climate changes it.

It is stored as a few patterns over the sky, and a score for each node and pattern.
"""

import functools

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.heat.shadows import Exposure, exposure
from design_envs.heat.zone import EXPOSED, GLASS, WALL
from design_envs.parametric.room import geometry
from design_envs.parametric.room.tables import DATA, nodes
from design_envs.weather.sky import DIRECTIONS, EVEN

PATH = DATA / "sunshine-v1.npz"
PATTERNS = 24
POINTS = 1597, 1597
LOOKS = (3, 1, 2, 0)  # the way that each side looks, as `Exposure` counts it
WALL_WEIGHT = 0.03  # about what the sun on a wall matters, beside that on glass


@functools.cache
def scores() -> Floats:
    """By node and pattern, the most telling first. The first pattern is the mean, whose score is always 1."""
    with np.load(PATH) as stored:
        return np.asarray(stored["scores"], float)


@functools.cache
def _patterns() -> Array:
    with np.load(PATH) as stored:
        return np.asarray(stored["patterns"], np.float32)


def patterns(side: int) -> list[Exposure]:
    """What each pattern adds to the room's exposure, on one of its sides."""
    whole = np.zeros((PATTERNS, 2, len(EXPOSED), 6, len(DIRECTIONS)), np.float32)
    whole[:, :, GLASS : WALL + 1, LOOKS[side]] = np.roll(_patterns(), side * len(DIRECTIONS) // 4, axis=-1)
    return [Exposure(*pattern) for pattern in whole]


def traced(node: Floats) -> Array:
    """The north side's exposure: direct and reflected, on the glass and the wall, by direction."""
    room = geometry.shoebox(np.pad(node, (0, 9)))
    return np.array(exposure(room.faces(), room.reflectances.ground, POINTS))[:, GLASS : WALL + 1, LOOKS[0]]


def remake() -> None:
    """Cast the rays, and keep their principal components."""
    found = np.array([traced(node) for node in nodes()], float)
    weighted = (found - found.mean(axis=0)) * np.array([[1], [WALL_WEIGHT]]) * np.sqrt(EVEN)
    weighted[:, 0] += weighted[:, 1]  # what matters most is the sum of direct and reflected light
    weighted[:, 1] *= 0.3
    shapes = np.linalg.svd(weighted.reshape(len(found), -1), full_matrices=False)[0][:, : PATTERNS - 1]
    by_node = np.column_stack([np.ones(len(found)), shapes * len(found) ** 0.5])
    over_sky = np.tensordot(by_node.T, found, 1) / len(found)
    np.savez_compressed(PATH, scores=by_node.astype(np.float32), patterns=over_sky.astype(np.float16))
