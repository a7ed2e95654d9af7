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
    SOURCE,
    WEIGHT,
    cast,
    new_bundle,
)
from design_envs.light.scene import Scene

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
    for first in range(0, len(met), BUNDLE):
        count = min(BUNDLE, len(met) - first)
        for axis in range(3):
            origin, direction = origins[axis, first:], directions[axis, first:]
            for ray in range(count):
                bundle[(ORIGIN + axis) * BUNDLE + ray] = origin[ray]
                bundle[(DIRECTION + axis) * BUNDLE + ray] = direction[ray]
                bundle[(INVERSE + axis) * BUNDLE + ray] = np.float32(1) / direction[ray]
        cast(scene, bundle, count, normal, side, origins[normal, first] + side * LIFT)
        for ray in range(count):
            if bundle[FACE * BUNDLE + ray] < 0:
                met[first + ray] = grids.total + _sky_patch(sky_map, bundle, ray)
            else:
                met[first + ray] = _hit(scene, grids, bundle, ray)[0]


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
    rays, count = fans.shape[2], 0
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
            if count == BUNDLE or (done == rays and not plane_goes_on):
                while count:
                    cast(scene, bundle, count, axis, side, start)
                    count = _land(scene, grids, pane, ground, sky_map, bundle, count, seen)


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
def _land(
    scene: Scene,
    grids: Grids,
    pane: Array,
    ground: float,
    sky_map: Array,
    bundle: Array,
    count: int,
    seen: Array,
) -> int:
    """Book what each ray met. Rays that met glass move to the front of the bundle; returns their count."""
    sky, onward = grids.total, 0
    for ray in range(count):
        source, weight = np.uint32(bundle[SOURCE * BUNDLE + ray]), bundle[WEIGHT * BUNDLE + ray]
        if bundle[FACE * BUNDLE + ray] < 0:
            rise = bundle[(DIRECTION + 2) * BUNDLE + ray]
            if len(sky_map):
                seen[source, sky + _sky_patch(sky_map, bundle, ray)] += weight
            else:
                seen[source, sky] += weight * ((1 + 2 * rise) * (3 / 7) if rise > 0 else ground)
            continue
        patch, reflectance, cosine, glazed = _hit(scene, grids, bundle, ray)
        if not glazed:
            seen[source, np.uint32(patch)] += weight * reflectance
            continue
        # The mirror image in a pane is faint, so it counts as a matt reflection.
        angle = np.uint32(abs(cosine) * ANGLES)
        seen[source, np.uint32(patch)] += weight * pane[1, angle] * (reflectance > 0)
        for row in range(NEAR):
            bundle[row * BUNDLE + onward] = bundle[row * BUNDLE + ray]
        bundle[NEAR * BUNDLE + onward] = bundle[FAR * BUNDLE + ray] + LIFT
        bundle[WEIGHT * BUNDLE + onward] = weight * pane[0, angle]
        bundle[SOURCE * BUNDLE + onward] = source
        onward += 1
    return onward


@inlined
def _hit(scene: Scene, grids: Grids, bundle: Array, ray: int) -> tuple[int, float, float, bool]:
    """The patch that a ray met, its reflectance, the cosine of incidence, and whether it met glass."""
    face, far = np.uint32(bundle[FACE * BUNDLE + ray]), bundle[FAR * BUNDLE + ray]
    cosine = bundle[np.uint32((DIRECTION + scene.axis[face]) * BUNDLE + ray)]
    side = np.uint32(cosine < 0)
    patch, glazed = grids.first[face, side], True
    for axis in range(3):
        point = bundle[(ORIGIN + axis) * BUNDLE + ray] + far * bundle[(DIRECTION + axis) * BUNDLE + ray]
        step = min((point - scene.low[face, axis]) * grids.per_metre[face, axis], grids.last_step[face, axis])
        patch += int(step) * grids.stride[face, axis]
        glazed &= (point >= scene.window_low[face, axis] - LIFT) & (
            point <= scene.window_high[face, axis] + LIFT
        )
    return patch, scene.reflectance[face, side], cosine, glazed


@inlined
def _sky_patch(sky_map: Array, bundle: Array, ray: int) -> int:
    x = DIRECTION * BUNDLE + ray
    return patch_towards(sky_map, bundle[x], bundle[x + BUNDLE], bundle[x + 2 * BUNDLE])
