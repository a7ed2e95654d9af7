"""What each patch or sensor sees: the sky and other patches, through any number of panes."""

import numpy as np

from design_envs.core.arrays import Array, Ints
from design_envs.core.compiled import inlined, unlocked
from design_envs.light.dome import PATCHES, patch_towards
from design_envs.light.glass import ANGLES
from design_envs.light.lattice import fans
from design_envs.light.patches import Gatherers, Grids
from design_envs.light.rays import (
    BUNDLE,
    DIRECTION,
    FACE,
    FAR,
    INVERSE,
    LIFT,
    NEAR,
    ORIGIN,
    PATCH,
    POINT,
    SHARE,
    SOURCE,
    WEIGHT,
    cast,
    new_bundle,
)
from design_envs.light.scene import Scene

Ruler = tuple[np.float32, tuple[np.float32, np.float32, np.float32], tuple[np.float32, np.float32]]
NO_GLASS, OVERCAST = np.zeros((2, ANGLES + 1), np.float32), np.zeros((0, 0), np.uint8)


def upward(sensors: Array) -> Gatherers:
    """Points that look up."""
    ones = np.ones(len(sensors), np.int64)
    return Gatherers(np.ascontiguousarray(sensors), np.zeros_like(sensors, order="C"), 2 * ones, ones, -ones)


def views(
    scene: Scene,
    grids: Grids,
    at: Gatherers,
    rays: int,
    *,
    pane: Array = NO_GLASS,
    ground: float = 0.0,
    sky_map: Array = OVERCAST,
) -> Array:
    """A row for each gatherer: the weight of each patch's irradiance in its own, and then the sky's.

    With a `sky_map` there is a column for each patch of the sky. Without, there is one for the CIE overcast
    sky together with a distant ground of the reflectance `ground`.
    """
    seen = np.zeros((len(at.axis), grids.total + (PATCHES if len(sky_map) else 1)), np.float32)
    _gather(scene, grids, pane, ground, sky_map, at, fans(rays), new_bundle(), seen)
    return seen


def first_hits(
    scene: Scene, grids: Grids, sky_map: Array, axis: int, side: int, origins: Array, directions: Array
) -> Ints:
    """For rays that leave one plane towards `side`, the column of `views` that each meets. Glass stops them.

    `origins` and `directions` have a row for each axis.
    """
    met = np.empty(origins.shape[1], np.int64)
    _follow(scene, grids, sky_map, axis, side, origins, directions, new_bundle(), met)
    return met


@unlocked
def _follow(
    scene: Scene,
    grids: Grids,
    sky_map: Array,
    normal: int,
    side: int,
    origins: Array,
    directions: Array,
    bundle: Array,
    met: Ints,
) -> None:
    marks = np.empty(len(scene.axis) + 1, np.uint32)
    for first in range(0, len(met), BUNDLE):
        count = min(BUNDLE, len(met) - first)
        for axis in range(3):
            origin, direction = origins[axis, first:], directions[axis, first:]
            for ray in range(count):
                bundle[(ORIGIN + axis) * BUNDLE + ray] = origin[ray]
                bundle[(DIRECTION + axis) * BUNDLE + ray] = direction[ray]
                bundle[(INVERSE + axis) * BUNDLE + ray] = np.float32(1) / direction[ray]
        cast(scene, bundle, count, normal, side, origins[normal, first] + side * LIFT)
        _locate(scene, grids, 0.0, bundle, count, marks)
        for ray in range(count):
            if bundle[FACE * BUNDLE + ray] < 0:
                met[first + ray] = grids.total + _sky_patch(sky_map, bundle, ray)
            else:
                met[first + ray] = bundle[PATCH * BUNDLE + ray]


