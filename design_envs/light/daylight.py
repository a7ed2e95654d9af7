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
from design_envs.light.patches import MAX_PATCHES, coarsened, cut
from design_envs.light.scene import MAX_COORDINATE, Face, Rectangle, Scene

MAX_RAYS = 100_000
SENSORS_AT_ONCE = 128
GROUND_GAP = 0.01
TOLERANCE = 1e-3
# Where the caller names no patch size.
GROUND_STEP, PATCHES_A_FACE, ALL_PATCH_RAYS = 4.0, 600, 500_000


@typed
def illuminance(
    faces: Sequence[Face],
    sensors: ArrayLike,
    transmittance: float,
    *,
    sky_lux: float = 5000.0,
    ground_reflectance: float = 0.2,
    patch_size: float | None = None,
    patch_rays: int = 128,
    sensor_rays: int = 768,
) -> Floats:
    """Compute the daylight at points of a scene under the CIE overcast sky, with all reflections.

    Args:
        faces: The scene, which stands on the ground at z = 0.
        sensors: Upward-facing points, as rows of x, y and z.
        transmittance: The visible transmittance of every window, at normal incidence.
        sky_lux: What the sky gives on level ground in the open. With 100, the result is the daylight factor.
        ground_reflectance: The share of light that the ground reflects.
        patch_size: The longest side of a patch, in metres. By default it follows the size of the room, and
            the patches of a small scene get more rays than `patch_rays`.
        patch_rays: The number of rays from each patch.
        sensor_rays: The number of rays from each sensor.

    Returns:
        The lux at each sensor.

    Example:
        ```python
        from design_envs.light import Shoebox, Window, illuminance

        room = Shoebox(4, 6, 3, [Window("south", 3, 1.8)])
        daylight_factors = illuminance(room.faces(), room.sensors(), 0.7, sky_lux=100)
        ```
    """
    points = np.asarray(checks.numbers("sensors", sensors, -MAX_COORDINATE, MAX_COORDINATE), np.float32)
    if points.ndim != 2 or points.shape[1] != 3:
        raise ValueError("sensors must be rows of finite x, y and z")
    transmittance, sky_lux = (
        checks.number("transmittance", transmittance, 0, 1),
        checks.number("sky_lux", sky_lux, 0),
    )
    ground_reflectance = checks.number("ground_reflectance", ground_reflectance, 0, 0.99)
    patch_rays = checks.whole_number("patch_rays", patch_rays, most=MAX_RAYS)
    sensor_rays = checks.whole_number("sensor_rays", sensor_rays, most=MAX_RAYS)
    if patch_size is None:
        scene = Scene.of([*faces, _ground(faces, ground_reflectance, GROUND_STEP)])
        grids, patches = cut(scene, _fitting_sizes(scene, points))
        patch_rays = max(patch_rays, min(2 ** int(np.log2(ALL_PATCH_RAYS / max(grids.total, 1))), 1024))
    else:
        patch_size = checks.number("patch_size", patch_size, 0.01)
        scene = Scene.of([*faces, _ground(faces, ground_reflectance, patch_size)])
        grids, patches = cut(scene, patch_size)
    look = functools.partial(views, scene, grids, pane=glass.pane(transmittance), ground=ground_reflectance)
    light = _bounce(look(patches, patch_rays))
    lux = np.empty(len(points))
    for start in range(0, len(points), SENSORS_AT_ONCE):
        some = upward(points[start : start + SENSORS_AT_ONCE])
        lux[start : start + SENSORS_AT_ONCE] = np.einsum("sp,p", look(some, sensor_rays), light)
    return lux * sky_lux


def _fitting_sizes(scene: Scene, sensors: Array) -> Floats:
    """Each face's patch size: a third of the room's height, or of the face's distance from the sensors."""
    height = np.median(scene.extents[scene.glazed if len(scene.glazed) else slice(None), 0])
    distances = scene.distances(sensors.min(axis=0), sensors.max(axis=0)) if len(sensors) else 0
    least = np.sqrt(scene.extents.prod(axis=1) / PATCHES_A_FACE)
    return coarsened(scene, np.maximum(np.maximum(distances, height) / 3, least), MAX_PATCHES // 2)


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
