"""The non-dominated points found so far, with three losses, and their hypervolume.

An environment's compiled step cannot call moocore, which does this job everywhere else. An archive has a
column for each point, sorted by the third loss, and four rows: the losses and a label.
"""

import numpy as np

from design_envs.core.arrays import Floats
from design_envs.core.compiled import inlined, kernel

LABEL, ARCHIVE_ROWS = 3, 4


@inlined
def admit(archive: Floats, count: int, x: float, y: float, z: float, label: float) -> tuple[int, bool]:
    """Add a point, unless one of the first `count` is as good. Returns the new count, and if it got in."""
    xs, ys, zs, labels = archive[0], archive[1], archive[2], archive[LABEL]
    rivals = 0
    for i in range(count):
        rivals += (xs[i] <= x) & (ys[i] <= y) & (zs[i] <= z)
    if rivals:
        return count, False
    kept = 0
    for i in range(count):
        stays = (xs[i] < x) | (ys[i] < y) | (zs[i] < z)
        xs[kept], ys[kept], zs[kept], labels[kept] = xs[i], ys[i], zs[i], labels[i]
        kept += stays
    i = kept
    while i > 0 and zs[i - 1] > z:
        xs[i], ys[i], zs[i], labels[i] = xs[i - 1], ys[i - 1], zs[i - 1], labels[i - 1]
        i -= 1
    xs[i], ys[i], zs[i], labels[i] = x, y, z, label
    return kept + 1, True


@kernel
def hypervolume(archive: Floats, count: int, reference: Floats) -> float:
    """The volume that the points dominate, up to `reference`: a staircase in x and y, swept along z."""
    xs, ys = np.empty(count + 2), np.empty(count + 2)
    xs[0], ys[0], xs[1], ys[1], steps = -np.inf, reference[1], reference[0], -np.inf, 2
    volume = 0.0
    for point in range(count):
        x, y, z = archive[0, point], archive[1, point], archive[2, point]
        if x >= reference[0] or y >= reference[1] or z >= reference[2]:
            continue
        first = 1
        while xs[first] < x:
            first += 1
        if ys[first - 1] <= y:
            continue
        area, end = (xs[first] - x) * (ys[first - 1] - y), first
        while ys[end] >= y:
            area += (xs[end + 1] - xs[end]) * (ys[end] - y)
            end += 1
        volume += area * (reference[2] - z)
        shift = first + 1 - end
        if shift > 0:
            for i in range(steps - 1, end - 1, -1):
                xs[i + 1], ys[i + 1] = xs[i], ys[i]
        elif shift < 0:
            for i in range(end, steps):
                xs[i + shift], ys[i + shift] = xs[i], ys[i]
        xs[first], ys[first], steps = x, y, steps + shift
    return volume
