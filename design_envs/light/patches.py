"""Cut both sides of every face into patches, each of which has one irradiance."""

from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.light.rays import LIFT
from design_envs.light.scene import Scene

MAX_PATCHES = 10_000


# What finds the patch at a point of a face. Each pair is for the face's two own axes, or for its two sides.
LAYOUT = np.dtype(
    [
        ("normal", np.uint32),
        ("axes", np.uint32, 2),
        ("low", np.float32, 2),
        ("per_metre", np.float32, 2),
        ("last_step", np.float32, 2),
        ("stride", np.uint32, 2),
        ("window_low", np.float32, 2),
        ("window_high", np.float32, 2),
        ("first", np.uint32, 2),
        ("reflectance", np.float32, 2),
    ]
)


class Grids(NamedTuple):
    """A record of `LAYOUT` for the sky, whose patch is number `total`, and then one for each face."""

    faces: Array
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
    own: tuple[Array, Array] = np.arange(len(cuts))[:, None], (scene.axis[:, None] + [1, 2]) % 3
    records = np.zeros(1 + len(cuts), LAYOUT)
    records["first"][0], records["window_low"][0] = counts.sum(), np.inf
    for name, values in {
        "normal": scene.axis,
        "axes": own[1],
        "low": scene.low[own],
        "per_metre": 1 / size[own],
        "last_step": cuts[own] - 1,
        "stride": stride[own] * lit.any(axis=1, keepdims=True),
        "window_low": scene.window_low[own] - LIFT,
        "window_high": scene.window_high[own] + LIFT,
        "first": first.reshape(-1, 2) * lit,
        "reflectance": scene.reflectance,
    }.items():
        records[name][1:] = values
    grids = Grids(records, int(counts.sum()))

    side_of_face = np.repeat(np.arange(len(counts)), counts)
    face, place = side_of_face // 2, np.arange(counts.sum()) - first[side_of_face]
    low = scene.low[face] + place[:, None] // stride[face] % cuts[face] * size[face]
    return grids, Gatherers(
        low.astype(np.float32), size[face], scene.axis[face], side_of_face % 2 * 2 - 1, face
    )
