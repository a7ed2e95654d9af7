"""Find the first face that each ray of a bundle meets.

Scenes have tens of faces, so every face is tried against the whole bundle, in a loop that the compiler
turns into vector instructions. That beats walking a tree with one ray at a time.
"""

import functools
from collections.abc import Callable

import numpy as np

from design_envs.core.arrays import Array
from design_envs.core.compiled import inlined
from design_envs.light.scene import Scene

# The rows of a bundle, which has a column for each ray. The first three names each start x, y and z rows.
ORIGIN, DIRECTION, INVERSE, NEAR, FAR, FACE, WEIGHT, SOURCE = 0, 3, 6, 9, 10, 11, 12, 13
POINT, PATCH, SHARE, ROWS = 14, 17, 18, 19  # where it lands; POINT also starts three rows
BUNDLE = 512
# Faces overlap by SEAL, so that no ray slips through a corner. Rays start LIFT off their surface.
SEAL = np.float32(2e-4)
LIFT = np.float32(1e-3)
BEYOND = np.float32(1e6)  # the FAR of a ray that meets nothing


@inlined
def cast(scene: Scene, bundle: Array, count: int, axis: int, side: int, start: float) -> None:
    """Set FACE (-1 for none) and FAR of the first `count` rays to their first hit beyond NEAR.

    All rays leave the plane at `start` on `axis` towards `side` (+1 or -1), so faces behind it are skipped.
    """
    # `bundle` is flat, with rows at fixed offsets: the compiler can then see that no two rows overlap.
    for ray in range(count):
        bundle[FAR * BUNDLE + ray] = BEYOND
        bundle[FACE * BUNDLE + ray] = -1
    for face in range(len(scene.axis)):
        ahead = scene.high[face, axis] > start if side > 0 else scene.low[face, axis] < start
        if not ahead:
            continue
        if scene.axis[face] == 0:
            _try_x_face(scene, face, bundle, count)
        elif scene.axis[face] == 1:
            _try_y_face(scene, face, bundle, count)
        else:
            _try_z_face(scene, face, bundle, count)


def _face_test(n: int, u: int, v: int) -> Callable[[Scene, int, Array, int], None]:
    """The test of a face that is normal to the axis `n`. Its loop vectorises only with constant axes."""

    @functools.partial(inlined, fastmath={"contract"})
    def try_face(scene: Scene, face: int, bundle: Array, count: int) -> None:
        plane, number = scene.low[face, n], np.float32(face)
        u_low, u_high = scene.low[face, u] - SEAL, scene.high[face, u] + SEAL
        v_low, v_high = scene.low[face, v] - SEAL, scene.high[face, v] + SEAL
        for ray in range(count):
            far, met = bundle[FAR * BUNDLE + ray], bundle[FACE * BUNDLE + ray]
            distance = (plane - bundle[(ORIGIN + n) * BUNDLE + ray]) * bundle[(INVERSE + n) * BUNDLE + ray]
            at_u = bundle[(ORIGIN + u) * BUNDLE + ray] + distance * bundle[(DIRECTION + u) * BUNDLE + ray]
            at_v = bundle[(ORIGIN + v) * BUNDLE + ray] + distance * bundle[(DIRECTION + v) * BUNDLE + ray]
            inside = (at_u >= u_low) & (at_u <= u_high) & (at_v >= v_low) & (at_v <= v_high)
            hit = inside & (distance > bundle[NEAR * BUNDLE + ray]) & (distance < far)
            bundle[FAR * BUNDLE + ray] = distance if hit else far
            bundle[FACE * BUNDLE + ray] = number if hit else met

    return try_face


_try_x_face, _try_y_face, _try_z_face = _face_test(0, 1, 2), _face_test(1, 2, 0), _face_test(2, 0, 1)


def new_bundle() -> Array:
    """Room for `BUNDLE` rays."""
    return aligned_zeros(ROWS * BUNDLE)


def aligned_zeros(count: int) -> Array:
    """Single-precision zeros that start on a cache line, where vector instructions read fastest."""
    room = np.zeros(count + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][:count]