@unlocked
def _gather(
    scene: Scene,
    grids: Grids,
    pane: Array,
    ground: float,
    sky_map: Array,
    at: Gatherers,
    fans: Array,
    bundle: Array,
    seen: Array,
) -> None:
    rays, count, scratch = fans.shape[2], 0, np.empty(max(BUNDLE + 1, len(scene.axis) + 1), np.uint32)
    for source in range(len(at.axis)):
        axis, side, start = at.axis[source], at.side[source], at.low[source, at.axis[source]]
        after = min(source + 1, len(at.axis) - 1)
        plane_goes_on = (
            after > source
            and at.axis[after] == axis
            and at.side[after] == side
            and at.low[after, axis] == start
        )
        done = 0
        while done < rays:
            more = min(rays - done, BUNDLE - count)
            _launch(at, source, fans[source % len(fans)], done, more, bundle[count:])
            done, count = done + more, count + more
            # Rays that passed glass stay in the bundle, to be cast again among new ones from the same plane.
            while count == BUNDLE or (count and done == rays and not plane_goes_on):
                cast(scene, bundle, count, axis, side, start)
                if len(sky_map):
                    _land_in_sky(grids, sky_map, bundle, count, seen)
                _locate(scene, grids, ground, bundle, count, scratch)
                count = _land(scene, grids, pane, bundle, count, seen, scratch)


@inlined
def _launch(at: Gatherers, source: int, fan: Array, first: int, count: int, bundle: Array) -> None:
    n, side = at.axis[source], np.float32(at.side[source])
    for turn in range(3):
        axis = (n + turn) % 3
        low = at.low[source, axis] + (side * LIFT if turn == 0 else np.float32(0))
        size, sign = at.size[source, axis], side if turn == 0 else np.float32(1)
        along, within = fan[turn, first:], fan[2 + turn, first:]
        origin, direction = bundle[(ORIGIN + axis) * BUNDLE :], bundle[(DIRECTION + axis) * BUNDLE :]
        inverse = bundle[(INVERSE + axis) * BUNDLE :]
        for ray in range(count):
            origin[ray] = low + size * within[ray]
            direction[ray] = sign * along[ray]
            inverse[ray] = sign / along[ray]
    share = fan[5, first:]
    for ray in range(count):
        bundle[NEAR * BUNDLE + ray] = 0
        bundle[WEIGHT * BUNDLE + ray] = share[ray]
        bundle[SOURCE * BUNDLE + ray] = source


@inlined
def _locate(scene: Scene, grids: Grids, ground: float, bundle: Array, count: int, marks: Array) -> None:
    """Set each ray's PATCH, and the SHARE of that patch's light which it brings back, or -1 for glass.

    It goes face by face, since that runs in vector instructions, and most faces were met by no ray.
    """
    for ray in range(count):
        for axis in range(3):
            onward = bundle[FAR * BUNDLE + ray] * bundle[(DIRECTION + axis) * BUNDLE + ray]
            bundle[(POINT + axis) * BUNDLE + ray] = bundle[(ORIGIN + axis) * BUNDLE + ray] + onward
        rise = bundle[(DIRECTION + 2) * BUNDLE + ray]
        overcast = (np.float32(1) + rise + rise) * np.float32(3 / 7)
        bundle[SHARE * BUNDLE + ray] = overcast if rise > 0 else np.float32(ground)
        bundle[PATCH * BUNDLE + ray] = grids.total
    faces = len(scene.axis)
    marks[: faces + 1] = 0
    for ray in range(count):
        marks[np.uint32(bundle[FACE * BUNDLE + ray] + np.float32(1))] = 1
    for face in range(faces):
        if marks[face + 1]:
            _locate_on(scene, grids, face, bundle, count)


@inlined
def _locate_on(scene: Scene, grids: Grids, face: int, bundle: Array, count: int) -> None:
    u, v = (scene.axis[face] + 1) % 3, (scene.axis[face] + 2) % 3
    us, vs = bundle[(POINT + u) * BUNDLE :], bundle[(POINT + v) * BUNDLE :]
    cosines = bundle[(DIRECTION + scene.axis[face]) * BUNDLE :]
    along_u, along_v = _ruler(scene, grids, face, u), _ruler(scene, grids, face, v)
    back = np.float32(grids.first[face, 0]), scene.reflectance[face, 0]
    front = np.float32(grids.first[face, 1]), scene.reflectance[face, 1]
    for ray in range(count):
        first, share = front if cosines[ray] < 0 else back
        (u_steps, u_glazed), (v_steps, v_glazed) = _measure(along_u, us[ray]), _measure(along_v, vs[ray])
        share = np.float32(-1) if u_glazed & v_glazed else share
        met = bundle[FACE * BUNDLE + ray] == np.float32(face)
        earlier = bundle[PATCH * BUNDLE + ray], bundle[SHARE * BUNDLE + ray]
        found = (first + u_steps + v_steps, share) if met else earlier
        bundle[PATCH * BUNDLE + ray], bundle[SHARE * BUNDLE + ray] = found


