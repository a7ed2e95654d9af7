"""Cut both sides of every face into patches, each of which has one irradiance."""

from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.light.scene import Scene

MAX_PATCHES = 10_000


class Grids(NamedTuple):
    """Finds the patch at a point: `first[face, side]`, plus whole steps along each axis times `stride`."""

    first: Ints
    stride: Ints
    per_metre: Array
    last_step: Array
    total: int


class Gatherers(NamedTuple):
    """Patches or sensors: rectangles, perhaps of no size, that look up (`side` +1) or down (-1) `axis`."""

    low: Array
    size: Array
    axis: Ints
    side: Ints
    face: Ints


def cut(scene: Scene, patch_size: float | Floats) -> tuple[Grids, Gatherers]:
    """Even patches, at most `patch_size` on a side. Each face may have a size of its own."""
    extent = scene.high - scene.low
    cuts = np.ceil(extent.astype(float) / np.reshape(patch_size, (-1, 1)) - 1e-4)
    cuts = cuts.clip(1, MAX_PATCHES + 1).astype(np.int64)
    lit = scene.reflectance > 0  # a black side passes no light on, so it needs no patches
    counts = (cuts.prod(axis=1)[:, None] * lit).ravel()
    if counts.sum() > MAX_PATCHES:
        raise ValueError(f"the scene needs more than {MAX_PATCHES:,} patches: raise patch_size")
    first = np.cumsum(counts) - counts
    stride = np.column_stack([cuts[:, 1] * cuts[:, 2], cuts[:, 2], np.ones(len(cuts), np.int64)])
    size = (extent / cuts).astype(np.float32)
    per_metre = np.divide(1, size, out=np.zeros_like(size), where=size > 0)
    grids = Grids(
        first.reshape(-1, 2) * lit,
        np.where(lit[:, :1] | lit[:, 1:], stride, 0),
        per_metre,
        (cuts - 1).astype(np.float32),
        int(counts.sum()),
    )

    side_of_face = np.repeat(np.arange(len(counts)), counts)
    face, place = side_of_face // 2, np.arange(counts.sum()) - first[side_of_face]
    low = scene.low[face] + place[:, None] // stride[face] % cuts[face] * size[face]
    return grids, Gatherers(
        low.astype(np.float32), size[face], scene.axis[face], side_of_face % 2 * 2 - 1, face
    )


def coarsened(scene: Scene, sizes: Floats, most: int) -> Floats:
    """Each face's patch size, all enlarged alike until the scene has about `most` patches or fewer."""
    extents, sides = scene.extents, np.count_nonzero(scene.reflectance, axis=1)
    while sides @ np.ceil(extents / sizes[:, None]).prod(axis=1) > max(most, 1.5 * sides.sum()):
        sizes = sizes * 1.2
    return sizes
