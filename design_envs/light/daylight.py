"""Daylight under the CIE overcast sky, by ray casting and radiosity.

Both sides of each face, and the ground nearby, are cut into patches. Rays from each patch find what share
of its light comes from the sky and from every other patch, through any number of panes. Solving those
equations gives all bounces at once. Sensors then gather from the sky and the lit patches in the same way.
"""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from design_envs.core import checks
from design_envs.core.arrays import Array, Floats
from design_envs.core.compiled import unlocked
from design_envs.core.typed import typed
from design_envs.light import glass
from design_envs.light.gathering import upward, views
from design_envs.light.patches import cut
from design_envs.light.scene import MAX_COORDINATE, Face, Rectangle, Scene

MAX_RAYS = 100_000
SENSORS_AT_ONCE = 128
GROUND_GAP = 0.01
TOLERANCE = 1e-3


@typed
def illuminance(
    faces: Sequence[Face],
    sensors: ArrayLike,
    transmittance: float,
    *,
    sky_lux: float = 5000.0,
    ground_reflectance: float = 0.2,
    patch_size: float = 4.0,
    patch_rays: int = 128,
    sensor_rays: int = 768,
) -> Floats:
    """Lux on upward-facing `sensors` (rows of x, y, z), among `faces` that stand on ground at z = 0.

    `sky_lux` is what the sky gives in the open, and `transmittance` is that of every window, head on.
    A `patch_size` of a quarter of a room's width is enough.
    """
    points = np.asarray(checks.numbers("sensors", sensors, -MAX_COORDINATE, MAX_COORDINATE), np.float32)
    if points.ndim != 2 or points.shape[1] != 3:
        raise ValueError("sensors must be rows of finite x, y and z")
    transmittance, sky_lux = (
        checks.number("transmittance", transmittance, 0, 1),
        checks.number("sky_lux", sky_lux, 0),
    )
    ground_reflectance = checks.number("ground_reflectance", ground_reflectance, 0, 0.99)
    patch_size = checks.number("patch_size", patch_size, 0.01)
    patch_rays = checks.whole_number("patch_rays", patch_rays, most=MAX_RAYS)
    sensor_rays = checks.whole_number("sensor_rays", sensor_rays, most=MAX_RAYS)
    scene = Scene.of([*faces, _ground(faces, ground_reflectance, patch_size)])
    grids, patches = cut(scene, patch_size)
    look = functools.partial(views, scene, grids, pane=glass.pane(transmittance), ground=ground_reflectance)
    light = _bounce(look(patches, patch_rays))
    lux = np.empty(len(points))
    for start in range(0, len(points), SENSORS_AT_ONCE):
        some = upward(points[start : start + SENSORS_AT_ONCE])
        lux[start : start + SENSORS_AT_ONCE] = np.einsum("sp,p", look(some, sensor_rays), light)
    return lux * sky_lux


def _ground(faces: Sequence[Face], reflectance: float, patch_size: float) -> Face:
    """The ground that the faces darken. Beyond it, the ground counts as open to the whole sky."""
    corners = np.array([end for face in faces for end in face.rectangle] or [(0.0, 0.0, 0.0)], float)
    margin = patch_size * max(np.ceil(corners[:, 2].max() / patch_size), 1)
    (west, south, _), (east, north, _) = corners.min(axis=0) - margin, corners.max(axis=0) + margin
    return Face(Rectangle((west, south, -GROUND_GAP), (east, north, -GROUND_GAP)), 1, reflectance, 0.0)


@functools.partial(unlocked, fastmath=True)
def _bounce(seen: Array) -> Array:
    """Each patch's irradiance as a share of the open sky's, and last a 1 for the sky, by Gauss-Seidel."""
    light = np.zeros(seen.shape[1], np.float32)
    light[-1] = 1
    rising = True
    while rising:
        rising = False
        for patch in range(len(seen)):
            total = np.float32(0)
            for other in range(len(light)):
                total += seen[patch, other] * light[other]
            rising |= total > light[patch] * (1 + TOLERANCE) + 1e-7
            light[patch] = total
    return light