@inlined
def _ruler(scene: Scene, grids: Grids, face: int, axis: int) -> Ruler:
    """What `_measure` needs along one axis of a face, read once so that it stays in registers."""
    steps = grids.per_metre[face, axis], grids.last_step[face, axis], np.float32(grids.stride[face, axis])
    window = scene.window_low[face, axis] - LIFT, scene.window_high[face, axis] + LIFT
    return scene.low[face, axis], steps, window


@inlined
def _measure(ruler: Ruler, point: np.float32) -> tuple[np.float32, np.bool_]:
    """What a point's place along one axis adds to its patch's number, and whether the glass spans it."""
    low, (per_metre, last_step, stride), (glass_low, glass_high) = ruler
    steps = np.trunc(min(max((point - low) * per_metre, np.float32(0)), last_step))
    return steps * stride, (point >= glass_low) & (point <= glass_high)


@inlined
def _land(
    scene: Scene, grids: Grids, pane: Array, bundle: Array, count: int, seen: Array, glazed: Array
) -> int:
    """Book what each ray met. Rays that met glass move to the front of the bundle; returns their count."""
    onward = np.uint32(0)
    for ray in range(count):
        source, patch = np.uint32(bundle[SOURCE * BUNDLE + ray]), np.uint32(bundle[PATCH * BUNDLE + ray])
        share = bundle[SHARE * BUNDLE + ray]
        seen[source, patch] += bundle[WEIGHT * BUNDLE + ray] * max(share, np.float32(0))
        glazed[onward] = ray  # with no branch, since which rays meet glass is all but random
        onward += np.uint32(share < 0)
    for place in range(onward):
        ray = glazed[place]
        face = np.uint32(bundle[FACE * BUNDLE + ray])
        cosine = bundle[np.uint32((DIRECTION + scene.axis[face]) * BUNDLE + ray)]
        source, weight = bundle[SOURCE * BUNDLE + ray], bundle[WEIGHT * BUNDLE + ray]
        angle, has_patches = (
            np.uint32(abs(cosine) * ANGLES),
            scene.reflectance[face, np.uint32(cosine < 0)] > 0,
        )
        # The mirror image in a pane is faint, so it counts as a matt reflection.
        patch = np.uint32(bundle[PATCH * BUNDLE + ray])
        seen[np.uint32(source), patch] += weight * pane[1, angle] * np.float32(has_patches)
        for row in range(NEAR):
            bundle[row * BUNDLE + place] = bundle[row * BUNDLE + ray]
        bundle[NEAR * BUNDLE + place] = bundle[FAR * BUNDLE + ray] + LIFT
        bundle[WEIGHT * BUNDLE + place] = weight * pane[0, angle]
        bundle[SOURCE * BUNDLE + place] = source
    return int(onward)


@inlined
def _land_in_sky(grids: Grids, sky_map: Array, bundle: Array, count: int, seen: Array) -> None:
    """Book each ray that met nothing to its patch of the sky, and leave it no weight for `_land`."""
    for ray in range(count):
        if bundle[FACE * BUNDLE + ray] < 0:
            source, patch = np.uint32(bundle[SOURCE * BUNDLE + ray]), _sky_patch(sky_map, bundle, ray)
            seen[source, grids.total + patch] += bundle[WEIGHT * BUNDLE + ray]
            bundle[WEIGHT * BUNDLE + ray] = 0


@inlined
def _sky_patch(sky_map: Array, bundle: Array, ray: int) -> int:
    x = DIRECTION * BUNDLE + ray
    return patch_towards(sky_map, bundle[x], bundle[x + BUNDLE], bundle[x + 2 * BUNDLE])
